//! Writes YAML that diffs well: sorted keys, quoted strings and no folding.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::canonical::{self, Canonical};

pub fn to_text(value: &impl Serialize) -> String {
    let mut text = String::new();
    write_block(&canonical::to_value(value), 0, usize::MAX, &mut text);
    text
}

/// As [`to_text`], but whatever lies `depth` levels down is written on one line.
pub fn to_compact_text(value: &impl Serialize, depth: usize) -> String {
    let mut text = String::new();
    write_block(&canonical::to_value(value), 0, depth, &mut text);
    text
}

/// Maps keep a line each, however deep they lie.
fn is_block(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => !items.is_empty() && (depth > 0 || items.iter().any(Value::is_object)),
        Value::Object(map) => !map.is_empty() && (depth > 0 || map.values().any(|inner| inner.is_object())),
        _ => false,
    }
}

fn sorted(map: &Map<String, Value>) -> Vec<(String, &Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by(|(a, _), (b, _)| canonical::key_order(a, b));
    let is_plain = |key: &str| {
        key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    entries
        .into_iter()
        .map(|(key, value)| (if is_plain(key) { key.clone() } else { scalar(&key.as_str().into()) }, value))
        .collect()
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let entries = sorted(map).into_iter().map(|(key, value)| format!("{key}: {}", on_one_line(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => scalar(value),
    }
}

/// Starts on the current line, which is already indented.
fn write_block(value: &Value, indent: usize, depth: usize, text: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    let deeper = depth.saturating_sub(1);
    match value {
        Value::Array(items) if is_block(value, depth) => {
            for (index, item) in items.iter().enumerate() {
                *text += &format!("{}- ", margin(index));
                write_block(item, indent + 2, deeper, text);
            }
        }
        Value::Object(map) if is_block(value, depth) => {
            for (index, (key, value)) in sorted(map).into_iter().enumerate() {
                let gap =
                    if is_block(value, deeper) { format!("\n{}", " ".repeat(indent + 2)) } else { " ".to_owned() };
                *text += &format!("{}{key}:{gap}", margin(index));
                write_block(value, indent + 2, deeper, text);
            }
        }
        _ => *text += &(on_one_line(value) + "\n"),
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
        let compact = to_compact_text(&value, 1);
        assert_eq!(crate::yaml::parse(&compact, crate::Code::Data).unwrap().as_json(), value, "{compact}");
        assert!(compact.contains("- {b: \"no\", c: [1, 2.5]}\n"), "{compact}");
        assert!(text.contains("a:\n  - b: \"no\"\n    c:\n      - 1\n"), "{text}");
    }
}
