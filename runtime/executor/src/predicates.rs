//! Expectations, waits and guards.

use std::time::Duration;

use serde_json::Value;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::step::{Action, Expectation, GuardMode, Op, Predicate, PredicateKind as Kind, Set, Step, Subject};
use yam_formats::value::ValueRef;
use yam_formats::{collapsed, shortened};
use yam_surface::ground::Use;
use yam_surface::{Probe, Quiet, Reading, State};

use crate::Failed;
use crate::find::Sought;
use crate::find::TIME_FOR_LATE_CONTENT;
use crate::flow::Runner;
use crate::interpolate::absolute;
use crate::persist::{Attempt, Setback, Wait, failure_of};
use crate::scope::Reader;
use crate::step::Trace;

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
    fn quoted(self, text: &str) -> String {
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

    fn relate(self, predicate: &Predicate) -> Result<Verdict, Failed> {
        let (Some(left), Some(right), Some(op)) = (&predicate.left, &predicate.right, predicate.op) else {
            return Err(Failure::new(FailureClass::Data, "this comparison is incomplete"));
        };
        let (actual, expected) = (self.text(left)?, self.text(right)?);
        let number = |text: &str, of: &ValueRef| {
            let parsed = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
            parsed.ok_or_else(|| {
                Failure::new(FailureClass::Data, format!("{of} is {}, which is not a number", self.quoted(text)))
            })
        };
        let is_true = match op {
            Op::Eq => actual == expected,
            Op::Ne => actual != expected,
            Op::Contains => actual.contains(&expected),
            Op::Matches => self.regular_expression(right)?.find(&actual).is_some(),
            _ => holds_between(op, number(&actual, left)?, number(&expected, right)?),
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

/// One look at whether a claim holds.
struct Claim<'a> {
    subject: Subject,
    predicate: &'a Predicate,
    set: Option<Set>,
    sought: Option<Sought<'a>>,
    /// A guard wants the answer, true or false. An expectation wants it true.
    is_guard: bool,
}

impl Attempt for Claim<'_> {
    async fn attempt(&mut self, runner: &mut Runner<'_>, trace: &mut Trace, wait: Wait) -> Result<Value, Setback> {
        let (name, verdict) = self.look(runner, trace, wait).await?;
        if verdict.holds || self.is_guard {
            return Ok(verdict.holds.into());
        }
        Err(Setback::Again(runner.untrue(self.predicate, &format!("{name} {}", verdict.seen))))
    }
}

impl Claim<'_> {
    /// What was looked at, and how it was.
    async fn look(&self, runner: &mut Runner<'_>, trace: &mut Trace, wait: Wait) -> Result<(String, Verdict), Setback> {
        let predicate = self.predicate;
        match (self.subject, &self.sought, self.set) {
            (_, container, Some(set)) => runner.judge_set(set, predicate, container.as_ref(), trace, wait).await,
            (Subject::Target, Some(sought), _) => {
                let verdict = match runner.look_for(sought, trace, wait).await? {
                    Ok(element) => {
                        let reading = runner.read(element.handle, &probe_for(predicate)).await?;
                        runner.values().judge(predicate, &reading)?
                    }
                    Err(_) if sought.may_be_missing => {
                        Verdict { holds: predicate.holds_of_nothing(), seen: "is not there".to_owned() }
                    }
                    Err(missing) => return Err(Setback::Again(missing)),
                };
                Ok((sought.target.phrase.clone(), verdict))
            }
            (Subject::Scope, ..) => Ok((
                predicate.left.as_ref().map(ValueRef::to_string).unwrap_or_default(),
                runner.values().relate(predicate)?,
            )),
            (Subject::Dialog, ..) => {
                let tree = runner.surface()?.tree(None).await?;
                let is_drawn =
                    tree.elements().any(|at| tree[at].role.ends_with("dialog") && !tree[at].is(State::Behind));
                let is_there = is_drawn || !runner.dialogs_seen.is_empty();
                Ok((
                    "a dialog".to_owned(),
                    Verdict::new(
                        is_there == (predicate.kind == Kind::Present),
                        predicate,
                        if is_there { "has opened" } else { "has not opened" },
                    ),
                ))
            }
            _ => runner.judge_page(predicate).await,
        }
    }
}

