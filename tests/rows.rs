//! A story that runs once for each row of a file.

use crate::support::{Done, Project};

fn run(file: &str, content: impl AsRef<[u8]>) -> (Done, Vec<String>) {
    let project = Project::new(&format!(
        "//- yam.config.yaml\nadapter: http\n//- flows/a.flow\nscenario (filePath={file}): A
        inputs: guestName: string, price: number = 1\n{{price}} should be less than 100"
    ));
    project.write(file, content);
    let done = project.yam(&["run"]);
    let named = |result: &serde_json::Value| {
        format!("{} {}", result["row"].as_str().unwrap(), result["status"].as_str().unwrap())
    };
    let rows = if done.code == 64 { Vec::new() } else { project.results().iter().map(named).collect() };
    (done, rows)
}

#[test]
fn every_way_of_saving_the_rows_gives_the_same_runs() {
    let tabbed = "\u{feff}guestName\tprice\r\nLund, Zoë\t200\r\n010\t9.5\r\n";
    for (file, content) in [
        ("a.csv", b"guestName,price\n\"Lund, Zo\xc3\xab\",200\n010,9.5".to_vec()),
        ("a.CSV", "\u{feff}Guests in May;;\r\n;;\r\nGuest Name;PRICE;Notes\r\nLund, Zoë;200;\"a\r\nb\"\r\n\r\n 010 ;9,5\r\n;;\r\n".into()),
        ("a.csv", "sep=;\rguest_name;price\rLund, Zoë;200\r010;9,5\r".into()),
        ("a.txt", tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.json", r#"[{"guestName": "Lund, Zoë", "price": 200}, {"guestName": "010", "price": "9.5"}]"#.into()),
        ("a.yaml", "guests:\n- guestName: Lund, Zoë\n  price: 200\n- {guestName: 010, price: 9.5}".into()),
    ] {
        let (done, rows) = run(file, content);
        done.exits(1);
        let rows: Vec<&str> = rows.iter().map(|row| row.split_once(": ").unwrap().1).collect();
        assert_eq!(rows, ["guestName=Lund, Zoë, price=200 failed", "guestName=010, price=9.5 passed"], "{file}");
    }
    assert_eq!(run("a.csv", "Title\n\nguestName\n\nMira").1, ["row 5: guestName=Mira passed"]);
}

#[test]
fn rows_that_are_unclear_are_refused_with_the_cause() {
    for (content, message) in [
        (&b"guestName,price\n"[..], "no rows"),
        (b"Mira,3", "no row is a header"),
        (b"guestName,prise\nMira,3", "`prise` should probably be `price`"),
        (b"price\n3", "row 2 has no `guestName`"),
        (b"guestName,price\nLund, Mira,3", "row 2 has more cells"),
        (b"guestName,price\nMira,3\nTotal,3", "row 3 looks like the sheet's totals"),
        (b"guestName,price\nMira,free", "must be a number"),
        (b"guestName,price\nMira,\"1,450.25\"", "but is \"1,450.25\""),
        (b"guestName;price\nMira;1.450,25", "but is \"1.450,25\""),
        (b"guestName;price\nMira;1.000", "decimal or thousands"),
        (b"guestName,Guest name\nA,B", "two columns"),
        (b"guestName\n\"Mira\nOla\n", "never closed"),
        (b"guestName\nZo\xeb", "save it as UTF-8"),
    ] {
        run("a.csv", content).0.exits(64).says(message);
    }
}
