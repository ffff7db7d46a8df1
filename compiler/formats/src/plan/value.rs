//! Values as a plan holds them: literals, references, and templates that mix the two.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ValueRef {
    Literal {
        value: String,
    },
    Input {
        name: String,
    },
    Var {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        story: Option<String>,
    },
    Data {
        path: String,
        #[serde(default, skip_serializing_if = "crate::is_false")]
        secret: bool,
    },
    Template {
        parts: Vec<ValueRef>,
    },
}

/// Whether the word can name an input, an output or a capture.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl ValueRef {
    pub fn literal(value: impl Into<String>) -> Self {
        Self::Literal { value: value.into() }
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Literal { value } => Some(value),
            _ => None,
        }
    }

    /// Reads what stands between the braces of a reference.
    pub fn reference(inside: &str) -> Option<Self> {
        let is_segment =
            |segment: &str| !segment.is_empty() && segment.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        if let Some(path) = inside.strip_prefix("data.") {
            return path.split('.').all(is_segment).then(|| Self::Data { path: path.to_owned(), secret: false });
        }
        match inside.rsplit_once('.') {
            None => is_name(inside).then(|| Self::Var { name: inside.to_owned(), story: None }),
            Some(("input", name)) => is_name(name).then(|| Self::Input { name: name.to_owned() }),
            Some((story, name)) => (is_name(name) && !story.is_empty() && story.trim() == story)
                .then(|| Self::Var { name: name.to_owned(), story: Some(story.to_owned()) }),
        }
    }

    /// The references in a text, with their braces. Scripts and JSON have braces too, so only what is shaped
    /// like a reference counts.
    pub fn references_in(text: &str) -> impl Iterator<Item = (Span, Self)> {
        text.match_indices('{').filter_map(|(open, _)| {
            let backslashes = text[..open].bytes().rev().take_while(|byte| *byte == b'\\').count();
            let rest = &text[open + 1..];
            let close = rest.find(['{', '}', '"', '\\', ':', ';', '=', '(', '[', '\n'])?;
            let reference = (backslashes % 2 == 0 && rest[close..].starts_with('}')).then_some(&rest[..close])?;
            Some((Span::new(open, open + close + 2), Self::reference(reference)?))
        })
    }

    /// Reads what stands between the quotes of a literal.
    pub fn quoted(inside: &str) -> Self {
        let mut parts = Vec::new();
        let mut done = 0;
        for (span, reference) in Self::references_in(inside) {
            if done < span.start as usize {
                parts.push(Self::literal(unescaped(&inside[done..span.start as usize])));
            }
            parts.push(reference);
            done = span.end as usize;
        }
        if parts.is_empty() {
            return Self::literal(unescaped(inside));
        }
        if done < inside.len() {
            parts.push(Self::literal(unescaped(&inside[done..])));
        }
        Self::Template { parts }
    }

    /// The value itself, or a template's parts.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Template { parts } => parts,
            single => std::slice::from_ref(single),
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Template { parts } => parts,
            single => std::slice::from_mut(single),
        }
    }
}

pub fn unescaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        let escape = rest.next_if(|next| character == '\\' && "nt\"\\{".contains(*next));
        plain.push(match escape {
            Some('n') => '\n',
            Some('t') => '\t',
            other => other.unwrap_or(character),
        });
    }
    plain
}

/// The text as it must be written between quotes to stay that text.
pub fn escaped(text: &str) -> String {
    let mut written = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
    let braces: Vec<Span> = ValueRef::references_in(&written).map(|(span, _)| span).collect();
    for span in braces.iter().rev() {
        written.insert(span.start as usize, '\\');
    }
    written
}

/// The value as a flow spells it.
impl fmt::Display for ValueRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input { name } => write!(f, "{{input.{name}}}"),
            Self::Var { name, story: None } => write!(f, "{{{name}}}"),
            Self::Var { name, story: Some(story) } => write!(f, "{{{story}.{name}}}"),
            Self::Data { path, .. } => write!(f, "{{data.{path}}}"),
            Self::Literal { .. } | Self::Template { .. } => {
                let written = |part: &Self| part.as_literal().map_or_else(|| part.to_string(), escaped);
                write!(f, "\"{}\"", self.parts().iter().map(written).collect::<String>())
            }
        }
    }
}

/// A list's items, or else the value alone.
pub fn items_of(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A run-time value as text: a string as it is, null as nothing, the rest as JSON.
pub fn text_of(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Null => String::new(),
        other => serde_json::to_string(&crate::canonical::Canonical(other)).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_that_are_not_references_stay_text() {
        for text in [r#"{\"a\": 1}"#, "() => { return 1 }", r"\d{3}", "{}", r"C:\dir\file"] {
            assert!(ValueRef::quoted(text).as_literal().is_some(), "{text}");
        }
        assert_eq!(ValueRef::quoted(r"\{name}"), ValueRef::literal("{name}"));
    }

    #[test]
    fn any_text_survives_escaping() {
        let pieces = ["{", "}", "a", "input.", "\\", "\"", "n", "\n", " ", "é", "{a}"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..random.usize(0..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(ValueRef::quoted(&escaped(&text)), ValueRef::literal(&text));
        }
    }
}
