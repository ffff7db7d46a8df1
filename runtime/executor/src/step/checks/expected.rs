//! The line of a failure that says what its check expected.

use yam_formats::plan::step::{Check, CheckKind, ElementTest, Op, Quantifier, TextRelation, TextTest};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;
use crate::step::session::Session;

pub(crate) struct Expected<'a> {
    value: &'a ValueRef,
    op: Op,
    is_negated: bool,
}

impl<'a> Expected<'a> {
    pub(crate) fn text(test: &'a TextTest, is_negated: bool) -> Self {
        let op = match test.relation {
            TextRelation::Equals => Op::Eq,
            TextRelation::Contains => Op::Contains,
            TextRelation::Matches => Op::Matches,
        };
        Self { value: &test.expected, op, is_negated }
    }

    /// What the check expects, or `None` if it compares with no value.
    pub(super) fn of(check: &'a Check) -> Option<Self> {
        let says_none = matches!(check.kind, CheckKind::Members { quantifier: Quantifier::No, .. });
        let is_negated = check.is_negated != says_none;
        match (&check.kind, check.element_test()) {
            (CheckKind::Page { test, .. } | CheckKind::File { test, .. }, _) | (_, Some(ElementTest::Text(test))) => {
                Some(Self::text(test, is_negated))
            }
            (_, Some(ElementTest::Number { op, expected })) => Some(Self { value: expected, op: *op, is_negated }),
            (CheckKind::Values { op, right, .. }, _) => Some(Self { value: right, op: *op, is_negated }),
            _ => Some(Self { value: check.expected()?, op: Op::Eq, is_negated }),
        }
    }
}

impl Session {
    /// The failure of a check.
    pub(crate) fn untrue(&self, message: &str, expected: Option<Expected>) -> Failed {
        let failure = Failure::new(FailureClass::Assertion, message);
        let Some(expected) = expected else { return failure };
        let Ok(value) = self.values().text(expected.value) else { return failure };
        let relation = match expected.op {
            Op::Eq => "",
            Op::Contains => "text containing ",
            Op::Matches => "text matching ",
            Op::Gt => "more than ",
            Op::Lt => "less than ",
            Op::AtLeast => "at least ",
            Op::AtMost => "at most ",
        };
        let negation = if expected.is_negated { "anything but " } else { "" };
        failure.expected(format!("{negation}{relation}{}", self.values().quoted(&value)))
    }
}
