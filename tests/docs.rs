//! The parts of the manual that are generated from the compiler's own tables are current.
//! `UPDATE_DOCS=1 cargo test docs` rewrites them.

use yam_formats::Code;
use yam_syntax::table::{CONDITIONS, Clause, EVERYDAY_PREDICATES, LEAD_INS, PREDICATES, TOPICS};

use crate::support::repository;

/// The section stands between `<!-- name -->` and `<!-- end -->`.
fn check(page: &str, name: &str, header: &str, rows: impl Iterator<Item = Vec<String>>) {
    let path = repository("docs").join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(&format!("<!-- {name} -->\n")).unwrap();
    let (_, after) = rest.split_once("<!-- end -->").unwrap();
    let rows = rows.map(|cells| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    });
    let rule = "|---".repeat(header.matches('|').count() + 1);
    let current =
        format!("{before}<!-- {name} -->\n| {header} |\n{rule}|\n{}<!-- end -->{after}", rows.collect::<String>());
    match std::env::var_os("UPDATE_DOCS") {
        Some(_) => std::fs::write(path, current).unwrap(),
        None => assert!(text == current, "docs/{page} is out of date; run `UPDATE_DOCS=1 cargo test docs`"),
    }
}

fn row(pattern: &str, doc: &str, example: &str) -> Vec<String> {
    vec![format!("`{example}`"), doc.to_owned(), format!("`{}`", yam_syntax::readable(pattern))]
}

#[test]
fn the_language_reference() {
    let clause = |clause: &Clause| row(clause.pattern, clause.doc, clause.example);
    for topic in TOPICS {
        let rows = topic.forms.iter().map(|form| row(form.pattern, form.doc, form.example));
        check("sentences.md", topic.name, "Example | Meaning | Forms", rows);
    }
    check("sentences.md", "predicates", "Example | Meaning | Forms", PREDICATES.iter().map(clause));
    check("sentences.md", "everyday predicates", "Example | Meaning | Forms", EVERYDAY_PREDICATES.iter().map(clause));
    check("sentences.md", "lead-ins", "Example | Meaning | Forms", LEAD_INS.iter().map(clause));
    check("sentences.md", "conditions", "Example | Meaning | Forms", CONDITIONS.iter().map(clause));
}

#[test]
fn the_diagnostic_codes() {
    check(
        "diagnostics.md",
        "codes",
        "Code | Meaning",
        Code::ALL.iter().map(|code| vec![format!("`{code}`"), code.explanation().to_owned()]),
    );
}

#[test]
fn what_firefox_cannot_do() {
    let (_, firefox) = yam_adapters::named(yam_formats::config::AdapterName::Bidi).unwrap();
    let rows = firefox.lacks.iter().map(|lack| vec![lack.feature.ability().to_owned(), lack.next.to_owned()]);
    check("firefox.md", "lacks", "Firefox cannot | Instead", rows);
}
