//! Writes YAML that diffs well: sorted keys, block style, quoted strings and no folding.

use serde::Serialize;
use serde_json::Value;

use crate::canonical::{self, Canonical};

pub fn to_text(value: &impl Serialize) -> String {
    let mut text = String::new();
    write_block(&canonical::to_value(value), 0, &mut text);
    text
}

fn is_block(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty()) || value.as_object().is_some_and(|map| !map.is_empty())
}

/// Starts on the current line, which is already indented.
fn write_block(value: &Value, indent: usize, text: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if is_block(value) => {
            for (index, item) in items.iter().enumerate() {
                *text += &format!("{}- ", margin(index));
                write_block(item, indent + 2, text);
            }
        }
        Value::Object(map) if is_block(value) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by(|(a, _), (b, _)| canonical::key_order(a, b));
            for (index, (key, value)) in entries.into_iter().enumerate() {
                let plain = key.starts_with(char::is_alphabetic)
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
                let key = if plain { key.clone() } else { scalar(&key.as_str().into()) };
                let gap = if is_block(value) { format!("\n{}", " ".repeat(indent + 2)) } else { " ".to_owned() };
                *text += &format!("{}{key}:{gap}", margin(index));
                write_block(value, indent + 2, text);
            }
        }
        _ => *text += &(scalar(value) + "\n"),
    }
}

/// JSON's spelling is YAML's too, except that YAML wants more of the unprintable characters escaped.
fn scalar(value: &Value) -> String {
    let unprintable =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let json = serde_json::to_string(&Canonical(value)).unwrap_or_default();
    json.chars().map(|c| if unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        let value = json!({"a": [{"b": "no", "c": [1, 2.5]}, []], "x:y": "\u{85}\u{7f}\n# \"é\"", "7": {}});
        let text = to_text(&value);
        assert_eq!(crate::yaml::parse(&text, crate::Code::Data).unwrap().as_json(), value, "{text}");
        assert!(text.contains("a:\n  - b: \"no\"\n    c:\n      - 1\n"), "{text}");
    }
}
