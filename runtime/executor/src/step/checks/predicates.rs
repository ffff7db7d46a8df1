//! Whether a test holds of what was read. A check's `not` is applied afterwards.

use std::cmp::Ordering;

use serde_json::Number;
use yam_driver::{Probe, Reading};
use yam_formats::plan::step::{ElementState, ElementTest, Op, TextRelation, TextTest};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{as_read, collapsed};

use super::verdict::CheckVerdict;
use crate::Failed;
use crate::values::page_numbers::{self, Unclear};
use crate::values::patterns::Pattern;
use crate::values::{QUOTED, ValueReader};

fn is_empty_text(value: &ValueRef) -> Failed {
    Failure::new(FailureClass::Data, format!("{value} is empty, and every text contains that"))
}

impl ValueReader<'_> {
    /// Compiles the pattern. An empty one is refused, since every text matches it.
    fn telling_pattern(self, value: &ValueRef) -> Result<Pattern, Failed> {
        let pattern = self.pattern(value)?;
        if pattern.is_empty() {
            let message = "the text to look for is empty, and every text starts and ends with that";
            return Err(Failure::new(FailureClass::Data, message));
        }
        Ok(pattern)
    }

    /// Compares texts, of which any may be the one meant, with the expected one.
    pub(crate) async fn compare(self, test: &TextTest, texts: &[String], verb: &str) -> Result<CheckVerdict, Failed> {
        let value = &test.expected;
        let expected = as_read(&self.text(value)?);
        let is_true = match test.relation {
            TextRelation::Matches => self.telling_pattern(value)?.matches_any(texts).await?,
            TextRelation::Contains => {
                if expected.is_empty() {
                    return Err(is_empty_text(value));
                }
                texts.iter().any(|text| as_read(text).contains(&expected))
            }
            TextRelation::Equals => texts.iter().any(|text| as_read(text) == expected),
        };
        let first = || texts.first().cloned().unwrap_or_default();
        let seen = texts
            .iter()
            .find_map(|text| excerpt(&self.secrets.text(&collapsed(text)), &expected))
            .unwrap_or_else(first);
        Ok(CheckVerdict::new(is_true, format!("{verb} {}", self.quoted(&seen))).having_found(self.shown(&seen)))
    }

    pub(crate) async fn judge(self, test: &ElementTest, reading: &Reading) -> Result<CheckVerdict, Failed> {
        let expected = test.expected().map(|value| self.text(value)).transpose()?.unwrap_or_default();
        let exactly = |actual: &str, what: &str| {
            CheckVerdict::new(actual == expected, format!("has {what} {}", self.quoted(actual)))
                .having_found(self.shown(actual))
        };
        Ok(match test {
            ElementTest::State(state) => self.judge_state(*state, reading),
            ElementTest::Text(test) => self.compare(test, &reading.text, "says").await?,
            ElementTest::Value(_) => exactly(content_of(reading), "the value"),
            ElementTest::Number { op, expected: written } => match self.number_in(reading) {
                Ok(actual) => {
                    let no_number = || Failure::new(FailureClass::Data, format!("{written} is not a number"));
                    let digits = expected.trim_matches(['$', '€', '£', '%', ' ']);
                    let order = yam_formats::number::compare(&actual, digits).ok_or_else(no_number)?;
                    CheckVerdict::new(holds_between(*op, f64::from(order as i8), 0.0), format!("is {actual}"))
                }
                Err(why) => CheckVerdict::cannot_be_judged(why),
            },
            ElementTest::Tag(_) => {
                let seen = format!("has the tag {}", self.quoted(&reading.tag));
                CheckVerdict::new(reading.tag.eq_ignore_ascii_case(&expected), seen)
                    .having_found(self.shown(&reading.tag))
            }
            ElementTest::Attribute { name, .. } => match &reading.attribute {
                Some(actual) => exactly(actual, &format!("the \"{name}\" attribute")),
                None => {
                    // `have no id` and `have no name` are written as an empty one.
                    let asks_for_none = matches!(name.as_str(), "id" | "name") && expected.is_empty();
                    CheckVerdict::new(asks_for_none, format!("has no \"{name}\" attribute"))
                }
            },
            ElementTest::Style { name, .. } => match reading.style.as_deref().unwrap_or_default() {
                "" if !name.starts_with("--") => {
                    CheckVerdict::cannot_be_judged(format!("has no style named \"{name}\""))
                }
                actual => exactly(actual, &format!("the \"{name}\" style")),
            },
            ElementTest::Location(corner) => judge_box(corner, &reading.rect[..2], reading),
            ElementTest::Size(size) => judge_box(size, &reading.rect[2..], reading),
            ElementTest::Box(both) => judge_box(both, &reading.rect, reading),
        })
    }

    /// The number in an element, or the end of a sentence that says why it has none.
    pub(crate) fn number_in(self, reading: &Reading) -> Result<String, String> {
        let text = reading.text.first().map_or("", String::as_str);
        let unclear = |why: Unclear| format!("says {}, which {}", self.quoted(text), why.reason());
        page_numbers::read(text, reading.notation).map(|number| number.digits).map_err(unclear)
    }

    fn judge_state(self, wanted: ElementState, reading: &Reading) -> CheckVerdict {
        use ElementState::*;
        let state = |is_on: bool, should_be_on: bool, on: &str, off: &str| {
            CheckVerdict::new(is_on == should_be_on, format!("is {}", if is_on { on } else { off }))
        };
        match wanted {
            Visible | Hidden => state(reading.visible, wanted == Visible, "visible", "hidden"),
            Present | Absent => state(true, wanted == Present, "present", "absent"),
            Enabled | Disabled => state(reading.disabled, wanted == Disabled, "disabled", "enabled"),
            Checked | Unchecked => match reading.checked {
                Some(checked) => state(checked, wanted == Checked, "checked", "unchecked"),
                None if reading.checkable => CheckVerdict::new(false, "is partly checked"),
                None => CheckVerdict::cannot_be_judged("is not something that can be checked"),
            },
            Expanded | Collapsed => match reading.expanded {
                Some(is_open) => state(is_open, wanted == Expanded, "expanded", "collapsed"),
                None => CheckVerdict::cannot_be_judged("does not say whether it is expanded"),
            },
            Invalid => state(reading.invalid, true, "invalid", "not marked as invalid"),
            Readonly => state(reading.readonly, true, "read-only", "not read-only"),
            Required => state(reading.required, true, "required", "not marked as required"),
            Selected => state(reading.selected, true, "selected", "not selected"),
            Focused => state(reading.focused, true, "focused", "not focused"),
            MultiSelect => state(reading.multiple, true, "a multi-select", "not a multi-select"),
            Empty => match content_of(reading) {
                "" => CheckVerdict::new(true, "is empty"),
                content => CheckVerdict::new(false, format!("holds {}", self.quoted(content)))
                    .having_found(self.shown(content)),
            },
        }
    }

    pub(crate) async fn relate(self, left: &ValueRef, op: Op, right: &ValueRef) -> Result<CheckVerdict, Failed> {
        let actual = self.text(left)?;
        let expected = self.text(right)?;
        let no_number = |text: &str, of: &ValueRef| {
            Failure::new(FailureClass::Data, format!("{of} is {}, which is not a number", self.quoted(text)))
        };
        let is_true = match op {
            // A number has no zeros at its end, and is still `12.50`.
            Op::Eq if self.value(left)?.is_number() || self.value(right)?.is_number() => {
                yam_formats::number::compare(&actual, &expected).is_some_and(Ordering::is_eq)
            }
            Op::Eq => actual == expected,
            Op::Contains if expected.trim().is_empty() => return Err(is_empty_text(right)),
            Op::Contains => actual.contains(&expected),
            Op::Matches => self.telling_pattern(right)?.matches(&actual).await?,
            _ => match yam_formats::number::compare(actual.trim(), expected.trim()) {
                Some(order) => holds_between(op, f64::from(order as i8), 0.0),
                None if yam_formats::number::read(actual.trim()).is_none() => return Err(no_number(&actual, left)),
                None => return Err(no_number(&expected, right)),
            },
        };
        Ok(CheckVerdict::new(is_true, format!("is {}", self.quoted(&actual))).having_found(self.shown(&actual)))
    }
}

