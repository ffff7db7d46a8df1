//! BiDi's ways of writing a script's values, bytes and headers.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};
use yam_driver::Headers;
use yam_formats::plan::value::text_of;

use crate::web::protocol::{Error, Reply};

/// An object that holds itself would otherwise be followed for ever.
const DEEPEST: usize = 64;
/// Objects that share their parts can stand for far more than was sent.
const MOST_PARTS: usize = 5_000_000;

/// A script's value as JSON. What JSON has no form for is an empty object, or null.
pub(in crate::firefox) fn json_of(remote: &Value) -> Reply<Value> {
    Reader { seen: HashMap::new(), parts: 0 }.read(remote, 0)
}

struct Reader<'a> {
    /// An object that comes more than once is written out only the first time.
    seen: HashMap<&'a str, &'a Value>,
    parts: usize,
}

impl<'a> Reader<'a> {
    fn read(&mut self, remote: &'a Value, depth: usize) -> Reply<Value> {
        self.parts += 1;
        if depth > DEEPEST || self.parts > MOST_PARTS {
            return Err(Error::Refused("it holds itself, or is too large".to_owned()));
        }
        let value = match remote["internalId"].as_str() {
            Some(id) => *self.seen.entry(id).or_insert(&remote["value"]),
            None => &remote["value"],
        };
        let items = || value.as_array().into_iter().flatten();
        Ok(match remote["type"].as_str().unwrap_or_default() {
            "string" | "boolean" => value.clone(),
            "number" if value.is_number() => value.clone(),
            "number" if value == "-0" => 0.into(),
            "undefined" | "null" | "number" | "bigint" | "symbol" => Value::Null,
            "array" => items().map(|item| self.read(item, depth + 1)).collect::<Reply<_>>()?,
            "object" => {
                let mut object = Map::new();
                for entry in items().filter(|entry| entry[1]["type"] != "undefined") {
                    object.insert(text_of(&entry[0]), self.read(&entry[1], depth + 1)?);
                }
                object.into()
            }
            _ => Map::new().into(),
        })
    }
}

pub(in crate::firefox) fn text(text: &str) -> Value {
    json!({"type": "string", "value": text})
}

pub(super) fn bytes(bytes: &[u8]) -> Value {
    json!({"type": "base64", "value": BASE64_STANDARD.encode(bytes)})
}

pub(in crate::firefox) fn bytes_of(written: &Value) -> Option<Vec<u8>> {
    let value = written["value"].as_str()?;
    if written["type"] == "base64" { BASE64_STANDARD.decode(value).ok() } else { Some(value.into()) }
}

pub(super) fn headers(headers: &Headers) -> Value {
    headers.iter().map(|(name, value)| json!({"name": name, "value": text(value)})).collect()
}

pub(super) fn headers_of(written: &Value) -> Headers {
    let read = |header: &Value| (text_of(&header["name"]), text_of(&header["value"]["value"]));
    written.as_array().into_iter().flatten().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_object_is_written_twice_and_one_that_holds_itself_is_refused() {
        let again = json!({"type": "object", "internalId": "1"});
        let first = json!({"type": "object", "internalId": "1", "value": [["a", {"type": "number", "value": 1}]]});
        assert_eq!(json_of(&json!({"type": "array", "value": [first, again]})), Ok(json!([{"a": 1}, {"a": 1}])));
        assert!(json_of(&json!({"type": "object", "internalId": "1", "value": [["self", again]]})).is_err());
    }
}
