//! Expectations, waits and guards. A check holds, fails, or cannot be judged, and what cannot be judged never passes.

mod accessibility;
mod contents;
mod denial;
mod expected;
mod files;
mod judge;
mod lists;
mod looks;
mod page;
mod predicates;
mod requests;
mod sets;
mod verdict;

use std::time::Duration;

use serde_json::Value;
use yam_formats::plan::step::{Action, Check, CheckKind, ElementState, ElementTest, GuardMode, Step};
use yam_formats::run::FailureClass;

pub(crate) use self::denial::denied_text;
pub(crate) use self::expected::Expected;
use self::judge::{Claim, Wanted};
use super::retry::Attempt;
use super::session::Session;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::step::purpose::purpose_of_check;

/// Whether the check could hold only because the page is still busy, as `should not be visible` could.
fn needs_quiet(check: &Check) -> bool {
    match &check.kind {
        CheckKind::Values { .. } | CheckKind::File { .. } => false,
        CheckKind::Members { .. } | CheckKind::Count { .. } | CheckKind::Holds { .. } => true,
        CheckKind::Listing(_) | CheckKind::Accessible { .. } | CheckKind::Quiet => true,
        CheckKind::Dialog { is_present: false } | CheckKind::NoConsoleErrors => true,
        CheckKind::Sent(sent) if sent.times.is_some() => true,
        CheckKind::Element { test: ElementTest::State(ElementState::Empty), .. } => true,
        _ => check.is_negated || check.holds_of_nothing(),
    }
}

/// Whether a check that fails now may hold a moment later. What has happened cannot be undone.
fn can_come_true(check: &Check) -> bool {
    match &check.kind {
        CheckKind::Values { .. } | CheckKind::File { .. } | CheckKind::NoConsoleErrors => false,
        CheckKind::Sent(_) => !check.is_negated,
        _ => true,
    }
}

/// Whether the flow asks to wait for the check to hold, with `Wait until` or `within N seconds`.
fn is_a_wait(step: &Step) -> bool {
    step.action() == Action::WaitFor || step.within().is_some()
}

impl Session {
    pub(crate) fn expect_limit(&self, step: &Step) -> Duration {
        let usual = self.shared.project.config.run.expect_timeout_ms.into();
        Duration::from_millis(if is_a_wait(step) { step.timeout_ms } else { step.timeout_ms.min(usual) })
    }

    pub(crate) async fn expect(&mut self, step: &Step, check: &Check, memo: &mut Memo) -> Result<Value, Failed> {
        if let CheckKind::Looks { baseline, ignoring, .. } = &check.kind {
            return self.expect_looks(step, baseline, ignoring, memo).await.map(|()| true.into());
        }
        let may_be_missing = matches!(check.kind, CheckKind::Element { .. }) && check.holds_of_nothing();
        let seek = |target| self.seek(step, target, purpose_of_check(check), may_be_missing);
        let mut claim = Claim::new(check, check.target().map(seek).transpose()?, Wanted::Truth);

        if needs_quiet(check) {
            match denied_text(step) {
                Some(denied) => self.refuse_denied_text(&mut claim, denied, step.limit(), memo).await?,
                None => self.require_quiet(step.limit(), memo).await?,
            }
        }
        let limit = if can_come_true(check) { self.expect_limit(step) } else { Duration::ZERO };
        let checked = self.judge_claim(step, &mut claim, limit, memo).await;
        checked.map(Value::from).map_err(|mut failure| {
            if step.action() == Action::WaitFor && failure.class == FailureClass::Assertion {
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
        memo: &mut Memo,
    ) -> Result<bool, Failed> {
        let holds = self.retry(step, memo, limit, &mut *claim).await?;
        self.confirm_in_lists(step, claim, holds, memo).await
    }

    pub(crate) async fn passes_guard(&mut self, step: &Step, memo: &mut Memo) -> Result<bool, Failed> {
        let (Some(guard), false) = (&step.guard, memo.has_passed_guard) else { return Ok(true) };
        let check = &guard.check;
        let runs_if = guard.mode == GuardMode::OnlyIf;
        let evaluated = async {
            let sought =
                check.target().map(|target| self.seek(step, target, purpose_of_check(check), true)).transpose()?;
            if check.needs_a_page() {
                self.require_quiet(self.step_limit(), memo).await?;
            }
            let mut claim = Claim::new(check, sought, Wanted::Answer { runs_if });
            let passes = self.judge_claim(step, &mut claim, Duration::ZERO, memo).await? == runs_if;
            if !passes && self.resolver.is_recording() && step.targets().next().is_some() {
                self.retry(step, memo, Duration::ZERO, NoteUnseen(step)).await?;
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
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, _: Wait) -> Result<(), Retry> {
        session.finder()?.note_unseen_targets(self.0, memo).await
    }
}
