//! One step from start to result: its guard, its action and its capture.

use serde_json::Value;
use yam_formats::plan::step::{Step, StepKind};

use super::session::Session;
use crate::Failed;
use crate::attempt::Memo;
use crate::bindings::entries::Recorded;
use crate::hooks::Event;
use crate::secrets::credentials;

pub(crate) enum Done {
    /// The step passed, with the value that it would capture.
    Passed(Value),
    Skipped,
}

impl Done {
    pub(crate) fn into_value(self) -> Value {
        if let Self::Passed(value) = self { value } else { Value::Null }
    }
}

impl Session {
    pub(crate) fn keep_entries(&self, memo: &mut Memo, step_got_through: bool) {
        let tell = |recorded: &Recorded| (self.shared.hooks.progress)(Event::Kept(recorded));
        self.shared.entries.keep(std::mem::take(&mut memo.pending), step_got_through, tell);
    }

    /// Keeps the value of a step that has passed, if the step captures it.
    pub(crate) fn keep_value(&mut self, step: &Step, value: Value, memo: &mut Memo) {
        let Some(name) = step.capture() else { return };
        if step.captures_a_secret {
            self.shared.secrets.add_value(&value);
        }
        self.keep_capture(name, value, memo);
    }

    pub(crate) fn keep_capture(&mut self, name: &str, value: Value, memo: &mut Memo) {
        let credentials = if self.shared.secret_use.is_secret(&self.scope.story, name) {
            credentials::held_by(&value)
        } else {
            credentials::under(name, &value)
        };
        credentials.iter().for_each(|credential| self.shared.secrets.add(credential));
        if let (Some(text), Some(_)) = (value.as_str(), &memo.element) {
            self.shared.withheld.add_captured(text);
        }
        memo.captured.insert(name.to_owned(), value.clone());
        self.scope.capture(name, value);
    }

    /// Performs `steps[index]`. The steps around it say which dialogs and checks to be ready for.
    pub(crate) async fn guard_and_perform(
        &mut self,
        steps: &[Step],
        index: usize,
        memo: &mut Memo,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        self.prepare_step(steps, index, memo).await?;
        if let StepKind::Dialog(reply) = &step.kind {
            return self.answer_dialog(reply, steps, index, memo).await;
        }
        if !self.passes_guard(step, memo).await? {
            return Ok(Done::Skipped);
        }
        self.ready_dialog_answer(steps, index)?;
        let value = self.perform(step, memo).await?;
        if memo.is_delivered {
            self.await_arrival().await;
        }
        self.hear_incidents(memo)?;
        Ok(Done::Passed(value))
    }

    /// Judges a guard by itself, ahead of its step.
    pub(crate) async fn passes_first_guard(&mut self, step: &Step, memo: &mut Memo) -> Result<bool, Failed> {
        if step.guard.as_ref().is_some_and(|guard| guard.check.needs_a_page()) {
            self.open_base_if_needed(step).await?;
        }
        let passes = self.passes_guard(step, memo).await?;
        self.keep_entries(memo, true);
        Ok(passes)
    }

    /// Does what must come before a step's guard is judged.
    pub(crate) async fn prepare_step(&mut self, steps: &[Step], index: usize, memo: &mut Memo) -> Result<(), Failed> {
        memo.upcoming = self.upcoming(steps, index);
        self.open_base_if_needed(&steps[index]).await
    }

    /// Collects the dialogs and incidents of the step. An unexpected dialog or an error page fails a step that had
    /// passed.
    pub(crate) fn conclude_step(
        &mut self,
        step: &Step,
        outcome: Result<Done, Failed>,
        memo: &mut Memo,
    ) -> Result<Done, Failed> {
        let error_page = self.hear_incidents(memo);
        let outcome = self.hear_dialogs(step, memo).and(error_page).and(outcome);
        let incidents = std::mem::take(&mut self.unreported_incidents);
        // Only a step that passed notes the incidents. A failure lists them with its other evidence.
        if outcome.is_ok() {
            incidents.into_iter().for_each(|incident| memo.note(incident));
        }
        self.keep_entries(memo, outcome.is_ok());
        outcome
    }
}
