//! The table's notation as the manual and editors show it.

use logos::Logos;

use crate::pattern::Sign;
use crate::table::RULES;

/// Rules that the manual explains by name. The others are written out.
const NAMED_RULES: [&str; 5] = ["predicate", "state", "noun", "nouns", "method"];
/// Rules that many forms share, each with its plainest wording. The manual gives the others once.
const SHORTENED_RULES: [(&str, &str); 3] = [("keep", "Remember"), ("capture", "as name"), ("named", "as name")];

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
        (") *", ")…"),
    ];
    tight.iter().fold(spaced, |text, (loose, tight)| text.replace(loose, tight))
}

/// Whether the notation has a `|` outside all brackets.
fn has_a_bare_choice(notation: &str) -> bool {
    let mut depth = 0;
    Sign::lexer(notation).flatten().any(|sign| {
        match sign {
            Sign::Mark("(" | "[") => depth += 1,
            Sign::Mark(")" | "]") => depth -= 1,
            _ => {}
        }
        depth == 0 && sign == Sign::Mark("|")
    })
}

fn word(sign: Sign) -> String {
    match sign {
        Sign::Fact(_) | Sign::Mark("~" | "+") => String::new(),
        Sign::Verb(verbs) => verbs.replace('@', ""),
        Sign::Mark(text) | Sign::Words(text) | Sign::Symbol(text) => text.to_owned(),
        Sign::Rule(name) if NAMED_RULES.contains(&name) => name.trim_end_matches('s').to_uppercase(),
        Sign::Rule(name) if let Some((_, short)) = SHORTENED_RULES.iter().find(|(rule, _)| *rule == name) => {
            (*short).to_owned()
        }
        Sign::Rule(name) => {
            let rule = RULES.iter().find(|(other, _)| *other == name).map_or("", |(_, rule)| rule);
            if has_a_bare_choice(rule) { format!("( {} )", readable(rule)) } else { readable(rule) }
        }
        Sign::Slot(slot) => match slot.split(':').next() {
            Some("target") => "T",
            Some("number" | "count") => "N",
            Some("name" | "words") => "name",
            Some("quoted") => "\"name\"",
            Some("reference") => "{ref}",
            _ => "V",
        }
        .to_owned(),
    }
}