/// The text from shortly before `part` on, so that a quotation of a long page shows it. `None` if it is not there.
fn excerpt(text: &str, part: &str) -> Option<String> {
    if part.is_empty() {
        return None;
    }
    let at = text.find(part)?;
    let lead = &text[..text.floor_char_boundary(at.saturating_sub(QUOTED / 2))];
    Some(lead.rfind(' ').map_or_else(|| text.to_owned(), |space| format!("…{}", &text[space..])))
}

/// A field's value, or another element's text.
fn content_of(reading: &Reading) -> &str {
    reading.value.as_ref().or(reading.text.first()).map_or("", String::as_str)
}

/// Compares the wanted numbers with `actual`, the part of the element's box that the check speaks of.
fn judge_box(wanted: &[Number], actual: &[f64], reading: &Reading) -> CheckVerdict {
    let [x, y, width, height] = reading.rect;
    let is_close = |(wanted, actual): (&Number, &f64)| wanted.as_f64().is_some_and(|n| (n - actual).abs() <= 1.0);
    CheckVerdict::new(wanted.iter().zip(actual).all(is_close), format!("is at {x}, {y} and {width} by {height}"))
}

pub(crate) fn holds_between(op: Op, actual: f64, expected: f64) -> bool {
    match op {
        Op::Gt => actual > expected,
        Op::Lt => actual < expected,
        Op::AtLeast => actual >= expected,
        Op::AtMost => actual <= expected,
        _ => actual == expected,
    }
}

pub(crate) fn probe_for(test: &ElementTest) -> Probe {
    match test {
        ElementTest::Attribute { name, .. } => Probe { attribute: Some(name.clone()), ..Probe::default() },
        ElementTest::Style { name, .. } => Probe { style: Some(name.clone()), ..Probe::default() },
        ElementTest::Number { .. } => Probe { text: true, notation: true, ..Probe::default() },
        _ => Probe { text: test.reads_text(), ..Probe::default() },
    }
}