impl Runner<'_> {
    pub(crate) fn expect_limit(&self, step: &Step) -> Duration {
        Duration::from_millis(step.timeout_ms.min(self.shared.project.config.run.expect_timeout_ms.into()))
    }

    async fn await_late_content(&mut self) -> Result<(), Failed> {
        self.surface().map_err(failure_of)?.settle(Quiet::Timers, TIME_FOR_LATE_CONTENT).await;
        Ok(())
    }

    pub(crate) async fn read(&mut self, element: yam_surface::Ref, probe: &Probe) -> Result<Reading, Setback> {
        let reading = self.surface()?.read(element, probe).await?;
        if let Some(password) = reading.value.as_ref().filter(|_| reading.password) {
            self.shared.secrets.add(password);
        }
        Ok(reading)
    }

    pub(crate) fn untrue(&self, predicate: &Predicate, message: &str) -> Failed {
        let failure = Failure::new(FailureClass::Assertion, message);
        let expected =
            predicate.value.as_ref().or(predicate.right.as_ref()).and_then(|value| self.values().text(value).ok());
        let relation = match (predicate.kind, predicate.op) {
            (Kind::TextContains | Kind::TitleContains | Kind::UrlContains, _) | (_, Some(Op::Contains)) => {
                "text containing "
            }
            (Kind::TextMatches | Kind::TitleMatches | Kind::UrlMatches, _) | (_, Some(Op::Matches)) => "text matching ",
            (_, Some(Op::Gt)) => "more than ",
            (_, Some(Op::Lt)) => "less than ",
            (_, Some(Op::AtLeast)) => "at least ",
            (_, Some(Op::AtMost)) => "at most ",
            _ => "",
        };
        let negation = if predicate.negate || predicate.op == Some(Op::Ne) { "anything but " } else { "" };
        expected.into_iter().fold(failure, |failure, text| {
            failure.finding("expected", format!("{negation}{relation}{}", self.values().quoted(&text)))
        })
    }

    pub(crate) async fn expect(
        &mut self,
        step: &Step,
        expectation: &Expectation,
        trace: &mut Trace,
    ) -> Result<Value, Failed> {
        let Expectation { subject, predicate, set } = expectation;
        let reads_text = probe_for(predicate).text;
        let purpose = if set.is_some() {
            Use::Container
        } else if reads_text {
            Use::Read
        } else {
            Use::Look
        };
        let may_be_missing = set.is_none() && predicate.holds_of_nothing();
        let sought = step.target.as_ref().map(|target| self.seek(step, target, purpose, may_be_missing)).transpose()?;
        // What is checked for not being there may only not be there yet.
        let denies_text = predicate.negate && matches!(predicate.kind, Kind::TextContains | Kind::TextMatches);
        let counts_none = set.is_some() && predicate.numbers.first().is_some_and(|count| count.as_u64() == Some(0));
        match subject {
            Subject::Scope => {}
            _ if may_be_missing || denies_text || counts_none => self.await_late_content().await?,
            _ if predicate.negate || set.is_some() || predicate.kind == Kind::Empty => self.await_requests().await?,
            _ => {}
        }
        let limit = match (subject, step.action) {
            (Subject::Scope, _) => Duration::ZERO,
            (_, Action::WaitFor) => Duration::from_millis(step.timeout_ms),
            _ => self.expect_limit(step),
        };
        let checked = self
            .persist(step, trace, limit, Claim { subject: *subject, predicate, set: *set, sought, is_guard: false })
            .await;
        checked.map_err(|mut failure| {
            if step.action == Action::WaitFor && failure.class == FailureClass::Assertion {
                failure.class = FailureClass::Timeout;
            }
            failure
        })
    }

    pub(crate) async fn passes_guard(&mut self, step: &Step, trace: &mut Trace) -> Result<bool, Failed> {
        let Some(guard) = &step.guard else { return Ok(true) };
        let target = guard.target.as_ref().or(step.target.as_ref()).filter(|_| guard.subject == Subject::Target);
        let purpose = if probe_for(&guard.predicate).text { Use::Read } else { Use::Look };
        let evaluated = async {
            let sought = target.map(|target| self.seek(step, target, purpose, true)).transpose()?;
            if guard.subject != Subject::Scope {
                self.await_requests().await?;
            }
            let claim =
                Claim { subject: guard.subject, predicate: &guard.predicate, set: None, sought, is_guard: true };
            let passes =
                (self.persist(step, trace, Duration::ZERO, claim).await? == true) == (guard.mode == GuardMode::OnlyIf);
            if !passes && self.shared.hooks.gateway.is_some() {
                self.persist(step, trace, Duration::ZERO, NoteUnseen(step)).await?;
            }
            Ok(passes)
        };
        evaluated.await.map_err(|mut failure: Failed| {
            if !matches!(failure.class, FailureClass::Locator | FailureClass::Infrastructure) {
                failure.class = FailureClass::Guard;
            }
            failure
        })
    }

    async fn judge_page(&mut self, predicate: &Predicate) -> Result<(String, Verdict), Setback> {
        if matches!(predicate.kind, Kind::Text | Kind::TextContains | Kind::TextMatches) {
            let texts = self.surface()?.page_text().await?;
            return Ok(("the page".to_owned(), self.values().compare(predicate, &texts, "says")?));
        }
        let page = self.surface()?.page().await?;
        let (name, texts) = match predicate.kind {
            Kind::Title | Kind::TitleContains | Kind::TitleMatches => ("the title", vec![page.title]),
            Kind::ExitCode => {
                let Some(code) = page.exit_code else {
                    return Ok(("the program".to_owned(), Verdict { holds: false, seen: "has not ended".to_owned() }));
                };
                ("the exit code", vec![code.to_string()])
            }
            _ => ("the URL", self.spellings_of(page.url, predicate.kind)),
        };
        Ok((name.to_owned(), self.values().compare(predicate, &texts, "is")?))
    }

    /// The address as the browser has it and as a person would write it: decoded, or from the base URL's root.
    fn spellings_of(&self, url: String, kind: Kind) -> Vec<String> {
        let root = absolute("/", self.shared.project.config.app.base_url.as_deref()).unwrap_or_default();
        let local = url
            .strip_prefix(root.trim_end_matches('/'))
            .filter(|path| kind == Kind::Url && path.starts_with('/'))
            .map(str::to_owned);
        let bare =
            url.strip_suffix('/').filter(|bare| kind == Kind::Url && bare.matches('/').count() == 2).map(str::to_owned);
        let encoded: Vec<String> = [url].into_iter().chain(local).chain(bare).collect();
        let decoded =
            encoded.iter().map(|url| percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned());
        encoded.iter().cloned().chain(decoded).collect()
    }
}

struct NoteUnseen<'a>(&'a Step);

impl Attempt for NoteUnseen<'_> {
    async fn attempt(&mut self, runner: &mut Runner<'_>, trace: &mut Trace, _: Wait) -> Result<Value, Setback> {
        runner.note_unseen_targets(self.0, trace).await.map(|()| Value::Null)
    }
}
