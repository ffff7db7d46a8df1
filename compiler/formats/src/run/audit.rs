//! The lines of `audit.jsonl`. "Never act twice" rests on them: a resumed run reads what the first one was sending.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Invoker;
use crate::bindings::healing::Outcome;
use crate::plan::OnFailure;
use crate::plan::step::Action;

/// What a line says, besides when it was written and which step it is about.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AuditEvent {
    Run {
        detail: RunStart,
    },
    Story {
        detail: StoryStart,
    },
    /// A story has passed, with these outputs.
    Output {
        detail: Value,
    },
    Surface(Delivery),
    /// A step has ended that sent nothing to the application, such as a check.
    Step {
        action: Action,
        passed: bool,
    },
    Dialog {
        armed: bool,
        answer: DialogAnswer,
        detail: DialogText,
    },
    Heal {
        detail: HealAttempt,
    },
    /// A step has failed, and its story's policy applies.
    Policy {
        detail: AppliedPolicy,
    },
    Stop {
        detail: StopReason,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct RunStart {
    pub invoker: Invoker,
    pub inputs: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct StoryStart {
    pub inputs: Value,
}

/// An action gets two lines: one before it is sent, and one when its step has ended. Both have the same `call`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Delivery {
    Sending {
        phase: Phase,
        side_effect: bool,
        call: Value,
    },
    Ended {
        call: Value,
        duration_ms: u64,
        #[serde(flatten)]
        outcome: CallOutcome,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Sending,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum CallOutcome {
    Ok,
    /// `delivered` is false only when it is certain that nothing reached the application.
    Error {
        error: String,
        delivered: bool,
    },
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DialogAnswer {
    Accept,
    Dismiss,
}

#[derive(Clone, Debug, Serialize)]
pub struct DialogText {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HealAttempt {
    pub element: String,
    pub outcome: Outcome,
    pub score: Option<f64>,
    pub duration_ms: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct AppliedPolicy {
    pub policy: OnFailure,
}

#[derive(Clone, Debug, Serialize)]
pub struct StopReason {
    pub reason: String,
}

impl AuditEvent {
    pub fn announces_a_side_effect(&self) -> bool {
        matches!(self, Self::Surface(Delivery::Sending { side_effect: true, .. }))
    }
}

/// As much of a stored line as resuming needs. A `surface` line that is not a [`Delivery`] does not parse.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum StoredLine {
    Surface {
        flow: String,
        step_id: String,
        #[serde(flatten)]
        delivery: Delivery,
    },
    #[serde(other)]
    Other,
}
