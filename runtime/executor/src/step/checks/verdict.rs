//! What one look at a check comes to.

use yam_formats::plan::step::Predicate;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Holds,
    Fails,
    /// Neither the check nor its opposite can be shown, as when a paragraph should not be checked.
    CannotBeJudged,
}

pub(crate) struct Verdict {
    pub outcome: Outcome,
    /// What was seen, as the end of a sentence about the check's subject: `is disabled`.
    pub seen: String,
    /// The text or value that was compared, without secrets.
    pub found: Option<String>,
}

impl Verdict {
    /// `is_true` is the answer before the predicate's `not` is applied.
    pub(crate) fn new(is_true: bool, predicate: &Predicate, seen: impl Into<String>) -> Self {
        Self::plain(is_true != predicate.negate, seen)
    }

    pub(crate) fn plain(holds: bool, seen: impl Into<String>) -> Self {
        Self { outcome: if holds { Outcome::Holds } else { Outcome::Fails }, seen: seen.into(), found: None }
    }

    pub(crate) fn cannot_be_judged(seen: impl Into<String>) -> Self {
        Self { outcome: Outcome::CannotBeJudged, seen: seen.into(), found: None }
    }

    pub(crate) fn having_found(self, found: String) -> Self {
        Self { found: Some(found), ..self }
    }

    pub(crate) fn holds(&self) -> bool {
        self.outcome == Outcome::Holds
    }
}
