//! A binding finds the element that was recorded, or nothing. Each test records on one page and replays on another.
//! An element that must not be touched says so in the title.

use crate::support::{Done, Project, Site};

const MARKING: &str = "<script>onclick = (event) => (document.title = event.target.dataset.is ?? 'nothing')</script>";

/// The step must click the element marked `data-is=right`, or fail having clicked nothing.
fn replay(before: &str, after: &str, step: &str) -> (Done, String) {
    let project = Project::on_page(&format!("{before}{MARKING}"), "");
    let flow = format!("scenario (onFailure=continue): A\n{step}\nscenario: B\nRemember the page title as clicked");
    project.write("flows/a.flow", flow);
    let project = project.recorded();
    project.set_page(&format!("{after}{MARKING}"));
    let done = project.yam(&["run"]);
    (done, project.results().last().unwrap()["captured"]["clicked"].as_str().unwrap().to_owned())
}

#[track_caller]
fn finds(before: &str, after: &str, step: &str) -> Done {
    let (done, clicked) = replay(before, after, step);
    assert_eq!(clicked, "right", "{}", done.stderr);
    done.exits(0)
}

#[track_caller]
fn refuses(before: &str, after: &str, step: &str) -> Done {
    let (done, clicked) = replay(before, after, step);
    assert_eq!(clicked, "Start", "{}", done.stderr);
    done.exits(1)
}

#[test]
fn place_ids_and_counts_may_change() {
    let after = "<button id=a>Delete</button><div><button id=new data-is=right>Save</button></div>";
    finds("<button id=a>Save</button>", after, "Click the Save button");
    finds("<a href=#>Basket (2)</a>", "<a href=#new data-is=right>Basket (13)</a>", "Click the Basket link");
}

#[test]
fn an_ellipsis_in_a_label_does_not_stand_for_any_ending() {
    refuses("<button id=go>Delete…</button>", "<button id=go>Delete all</button>", "Click the Delete button");
}

#[test]
fn a_field_is_found_by_the_label_that_stands_at_it() {
    let field = |label: &str, is: &str| format!("<div><div>{label}</div><div><input data-is={is}></div></div>");
    let before = field("City", "right") + &field("Street", "other");
    finds(&before, &(field("Street", "other") + &field("City", "right")), "Click the City field");
    refuses(&before, &(field("City of birth", "other") + &field("Street", "other")), "Click the City field");
}

#[test]
fn an_icon_is_found_by_its_shape() {
    let icon = |path: &str, is: &str| {
        format!(
            "<button data-is={is}><svg width=20 height=20 viewBox='0 0 24 24' style=pointer-events:none><path d='{path}' stroke=black stroke-width=2 /></svg></button>"
        )
    };
    let cross = icon("M6 6L18 18M18 6L6 18", "right");
    let plus = icon("M12 5V19M5 12H19", "other");
    finds(&format!("{cross}{plus}"), &format!("{plus}{cross}"), "Click the close icon");
    refuses(&format!("{cross}{plus}"), &plus, "Click the close icon");
}

#[test]
fn a_hidden_copy_does_not_hide_what_shows() {
    let steps = "The Saved message should be visible\nClick the Close button\nThe Saved message should be hidden";
    let page =
        |close: &str| format!("<p data-testid=note role=status>Saved</p><button onclick=\"{close}\">Close</button>");
    let project = Project::on_page(&page("this.previousSibling.remove()"), steps).recorded();
    project.set_page(&page("this.previousSibling.hidden = true; this.insertAdjacentHTML('afterend', '<div data-testid=note role=alert>Saved</div>')"));
    project.yam(&["run"]).exits(1).says("is visible");
}

#[test]
fn a_stable_id_does_not_outlive_a_reworded_label() {
    let after = "<button data-testid=enter>Log in</button>";
    refuses("<button data-testid=enter>Sign in</button>", after, "Click the Sign in button").says("yam heal");
}

