//! The table's notation as the manual and editors show it.

use logos::Logos;

use crate::pattern::Sign;
use crate::table::RULES;

/// Rules that the manual explains by name. The others are written out.
const NAMED_RULES: [&str; 4] = ["predicate", "state", "noun", "nouns"];

/// `T` is a target, `V` a value and `N` a number; brackets are optional, and `/` and `|` are choices.
pub fn readable(pattern: &str) -> String {
    let words = Sign::lexer(&pattern.replace("=>", "should")).flatten().map(word).collect::<Vec<_>>();
    let spaced = yam_formats::collapsed(&words.join(" "));
    let tight = [
        ("( ", "("),
        (" )", ")"),
        ("[ ", "["),
        (" ]", "]"),
        (" ,", ","),
        (" = ", "="),
        ("|)", "| nothing)"),
        (" *", "…"),
    ];
    tight.iter().fold(spaced, |text, (loose, tight)| text.replace(loose, tight))
}

fn word(sign: Sign) -> String {
    match sign {
        Sign::Fact(_) | Sign::Mark("~") => String::new(),
        Sign::Mark(text) | Sign::Verb(text) | Sign::Words(text) => text.to_owned(),
        Sign::Rule(name) if NAMED_RULES.contains(&name) => name.trim_end_matches('s').to_uppercase(),
        Sign::Rule(name) => {
            let rule = RULES.iter().find(|(other, _)| *other == name).map_or("", |(_, rule)| rule);
            if matches!(name, "comparison" | "option") { format!("( {} )", readable(rule)) } else { readable(rule) }
        }
        Sign::Slot(slot) => match slot.split(':').next() {
            Some("target") => "T",
            Some("number") => "N",
            Some("name") => "name",
            Some("quoted") => "\"name\"",
            Some("reference") => "{ref}",
            _ => "V",
        }
        .to_owned(),
    }
}
