//! The files of a run directory: results, summary and audit.

pub mod audit;
pub mod checkpoint;
pub mod directory;
pub mod manifest;
pub mod overrides;
pub mod storage;
pub mod trace;

mod older;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bindings::{By, Candidate};
use crate::plan::OnFailure;
use crate::{Exit, Time, is_false, is_zero, spelled};

spelled! {
    Behavior { Test = "test", Workflow = "workflow", Tool = "tool" }
}

spelled! {
    Status { Passed = "passed", Skipped = "skipped", Healed = "healed", Failed = "failed", Aborted = "aborted" }
}

spelled! {
    FailureClass {
        Locator = "locator", Timeout = "timeout", Assertion = "assertion", Guard = "guard", Data = "data",
        Navigation = "navigation", Dialog = "dialog", Script = "script", Infrastructure = "infrastructure",
        Unknown = "unknown",
    }
}

/// One line of `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepResult {
    pub run_id: String,
    pub behavior: Behavior,
    pub flow: String,
    pub story: String,
    /// The flow file that holds the story.
    #[serde(default)]
    pub file: String,
    /// The data row that this run of the story is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    /// The one of `run.profiles` that the flow runs under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// The flow's own story, where that ran this one or is compensated by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The place of the flow's own story among its others, from 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub turn: u32,
    /// How many attempts at the flow came before.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub retry: u32,
    pub step_id: String,
    /// Which turn of its loop this is, from 1.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub iteration: u32,
    /// It is part of a clean-up.
    #[serde(default, skip_serializing_if = "is_false")]
    pub afterwards: bool,
    pub line: u32,
    pub text: String,
    pub status: Status,
    pub started_at: Time,
    pub ended_at: Time,
    pub duration_ms: u64,
    /// The id of the element that the step looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<Matched>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub captured: BTreeMap<String, Value>,
    /// What a reader should know although the step did not fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Matched {
    /// The live handle, not the element id.
    #[serde(rename = "ref")]
    pub handle: String,
    pub candidate_index: usize,
    pub by: By,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub class: FailureClass,
    pub message: String,
    /// What was looked for, each beside what was there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What to try next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates_tried: Vec<Candidate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// Where the step's element is in the screenshot.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub rect: Option<[f64; 4]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub console_errors: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_applied: Option<OnFailure>,
    /// The story that the step ran, where the step failed only because that story did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_story: Option<String>,
    /// For callers in this process, so that none has to read the message.
    #[serde(skip)]
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The page did load, but with this status.
    ErrorPage(u16),
    /// A check found this text or value, and wanted another.
    Found(String),
}

impl StepResult {
    /// Its sentence, with the turn of a loop.
    pub fn title(&self) -> String {
        if self.iteration == 0 { self.text.clone() } else { format!("{} (turn {})", self.text, self.iteration) }
    }

    /// Whether its element's binding did not find it, so that there is something to heal.
    pub fn lost_its_element(&self) -> bool {
        let was_tried =
            |failure: &Failure| failure.class == FailureClass::Locator && !failure.candidates_tried.is_empty();
        self.status == Status::Healed || self.failure.as_ref().is_some_and(was_tried)
    }
}

impl Failure {
    pub fn of_callee(story: &str) -> Box<Self> {
        let mut failure = Self::new(FailureClass::Data, format!("the story \"{story}\" did not pass"));
        failure.failed_story = Some(story.to_owned());
        failure
    }

    /// Whether it only says that this story, which its step ran, failed.
    pub fn passes_on(&self, story: &str) -> bool {
        self.failed_story.as_deref() == Some(story)
    }

    pub fn caused_by(mut self: Box<Self>, cause: Cause) -> Box<Self> {
        self.cause = Some(cause);
        self
    }

    pub fn new(class: FailureClass, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            class,
            message: message.into(),
            findings: Vec::new(),
            next: None,
            candidates_tried: Vec::new(),
            url: None,
            screenshot: None,
            rect: None,
            console_errors: Vec::new(),
            failed_requests: Vec::new(),
            policy_applied: None,
            failed_story: None,
            cause: None,
        })
    }

    pub fn finding(mut self: Box<Self>, about: impl Into<String>, found: impl Into<String>) -> Box<Self> {
        self.findings.push(Finding { about: about.into(), found: found.into(), kind: None });
        self
    }

    /// Adds a candidate that was tried, with its description and what it matched.
    pub fn tried(mut self: Box<Self>, candidate: Candidate, about: String, found: String) -> Box<Self> {
        self.candidates_tried.push(candidate);
        self.findings.push(Finding { about, found, kind: Some(FindingKind::Candidate) });
        self
    }

    /// Adds what the failed check expected, such as `more than 3`.
    pub fn expected(mut self: Box<Self>, expected: String) -> Box<Self> {
        self.findings.push(Finding {
            about: "expected".to_owned(),
            found: expected,
            kind: Some(FindingKind::Expected),
        });
        self
    }

    /// Adds a picture in the run's folder, by its path.
    pub fn picture(mut self: Box<Self>, about: &str, path: String) -> Box<Self> {
        self.findings.push(Finding { about: about.to_owned(), found: path, kind: Some(FindingKind::Picture) });
        self
    }

    pub fn next(mut self: Box<Self>, next: impl Into<String>) -> Box<Self> {
        self.next = Some(next.into());
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub about: String,
    pub found: String,
    /// Set for the findings that a report shows in a place of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<FindingKind>,
}

spelled! {
    FindingKind { Candidate = "candidate", Expected = "expected", Picture = "picture" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invoker {
    pub kind: String,
    pub id: String,
    pub via: String,
}

impl Invoker {
    pub fn agent(client: String) -> Self {
        Self { kind: "agent".into(), id: client, via: "mcp".into() }
    }

    pub fn command_line() -> Self {
        Self { kind: "user".into(), id: "local".into(), via: "cli".into() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub healed: usize,
    pub aborted: usize,
}

impl Totals {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Passed => &mut self.passed,
            Status::Failed => &mut self.failed,
            Status::Skipped => &mut self.skipped,
            Status::Healed => &mut self.healed,
            Status::Aborted => &mut self.aborted,
        } += 1;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowSummary {
    pub status: Status,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Its own stories, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stories: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub browser: Option<crate::config::Browser>,
    /// The attempts before the last, which is the one counted here.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub retries: u32,
    /// It passed, but only on a retry.
    #[serde(default, skip_serializing_if = "is_false")]
    pub flaky: bool,
}

/// `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub schema_version: String,
    pub run_id: String,
    pub behavior: Behavior,
    pub invoker: Invoker,
    pub started_at: Time,
    pub ended_at: Time,
    pub exit_code: Exit,
    #[serde(default, skip_serializing_if = "is_false")]
    pub stopped: bool,
    pub plan_hash: String,
    pub bindings_hash: String,
    pub config_hash: String,
    pub flows: BTreeMap<String, FlowSummary>,
    pub totals: Totals,
    /// Names only, never values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Value>,
}

/// `.yam/last-run`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastRun {
    pub run_id: String,
    pub directory: String,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.healed += other.healed;
        self.aborted += other.aborted;
    }
}
