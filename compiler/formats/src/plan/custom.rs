//! Custom steps: the file that declares one, and a use of it in a plan.

use serde::{Deserialize, Serialize};

use super::step::{Step, Target};
use super::value::ValueRef;
use crate::config::Millis;
use crate::{SortedMap, spelled};

/// A file under `steps/`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Declaration {
    pub template: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub side_effect: bool,
    pub timeout_ms: Option<Millis>,
    #[serde(default)]
    pub sentences: Vec<String>,
    #[serde(default)]
    pub command: Vec<String>,
}

spelled! {
    Placeholder { String = "string", Number = "number", Boolean = "boolean", Value = "value", Target = "target" }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Custom {
    pub id: String,
    pub params: SortedMap<ValueRef>,
    #[serde(skip_serializing_if = "SortedMap::is_empty")]
    pub targets: SortedMap<Target>,
    /// Like a request, what the step does stays in its own file and out of `plan.json`.
    #[serde(skip)]
    pub body: Body,
}

/// Either sentences or a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// The sentences, with the placeholders filled in.
    pub steps: Vec<Step>,
    pub command: Vec<String>,
    pub kinds: SortedMap<Placeholder>,
}

impl Custom {
    /// Only a command knows what it will capture.
    pub fn may_capture(&self, name: &str) -> bool {
        !self.body.command.is_empty() || self.captures().any(|own| own == name)
    }

    pub fn captures(&self) -> impl Iterator<Item = &str> {
        self.body.steps.iter().filter_map(Step::capture)
    }
}
