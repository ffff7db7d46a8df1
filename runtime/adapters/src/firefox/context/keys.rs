//! Keys as WebDriver writes them: a character, or a code point from the private use area.

use std::ops::RangeInclusive;

use crate::web::keys::Key;

/// Users' text with one of these would be taken for a key.
pub(super) const KEY_CODES: RangeInclusive<char> = '\u{e000}'..='\u{e05d}';

const NAMED: [(&str, char); 21] = [
    ("Cancel", '\u{e001}'),
    ("Help", '\u{e002}'),
    ("Backspace", '\u{e003}'),
    ("Tab", '\u{e004}'),
    ("Clear", '\u{e005}'),
    ("Enter", '\u{e006}'),
    ("Shift", '\u{e008}'),
    ("Control", '\u{e009}'),
    ("Alt", '\u{e00a}'),
    ("Pause", '\u{e00b}'),
    ("Escape", '\u{e00c}'),
    ("PageUp", '\u{e00e}'),
    ("PageDown", '\u{e00f}'),
    ("End", '\u{e010}'),
    ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'),
    ("ArrowUp", '\u{e013}'),
    ("ArrowRight", '\u{e014}'),
    ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'),
    ("Delete", '\u{e017}'),
];
const META: char = '\u{e03d}';
const F1: u32 = 0xe031;

/// `None` for a key that WebDriver does not have, such as Caps Lock.
pub(super) fn written(key: &Key) -> Option<char> {
    let mut characters = key.name.chars();
    if let (Some(only), None) = (characters.next(), characters.next()) {
        return Some(only);
    }
    match key.name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok()) {
        Some(number @ 1..=12) => char::from_u32(F1 + number - 1),
        _ if key.name == "Meta" => Some(META),
        _ => NAMED.iter().find(|(name, _)| *name == key.name).map(|(_, code)| *code),
    }
}
