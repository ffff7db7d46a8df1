//! The element that a step speaks of.

use serde::Serialize;

use crate::plan::phrase;
use crate::spelled;

spelled! {
    TargetStatus { Bound = "bound", Unbound = "unbound", Ambiguous = "ambiguous" }
}

spelled! {
    TargetScope { Page = "page", Dialog = "dialog", Frame = "frame", Desktop = "desktop", Window = "window" }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Target {
    pub phrase: String,
    #[serde(rename = "ref")]
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<TargetScope>,
    /// A selector that `targets.yaml` gives, for an element that nothing else describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    pub status: TargetStatus,
}

impl Target {
    /// The target of a phrase that no dictionary has been asked about.
    pub fn new(phrase: impl Into<String>) -> Self {
        let phrase = phrase.into();
        Self { id: phrase::key(&phrase), phrase, scope: None, css: None, status: TargetStatus::Unbound }
    }
}