#[test]
fn an_id_does_not_outlive_a_change_of_meaning() {
    refuses("<button id=main>Save</button>", "<button id=main>Delete account</button>", "Click the Save button")
        .says("another element");
    refuses("<button id=f>Follow</button>", "<button id=f>Unfollow</button>", "Click the Follow button");
    refuses("<button id=s>Save</button>", "<button id=s>Keep</button>", "Click the \"Save\" button");
    refuses(
        "<button id=a>Add to cart</button>",
        "<button id=a>Add to wishlist</button>",
        "Click the Add to cart button",
    );
    refuses("<button id=act>Archive</button>", "<button id=act>Share</button>", "Click the Archive button")
        .says("another element: button \"Share\"");
}

#[test]
fn an_id_that_goes_to_a_copy_does_not_take_the_step_along() {
    let section = |title: &str, id: &str| format!("<section><h2>{title}</h2><button id={id}>Save</button></section>");
    refuses(
        &section("Billing", "save"),
        &(section("Shipping", "save") + &section("Billing", "other")),
        "Click the Save button",
    );
}

#[test]
fn a_row_is_known_by_its_own_column() {
    let table = |head: &str, rows: [&str; 2]| {
        let [first, second] = rows.map(|row| format!("<tr><td>{}<td><button", row.replace(',', "<td>")));
        format!(
            "<table><tr><th>{}<th>{first}>Delete</button>{second} data-is=right>Delete</button></table>",
            head.replace(',', "<th>")
        )
    };
    let (before, step) = (table("Name,Manager", ["Alice,Dan", "Carol,Dan"]), "Click the Delete button in Carol's row");
    refuses(&before, &table("Name,Manager", ["Alice,Carol", "Bob,Dan"]), step).says("under \"Name\"");
    finds(&before, &table("Manager,Name", ["Carol,Alice", "Dan,Carol"]), step);
}

#[test]
fn a_row_or_card_with_no_columns_is_not_one_that_mentions_its_name() {
    let row =
        |cells: &str, mark: &str| format!("<tr><td>{}<td><button {mark}>Delete</button>", cells.replace(',', "<td>"));
    let table = |first, second| format!("<table>{}{}</table>", row(first, ""), row(second, "data-is=right"));
    let (before, step) = (table("Alice,Dan", "Carol,Dan"), "Click the Delete button in Carol's row");
    refuses(&before, &table("Alice,Carol", "Bob,Dan"), step).says("in cell 1");
    finds(&before, &table("1,Alice,Dan", "2,Carol,Dan"), step);

    let card = |name, manager, mark| {
        format!("<article><h3>{name}</h3><p>{manager}</p><button {mark}>Delete</button></article>")
    };
    let before = card("Alice", "Dan", "") + &card("Carol", "Dan", "data-is=right");
    let step = "Click the Delete button in the card containing \"Carol\"";
    refuses(&before, &(card("Alice", "Carol", "") + &card("Bob", "Dan", "")), step).says("in its heading");
    finds(&before, &(card("Alice", "Carol", "") + &card("Carol", "Dan", "data-is=right")), step);
    finds(&before, &before.replace("h3", "b"), step);
}

#[test]
fn a_count_is_among_all_of_the_kind_and_not_those_that_look_the_same() {
    for noun in ["card", "comment"] {
        let one = |class, mark| format!("<div class='{noun} {class}'><p>Words</p><button {mark}>Reply</button></div>");
        let (before, last) = (one("", "") + &one("featured", ""), one("", "data-is=right"));
        finds(&before, &(before.clone() + &last), &format!("Click the Reply button in the last {noun}"));
    }
}

#[test]
fn a_button_in_a_field_stays_in_that_field() {
    let field = |label, button| {
        format!("<div class=field><label for={label}>{label}</label><div><input id={label}>{button}</div></div>")
    };
    let (clear, right) = ("<button>Clear</button>", "<button data-is=right>Clear</button>");
    let (before, step) = (field("Name", "") + &field("City", right), "Click the Clear button in the City field");
    finds(&before, &(field("Name", clear) + &field("City", right)), step);
    refuses(&before, &(field("Name", clear) + &field("City", "")), step);
}

