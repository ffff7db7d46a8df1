//! What `yam heal` reports.

use std::collections::BTreeMap;

use serde::Serialize;

use super::By;
use crate::{Time, collapsed, counted, spelled};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub at: Time,
    pub run_id: String,
    pub bindings_dir: String,
    /// How many broken elements the run showed.
    pub inputs: usize,
    pub results: Vec<Repair>,
    pub totals: Totals,
    /// For `git apply`.
    pub diff: String,
    /// Element id to the new text of its file.
    pub changed: BTreeMap<String, String>,
    pub applied: bool,
    pub used_model: bool,
}

impl Report {
    /// For a file in `folder`, which is from the project.
    pub fn markdown(&self, folder: &str) -> String {
        let text = |text: &str| -> String {
            collapsed(text)
                .chars()
                .flat_map(|c| "\\`*_[]<>#|!&~".contains(c).then_some('\\').into_iter().chain([c]))
                .collect()
        };
        let section = |repair: &Repair| {
            let scored = |what: &Option<String>, score: Option<f64>| {
                what.as_ref().map(|what| text(what) + &score.map(|score| format!(" ({score:.2})")).unwrap_or_default())
            };
            let facts = [
                ("Outcome", Some(repair.outcome.to_string())),
                ("Page", repair.url.as_deref().map(text)),
                ("Proposed", scored(&repair.element, repair.score)),
                ("Runner-up", scored(&repair.runner_up, repair.runner_up_score)),
                ("Why", repair.message.as_deref().map(text)),
            ];
            let facts: String =
                facts.into_iter().filter_map(|(about, fact)| Some(format!("- {about}: {}\n", fact?))).collect();
            let picture = repair
                .picture
                .as_ref()
                .and_then(|path| path.strip_prefix(folder))
                .map(|path| format!("\n![The proposed element](.{path})\n"));
            format!(
                "\n## {}\n\n{facts}{}",
                text(repair.phrase.as_ref().unwrap_or(&repair.id)),
                picture.unwrap_or_default()
            )
        };
        let (mended, left) = (self.totals.repaired + self.totals.regrounded, self.totals.unrepaired);
        let state = if self.applied { "written" } else { "proposed" };
        format!(
            "# Healing run {}\n\n{} {state}, {left} unrepaired.\n{}",
            text(&self.run_id),
            counted(mended, "repair"),
            self.results.iter().map(section).collect::<String>()
        )
    }
}

spelled! {
    Outcome {
        Repaired = "repaired",
        /// A model chose the element.
        Regrounded = "regrounded",
        NotFound = "not-found",
        Ambiguous = "ambiguous",
        /// An element was chosen, but no story bore it out.
        Unverified = "unverified",
        NoBinding = "no-binding",
        /// The replay did not get as far as the step.
        Unreachable = "unreachable",
    }
}

impl Outcome {
    pub fn is_mended(self) -> bool {
        matches!(self, Self::Repaired | Self::Regrounded)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    pub id: String,
    pub source: &'static str,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phrase: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The proposed element, as a phrase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_up_score: Option<f64>,
    /// The page with the proposed element outlined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<By>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Repair {
    pub fn new(id: &str, phrase: Option<&str>, outcome: Outcome) -> Self {
        Self {
            id: id.to_owned(),
            source: "run",
            outcome,
            phrase: phrase.map(str::to_owned),
            url: None,
            element: None,
            score: None,
            runner_up: None,
            runner_up_score: None,
            picture: None,
            candidates: Vec::new(),
            message: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub repaired: usize,
    pub regrounded: usize,
    pub unrepaired: usize,
}
