//! When two target phrases are the same one, and the element id that a phrase gets.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// An id is a file name, and those have a limit.
const MAX_KEY_BYTES: usize = 200;

pub fn is_article(word: &str) -> bool {
    ["the", "a", "an"].iter().any(|article| word.eq_ignore_ascii_case(article))
}

pub fn without_article(phrase: &str) -> &str {
    match phrase.split_once(' ') {
        Some((first, rest)) if is_article(first) => rest,
        _ => phrase,
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character))
}

/// The text in lower case, with each run of other characters than letters and digits made one hyphen.
pub fn slug(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() };
    let mut slug = String::with_capacity(lower.len());
    for word in lower.split(|character| !is_letter(character)).filter(|word| !word.is_empty()) {
        slug.extend((!slug.is_empty()).then_some('-'));
        slug.push_str(word);
    }
    slug
}

/// A name for a value, from the first words of a phrase: `the PIN field` gives `pinField`.
pub fn camel_case(words: &str, fallback: &str) -> String {
    let slug = slug(without_article(words));
    let mut words = slug.split('-').filter(|word| word.is_ascii() && !word.is_empty()).take(5);
    let first = words.next().unwrap_or_default().to_owned();
    let name = words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..]);
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { fallback.to_owned() }
}

/// What the dictionary knows the phrase by, and its id unless something claims it.
pub fn key(phrase: &str) -> String {
    let key = slug(without_article(phrase));
    if key.is_empty() || key.len() > MAX_KEY_BYTES {
        let start = &key[..key.floor_char_boundary(MAX_KEY_BYTES - 20)];
        return slug(&format!(
            "{start} {}",
            &crate::canonical::sha256(if key.is_empty() { phrase } else { &key })[..12]
        ));
    }
    key
}

/// The signs that a key leaves out although they can tell elements apart, as in `the + button` and `the - button`.
pub fn signs(phrase: &str) -> String {
    let characters: Vec<char> = phrase.chars().collect();
    let letter_at = |index: usize| characters.get(index).is_some_and(|character| is_letter(*character));
    let joins_words = |index: usize| "-_'.".contains(characters[index]) && index > 0 && letter_at(index - 1);
    let is_sign = |index: &usize| !letter_at(*index) && !" \",".contains(characters[*index]) && !joins_words(*index);
    (0..characters.len()).filter(is_sign).map(|index| characters[index]).collect()
}

/// For an element that has not been recorded yet, its phrase is all there is to go by.
pub fn suggests_password(phrase: &str) -> bool {
    slug(phrase).split('-').any(|word| ["password", "passcode", "passphrase"].contains(&word))
}

/// Segments joined by dots, each of them a [`slug`].
pub fn is_id(id: &str) -> bool {
    id.split('.').all(|segment| !segment.is_empty() && slug(segment) == segment)
}

/// The id that is nearest to a text which is none: `Desk.Save button` gives `desk.save-button`.
pub fn nearest_id(text: &str) -> String {
    text.split('.').map(slug).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_every_script() {
        assert_eq!(key("the \"Check-in\" Button"), "check-in-button");
        assert_eq!(key("the 送信 button"), "送信-button");
        assert_eq!(key("the नमस्ते link"), "नमस्ते-link");
        assert_eq!(key("the Cafe\u{301} tab"), key("the Café tab"));
    }

    #[test]
    fn every_phrase_has_a_usable_id() {
        for phrase in ["\"+\"", "\"-\"", &"long ".repeat(500), &"長".repeat(500)] {
            assert!(is_id(&key(phrase)) && key(phrase).len() <= MAX_KEY_BYTES, "{phrase}");
        }
        assert_ne!(key("\"+\""), key("\"-\""));
    }

    #[test]
    fn signs_tell_apart_what_keys_cannot() {
        assert_ne!(signs("the + button"), signs("the - button"));
        assert_ne!(signs("the C++ link"), signs("the C# link"));
        assert_eq!(signs("the sign-in button"), signs("the \"Sign in\" button"));
    }
}
