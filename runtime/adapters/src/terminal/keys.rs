//! The bytes that a terminal sends for a key.

/// `application_cursor` is the mode in which full-screen programs ask for their arrow keys.
pub(super) fn bytes_of(key: &str, application_cursor: bool) -> Option<Vec<u8>> {
    if key.chars().count() == 1 {
        return Some(key.into());
    }
    let lower = key.to_lowercase();
    if let Some(rest) = ["control+", "ctrl+"].into_iter().find_map(|prefix| lower.strip_prefix(prefix)) {
        return matches!(rest.as_bytes(), [b'a'..=b'z' | b'['..=b'_']).then(|| vec![rest.as_bytes()[0] & 0x1f]);
    }
    let cursor = |letter: char| format!("\x1b{}{letter}", if application_cursor { 'O' } else { '[' }).into_bytes();
    Some(match lower.strip_prefix("arrow").unwrap_or(&lower) {
        "enter" | "return" => "\r".into(),
        "tab" => "\t".into(),
        "shift+tab" => "\x1b[Z".into(),
        "escape" => "\x1b".into(),
        "backspace" => "\x7f".into(),
        "space" => " ".into(),
        "delete" => "\x1b[3~".into(),
        "pageup" => "\x1b[5~".into(),
        "pagedown" => "\x1b[6~".into(),
        "up" => cursor('A'),
        "down" => cursor('B'),
        "right" => cursor('C'),
        "left" => cursor('D'),
        "home" => cursor('H'),
        "end" => cursor('F'),
        _ => return None,
    })
}