#[test]
fn a_view_that_is_on_its_way_out_is_not_acted_on() {
    let draw = "view.innerHTML = '<button data-is=right>Versions</button>'";
    for (control, script) in [
        ("button", format!("history.pushState(0, '', '?two'); setTimeout(() => {draw}, 500)")),
        (
            "a href=/two",
            format!("event.preventDefault(); setTimeout(() => (history.pushState(0, '', '?two'), {draw}), 500)"),
        ),
    ] {
        let tag = control.split(' ').next().unwrap();
        let page = format!("<div id=view><{control} onclick=\"{script}\">Next</{tag}> <button>Versions</button></div>");
        finds(&page, &page, "Click Next\nClick the Versions button");
    }
}

#[test]
fn a_message_that_is_denied_is_another_message_even_to_healing() {
    for (before, after) in [("Changes saved", "Changes could not be saved"), ("Payment successful", "Payment failed")] {
        let message = |text| format!("<p role=status class=note>{text}</p>");
        let project = Project::on_page(&message(before), &format!("The {before} message should be visible")).recorded();
        project.set_page(&message(after));
        project.yam(&["run", "--heal"]).exits(1);
    }
}

#[test]
fn a_position_never_picks_a_look_alike() {
    refuses("<p><button>Save</button></p>", "<p><button>Send</button></p>", "Click the Save button").says("closest");
    let twins = "<ul><li>Robin <button>Remove</button><li>Ada <button>Remove</button></ul>";
    refuses("<ul><li>Ada <button>Remove</button></ul>", twins, "Click the Remove button")
        .says("look-alikes")
        .says("containing \"Robin\"");
}

#[test]
fn a_button_with_no_words_is_known_by_its_icon() {
    let button =
        |icon: &str, mark: &str| format!("<button class=tool {mark}>&nbsp;<i class='fa fa-{icon}'></i></button>");
    let (pen, bin) = (button("pen", ""), button("trash", "data-is=right"));
    finds(&format!("{pen}{bin}"), &format!("{bin}{pen}"), "Click the delete button");
    refuses(&bin, &pen, "Click the delete button");
}

#[test]
fn an_element_stays_in_the_row_or_section_that_its_phrase_names() {
    let row = |name: &str, mark: &str| format!("<tr><td>{name}<td><button id=remove-1 {mark}>Remove</button>");
    let step = "Click the Remove button in the row containing \"Ada\"";
    refuses(&format!("<table>{}</table>", row("Ada", "")), &format!("<table>{}</table>", row("Adam", "")), step);
    finds(
        &format!("<table>{}</table>", row("Ada", "")),
        &format!("<table>{}{}</table>", row("Bo", ""), row("Ada", "data-is=right")),
        step,
    );
    let forms = "<form onsubmit='return false'><h2>Billing</h2><button>Save</button></form><form><h2>Shipping</h2><button>Save</button></form>";
    refuses(
        forms,
        "<form><h2>Shipping</h2><p>Same as <b>Billing</b></p><button>Save</button></form>",
        "Click the Save button in the Billing form",
    );
}

#[test]
fn a_value_in_a_phrase_is_never_syntax() {
    let awkward = r#"x"] , a ' in the row {input.name} \"#;
    let project = Project::on_page(
        "<a href=#>Ada</a>",
        "inputs: name: string\nClick the \"{input.name}\" link\nThe page title should be \"right\"",
    );
    project.set_page(&format!("<a href=# data-is=right>Ada</a>{MARKING}"));
    project.succeeds(&["record", "--all", "--input", "name=Ada"]);
    assert!(!project.read("bindings/input-name-link.yaml").contains("Ada"));
    project.set_page(&format!("<a href=#>Ada</a><a href=# data-is=right>{awkward}</a>{MARKING}"));
    project.succeeds(&["run", "--input", &format!("name={awkward}")]);
    project.yam(&["run", "--input", "name=ada"]).exits(1);
}

