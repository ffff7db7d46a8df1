//! Tells the ids and classes that someone wrote from those that a build or a page load made up.

pub(crate) fn is_generated(value: &str) -> bool {
    let after = |prefixes: &[&str], least: usize, allowed: fn(char) -> bool| {
        prefixes
            .iter()
            .filter_map(|prefix| value.strip_prefix(prefix))
            .any(|rest| rest.len() >= least && rest.chars().all(allowed))
    };
    let library =
        ["mui", "radix", "headlessui", "reach", "aria", "react-aria", "react-select", "rc", "mat", "cdk", "el-id", "v"];
    let from_library = library.iter().filter_map(|name| value.strip_prefix(name)?.strip_prefix(['-', '_']));
    value.contains([':', '«'])
        || value.starts_with("_r_")
        || from_library.into_iter().any(|rest| rest.contains(|c: char| c.is_ascii_digit()))
        || after(&["ember"], 1, |c| c.is_ascii_digit())
        || after(&["sc-"], 6, |c| c.is_ascii_alphabetic())
        || after(&["css-", "jsx-", "emotion-", "svelte-", "_"], 5, |c| c.is_ascii_alphanumeric())
            && !is_word(value.trim_start_matches('_'))
        || value.bytes().rev().take_while(u8::is_ascii_digit).count() >= 5
        || value.split(['-', '_']).any(looks_random)
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_lowercase()) && text.contains(['a', 'e', 'i', 'o', 'u'])
}

/// Long hexadecimal, or letters and digits that alternate as no word does.
fn looks_random(piece: &str) -> bool {
    let switches =
        piece.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    (piece.len() >= 8 && piece.bytes().all(|byte| byte.is_ascii_hexdigit())) || (piece.len() >= 6 && switches >= 3)
}

/// Classes that come and go with use.
const STATE_CLASSES: [&str; 16] = [
    "active", "selected", "current", "open", "opened", "show", "focus", "focused", "hover", "disabled", "checked",
    "odd", "even", "dirty", "touched", "valid",
];

pub(crate) fn classes(class: &str) -> impl Iterator<Item = &str> {
    let is_state = |name: &str| name.rsplit('-').next().is_some_and(|last| STATE_CLASSES.contains(&last));
    // Beside each `sc-` class, styled-components writes a hash of a few letters.
    let has_hashes = class.starts_with("sc-") || class.contains(" sc-") || class.contains("-sc-");
    let is_a_hash = move |name: &str| {
        has_hashes
            && name.len() <= 7
            && name.chars().all(|it| it.is_ascii_alphabetic())
            && name.contains(char::is_uppercase)
    };
    class
        .split_whitespace()
        .filter(move |name| !is_a_hash(name) && name.len() > 1 && !is_generated(name) && !is_state(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_written_from_generated() {
        for value in
            [":r1:", "ember41", "mui-12", "radix-:r0:", "sc-bdVaJa", "css-1x2y3z", "deadbeef", "row-123456", "x4k9p2m"]
        {
            assert!(is_generated(value), "{value}");
        }
        for value in ["id_username", "password1", "_save", "_continue", "address-line-2", "aria-note", "select2", "h1"]
        {
            assert!(!is_generated(value), "{value}");
        }
    }
}
