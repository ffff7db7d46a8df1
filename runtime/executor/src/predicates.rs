//! Whether a predicate holds of what was read.

use yam_formats::run::{Failure, FailureClass};
use yam_formats::step::{Op, Predicate, PredicateKind as Kind};
use yam_formats::value::ValueRef;
use yam_formats::{collapsed, shortened};
use yam_surface::{Probe, Reading};

use crate::Failed;
use crate::scope::Reader;

/// How much of what was seen a failure quotes.
const QUOTED: usize = 300;

/// Whether a predicate holds, and what was seen, as the end of a sentence about its subject.
pub(crate) struct Verdict {
    pub holds: bool,
    pub seen: String,
}

impl Verdict {
    pub(crate) fn new(is_true: bool, predicate: &Predicate, seen: impl Into<String>) -> Self {
        Self { holds: is_true != predicate.negate, seen: seen.into() }
    }
}

impl Reader<'_> {
    pub(crate) fn quoted(self, text: &str) -> String {
        format!("\"{}\"", shortened(&self.secrets.text(text), QUOTED))
    }

    /// Compares texts, of which any may be the one meant, with the predicate's value.
    pub(crate) fn compare(self, predicate: &Predicate, texts: &[String], verb: &str) -> Result<Verdict, Failed> {
        let nothing = ValueRef::literal("");
        let value = predicate.value.as_ref().unwrap_or(&nothing);
        let mut tidy = texts.iter().map(|text| collapsed(text));
        let is_true = match predicate.kind {
            Kind::TextMatches | Kind::TitleMatches | Kind::UrlMatches => {
                let pattern = self.regular_expression(value)?;
                tidy.any(|text| pattern.find(&text).is_some())
            }
            Kind::TextContains | Kind::TitleContains | Kind::UrlContains => {
                let part = collapsed(&self.text(value)?);
                if part.is_empty() {
                    return Err(Failure::new(
                        FailureClass::Data,
                        format!("{value} is empty, and every text contains that"),
                    ));
                }
                tidy.any(|text| text.contains(&part))
            }
            _ => {
                let whole = collapsed(&self.text(value)?);
                tidy.any(|text| text == whole)
            }
        };
        Ok(Verdict::new(
            is_true,
            predicate,
            format!("{verb} {}", self.quoted(texts.first().map_or("", String::as_str))),
        ))
    }

    pub(crate) fn judge(self, predicate: &Predicate, reading: &Reading) -> Result<Verdict, Failed> {
        let state = |is_on: bool, wanted: bool, on: &str, off: &str| {
            Verdict::new(is_on == wanted, predicate, format!("is {}", if is_on { on } else { off }))
        };
        let exactly = |actual: &str, what: String| -> Result<Verdict, Failed> {
            let expected = predicate.value.as_ref().map(|value| self.text(value)).transpose()?.unwrap_or_default();
            let is_true = actual == expected || (predicate.kind == Kind::Tag && actual.eq_ignore_ascii_case(&expected));
            Ok(Verdict::new(is_true, predicate, format!("has {what} {}", self.quoted(actual))))
        };
        let text = reading.text.first().map_or("", String::as_str);
        let name = predicate.name.as_deref().unwrap_or_default();
        Ok(match predicate.kind {
            Kind::Visible | Kind::Hidden => {
                state(reading.visible, predicate.kind == Kind::Visible, "visible", "hidden")
            }
            Kind::Present | Kind::Absent => state(true, predicate.kind == Kind::Present, "present", "absent"),
            Kind::Enabled | Kind::Disabled => {
                state(reading.disabled, predicate.kind == Kind::Disabled, "disabled", "enabled")
            }
            Kind::Checked | Kind::Unchecked => match reading.checked {
                Some(checked) => state(checked, predicate.kind == Kind::Checked, "checked", "unchecked"),
                None if reading.checkable => Verdict::new(false, predicate, "is partly checked"),
                None => Verdict { holds: false, seen: "is not something that can be checked".to_owned() },
            },
            Kind::Expanded | Kind::Collapsed => match reading.expanded {
                Some(is_open) => state(is_open, predicate.kind == Kind::Expanded, "expanded", "collapsed"),
                None => Verdict { holds: false, seen: "does not say whether it is expanded".to_owned() },
            },
            Kind::Invalid => state(reading.invalid, true, "invalid", "not marked as invalid"),
            Kind::Selected => state(reading.selected, true, "selected", "not selected"),
            Kind::Focused => state(reading.focused, true, "focused", "not focused"),
            Kind::MultiSelect => state(reading.multiple, true, "a multi-select", "not a multi-select"),
            Kind::Empty => {
                let content = reading.value.as_deref().unwrap_or(text);
                Verdict::new(
                    content.is_empty(),
                    predicate,
                    if content.is_empty() { "is empty".to_owned() } else { format!("holds {}", self.quoted(content)) },
                )
            }
            Kind::Value => exactly(reading.value.as_deref().unwrap_or(text), "the value".to_owned())?,
            Kind::Tag => exactly(&reading.tag, "the tag".to_owned())?,
            Kind::Attribute => {
                exactly(reading.attribute.as_deref().unwrap_or_default(), format!("the \"{name}\" attribute"))?
            }
            Kind::Css => exactly(reading.style.as_deref().unwrap_or_default(), format!("the \"{name}\" style"))?,
            Kind::Location | Kind::Size | Kind::Box => {
                let [x, y, width, height] = reading.rect;
                let actual = &reading.rect[if predicate.kind == Kind::Size { 2 } else { 0 }..];
                let is_true = predicate
                    .numbers
                    .iter()
                    .zip(actual)
                    .all(|(wanted, actual)| wanted.as_f64().is_some_and(|n| (n - actual).abs() <= 1.0));
                Verdict::new(is_true, predicate, format!("is at {x}, {y} and {width} by {height}"))
            }
            _ => self.compare(predicate, &reading.text, "says")?,
        })
    }

    pub(crate) fn relate(self, predicate: &Predicate) -> Result<Verdict, Failed> {
        let (Some(left), Some(right), Some(op)) = (&predicate.left, &predicate.right, predicate.op) else {
            return Err(Failure::new(FailureClass::Data, "this comparison is incomplete"));
        };
        let (actual, expected) = (self.text(left)?, self.text(right)?);
        let no_number = |text: &str, of: &ValueRef| {
            Failure::new(FailureClass::Data, format!("{of} is {}, which is not a number", self.quoted(text)))
        };
        let is_true = match op {
            Op::Eq => actual == expected,
            Op::Ne => actual != expected,
            Op::Contains => actual.contains(&expected),
            Op::Matches => self.regular_expression(right)?.find(&actual).is_some(),
            _ => match yam_formats::number::compare(actual.trim(), expected.trim()) {
                Some(order) => holds_between(op, f64::from(order as i8), 0.0),
                None if yam_formats::number::read(actual.trim()).is_none() => return Err(no_number(&actual, left)),
                None => return Err(no_number(&expected, right)),
            },
        };
        Ok(Verdict::new(is_true, predicate, format!("is {}", self.quoted(&actual))))
    }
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

pub(crate) fn probe_for(predicate: &Predicate) -> Probe {
    Probe {
        text: matches!(predicate.kind, Kind::Text | Kind::TextContains | Kind::TextMatches | Kind::Value | Kind::Empty),
        attribute: predicate.name.clone().filter(|_| predicate.kind == Kind::Attribute),
        style: predicate.name.clone().filter(|_| predicate.kind == Kind::Css),
    }
}
