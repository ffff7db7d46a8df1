//! Dialog steps. A dialog blocks the step that opens it, so the answer in the step after must be on hand beforehand.

use std::time::Duration;

use serde_json::Value;
use yam_driver::{Answer, DialogSeen};
use yam_formats::plan::step::{DialogReply, Step, StepKind};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::audit::{AuditEvent, DialogAnswer, DialogText};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{shortened, with_article};

use super::retry::Attempt;
use super::session::Session;
use super::upcoming::only_looks;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::step::perform::Done;

/// How long a dialog that no step checks is waited for, when it comes a moment after its click.
const LATE_DIALOG: Duration = Duration::from_secs(1);

fn said_something_else(seen: &DialogSeen) -> Option<Failed> {
    let message = format!(
        "the dialog said \"{}\", not \"{}\"; it was dismissed",
        shortened(&seen.message, 300),
        seen.said_something_else()?
    );
    Some(Failure::new(FailureClass::Assertion, message))
}

/// Whether `next` has no guard, or the very guard that `step` has just passed.
fn is_sure_to_follow(step: &Step, next: &Step) -> bool {
    let is_alongside = !next.is_cleanup() && !step.is_cleanup() && next.repetition().is_none();
    is_alongside && next.performer() == step.performer() && (next.guard.is_none() || next.guard == step.guard)
}

impl Session {
    fn answer_of(&self, reply: &DialogReply) -> Result<Answer, Failed> {
        let text = |value: &Option<ValueRef>| value.as_ref().map(|value| self.values().text(value)).transpose();
        Ok(Answer { accept: reply.accepts, must_say: text(&reply.must_say)?, text: text(&reply.text)? })
    }

    /// Before a step, puts on standby the answer of the dialog step that follows it.
    pub(crate) fn ready_dialog_answer(&mut self, steps: &[Step], index: usize) -> Result<(), Failed> {
        let step = &steps[index];
        if !only_looks(step) {
            self.dialogs_seen.clear();
            self.dialogs_told = 0;
        }
        // Its answer may be a value that this very step captures, and then it can only be for a later dialog.
        if let Some(next @ Step { kind: StepKind::Dialog(reply), .. }) = steps.get(index + 1)
            && step.story_call().is_none()
            && is_sure_to_follow(step, next)
            && let Ok(answer) = self.answer_of(reply)
        {
            self.seat.dialogs.stand_by(answer.clone());
            self.standby = Some(answer);
        }
        Ok(())
    }

    pub(crate) async fn answer_dialog(
        &mut self,
        reply: &DialogReply,
        steps: &[Step],
        index: usize,
        memo: &mut Memo,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        let was_on_standby = self.standby.is_some();
        if !was_on_standby && !self.passes_guard(step, memo).await? {
            return Ok(Done::Skipped);
        }
        let answer = self.answer_of(reply)?;
        let dialogs = self.seat.dialogs.clone();
        if was_on_standby && !dialogs.arm_standby() {
            self.hear_dialogs(step, memo)?;
            self.standby = None;
            return self.dialogs_seen.iter().find_map(said_something_else).map_or(Ok(Done::Passed(Value::Null)), Err);
        }
        self.standby = None;
        if !was_on_standby {
            dialogs.arm(answer.clone());
        }
        if step.is_cleanup() {
            return Ok(Done::Passed(Value::Null));
        }
        let follows_its_opener = index.checked_sub(1).is_some_and(|before| steps[before].may_open_dialog());
        let may_open_later = |step: &Step| step.may_open_dialog() || step.story_call().is_some();
        let is_last_chance = self.is_in_last_story && !self.later_steps(steps, index).any(may_open_later);
        if (follows_its_opener && !steps[index + 1..].iter().any(Step::may_open_dialog))
            || (is_last_chance && answer.must_say.is_some() && steps[index + 1..].is_empty())
        {
            let is_checked = answer.must_say.is_some();
            let limit = if is_checked { self.expect_limit(step) } else { LATE_DIALOG };
            self.retry(step, memo, limit, AwaitDialog { is_checked }).await?;
        }
        Ok(Done::Passed(Value::Null))
    }

    /// Audits the dialogs that have opened, and fails if one of them should not have.
    pub(crate) fn hear_dialogs(&mut self, step: &Step, memo: &mut Memo) -> Result<(), Failed> {
        let mut failure = None;
        for seen in self.seat.dialogs.take_seen() {
            let event = AuditEvent::Dialog {
                armed: seen.answer.is_some(),
                answer: if seen.accepted { DialogAnswer::Accept } else { DialogAnswer::Dismiss },
                detail: DialogText { kind: seen.kind.clone(), message: self.shared.secrets.text(&seen.message) },
            };
            self.shared.journal.audit(self.about(&step.id), &event);
            if seen.answer.is_none() && seen.kind == "alert" {
                memo.note(format!("closed an alert that said \"{}\"", shortened(&seen.message, 200)));
            }
            // A dialog step that is still to come reports on its own answer.
            let is_for_next_step = self.standby.is_some() && seen.answer == self.standby;
            failure = failure.or(unanswered(&seen));
            if !is_for_next_step {
                failure = failure.or(said_something_else(&seen));
            }
            self.dialogs_seen.push(seen);
        }
        failure.map_or(Ok(()), Err)
    }

    /// Whether an answer is waiting for a dialog that has not opened yet.
    pub(crate) fn expects_a_dialog(&self) -> bool {
        self.standby.is_some() || !self.seat.dialogs.armed().is_empty()
    }

    /// Drops the waiting answers after a failure, so that no later story's dialog gets one of them.
    pub(crate) fn forget_dialog_answers(&mut self) {
        self.standby = None;
        self.seat.dialogs.disarm();
    }

    /// The failure, at the end of a flow, for a dialog that came too late for any step or a check that never met its
    /// dialog.
    pub(crate) fn unfinished_dialog(&mut self) -> Option<Failed> {
        let dialogs = &self.seat.dialogs;
        let late = dialogs.take_seen().iter().find_map(|seen| unanswered(seen).or(said_something_else(seen)));
        let unmet = dialogs.armed().into_iter().find_map(|answer| answer.must_say);
        late.or(unmet
            .map(|text| Failure::new(FailureClass::Dialog, format!("no dialog opened, so nothing said \"{text}\""))))
    }
}

fn unanswered(seen: &DialogSeen) -> Option<Failed> {
    let message = format!(
        "{} asked \"{}\", and no step answers it; it was dismissed",
        with_article(&seen.kind),
        shortened(&seen.message, 300)
    );
    let next = "add `Accept the dialog` or `Dismiss the dialog` after the step that opens it";
    seen.was_unanswered().then(|| Failure::new(FailureClass::Dialog, message).next(next))
}

struct AwaitDialog {
    is_checked: bool,
}

impl Attempt for AwaitDialog {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<(), Retry> {
        match session.seat.dialogs.armed().is_empty() {
            true => Ok(()),
            false if wait.is_last && !self.is_checked => {
                memo.note("no dialog has opened yet; this answers the next one".to_owned());
                Ok(())
            }
            false => Err(Retry::Again(Failure::new(FailureClass::Dialog, "no dialog opened"))),
        }
    }
}
