//! The result of one look at a check.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CheckOutcome {
    Holds,
    Fails,
    /// Neither the check nor its opposite can be shown, as when a paragraph should not be checked.
    CannotBeJudged,
}

pub(crate) struct CheckVerdict {
    pub outcome: CheckOutcome,
    /// What was seen, as the end of a sentence about the check's subject: `is disabled`.
    pub seen: String,
    /// The text or value that was compared, without secrets.
    pub found: Option<String>,
    /// Further lines for a failure, each with its heading.
    pub details: Vec<(String, String)>,
}

impl CheckVerdict {
    pub(crate) fn new(holds: bool, seen: impl Into<String>) -> Self {
        Self { outcome: if holds { CheckOutcome::Holds } else { CheckOutcome::Fails }, ..Self::cannot_be_judged(seen) }
    }

    pub(crate) fn cannot_be_judged(seen: impl Into<String>) -> Self {
        Self { outcome: CheckOutcome::CannotBeJudged, seen: seen.into(), found: None, details: Vec::new() }
    }

    pub(crate) fn having_found(self, found: String) -> Self {
        Self { found: Some(found), ..self }
    }

    /// Applies a check's `not`. What cannot be judged stays so.
    pub(crate) fn negated_if(self, is_negated: bool) -> Self {
        let outcome = match self.outcome {
            CheckOutcome::Holds if is_negated => CheckOutcome::Fails,
            CheckOutcome::Fails if is_negated => CheckOutcome::Holds,
            outcome => outcome,
        };
        Self { outcome, ..self }
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.outcome == CheckOutcome::CannotBeJudged
    }

    pub(crate) fn holds(&self) -> bool {
        self.outcome == CheckOutcome::Holds
    }
}
