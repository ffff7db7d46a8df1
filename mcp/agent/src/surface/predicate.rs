//! Refuses a predicate with a key that would be ignored, since its writer may have meant the opposite by it.

use serde_json::Value;

use crate::envelope::Refusal;

pub(super) fn ensure_understood(predicate: &Value) -> Result<(), Refusal> {
    let kind = predicate["kind"].as_str().unwrap_or_default();
    let own: &[&str] = match kind {
        "text" | "textContains" | "value" | "tag" | "title" | "titleContains" | "url" | "urlContains" | "status"
        | "exitCode" => &["value"],
        "attribute" | "css" => &["name", "value"],
        "location" | "size" | "box" => &["numbers"],
        "expr" => &["left", "op", "right"],
        _ => &[],
    };
    let is_understood = |(key, value): &(&String, &Value)| {
        value.is_null() || *key == "kind" || own.contains(&key.as_str()) || (*key == "negate" && value.is_boolean())
    };
    match predicate.as_object().into_iter().flatten().find(|entry| !is_understood(entry)) {
        Some((key, _)) => {
            Err(Refusal::invalid(format!("`{kind}` does not take that `{key}`; for the opposite, pass `negate: true`")))
        }
        None => Ok(()),
    }
}
