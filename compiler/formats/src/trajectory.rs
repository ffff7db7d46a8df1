//! `trajectory.jsonl`: what an agent did and why, and the proposal that is drafted from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::bindings::{Binding, Entry, Provenance};
use crate::config::AdapterName;
use crate::{Time, spelled};

/// Stands for a secret in a trajectory and in whatever an agent is told.
pub const WITHHELD: &str = "[REDACTED]";

spelled! {
    CallKind { Snapshot = "snapshot", Act = "act", Read = "read", Check = "check", Request = "request" }
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Line {
    pub seq: u64,
    pub at: Time,
    pub call: CallKind,
    pub intent: Option<String>,
    pub session: Option<String>,
    /// On a session's first line, and on the first after the agent has started over. A draft begins here.
    pub opened: Option<Opening>,
    /// How many actions with no intent came since the session's last line.
    pub unrecorded: Option<u32>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub args: Value,
    #[serde(rename = "ref")]
    pub handle: Option<String>,
    /// The element and the address, as they were before the call.
    pub describe: Option<Value>,
    pub url: Option<String>,
    /// Tells a secret that the call typed from other secrets.
    pub secret: Option<usize>,
    /// The call's elements, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Named>,
    /// The frames that the steps were performed in, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Named>,
    /// The steps that were performed, as sentences. Without them, a draft works them out from `args`.
    pub steps: Option<Vec<String>>,
    /// Why the steps could not be written down.
    pub unwritten: Option<String>,
    /// The values that the steps read as inputs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, Value>,
    /// The dialogs that opened since the last line, and how each was answered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Answered>,
    /// The agent has taken the call out of the draft.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    pub dropped: bool,
    pub snapshot_hash: Option<String>,
    pub result: Option<Value>,
    pub error: Option<String>,
}

/// The lines of one session's latest job: of the session that is named, or else of the one that made the last call. A
/// flow has one session, and an earlier job must not be done again.
pub fn latest_job(mut lines: Vec<Line>, session: Option<&str>) -> Vec<Line> {
    let last = || lines.iter().rfind(|line| line.call != CallKind::Snapshot)?.session.clone();
    let session = session.map(str::to_owned).or_else(last);
    lines.retain(|line| line.session == session);
    lines.split_off(lines.iter().rposition(|line| line.opened.is_some()).unwrap_or_default())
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
            frames: Vec::new(),
            steps: None,
            unwritten: None,
            inputs: BTreeMap::new(),
            dialogs: Vec::new(),
            dropped: false,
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
    /// Why the phrase may not mean the same element in another run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answered {
    pub accepted: bool,
    /// What was typed into a prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// It opened between two calls, so it belongs to the one before.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    pub late: bool,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Replaced>,
}

/// The flow that a proposal is an edit to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replaced {
    pub path: String,
    /// The hash of its text when the edit was proposed.
    pub sha256: String,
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
