//! `record-report.json`.

use serde::Serialize;

use super::By;
use crate::plan::step::Target;
use crate::run::{FailureClass, Status};
use crate::{Time, spelled};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub at: Time,
    /// The plan's hash.
    pub plan: String,
    pub gateway: GatewayInfo,
    pub stories: Vec<String>,
    pub steps: Vec<RecordedStep>,
    pub totals: Totals,
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_because: Option<String>,
    /// Element ids.
    pub written: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GatewayInfo {
    pub name: String,
    pub model: String,
    /// False when the answers were prepared beforehand.
    pub real: bool,
}

spelled! {
    BindingUse { Existing = "existing", Grounded = "grounded", Rebound = "rebound" }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordedStep {
    pub story: String,
    pub step_id: String,
    pub line: u32,
    pub text: String,
    pub status: Status,
    pub duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<BindingUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<MatchedBy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<ShortFailure>,
}

spelled! {
    Outcome { Grounded = "grounded", Declared = "declared", NotFound = "not-found", NeverSeen = "never-seen" }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    pub id: String,
    pub phrase: String,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// The element's width and height.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
    /// What led to the element, where that was less than its exact name and kind.
    #[serde(rename = "inferredFrom", skip_serializing_if = "Option::is_none")]
    pub inferred_from: Option<String>,
    /// The page with the element outlined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
}

impl Decision {
    pub fn new(target: &Target, outcome: Outcome) -> Self {
        Self {
            id: target.id.clone(),
            phrase: target.phrase.clone(),
            outcome,
            why: None,
            size: None,
            inferred_from: None,
            picture: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchedBy {
    pub by: By,
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShortFailure {
    pub class: FailureClass,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub steps: usize,
    pub grounded: usize,
    pub reused: usize,
    pub failed: usize,
    pub model_calls: usize,
    pub cache_hits: usize,
    pub tokens_in: u64,
    pub tokens_out: u64,
    #[serde(serialize_with = "crate::canonical::as_number")]
    pub cost_usd: f64,
}
