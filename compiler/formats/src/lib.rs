//! The shape of every file that Yam reads or writes, and of the two kinds of error it reports:
//! a [`Diagnostic`] about a source file and a [`Problem`] that stops a command.
//!
//! This crate knows neither the grammar nor any application.

pub mod address_pattern;
pub mod bindings;
pub mod calls;
pub mod canonical;
pub mod config;
pub mod date_format;
pub mod disk;
pub mod emulation;
pub mod near;
pub mod number;
pub mod plan;
pub mod run;
pub mod trajectory;
pub mod yaml;

mod diagnostics;
mod sorted_map;
mod time;

pub use diagnostics::code::{Code, Severity};
pub use diagnostics::diagnostic::{Diagnostic, Fix, Related, Span};
pub use diagnostics::position::{Lines, Located, LocatedFix};
pub use diagnostics::problem::{Exit, Problem};
#[doc(hidden)]
pub use schemars;
pub use sorted_map::SortedMap;
pub use time::Time;

/// The `schemaVersion` of every file.
pub const SCHEMA_VERSION: &str = "1.0.0";

/// Stands in the place of a secret in files and messages.
pub const REDACTED: &str = "«redacted»";

/// `1 step`, `2 steps`, `3 stories`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with('e') => format!("{count} {stem}ies"),
        _ if noun.ends_with(['x', 'h']) => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

/// `40 ms`, `1.5 s`, `2 min 5 s`.
pub fn duration(millis: u64) -> String {
    match millis {
        0..1000 => format!("{millis} ms"),
        1000..100_000 => format!("{:.1} s", millis as f64 / 1000.0),
        _ => format!("{} min {} s", millis / 60_000, millis / 1000 % 60),
    }
}

/// The name, and then `name-2`, `name-3` and so on, with this joint.
pub fn numbered<'a>(name: &'a str, joint: &'a str) -> impl Iterator<Item = String> + 'a {
    [name.to_owned()].into_iter().chain((2..).map(move |nth: u32| format!("{name}{joint}{nth}")))
}

/// What is left of a text when a field's formatting is set aside.
pub fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The text cut to at most `limit` characters, the last of them an ellipsis.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// The words after "a" or "an", whichever is said: "a button", "an image", "a user icon".
pub fn with_article(words: &str) -> String {
    let sounds_like_you = ["use", "uni", "url"].iter().any(|start| words.starts_with(start));
    let article = if words.starts_with(['a', 'e', 'i', 'o', 'u']) && !sounds_like_you { "an" } else { "a" };
    format!("{article} {words}")
}

/// The text with each run of white space, no-break spaces included, made one space.
pub fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text as a person reads it: collapsed, and with each accented letter spelt in one way.
pub fn as_read(text: &str) -> String {
    let text = collapsed(text);
    if unicode_normalization::is_nfc(&text) {
        text
    } else {
        unicode_normalization::UnicodeNormalization::nfc(&*text).collect()
    }
}

/// The text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    match text {
        _ if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) => text.to_owned(),
        _ if !text.contains(['"', '$', '`', '\\', '!']) => format!("\"{text}\""),
        _ => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// Declares an enum whose variants have one fixed spelling in files and messages.
#[macro_export]
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }

            pub fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::config::schema::one_of(&[$($word),*])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::with_article;

    #[test]
    fn the_article_goes_by_the_sound_of_the_word() {
        let said = ["button", "image", "user", "upload"].map(with_article);
        assert_eq!(said, ["a button", "an image", "a user", "an upload"]);
    }
}
