//! `plan.json`. Fields stand in alphabetical order, so that a plan serializes as canonical JSON with no copy.

pub mod custom;
pub mod noun;
pub mod phrase;
pub mod step;
pub mod value;

use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use self::step::Step;
use crate::{SCHEMA_VERSION, SortedMap, Time, canonical, spelled};

/// How deep stories and compositions may nest.
pub const MAX_DEPTH: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub apis: Vec<String>,
    pub compositions: SortedMap<Vec<String>>,
    pub custom_steps: Vec<String>,
    pub project: String,
    pub runs: SortedMap<Vec<String>>,
    pub stories: Vec<Arc<Story>>,
    pub targets: SortedMap<Phrases>,
    pub known_hash: KnownHash,
}

/// The hash, once something has asked for it.
#[derive(Debug, Default)]
pub struct KnownHash(OnceLock<String>);

impl PartialEq for KnownHash {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    apis: &'a [String],
    compositions: &'a SortedMap<Vec<String>>,
    custom_steps: &'a [String],
    /// Always the epoch, so that equal sources give equal bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    generated_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<&'a str>,
    project: &'a str,
    runs: &'a SortedMap<Vec<String>>,
    schema_version: &'a str,
    stories: &'a [Arc<Story>],
    targets: &'a SortedMap<Phrases>,
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.written(Some(self.hash())).serialize(serializer)
    }
}

impl Plan {
    fn written<'a>(&'a self, hash: Option<&'a str>) -> Written<'a> {
        let Self { apis, compositions, custom_steps, project, runs, stories, targets, .. } = self;
        let generated_at = hash.map(|_| Time::EPOCH);
        Written {
            apis,
            compositions,
            custom_steps,
            generated_at,
            hash,
            project,
            runs,
            schema_version: SCHEMA_VERSION,
            stories,
            targets,
        }
    }

    /// The canonical hash of all but `hash` and `generatedAt`.
    pub fn hash(&self) -> &str {
        self.known_hash.0.get_or_init(|| canonical::hash_in_order(&self.written(None)))
    }

    /// Hashing a large plan takes as long as writing it, so the two go side by side and the hash is filled in last.
    /// The writer is of one type, so that the code is compiled with this crate and its optimisations.
    pub fn write(&self, mut file: &mut io::BufWriter<&std::fs::File>) -> io::Result<()> {
        const HASH_KEY: &str = "\n  \"hash\": \"";
        let blank = "0".repeat(64);
        let opening = serde_json::to_string_pretty(&Written {
            stories: &[],
            targets: &SortedMap::default(),
            ..self.written(Some(&blank))
        })?;
        std::thread::scope(|scope| {
            scope.spawn(|| self.hash());
            serde_json::to_writer_pretty(&mut file, &self.written(Some(&blank)))
        })?;
        file.write_all(b"\n")?;
        file.seek(SeekFrom::Start((opening.find(HASH_KEY).unwrap_or_default() + HASH_KEY.len()) as u64))?;
        file.write_all(self.hash().as_bytes())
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Story {
    pub file: String,
    pub kind: StoryKind,
    pub meta: Meta,
    pub name: String,
    #[serde(default, skip_serializing_if = "Signature::is_empty")]
    pub signature: Signature,
    pub steps: Vec<Step>,
}

impl Story {
    /// Its steps, each followed by its own sentences if it is a custom one.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().flat_map(Step::with_parts)
    }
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

/// As a signature spells it, after the name.
impl std::fmt::Display for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.kind, self.default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default())
    }
}
