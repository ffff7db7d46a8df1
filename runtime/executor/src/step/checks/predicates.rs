//! Whether a predicate holds of what was read.

use yam_driver::{Probe, Reading};
use yam_formats::plan::step::{Op, Predicate, PredicateKind as Kind};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{collapsed, shortened};

use super::verdict::Verdict;
use crate::Failed;
use crate::values::ValueReader;
use crate::values::patterns::Pattern;

/// How much of what was seen a failure quotes.
const QUOTED: usize = 300;

fn is_empty_text(value: &ValueRef) -> Failed {
    Failure::new(FailureClass::Data, format!("{value} is empty, and every text contains that"))
}

impl ValueReader<'_> {
    /// With the white space that looks like a plain space spelt out, since that may be all that differs.
    pub(crate) fn quoted(self, text: &str) -> String {
        let spelt = self
            .shown(text)
            .replace('\n', "\\n")
            .replace('\r', "\\r")
            .replace('\t', "\\t")
            .replace('\u{a0}', "\\u00a0");
        format!("\"{spelt}\"")
    }

    fn shown(self, text: &str) -> String {
        shortened(&self.secrets.text(text), QUOTED)
    }

    /// A pattern that every text matches says nothing.
    fn telling_pattern(self, value: &ValueRef) -> Result<Pattern, Failed> {
        let pattern = self.pattern(value)?;
        if pattern.is_empty() {
            let message = "the text to look for is empty, and every text starts and ends with that";
            return Err(Failure::new(FailureClass::Data, message));
        }
        Ok(pattern)
    }

    /// Compares texts, of which any may be the one meant, with the predicate's value.
    pub(crate) async fn compare(self, predicate: &Predicate, texts: &[String], verb: &str) -> Result<Verdict, Failed> {
        let nothing = ValueRef::literal("");
        let value = predicate.value.as_ref().unwrap_or(&nothing);
        let expected = collapsed(&self.text(value)?);
        let is_true = match predicate.kind {
            Kind::TextMatches | Kind::TitleMatches | Kind::UrlMatches => {
                self.telling_pattern(value)?.matches_any(texts).await?
            }
            Kind::TextContains | Kind::TitleContains | Kind::UrlContains => {
                if expected.is_empty() {
                    return Err(is_empty_text(value));
                }
                texts.iter().any(|text| collapsed(text).contains(&expected))
            }
            _ => texts.iter().any(|text| collapsed(text) == expected),
        };
        let first = || texts.first().cloned().unwrap_or_default();
        let seen = texts
            .iter()
            .find_map(|text| excerpt(&self.secrets.text(&collapsed(text)), &expected))
            .unwrap_or_else(first);
        Ok(Verdict::new(is_true, predicate, format!("{verb} {}", self.quoted(&seen))).having_found(self.shown(&seen)))
    }

    pub(crate) async fn judge(self, predicate: &Predicate, reading: &Reading) -> Result<Verdict, Failed> {
        if let Some(verdict) = judge_state(predicate, reading) {
            return Ok(verdict);
        }
        let expected = predicate.value.as_ref().map(|value| self.text(value)).transpose()?.unwrap_or_default();
        let exactly = |actual: &str, what: &str| {
            Verdict::new(actual == expected, predicate, format!("has {what} {}", self.quoted(actual)))
                .having_found(self.shown(actual))
        };
        let content = reading.value.as_ref().or(reading.text.first()).map_or("", String::as_str);
        let name = predicate.name.as_deref().unwrap_or_default();
        Ok(match predicate.kind {
            Kind::Empty if content.is_empty() => Verdict::new(true, predicate, "is empty"),
            Kind::Empty => Verdict::new(false, predicate, format!("holds {}", self.quoted(content)))
                .having_found(self.shown(content)),
            Kind::Value => exactly(content, "the value"),
            Kind::Tag => {
                let seen = format!("has the tag {}", self.quoted(&reading.tag));
                Verdict::new(reading.tag.eq_ignore_ascii_case(&expected), predicate, seen)
                    .having_found(self.shown(&reading.tag))
            }
            Kind::Attribute => match &reading.attribute {
                Some(actual) => exactly(actual, &format!("the \"{name}\" attribute")),
                None => {
                    // `have no id` and `have no name` are written as an empty one.
                    let asks_for_none = matches!(name, "id" | "name") && expected.is_empty();
                    Verdict::new(asks_for_none, predicate, format!("has no \"{name}\" attribute"))
                }
            },
            Kind::Css => match reading.style.as_deref().unwrap_or_default() {
                "" if !name.starts_with("--") => Verdict::cannot_be_judged(format!("has no style named \"{name}\"")),
                actual => exactly(actual, &format!("the \"{name}\" style")),
            },
            Kind::Location | Kind::Size | Kind::Box => judge_box(predicate, reading.rect),
            _ => self.compare(predicate, &reading.text, "says").await?,
        })
    }

    pub(crate) async fn relate(self, predicate: &Predicate) -> Result<Verdict, Failed> {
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
            Op::Contains if expected.trim().is_empty() => return Err(is_empty_text(right)),
            Op::Contains => actual.contains(&expected),
            Op::Matches => self.telling_pattern(right)?.matches(&actual).await?,
            _ => match yam_formats::number::compare(actual.trim(), expected.trim()) {
                Some(order) => holds_between(op, f64::from(order as i8), 0.0),
                None if yam_formats::number::read(actual.trim()).is_none() => return Err(no_number(&actual, left)),
                None => return Err(no_number(&expected, right)),
            },
        };
        Ok(Verdict::new(is_true, predicate, format!("is {}", self.quoted(&actual))).having_found(self.shown(&actual)))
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

