//! The result of one look at a check.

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
    pub(crate) fn new(holds: bool, seen: impl Into<String>) -> Self {
        Self { outcome: if holds { Outcome::Holds } else { Outcome::Fails }, seen: seen.into(), found: None }
    }

    pub(crate) fn cannot_be_judged(seen: impl Into<String>) -> Self {
        Self { outcome: Outcome::CannotBeJudged, seen: seen.into(), found: None }
    }

    pub(crate) fn having_found(self, found: String) -> Self {
        Self { found: Some(found), ..self }
    }

    /// Applies a check's `not`. What cannot be judged stays so.
    pub(crate) fn negated_if(self, is_negated: bool) -> Self {
        let outcome = match self.outcome {
            Outcome::Holds if is_negated => Outcome::Fails,
            Outcome::Fails if is_negated => Outcome::Holds,
            outcome => outcome,
        };
        Self { outcome, ..self }
    }

    pub(crate) fn holds(&self) -> bool {
        self.outcome == Outcome::Holds
    }
}
