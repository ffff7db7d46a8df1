//! The values that a story can read.

pub(crate) mod computing;
pub(crate) mod file_texts;
pub(crate) mod interpolate;
pub(crate) mod ordering;
pub(crate) mod page_numbers;
pub(crate) mod patterns;
pub(crate) mod pictures;
pub(crate) mod request_template;

use std::collections::BTreeMap;

use serde_json::Value;
use yam_formats::config::data::Data;
use yam_formats::plan::Type;
use yam_formats::plan::value::{ValueRef, text_of};
pub(crate) use yam_formats::run::checkpoint::{Scope, Values};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{number, shortened};

use crate::{Failed, Secrets};

/// How much of what was seen a failure quotes.
pub(crate) const QUOTED: usize = 300;

/// A scope together with the run's data.
#[derive(Clone, Copy)]
pub(crate) struct ValueReader<'a> {
    pub scope: &'a Scope,
    pub data: &'a Data,
    pub secrets: &'a Secrets,
}

impl<'a> ValueReader<'a> {
    /// A field of a loop's item, as in `{room.price.net}`.
    fn field(self, path: &str, name: &str) -> Option<&'a Value> {
        let mut segments = path.split('.');
        let item = self.scope.captured(&self.scope.story, segments.next()?)?;
        segments.chain([name]).try_fold(item, |value, segment| value.get(segment))
    }

    pub(crate) fn value(self, value: &ValueRef) -> Result<Value, Failed> {
        let found = match value {
            ValueRef::Literal { value } => return Ok(value.as_str().into()),
            ValueRef::Template { parts } => {
                return Ok(parts.iter().map(|part| self.text(part)).collect::<Result<String, _>>()?.into());
            }
            ValueRef::Input { name } => self.scope.inputs.get(name),
            ValueRef::Var { name, story: None } => {
                self.scope.captured(&self.scope.story, name).or(self.scope.inputs.get(name))
            }
            ValueRef::Var { name, story: Some(story) } => {
                self.scope.captured(story, name).or_else(|| self.field(story, name))
            }
            ValueRef::Data { path, .. } => self.data.get(path),
        };
        let why = match value {
            ValueRef::Var { .. } => ": the step that captures it has not run",
            _ => "",
        };
        found.cloned().ok_or_else(|| Failure::new(FailureClass::Data, format!("{value} has no value{why}")))
    }

    pub(crate) fn text(self, value: &ValueRef) -> Result<String, Failed> {
        Ok(text_of(&self.value(value)?))
    }

    pub(crate) fn count(self, value: &ValueRef) -> Result<u32, Failed> {
        let text = self.text(value)?;
        let no_count = |_| data_failure(format!("{value} is {}, which is not a whole number", self.quoted(&text)));
        text.trim().parse().map_err(no_count)
    }

    /// Quotes a text, spelling out white space that looks like a plain space, since that may be all that differs.
    pub(crate) fn quoted(self, text: &str) -> String {
        let spelt = self
            .shown(text)
            .replace('\n', "\\n")
            .replace('\r', "\\r")
            .replace('\t', "\\t")
            .replace('\u{a0}', "\\u00a0");
        format!("\"{spelt}\"")
    }

    pub(crate) fn shown(self, text: &str) -> String {
        shortened(&self.secrets.text(text), QUOTED)
    }

    /// The texts that this run varies by, which may therefore show up in an address.
    pub(crate) fn variables(self) -> Vec<String> {
        let captures = self.scope.captures.values().flat_map(BTreeMap::values);
        self.scope.inputs.values().chain(captures).map(text_of).collect()
    }
}

/// The value as its declared type, or what it would have had to be.
pub(crate) fn convert(value: &Value, kind: Type) -> Result<Value, &'static str> {
    let text = value.as_str().map(str::trim);
    match (kind, value) {
        (Type::String | Type::Secret, _) => Ok(text_of(value).into()),
        (Type::Number, Value::Number(_)) | (Type::Boolean, Value::Bool(_)) => Ok(value.clone()),
        (Type::Number, _) => text.and_then(number::read).ok_or("a number"),
        (Type::Boolean, _) => {
            text.and_then(|text| text.to_lowercase().parse::<bool>().ok()).map(Value::from).ok_or("`true` or `false`")
        }
        (Type::Json, Value::String(text)) => number::parse_json(text).map_err(|_| "JSON"),
        (Type::Json, _) => Ok(value.clone()),
    }
}

pub(crate) fn data_failure(message: impl Into<String>) -> Failed {
    Failure::new(FailureClass::Data, message)
}
