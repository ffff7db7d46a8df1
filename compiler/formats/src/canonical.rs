//! Canonical JSON: one byte sequence for each value, so that files diff cleanly and hashes mean something.

use std::cmp::Ordering;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Keys that are array indexes come first, by number; the others follow by UTF-16 code unit.
pub fn key_order(a: &str, b: &str) -> Ordering {
    match (array_index(a), array_index(b)) {
        (Some(a), Some(b)) => a.cmp(&b),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) if a.is_ascii() || b.is_ascii() => a.cmp(b),
        (None, None) => a.encode_utf16().cmp(b.encode_utf16()),
    }
}

fn array_index(key: &str) -> Option<u32> {
    let plain = key == "0" || key.starts_with(|first| ('1'..='9').contains(&first));
    plain.then(|| key.parse().ok()).flatten().filter(|index| *index < u32::MAX)
}

/// A number that prints as JavaScript prints it: `1`, not `1.0`.
pub fn number(value: f64) -> serde_json::Number {
    const LARGEST_EXACT_INTEGER: f64 = 9_007_199_254_740_991.0;
    if value.fract() == 0.0 && value.abs() <= LARGEST_EXACT_INTEGER {
        return (value as i64).into();
    }
    serde_json::Number::from_f64(value).unwrap_or_else(|| 0.into())
}

pub(crate) fn as_number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    number(*value).serialize(serializer)
}

/// Serializes a value with its keys in canonical order.
pub struct Canonical<'a>(pub &'a Value);

impl Serialize for Canonical<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Canonical)),
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().map(|(key, value)| (key, Canonical(value))).collect();
                fields.sort_by(|(a, _), (b, _)| key_order(a, b));
                serializer.collect_map(fields)
            }
            Value::Number(n) if n.is_f64() => n.as_f64().map(number).serialize(serializer),
            other => other.serialize(serializer),
        }
    }
}

/// Yam's own types as JSON. They have only string keys, which is all that could make this fail.
pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The file form: sorted keys, two-space indent, one final line feed.
pub fn file_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(&Canonical(&to_value(value))).unwrap_or_default() + "\n"
}

/// The SHA-256 of the canonical form with no white space.
pub fn hash(value: &impl Serialize) -> String {
    hash_in_order(&Canonical(&to_value(value)))
}

/// As [`hash`], with no copy, for a value that already serializes in canonical order.
pub(crate) fn hash_in_order(value: &impl Serialize) -> String {
    let mut hasher = Hasher(Sha256::new());
    let mut buffered = BufWriter::with_capacity(1 << 16, &mut hasher);
    // Writing into a hasher cannot fail.
    let _ = serde_json::to_writer(&mut buffered, value);
    drop(buffered);
    hex(&hasher.0.finalize())
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

struct Hasher(Sha256);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn orders_keys_and_prints_numbers_as_javascript_does() {
        let value = json!({"b": 1.0, "12": 0.5, "7": [], "07": {}, "\u{ff5e}": 1, "😀": 2});
        let text = serde_json::to_string(&Canonical(&value)).unwrap();
        assert_eq!(text, "{\"7\":[],\"12\":0.5,\"07\":{},\"b\":1,\"😀\":2,\"\u{ff5e}\":1}");
    }
}
