//! One step from start to result: its guard, its action and its capture.

use serde_json::Value;
use yam_formats::plan::step::{Step, StepKind};

use super::session::Session;
use crate::Failed;
use crate::attempt::Trace;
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
    pub(crate) fn keep_entries(&self, trace: &mut Trace, step_got_through: bool) {
        let tell = |recorded: &Recorded| (self.shared.hooks.progress)(Event::Kept(recorded));
        self.shared.entries.keep(std::mem::take(&mut trace.pending), step_got_through, tell);
    }

    /// Keeps the value of a step that has passed, if the step captures it.
    pub(crate) fn keep_value(&mut self, step: &Step, value: Value, trace: &mut Trace) {
        let Some(name) = step.capture() else { return };
        if step.captures_a_secret {
            self.shared.secrets.add_value(&value);
        }
        self.keep_capture(name, value, trace);
    }

    pub(crate) fn keep_capture(&mut self, name: &str, value: Value, trace: &mut Trace) {
        let credentials = if self.shared.secret_use.is_secret(&self.scope.story, name) {
            credentials::held_by(&value)
        } else {
            credentials::under(name, &value)
        };
        credentials.iter().for_each(|credential| self.shared.secrets.add(credential));
        if let (Some(text), Some(_)) = (value.as_str(), &trace.element) {
            self.shared.withheld.add_captured(text);
        }
        trace.captured.insert(name.to_owned(), value.clone());
        self.scope.capture(name, value);
    }

    /// Performs `steps[index]`. The steps around it say which dialogs and checks to be ready for.
    pub(crate) async fn guard_and_perform(
        &mut self,
        steps: &[Step],
        index: usize,
        trace: &mut Trace,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        self.prepare_step(steps, index, trace).await?;
        if let StepKind::Dialog(reply) = &step.kind {
            return self.answer_dialog(reply, steps, index, trace).await;
        }
        if !self.passes_guard(step, trace).await? {
            return Ok(Done::Skipped);
        }
        self.ready_dialog_answer(steps, index)?;
        let value = self.perform(step, trace).await?;
        if trace.is_delivered {
            self.await_arrival().await;
        }
        self.hear_incidents(trace)?;
        Ok(Done::Passed(value))
    }

    /// Judges a guard by itself, ahead of its step.
    pub(crate) async fn passes_first_guard(&mut self, step: &Step, trace: &mut Trace) -> Result<bool, Failed> {
        if step.guard.as_ref().is_some_and(|guard| guard.check.needs_a_page()) {
            self.open_base_if_needed(step).await?;
        }
        let passes = self.passes_guard(step, trace).await?;
        self.keep_entries(trace, true);
        Ok(passes)
    }

    /// Does what must come before a step's guard is judged.
    pub(crate) async fn prepare_step(&mut self, steps: &[Step], index: usize, trace: &mut Trace) -> Result<(), Failed> {
        trace.upcoming = self.upcoming(steps, index);
        self.open_base_if_needed(&steps[index]).await
    }

    /// Collects the dialogs and incidents of the step. An unexpected dialog or an error page fails a step that had
    /// passed.
    pub(crate) fn conclude_step(
        &mut self,
        step: &Step,
        outcome: Result<Done, Failed>,
        trace: &mut Trace,
    ) -> Result<Done, Failed> {
        let error_page = self.hear_incidents(trace);
        let outcome = self.hear_dialogs(step, trace).and(error_page).and(outcome);
        let incidents = std::mem::take(&mut self.unreported_incidents);
        // Only a step that passed notes the incidents. A failure lists them with its other evidence.
        if outcome.is_ok() {
            incidents.into_iter().for_each(|incident| trace.note(incident));
        }
        self.keep_entries(trace, outcome.is_ok());
        outcome
    }
}
