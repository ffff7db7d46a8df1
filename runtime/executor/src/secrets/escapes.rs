//! Undoes the escapes of addresses, JSON and HTML. Every library escapes a different set of characters, so a text is
//! decoded and searched, which finds a secret in any mixture of them.

use std::ops::Range;

const LONGEST_ENTITY: usize = 12;

/// A text with one level of escapes undone.
pub(super) struct Decoded {
    pub text: String,
    /// For each byte of `text`, and for its end, the place in the escaped text.
    origins: Vec<usize>,
}

impl Decoded {
    /// Undoes one level of escapes. Gives `None` if the text has none.
    pub(super) fn of(escaped: &str) -> Option<Self> {
        if !escaped.contains(['%', '\\', '&', '+']) {
            return None;
        }
        let mut decoded = Self { text: String::with_capacity(escaped.len()), origins: Vec::new() };
        let mut at = 0;
        while let Some(first) = escaped[at..].chars().next() {
            let (character, length) = escape_at(&escaped[at..]).unwrap_or((first, first.len_utf8()));
            decoded.text.push(character);
            decoded.origins.resize(decoded.text.len(), at);
            at += length;
        }
        decoded.origins.push(at);
        (decoded.text != escaped).then_some(decoded)
    }

    /// Where a part of the decoded text is in the escaped one.
    pub(super) fn origin(&self, part: &Range<usize>) -> Range<usize> {
        self.origins[part.start]..self.origins[part.end]
    }
}

/// The character that the escape at the start of the text stands for, and the escape's length.
fn escape_at(text: &str) -> Option<(char, usize)> {
    match text.as_bytes() {
        [b'+', ..] => Some((' ', 1)),
        [b'%', ..] => escaped_bytes(text, "%"),
        [b'&', ..] => entity(text),
        [b'\\', b'x', ..] => escaped_bytes(text, "\\x"),
        [b'\\', b'u', ..] => escaped_units(text),
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b'r', ..] => Some(('\r', 2)),
        [b'\\', b't', ..] => Some(('\t', 2)),
        [b'\\', sign, ..] if sign.is_ascii_punctuation() => Some((char::from(*sign), 2)),
        _ => None,
    }
}

/// The numbers in a run of escapes such as `%C3%B6`, each of which has the prefix and so many hexadecimal digits.
fn numbers<'a>(text: &'a str, prefix: &'a str, digits: usize) -> impl Iterator<Item = u16> + 'a {
    let width = prefix.len() + digits;
    (0..).map_while(move |nth| {
        let number = text.get(nth * width..(nth + 1) * width)?.strip_prefix(prefix)?;
        u16::from_str_radix(number, 16).ok()
    })
}

/// The character that a run of byte escapes stands for, and the run's length. Bytes that are not UTF-8 are taken as
/// Latin-1.
fn escaped_bytes(text: &str, prefix: &str) -> Option<(char, usize)> {
    let bytes: Vec<u8> = numbers(text, prefix, 2).take(4).map(|number| number as u8).collect();
    let width = prefix.len() + 2;
    match bytes.utf8_chunks().next()?.valid().chars().next() {
        Some(character) => Some((character, character.len_utf8() * width)),
        None => Some((char::from(bytes[0]), width)),
    }
}

fn escaped_units(text: &str) -> Option<(char, usize)> {
    let character = char::decode_utf16(numbers(text, "\\u", 4)).next()?.ok()?;
    Some((character, character.len_utf16() * "\\u0000".len()))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let length = text.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')? + 1;
    let decoded = html_escape::decode_html_entities(&text[..length]);
    Some((decoded.parse().ok()?, length))
}
