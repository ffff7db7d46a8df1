//! Expectations, waits and guards. A check holds, fails, or cannot be judged, and what cannot be judged never passes.

mod claim;
mod denial;
mod lists;
mod page;
mod predicates;
mod sets;
mod verdict;

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;
use yam_formats::plan::step::{Action, Expectation, GuardMode, PredicateKind as Kind, Step, Subject};
use yam_formats::run::FailureClass;
use yam_matching::ground::Use;

use self::claim::{Claim, Wanted};
pub(crate) use self::denial::denied_text;
use self::predicates::probe_for;
use super::Trace;
use super::retry::{Attempt, Retry, Wait};
use super::session::Session;
use crate::Failed;

/// Whether it could hold now only because the page has not got round to something yet.
fn needs_quiet(Expectation { subject, predicate, set }: &Expectation) -> bool {
    let is_negative = predicate.negate || predicate.holds_of_nothing() || predicate.kind == Kind::Empty;
    *subject != Subject::Scope && (is_negative || set.is_some())
}

/// Whether the flow asks to wait for the check to hold, with `Wait until` or `within N seconds`.
fn is_a_wait(step: &Step) -> bool {
    step.action == Action::WaitFor || step.number("within").is_some()
}

impl Session<'_> {
    pub(crate) fn expect_limit(&self, step: &Step) -> Duration {
        let usual = self.shared.project.config.run.expect_timeout_ms.into();
        Duration::from_millis(if is_a_wait(step) { step.timeout_ms } else { step.timeout_ms.min(usual) })
    }

    pub(crate) async fn expect(
        &mut self,
        step: &Step,
        expectation: &Expectation,
        trace: &mut Trace,
    ) -> Result<Value, Failed> {
        let Expectation { subject, predicate, set } = expectation;
        let purpose = match set {
            Some(_) => Use::Container,
            None if probe_for(predicate).text => Use::Read,
            None => Use::Look,
        };
        let may_be_missing = set.is_none() && predicate.holds_of_nothing();
        let sought = step.target.as_ref().map(|target| self.seek(step, target, purpose, may_be_missing)).transpose()?;
        let mut claim = Claim::new(*subject, predicate, *set, sought, Wanted::Truth);

        let started = Instant::now();
        let step_limit = Duration::from_millis(step.timeout_ms);
        if needs_quiet(expectation) {
            let waited = match denied_text(step) {
                Some(denied) => self.watch_for_denied_text(&mut claim, denied, step_limit, trace).await,
                None => self.require_quiet(step_limit, trace).await,
            };
            if let Err(reason) = waited {
                return Err(self.give_up(reason, trace, started.elapsed()).await);
            }
        }
        let limit = if *subject == Subject::Scope { Duration::ZERO } else { self.expect_limit(step) };
        let checked = self.judge_claim(step, &mut claim, limit, trace).await;
        checked.map(Value::from).map_err(|mut failure| {
            if step.action == Action::WaitFor && failure.class == FailureClass::Assertion {
                failure.class = FailureClass::Timeout;
            }
            failure
        })
    }

    /// Looks until the claim has the answer that it wants. What rests on absence is then looked for in long lists too.
    async fn judge_claim(
        &mut self,
        step: &Step,
        claim: &mut Claim<'_>,
        limit: Duration,
        trace: &mut Trace,
    ) -> Result<bool, Failed> {
        let holds = self.retry(step, trace, limit, &mut *claim).await? == true;
        self.confirm_in_lists(step, claim, holds, trace).await
    }

    pub(crate) async fn passes_guard(&mut self, step: &Step, trace: &mut Trace) -> Result<bool, Failed> {
        let Some(guard) = &step.guard else { return Ok(true) };
        let target =
            if guard.subject == Subject::Target { guard.target.as_ref().or(step.target.as_ref()) } else { None };
        let purpose = if probe_for(&guard.predicate).text { Use::Read } else { Use::Look };
        let runs_if = guard.mode == GuardMode::OnlyIf;
        let evaluated = async {
            let sought = target.map(|target| self.seek(step, target, purpose, true)).transpose()?;
            let limit = self.step_limit();
            if guard.subject != Subject::Scope
                && let Err(reason) = self.require_quiet(limit, trace).await
            {
                return Err(self.give_up(reason, trace, limit).await);
            }
            let mut claim = Claim::new(guard.subject, &guard.predicate, None, sought, Wanted::Answer { runs_if });
            let passes = self.judge_claim(step, &mut claim, Duration::ZERO, trace).await? == runs_if;
            if !passes && self.shared.hooks.gateway.is_some() {
                self.retry(step, trace, Duration::ZERO, NoteUnseen(step)).await?;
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
}

struct NoteUnseen<'a>(&'a Step);

impl Attempt for NoteUnseen<'_> {
    async fn attempt(&mut self, session: &mut Session<'_>, trace: &mut Trace, _: Wait) -> Result<Value, Retry> {
        session.note_unseen_targets(self.0, trace).await.map(|()| Value::Null)
    }
}
