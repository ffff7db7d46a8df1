//! JSON Schemas of the files that people write, made from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::json;

use super::Config;
use super::request::Request;
use crate::bindings::Binding;
use crate::canonical;

/// Each with its name.
pub fn all() -> [(&'static str, String); 3] {
    [("config", of::<Config>()), ("request", of::<Request>()), ("binding", of::<Binding>())]
}

fn of<T: JsonSchema>() -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_yaml_reads_it));
    canonical::file_text(&settings.into_generator().into_root_schema_for::<T>())
}

/// Where Yam wants text, it takes `8080` or `true` as written.
fn as_yaml_reads_it(schema: &mut Schema) {
    if schema.get("type") == Some(&json!("string")) && schema.get("enum").is_none() {
        schema.insert("type".to_owned(), json!(["string", "number", "boolean"]));
    }
    // Rust's integer widths are no formats that a validator knows.
    schema.remove("format");
}

#[doc(hidden)]
pub fn one_of(words: &[&str]) -> Schema {
    json_schema!({"type": "string", "enum": words})
}