#[test]
fn text_that_is_read_may_change_but_text_that_names_may_not() {
    let steps = "Remember the text of the total as total\nThe Welcome heading should be visible";
    let project = Project::on_page("<h1>Welcome, Ada</h1><p class=total>40 kr</p>", steps).recorded();
    project.set_page("<h1>Welcome, Robin</h1><p class=total>nothing</p>");
    project.succeeds(&["run"]);
    assert_eq!(project.results()[0]["captured"]["total"], "nothing");
    project.set_page("<h1>Please sign in</h1><p class=total>0</p>");
    project.yam(&["run"]).exits(1);
    assert_eq!(project.statuses(), ["A#1: passed", "A#2: failed locator"]);
}

#[test]
fn hidden_does_not_pass_on_a_broken_or_missing_binding() {
    let steps = "Only if the error banner is visible, click the Dismiss button\nThe error banner should be hidden";
    let banner = "<div id=error-banner>Card declined <button onclick=this.parentNode.remove()>Dismiss</button></div>";
    let project = Project::on_page(banner, steps);
    project.yam(&["run"]).exits(1).says("has not been recorded");
    let project = project.recorded();
    project.set_page("<section class=x7><span>Card declined</span> <button>Dismiss</button></section>");
    project.yam(&["run"]).exits(1).says("the error banner is visible");
    project.set_page("<p>All is well</p>");
    project.succeeds(&["run"]);
    assert_eq!(project.statuses(), ["A#1: skipped", "A#2: passed"]);
}

#[test]
fn a_value_is_followed_by_the_words_before_it() {
    let page = |total: &str, tax: &str| format!("<p>Total: <b>{total}</b></p><p>Tax: <b>{tax}</b></p><p>Thanks</p>");
    let project =
        Project::on_page(&page("40", "8"), "Remember the text of the text after \"Total:\" as total").recorded();
    project.set_page(&page("200", "40"));
    project.succeeds(&["run"]);
    assert_eq!(project.results()[0]["captured"]["total"], "200");
}

#[test]
fn an_element_that_was_never_seen_is_found_by_its_phrase() {
    let steps = "Only if the cookie banner is visible, click the Accept button\nThe page title should be \"Start\"";
    let project = Project::on_page("<p>Hello</p>", steps).recorded();
    project.yam(&["lint"]).exits(0).says("the cookie banner was never seen").says("the Accept button was never seen");
    project.set_page("<div class=cookie-banner>Cookies <button onclick=this.parentNode.remove()>Accept</button></div>");
    project.succeeds(&["run"]);
    assert_eq!(project.results()[0]["matched"]["by"], "phrase");
    project.recorded().yam(&["lint"]).exits(0).says("No problems");
}

#[test]
fn a_phrase_has_an_entry_for_each_page() {
    let site = Site::of_pages(&[
        ("/one", "<button onclick=\"fetch('/saved/one'); setTimeout(() => location = '/two', 400)\">Next</button>"),
        ("/two", "<a href=/saved/two>Next</a>"),
        ("/three", "<button onclick=\"fetch('/saved/three')\">Next</button>"),
    ]);
    let project =
        Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}\nrun: {{stepTimeoutMs: 3000}}", site.url));
    project.write(
        "flows/a.flow",
        "scenario: A\nOpen \"/one\"\nClick the Next button\nWait for the URL to contain \"two\"\nClick the Next button",
    );
    let project = project.recorded();
    assert_eq!(project.read("bindings/next-button.yaml").matches("pattern:").count(), 2);
    project.write("flows/a.flow", "scenario: A\nOpen \"/three\"\nClick the Next button");
    project.yam(&["run"]).exits(1).says("was not recorded on this page");
    assert_eq!(site.requests("GET /saved"), ["GET /saved/one", "GET /saved/two"]);
}
