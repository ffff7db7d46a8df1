//! The table's notation as the manual and editors show it.

use logos::Logos;

use crate::pattern::Sign;
use crate::table::RULES;

/// Rules that the manual explains by name. The others are written out.
const NAMED_RULES: [&str; 5] = ["predicate", "state", "noun", "nouns", "method"];
/// Rules that many forms share, each with its plainest wording. The manual gives the others once.
const SHORTENED_RULES: [(&str, &str); 4] =
    [("keep", "Remember"), ("capture", "as name"), ("named", "as name"), ("should", "should")];
/// In characters. A longer form is shown without its synonyms.
const LONGEST: usize = 100;

/// `T` is a target, `V` a value and `N` a number; brackets are optional, and `/` and `|` are choices.
pub fn readable(pattern: &str) -> String {
    let pattern = pattern.replace("=>", "should");
    let shown = |has_synonyms| {
        let Wording { text, .. } = choice(&mut Sign::lexer(&pattern).flatten(), has_synonyms);
        ungrouped(&text).replace(" ,", ",").replace(" = ", "=")
    };
    Some(shown(true)).filter(|whole| whole.len() <= LONGEST).unwrap_or_else(|| shown(false))
}

/// The text without a pair of parentheses that holds all of it.
fn ungrouped(text: &str) -> &str {
    let mut depth = 0;
    let end_of_first_part = text.find(|sign| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        depth == 0
    });
    let is_one_group = text.starts_with('(') && end_of_first_part == Some(text.len() - 1);
    if is_one_group { &text[1..text.len() - 1] } else { text }
}

#[derive(Default)]
struct Wording<'a> {
    text: String,
    /// Its slots and facts. Two wordings with the same ones are synonyms.
    meaning: Vec<&'a str>,
}

/// Reads up to and including a closing bracket.
fn choice<'a>(signs: &mut impl Iterator<Item = Sign<'a>>, has_synonyms: bool) -> Wording<'a> {
    let mut alternatives = vec![Wording::default()];
    while let Some(sign) = signs.next() {
        let part = match sign {
            Sign::Mark(")" | "]") => break,
            Sign::Mark("|") => {
                alternatives.push(Wording::default());
                continue;
            }
            Sign::Mark("(") => choice(signs, has_synonyms),
            Sign::Mark("[") => optional(choice(signs, has_synonyms), has_synonyms),
            sign => single(sign, has_synonyms),
        };
        if let Some(last) = alternatives.last_mut() {
            let space = if last.text.is_empty() || part.text.is_empty() || part.text == "…" { "" } else { " " };
            last.text = format!("{}{space}{}", last.text, part.text);
            last.meaning.extend(part.meaning);
        }
    }
    joined(alternatives, has_synonyms)
}

fn joined(alternatives: Vec<Wording>, has_synonyms: bool) -> Wording {
    let mut texts: Vec<String> = Vec::new();
    let mut meaning = Vec::new();
    for (place, alternative) in alternatives.into_iter().enumerate() {
        let is_new = place == 0 || alternative.meaning.iter().any(|part| !meaning.contains(part));
        if (has_synonyms || is_new) && !texts.contains(&alternative.text) {
            texts.push(alternative.text);
            meaning.extend(alternative.meaning);
        }
    }
    let may_be_empty = texts.contains(&String::new());
    texts.retain(|text| !text.is_empty());
    let text = match &texts[..] {
        [] => String::new(),
        _ if may_be_empty => format!("[{}]", texts.join(" | ")),
        [only] => only.clone(),
        _ => format!("({})", texts.join(" | ")),
    };
    Wording { text, meaning }
}

fn optional(inner: Wording, has_synonyms: bool) -> Wording {
    if inner.text.is_empty() || (!has_synonyms && inner.meaning.is_empty()) {
        return Wording::default();
    }
    Wording { text: format!("[{}]", ungrouped(&inner.text)), ..inner }
}

fn single(sign: Sign, has_synonyms: bool) -> Wording {
    let said = |text: &str| Wording { text: text.to_owned(), meaning: Vec::new() };
    let meaning = |text: &str, part| Wording { text: text.to_owned(), meaning: vec![part] };
    match sign {
        Sign::Mark("*") => said("…"),
        Sign::Mark(_) => said(""),
        Sign::Fact(fact) => meaning("", fact),
        Sign::Symbol(text) => said(text),
        Sign::Verb(words) | Sign::Words(words) if has_synonyms => said(&words.replace('@', "")),
        Sign::Verb(words) | Sign::Words(words) => said(words.split('/').next().unwrap_or(words)),
        Sign::Rule("members") => meaning("NOUN", "of"),
        Sign::Rule(name) if NAMED_RULES.contains(&name) => meaning(&name.trim_end_matches('s').to_uppercase(), name),
        Sign::Rule(name) if let Some((_, short)) = SHORTENED_RULES.iter().find(|(rule, _)| *rule == name) => {
            meaning(short, name)
        }
        Sign::Rule(name) => {
            let rule = RULES.iter().find(|(other, _)| *other == name).map_or("", |(_, rule)| rule);
            choice(&mut Sign::lexer(rule).flatten(), has_synonyms)
        }
        Sign::Slot(slot) => {
            let letter = match slot.split(':').next() {
                Some("target") => "T",
                Some("number" | "count") => "N",
                Some("name" | "words") => "name",
                Some("quoted") => "\"name\"",
                Some("reference") => "{ref}",
                _ => "V",
            };
            meaning(letter, slot.rsplit(':').next().unwrap_or(slot))
        }
    }
}
