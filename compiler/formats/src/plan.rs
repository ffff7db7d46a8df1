//! `plan.json`. Fields stand in alphabetical order, so that a plan serializes as canonical JSON with no copy.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::step::Step;
use crate::{SortedMap, Time, canonical, spelled};

/// How deep stories and compositions may nest.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub apis: Vec<String>,
    pub compositions: SortedMap<Vec<String>>,
    pub custom_steps: Vec<String>,
    /// Absent, like `hash`, only while the hash is being taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated_at: Option<Time>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hash: String,
    pub project: String,
    pub runs: SortedMap<Vec<String>>,
    pub schema_version: String,
    pub stories: Vec<Arc<Story>>,
    pub targets: SortedMap<Phrases>,
}

impl Plan {
    /// Sets `hash` and `generatedAt`, which is always the epoch so that equal sources give equal bytes.
    pub fn sealed(self) -> Self {
        let bare = Self { generated_at: None, hash: String::new(), ..self };
        Self { hash: canonical::hash_in_order(&bare), generated_at: Some(Time::EPOCH), ..bare }
    }

    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut file, self)?;
        file.write_all(b"\n")
    }

    /// The story names that `names` stand for, with compositions at any depth expanded in place.
    pub fn expanded<'a>(&'a self, names: &'a [String]) -> Vec<&'a str> {
        let mut stories = Vec::new();
        let mut pending = vec![names.iter()];
        while let Some(innermost) = pending.last_mut() {
            match innermost.next().map(|name| (name, self.compositions.get(name))) {
                Some((_, Some(members))) if pending.len() <= MAX_DEPTH => pending.push(members.iter()),
                Some((name, _)) => stories.push(name.as_str()),
                None => drop(pending.pop()),
            }
        }
        stories
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrases {
    pub phrases: Vec<String>,
}

spelled! {
    StoryKind { Story = "story", Scenario = "scenario" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Story {
    pub file: String,
    pub kind: StoryKind,
    pub meta: Meta,
    pub name: String,
    #[serde(default, skip_serializing_if = "Signature::is_empty")]
    pub signature: Signature,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_provider: Option<String>,
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    pub on_failure: OnFailure,
    pub tags: Vec<String>,
}

impl Default for Meta {
    fn default() -> Self {
        let on_failure = OnFailure::Stop;
        Self { data_provider: None, enabled: true, file_path: None, idempotent: None, on_failure, tags: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    Stop,
    Continue,
    Compensate(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub inputs: SortedMap<Parameter>,
    pub outputs: SortedMap<Parameter>,
}

impl Signature {
    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty() && self.outputs.is_empty()
    }
}

spelled! {
    Type { String = "string", Number = "number", Boolean = "boolean", Json = "json", Secret = "secret" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    #[serde(rename = "type")]
    pub kind: Type,
}
