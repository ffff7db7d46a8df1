//! `run.trace`, which is a word or a boolean.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::plan::value::text_of;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "Value")]
pub enum Tracing {
    #[default]
    Off,
    OnFailure,
    OnRetry,
    Always,
}

impl FromStr for Tracing {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.to_lowercase().as_str() {
            "off" | "false" => Ok(Self::Off),
            "onfailure" => Ok(Self::OnFailure),
            "onretry" => Ok(Self::OnRetry),
            "always" | "true" => Ok(Self::Always),
            _ => Err(format!("`{word}` is not one of off, onFailure, onRetry and always")),
        }
    }
}

impl TryFrom<Value> for Tracing {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        text_of(&written).parse()
    }
}

impl JsonSchema for Tracing {
    fn schema_name() -> Cow<'static, str> {
        "Tracing".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": ["off", "onFailure", "onRetry", "always", true, false]})
    }
}
