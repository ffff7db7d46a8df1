//! Compares texts as people read them: by words, in any script, whatever their case and punctuation.

use yam_formats::phrase::slug;

/// The words of a text, in lower case.
pub(crate) fn of(text: &str) -> Vec<String> {
    slug(&text.replace('&', " and ").replace(['\'', '’'], ""))
        .split('-')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The words of an identifier such as `id_firstName2`.
pub(crate) fn of_identifier(identifier: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(identifier.len() + 4);
    let mut previous = ' ';
    for character in identifier.chars() {
        let starts_word = (character.is_uppercase() && previous.is_lowercase())
            || (character.is_numeric() && previous.is_alphabetic());
        spaced.extend(starts_word.then_some(' '));
        spaced.push(character);
        previous = character;
    }
    of(&spaced)
}

pub(crate) fn is_number(word: &str) -> bool {
    word.chars().all(char::is_numeric)
}

/// The words that are not numbers, run together, so that `Log in (2)` equals `login`.
pub(crate) fn gist(words: &[String]) -> String {
    words.iter().filter(|word| !is_number(word)).map(String::as_str).collect()
}

/// Equal, or singular and plural.
pub(crate) fn same(a: &str, b: &str) -> bool {
    a == b || (a.len().min(b.len()) > 2 && (a.strip_suffix('s') == Some(b) || b.strip_suffix('s') == Some(a)))
}

pub(crate) fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|other| same(other, word))
}

/// The share of words that two texts have in common, from 0 to 1.
pub(crate) fn overlap(a: &[String], b: &[String]) -> f64 {
    let shared = |from: &[String], to: &[String]| from.iter().filter(|word| has(to, word)).count();
    (shared(a, b) + shared(b, a)) as f64 / (a.len() + b.len()).max(1) as f64
}

/// Scripts that put no spaces between words.
fn runs_together(character: char) -> bool {
    matches!(character, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Where `part` stands in `text` as whole words. `ann` is not in `joanna`, `ann-marie` or `ann@example.com`.
pub(crate) fn find_whole(text: &str, part: &str) -> Option<usize> {
    fn continues(mut outward: impl Iterator<Item = char>, edge: Option<char>) -> bool {
        let is_letter = |character: Option<char>| character.is_some_and(|c| c.is_alphanumeric() && !runs_together(c));
        let next = outward.next();
        is_letter(edge) && (is_letter(next) || (next.is_some_and(|c| "@._-+".contains(c)) && is_letter(outward.next())))
    }
    text.match_indices(part).map(|(at, _)| at).find(|at| {
        !part.is_empty()
            && !continues(text[..*at].chars().rev(), part.chars().next())
            && !continues(text[at + part.len()..].chars(), part.chars().next_back())
    })
}

/// Words that make a control do something else, or something grave, when a name gains or loses them.
const DECISIVE: [&str; 44] = [
    "delete",
    "remove",
    "cancel",
    "discard",
    "destroy",
    "erase",
    "reset",
    "clear",
    "reject",
    "decline",
    "deny",
    "pay",
    "buy",
    "purchase",
    "order",
    "publish",
    "deploy",
    "refund",
    "transfer",
    "not",
    "no",
    "dont",
    "all",
    "out",
    "off",
    "back",
    "previous",
    "prev",
    "stop",
    "disable",
    "deactivate",
    "hide",
    "close",
    "logout",
    "up",
    "down",
    "less",
    "undo",
    "old",
    "confirm",
    "last",
    "decrease",
    "revoke",
    "block",
];

/// Whether a control whose name went from one text to the other may now do something else.
pub(crate) fn changes_meaning(old: &[String], new: &[String]) -> bool {
    let family = |word: &str| match word {
        "remove" | "erase" | "destroy" => "delete".to_owned(),
        "logout" => "out".to_owned(),
        "prev" | "previous" => "back".to_owned(),
        "buy" | "purchase" | "order" => "pay".to_owned(),
        other => other.to_owned(),
    };
    let gains = |from: &[String], to: &[String]| {
        to.iter().any(|word| {
            let undoes =
                ["un", "de", "dis"].iter().any(|prefix| word.strip_prefix(prefix).is_some_and(|rest| has(from, rest)));
            undoes || (DECISIVE.contains(&word.as_str()) && from.iter().all(|other| family(other) != family(word)))
        })
    };
    gains(old, new) || gains(new, old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_only() {
        for text in ["joanna", "ann-marie", "ann@example.com", "ann2", "j.ann"] {
            assert_eq!(find_whole(text, "ann"), None, "{text}");
        }
        assert_eq!(find_whole("joanna and ann.", "ann"), Some(11));
        assert_eq!(find_whole("田中様", "田中"), Some(0));
    }

    #[test]
    fn rewording_is_not_reversal() {
        let changes = |old, new| changes_meaning(&of(old), &of(new));
        assert!(!changes("Sign in", "Log in") && !changes("Log out", "Logout") && !changes("Remove", "Delete"));
        assert!(changes("Follow", "Unfollow") && changes("Save", "Delete") && changes("Log in", "Log out"));
    }
}
