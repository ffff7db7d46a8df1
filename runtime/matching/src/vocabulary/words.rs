//! Compares texts as people read them: by words, in any script, whatever their case and punctuation.

use yam_formats::plan::phrase::slug;

/// The words of a text, in lower case.
pub(crate) fn of(text: &str) -> Vec<String> {
    slug(&text.replace('&', " and ").replace(['\'', '’'], ""))
        .split('-')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The words of a control's name, without its count or its keyboard shortcut. Where a script has no spaces, each pair
/// of neighbouring characters is a word.
pub(crate) fn of_name(name: &str) -> Vec<String> {
    let plain: Vec<&str> = without_shortcut(name).split(' ').filter(|word| !is_chord(word)).collect();
    let pairs = |word: String| {
        let characters: Vec<char> = word.chars().collect();
        if characters.len() > 2 && characters.iter().copied().any(runs_together) {
            characters.windows(2).map(String::from_iter).collect()
        } else {
            vec![word]
        }
    };
    of(&plain.join(" ")).into_iter().filter(|word| !is_number(word) && !is_slight(word)).flat_map(pairs).collect()
}

/// A word that a name can do without.
pub(crate) fn is_slight(word: &str) -> bool {
    matches!(word, "the" | "a" | "an" | "this" | "my" | "your")
}

fn is_chord(word: &str) -> bool {
    let modifier = word.split_once(['+', '-']).map(|(first, _)| first.to_lowercase());
    word.starts_with('⌘') || modifier.is_some_and(|key| ["ctrl", "alt", "shift", "cmd"].contains(&key.as_str()))
}

/// `Bold` for `Bold (Ctrl+B)`.
pub(crate) fn without_shortcut(name: &str) -> &str {
    let is_key = |key: &str| is_chord(key) || key.len() == 1 && key.starts_with(|c: char| c.is_ascii_uppercase());
    let parts = name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    parts.filter(|(_, keys)| keys.split(", ").all(is_key)).map_or(name, |(bare, _)| bare)
}

/// As `information` and `informational` do.
pub(crate) fn share_a_stem(a: &str, b: &str) -> bool {
    a.len().min(b.len()) >= 5 && a.len().abs_diff(b.len()) <= 3 && (a.starts_with(b) || b.starts_with(a))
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

/// Whether `whole` has every one of the words.
pub(crate) fn has_all(whole: &[String], words: &[String]) -> bool {
    words.iter().all(|word| has(whole, word))
}

/// The same words in any order, as `arrow-left` and `left arrow` are.
pub(crate) fn same_in_any_order(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && has_all(a, b) && has_all(b, a)
}

/// Whether a word of the phrase is this word of an identifier, or half of it, as `list` is of `unorderedlist`.
pub(crate) fn is_in_compound(said: &[String], at: usize, compound: &str) -> bool {
    let joins = |first: Option<&String>, second: Option<&String>| {
        first
            .and_then(|first| compound.strip_prefix(first.as_str()))
            .is_some_and(|rest| Some(rest) == second.map(String::as_str))
    };
    same(&said[at], compound)
        || joins(said.get(at), said.get(at + 1))
        || joins(said.get(at.wrapping_sub(1)), said.get(at))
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
pub fn find_whole(text: &str, part: &str) -> Option<usize> {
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
}
