//! Key names and characters as the keys of a US keyboard.

use bitflags::bitflags;
use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT};
use yam_formats::near;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Modifiers: u8 {
        const ALT = 1;
        const CONTROL = 2;
        const META = 4;
        const SHIFT = 8;
    }
}

const SHIFTED_SIGNS: &str = "~!@#$%^&*()_+{}|:\"<>?";
const ALIASES: [(&str, &str); 14] = [
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("esc", "Escape"),
    ("return", "Enter"),
    ("space", " "),
    ("del", "Delete"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("plus", "+"),
    ("controlormeta", if cfg!(target_os = "macos") { "Meta" } else { "Control" }),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    /// The `key`, `code` and `keyCode` of its events.
    pub name: String,
    pub code: &'static str,
    pub number: i64,
    /// The text that the key types.
    pub text: Option<String>,
}

fn on_layout(is_it: impl Fn(&KeyDefinition) -> bool) -> Option<&'static KeyDefinition> {
    let all = || USKEYBOARD_LAYOUT.iter().filter(|key| is_it(key));
    all().find(|key| !key.code.starts_with("Numpad")).or_else(|| all().next())
}

impl Key {
    /// The key that types the character. One that a US keyboard lacks still gets a key, as it would on another layout.
    pub(crate) fn typing(character: char) -> Self {
        let name = character.to_string();
        let (code, number) = match character {
            '*' => ("Digit8", 56),
            '+' => ("Equal", 187),
            _ => on_layout(|key| key.key == name).map_or(("", 0), |key| (key.code, key.key_code)),
        };
        Self { code, number, text: Some(name.clone()), name }
    }

    pub(crate) fn named(written: &str) -> Result<Self, String> {
        let squeezed = written.replace(' ', "");
        let name =
            ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(&squeezed)).map_or(written, |(_, name)| name);
        let mut characters = name.chars();
        if let (Some(only), None) = (characters.next(), characters.next()) {
            return Ok(Self::typing(only));
        }
        let name = name.replace(' ', "");
        let key = on_layout(|key| key.key.eq_ignore_ascii_case(&name))
            .or_else(|| on_layout(|key| !name.is_empty() && key.code == name));
        let Some(key) = key else {
            let near = near::nearest(written, USKEYBOARD_LAYOUT.iter().map(|key| key.key).filter(|key| key.len() > 1));
            let hint = near.map_or("to enter text, use `Type`".to_owned(), |near| format!("did you mean \"{near}\"?"));
            return Err(format!("there is no key named \"{written}\"; {hint}"));
        };
        let text = key.text.or(Some(key.key).filter(|name| name.len() == 1));
        Ok(Self { name: key.key.to_owned(), code: key.code, number: key.key_code, text: text.map(str::to_owned) })
    }

    /// The keys of a combination such as `Control+Shift+K`, in the order in which they go down.
    pub(crate) fn combination(written: &str) -> Result<Vec<Self>, String> {
        let split = written.char_indices().rev().skip(1).find(|(_, sign)| *sign == '+');
        let (held, last) =
            split.map_or((None, written), |(at, _)| (Some(&written[..at]), written[at + 1..].trim_start()));
        let mut keys = held
            .into_iter()
            .flat_map(|held| held.split('+'))
            .map(|name| Self::named(name.trim()))
            .collect::<Result<Vec<_>, _>>()?;
        let is_shifted = keys.iter().any(|key| key.modifier() == Modifiers::SHIFT);
        // `Control+A` means the A key, not a capital.
        keys.push(match last {
            letter if letter.len() == 1 && held.is_some() => {
                Self::named(&if is_shifted { letter.to_uppercase() } else { letter.to_lowercase() })?
            }
            other => Self::named(other)?,
        });
        Ok(keys)
    }

    /// The modifier that this key is. Empty for any other key.
    pub(crate) fn modifier(&self) -> Modifiers {
        match self.name.as_str() {
            "Alt" => Modifiers::ALT,
            "Control" => Modifiers::CONTROL,
            "Meta" => Modifiers::META,
            "Shift" => Modifiers::SHIFT,
            _ => Modifiers::empty(),
        }
    }

    /// Whether a person would hold Shift to type this key.
    pub(crate) fn needs_shift(&self) -> bool {
        self.name.len() == 1 && self.name.starts_with(|c: char| c.is_ascii_uppercase() || SHIFTED_SIGNS.contains(c))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_combinations_as_people_write_them() {
        let names =
            |written| Key::combination(written).map(|keys| keys.into_iter().map(|key| key.name).collect::<Vec<_>>());
        assert_eq!(names("ctrl + A").unwrap(), ["Control", "a"]);
        assert_eq!(names("Control+Shift+k").unwrap(), ["Control", "Shift", "K"]);
        assert_eq!(names("Control++").unwrap(), ["Control", "+"]);
        assert_eq!(names("+").unwrap(), ["+"]);
        assert_eq!(names("page down").unwrap(), ["PageDown"]);
        assert!(names("Entr").unwrap_err().contains("\"Enter\""));
        assert!(names("").is_err());
    }
}
