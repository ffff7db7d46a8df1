//! Checks of tables, lists, downloaded files and accessibility.

use crate::support::{Project, repository};

const TABLES: &str = r#"<html lang=en>
    <table aria-label=Guests><thead><tr><th rowspan=2>Name <span>▲</span><th colspan=2>Stay<tr><th>Arrival<th>Price</thead>
    <tbody><tr><td>Ann <button>Edit</button><td>Mar 9, 2031<td>$1,200.50
    <tr><td>bob<td>Dec 1, 2030<td>$80 <tr hidden><td>Hidden<td><td>
    <tr><td>Cy<table><tr><td>child<td>pet</table><td>Jan 5, 2030<td>$9.99</tbody>
    <tfoot><tr><td>Total<td><td>$1,290.49</tfoot></table>
    <table aria-label=Invoices><tr><th>Number<th>Sum<tr><td colspan=2>No invoices yet</table>
    <ul aria-label=Rooms><li>Attic <button>Book</button><ul><li>Sofa</ul><li>Barn<li>Loft</ul>
    <style>.line { display: grid; grid-template-columns: 100px 100px 100px } .head { font-weight: bold; font-size: 12px }</style>
    <section aria-label=Staff><div class=head style="display: grid; grid-template-columns: 100px 100px 100px"><span>Who</span><span>Role</span><span>Age</span></div>
    <div><div class=line><span>Dee</span><span>Cook</span><span>9</span></div><div class=line><span>Eve</span><span>Host</span><span>10</span></div></div></section>
    <section aria-label=Notes><h2>Notes</h2><p>Nothing <b>yet</b></p></section>"#;

#[test]
fn only_rows_of_data_and_a_lists_own_items_are_counted() {
    let project = Project::on_page(TABLES, "");
    project.passes(
        "The Guests table should have 3 rows\nThe Invoices table should have no rows\nThe Rooms list should have three items\n\
         The Staff section should have 2 rows\nThe Rooms list should have at least 1 button\n\
         Remember the number of rows in the Guests table as guests\nThe Rooms list should have {guests} items\n\
         Only if the Guests table has more than 3 rows, go back\nWait until the Guests table has 3 rows",
    );
    project.fails("The Guests table should have 4 rows", "has 3 rows");
    project.fails("The Notes section should have no items", "cannot be told");
}

#[test]
fn a_column_or_a_list_has_exactly_its_texts_in_order() {
    let project = Project::on_page(TABLES, "");
    project.passes(
        r#"The Name column in the Guests table should be "Ann", "bob", "Cy"
        The items in the Rooms list should be "Attic", "Barn" and "Loft"
        The Age column in the Staff section should be 9, 10
        The name column in the Guests table should be sorted ascending
        The Price column should be sorted descending
        The Guests table should be sorted by Arrival from newest to oldest
        The Age column in the Staff section should be sorted ascending"#,
    );
    project.fails(r#"The Name column in the Guests table should be "Ann", "bob""#, r#"has "Ann Edit", "bob", "Cy"#);
    project.fails(r#"The items in the Rooms list should be "Barn", "Attic", "Loft""#, "the Rooms list has");
    project.fails("The Price column in the Guests table should be sorted ascending", r#""$1,200.50" before "$80""#);
    project.fails("The Sum column in the Invoices table should be sorted ascending", "too few");
    project.fails("The Age column in the Guests table should not be sorted ascending", r#"has no column "Age""#);
}

fn pdf_saying(text: &str) -> String {
    let stream = format!("BT /F1 12 Tf 20 100 Td ({text}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>".to_owned(),
        format!("<< /Length {} >>\nstream\n{stream}\nendstream", stream.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    let mut file = "%PDF-1.4\n".to_owned();
    let mut places = String::new();
    for (index, object) in objects.iter().enumerate() {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let table = file.len();
    file + &format!(
        "xref\n0 6\n0000000000 65535 f \n{places}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{table}\n%%EOF\n"
    )
}

#[test]
fn a_downloads_text_and_name_are_checked() {
    let links =
        ["a.csv", "b.json", "c.pdf", "d.pdf", "e.zip"].map(|file| format!("<a href={file} download>{file}</a> "));
    let project = Project::on_page(&links.concat(), "");
    project.write("site/a.csv", "\u{feff}\"Name\",\"Room\"\r\n\"Ann \"\"A\"\"\",\"Attic\"\r\n");
    project.write("site/b.json", r#"{"guest":"Zo\u00eb"}"#);
    project.write("site/c.pdf", pdf_saying("Invoice 77"));
    project.write("site/d.pdf", "%PDF-1.4 and no more");
    project.write("site/e.zip", b"PK\x03\x04\x00\xff");
    project.passes(
        r#"Click the "a.csv" link and save the download as guests
        The file {guests} should contain "Ann \"A\",Attic"
        The file {guests} should be named "a.csv"
        Click the "b.json" link
        The downloaded file should contain "\"guest\": \"Zoë\""
        Click the "c.pdf" link
        The downloaded file should contain "Invoice 77"
        The downloaded file should not contain "Invoice 78"
        The downloaded file name should end with ".pdf""#,
    );
    let about = |file: &str, claim: &str, reason| {
        project.fails(&format!("Click the \"{file}\" link\nThe downloaded file should {claim}"), reason)
    };
    about("c.pdf", "contain \"Invoice 78\"", "says \"Invoice 77\"");
    about("a.csv", "be named \"b.csv\"", "is named \"a.csv\"");
    about("d.pdf", "not contain \"x\"", "damaged");
    about("e.zip", "not contain \"x\"", "no text that can be read");
    project.fails("The downloaded file should not contain \"x\"", "no download has been saved");
}

#[test]
fn accessibility_is_judged_by_the_projects_axe_core() {
    let page = "<html lang=en><main><h1>Rooms</h1><form aria-label=Search><label>City <input></label></form>";
    let project = Project::on_page(page, "");
    project.fails("The page should have no accessibility violations", "npm install --save-dev axe-core");
    std::os::unix::fs::symlink(repository("node_modules"), project.path("node_modules")).unwrap();
    project.passes("The page should have no accessibility violations");

    project.set_page(&format!("{page}<h4>Map</h4><iframe title=Map srcdoc='<img src=data:,>'></iframe>"));
    project.fails("The page should have no accessibility violations", "breaks 2 accessibility rules").says("image-alt");
    project.passes(
        "The Search form should have no accessibility violations\n\
         There should be no serious accessibility violations except \"image-alt\"",
    );
}
