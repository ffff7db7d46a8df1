//! Reads a call's arguments by the schema that their type gives. Models and hosts spell the same call in many ways:
//! whatever has one meaning is taken, and the rest is refused by name.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{BadCall, invalid};
use crate::near;
use crate::plan::value::text_of;

/// Whether hosts add an argument of this name to every call, for their own use.
pub fn is_added_by_hosts(name: &str) -> bool {
    const NAMES: [&str; 7] =
        ["chatInput", "explanation", "random_string", "sessionId", "task_progress", "toolCallId", "wait_for_previous"];
    name.starts_with('_') || NAMES.contains(&name)
}

type Object = Map<String, Value>;

/// The arguments of one tool.
pub trait Arguments: JsonSchema + DeserializeOwned + 'static {
    /// Turns other tools' spellings into this one's, before the schema is applied.
    fn respell(_given: &mut Object) -> Result<(), BadCall> {
        Ok(())
    }
}

/// The schema in the plainest form of JSON Schema, which is all that some hosts take: no references and no unions.
pub fn schema_of<T: JsonSchema + 'static>() -> Arc<Object> {
    static KNOWN: LazyLock<Mutex<HashMap<TypeId, Arc<Object>>>> = LazyLock::new(Mutex::default);
    let derive = || {
        let settings = SchemaSettings::draft07().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema =
            settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
        let schema = schema.ensure_object();
        schema.remove("description");
        schema.remove("additionalProperties");
        schema.entry("properties").or_insert(Object::new().into());
        Arc::new(std::mem::take(schema))
    };
    KNOWN.lock().entry(TypeId::of::<T>()).or_insert_with(derive).clone()
}

fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !matches!(key.as_str(), "title" | "format" | "default"));
    if let Some(Value::Array(kinds)) = schema.get("type") {
        schema.insert("type".to_owned(), kinds[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

pub fn parse<T: Arguments>(given: Value) -> Result<T, BadCall> {
    let mut given = match given {
        Value::Object(given) => given,
        Value::Null => Object::new(),
        _ => return invalid("the arguments must be an object"),
    };
    T::respell(&mut given)?;
    let schema = schema_of::<T>();
    given.retain(|name, _| schema["properties"].get(name).is_some() || !is_added_by_hosts(name));
    tidy_object(&mut given, &schema, "")?;
    serde_json::from_value(given.into()).or_else(|error| invalid(error.to_string()))
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

fn tidy_object(given: &mut Object, schema: &Object, path: &str) -> Result<(), BadCall> {
    let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    let Some(known) = schema.get("properties").and_then(Value::as_object) else {
        let Some(Value::Object(of_each)) = schema.get("additionalProperties") else { return Ok(()) };
        return given.iter_mut().try_for_each(|(name, value)| tidy_value(value, of_each, &path_of(name)));
    };
    // A text whose least length is given as 0 may be empty on purpose, as may a value of any type.
    let may_be_blank = |own: &Value| own["minLength"] == 0 || own.get("type").is_none();
    given.retain(|name, value| !is_blank(value) || !value.is_null() && known.get(name).is_some_and(may_be_blank));
    for (name, value) in &mut *given {
        let Some(own) = known.get(name) else {
            let hint =
                near::hint(name, known.keys().map(String::as_str), "there are").unwrap_or("it takes none".to_owned());
            return invalid(format!("there is no argument `{}`; {hint}", path_of(name)));
        };
        own.as_object().map_or(Ok(()), |own| tidy_value(value, own, &path_of(name)))?;
    }
    let mut required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    required
        .find(|name| !given.contains_key(*name))
        .map_or(Ok(()), |name| invalid(format!("it needs `{}`", path_of(name))))
}

fn tidy_value(value: &mut Value, schema: &Object, path: &str) -> Result<(), BadCall> {
    let Some(kind) = schema.get("type").and_then(Value::as_str) else { return Ok(()) };
    if let Some(converted) = converted(value, kind) {
        *value = converted;
    }
    match (kind, value) {
        ("object", Value::Object(fields)) => tidy_object(fields, schema, path),
        ("array", Value::Array(items)) => match schema.get("items") {
            Some(Value::Object(of_each)) => items.iter_mut().try_for_each(|item| tidy_value(item, of_each, path)),
            _ => Ok(()),
        },
        ("string", Value::String(word)) => ensure_a_choice(word, schema, path),
        ("integer", Value::Number(number)) if number.is_u64() => Ok(()),
        ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) => Ok(()),
        ("integer", _) => invalid(format!("`{path}` must be a whole number, and not negative")),
        _ => invalid(format!("`{path}` must be of type {kind}")),
    }
}

/// The value as that type, where it can mean only one thing: `"3"` as a number, or one file as a list of files.
fn converted(value: &Value, kind: &str) -> Option<Value> {
    let from_text = || serde_json::from_str::<Value>(value.as_str()?).ok();
    match (kind, value) {
        ("string", Value::Number(_) | Value::Bool(_)) => Some(text_of(value).into()),
        ("string", _) | ("array", Value::Array(_)) => None,
        ("array", _) => from_text().filter(Value::is_array).or(Some(vec![value.clone()].into())),
        ("integer", Value::Number(number)) => {
            number.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0).map(|it| (it as u64).into())
        }
        _ => from_text(),
    }
}

fn ensure_a_choice(word: &mut String, schema: &Object, path: &str) -> Result<(), BadCall> {
    let Some(choices) = schema.get("enum").and_then(Value::as_array) else { return Ok(()) };
    let choices = choices.iter().filter_map(Value::as_str);
    match choices.clone().find(|choice| crate::letters(choice) == crate::letters(word)) {
        Some(choice) => choice.clone_into(word),
        None => {
            let hint = near::hint(word, choices, "it is one of").unwrap_or_default();
            return invalid(format!("`{path}` cannot be `{}`; {hint}", crate::shortened(word, 60)));
        }
    }
    Ok(())
}

/// Moves an argument to another name. Two that disagree are refused.
pub fn rename(given: &mut Object, from: &str, to: &str) -> Result<(), BadCall> {
    let Some(value) = given.remove(from).filter(|value| !is_blank(value)) else { return Ok(()) };
    if given.get(to).is_some_and(|own| !is_blank(own) && *own != value) {
        return invalid(format!("`{from}` and `{to}` are the same argument; give only `{to}`"));
    }
    given.insert(to.to_owned(), value);
    Ok(())
}