/// `None` for a predicate that is not about a state.
fn judge_state(predicate: &Predicate, reading: &Reading) -> Option<Verdict> {
    let state = |is_on: bool, wanted: bool, on: &str, off: &str| {
        Verdict::new(is_on == wanted, predicate, format!("is {}", if is_on { on } else { off }))
    };
    let kind = predicate.kind;
    Some(match kind {
        Kind::Visible | Kind::Hidden => state(reading.visible, kind == Kind::Visible, "visible", "hidden"),
        Kind::Present | Kind::Absent => state(true, kind == Kind::Present, "present", "absent"),
        Kind::Enabled | Kind::Disabled => state(reading.disabled, kind == Kind::Disabled, "disabled", "enabled"),
        Kind::Checked | Kind::Unchecked => match reading.checked {
            Some(checked) => state(checked, kind == Kind::Checked, "checked", "unchecked"),
            None if reading.checkable => Verdict::new(false, predicate, "is partly checked"),
            None => Verdict::cannot_be_judged("is not something that can be checked"),
        },
        Kind::Expanded | Kind::Collapsed => match reading.expanded {
            Some(is_open) => state(is_open, kind == Kind::Expanded, "expanded", "collapsed"),
            None => Verdict::cannot_be_judged("does not say whether it is expanded"),
        },
        Kind::Invalid => state(reading.invalid, true, "invalid", "not marked as invalid"),
        Kind::Selected => state(reading.selected, true, "selected", "not selected"),
        Kind::Focused => state(reading.focused, true, "focused", "not focused"),
        Kind::MultiSelect => state(reading.multiple, true, "a multi-select", "not a multi-select"),
        _ => return None,
    })
}

fn judge_box(predicate: &Predicate, rect: [f64; 4]) -> Verdict {
    let [x, y, width, height] = rect;
    let actual = if predicate.kind == Kind::Size { &rect[2..] } else { &rect[..] };
    let is_close =
        |(wanted, actual): (&serde_json::Number, &f64)| wanted.as_f64().is_some_and(|n| (n - actual).abs() <= 1.0);
    let is_true = predicate.numbers.iter().zip(actual).all(is_close);
    Verdict::new(is_true, predicate, format!("is at {x}, {y} and {width} by {height}"))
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
        attribute: if predicate.kind == Kind::Attribute { predicate.name.clone() } else { None },
        style: if predicate.kind == Kind::Css { predicate.name.clone() } else { None },
    }
}
