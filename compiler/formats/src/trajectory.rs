//! `trajectory.jsonl`: what an agent did and why, and the proposal that is drafted from it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bindings::{Binding, Entry, Provenance};
use crate::config::AdapterName;
use crate::{Time, spelled};

/// Stands for a secret in a trajectory and in whatever an agent is told.
pub const WITHHELD: &str = "[REDACTED]";

spelled! {
    CallKind { Snapshot = "snapshot", Act = "act", Read = "read", Check = "check", Request = "request" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Line {
    pub seq: u64,
    pub at: Time,
    pub call: CallKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// On a session's first line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened: Option<Opening>,
    /// How many actions with no intent came since the session's last line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrecorded: Option<u32>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub args: Value,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub handle: Option<String>,
    /// The element and the address, as they were before the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub describe: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Tells a secret that the call typed from other secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<usize>,
    /// The call's elements, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Line {
    pub fn new(call: CallKind, args: Value) -> Self {
        Self {
            seq: 0,
            at: Time::now(),
            call,
            intent: None,
            session: None,
            opened: None,
            unrecorded: None,
            args,
            handle: None,
            describe: None,
            url: None,
            secret: None,
            targets: Vec::new(),
            snapshot_hash: None,
            result: None,
            error: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Opening {
    pub adapter: AdapterName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The project's, so that addresses below it can be written from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// A terminal's program and arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

/// An element, by a phrase that meant only it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub phrase: String,
    /// With the candidates that found only it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
}

/// `proposals/<date>/<slug>.json`. The flow, bindings and requests that count are the files beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub schema_version: String,
    pub name: String,
    pub created_at: Time,
    pub provenance: Provenance,
    pub flow: String,
    /// As `plan.json` would have it, for other tools to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub story: Option<Value>,
    pub bindings: Vec<Binding>,
    /// The names of the files under `api/`.
    #[serde(default)]
    pub requests: Vec<String>,
    pub source_trajectory: Option<String>,
    pub notes: Vec<String>,
}

/// The address as a flow would write it: from the root, if it is on the project's own application.
pub fn from_the_root(url: &str, base_url: Option<&str>) -> String {
    let origin = base_url.map(|base| base.splitn(4, '/').take(3).collect::<Vec<_>>().join("/"));
    match origin.and_then(|origin| url.strip_prefix(&origin)) {
        Some("") => "/".to_owned(),
        Some(path) if path.starts_with('/') && !path.starts_with("//") => path.to_owned(),
        _ => url.to_owned(),
    }
}
