//! Expectations, waits and guards: looking at the page until a predicate holds.

use std::time::Duration;

use serde_json::Value;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::step::{Action, Expectation, GuardMode, Op, Predicate, PredicateKind as Kind, Set, Step, Subject};
use yam_formats::value::ValueRef;
use yam_surface::ground::Use;
use yam_surface::{Probe, Quiet, Reading, State};

use crate::Failed;
use crate::find::{Sought, TIME_FOR_LATE_CONTENT};
use crate::flow::Runner;
use crate::interpolate::absolute;
use crate::persist::{Attempt, Setback, Wait, failure_of};
use crate::predicates::{Verdict, probe_for};
use crate::step::Trace;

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
