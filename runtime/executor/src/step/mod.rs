//! One step from start to result: its guard, its action and its capture.

pub(crate) mod actions;
pub(crate) mod base_url;
pub(crate) mod checks;
pub(crate) mod evidence;
pub(crate) mod quiet;
pub(crate) mod retry;
pub(crate) mod session;
pub(crate) mod shared;

mod audit;
mod dialogs;
mod hydration;
mod incidents;
mod permits;
mod upcoming;

use std::collections::BTreeMap;

use serde_json::Value;
use yam_driver::Ref;
use yam_formats::config::request::Method;
use yam_formats::plan::step::{Step, StepKind};
use yam_formats::run::Matched;

use self::session::Session;
use self::upcoming::Upcoming;
use crate::Failed;
use crate::hooks::Event;
use crate::resolve::entries::Recorded;
use crate::secrets::credentials;

/// What a step learns as it goes.
#[derive(Default)]
pub(crate) struct Trace {
    pub element: Option<String>,
    pub matched: Option<Matched>,
    pub handle: Option<Ref>,
    pub notes: Vec<String>,
    pub captured: BTreeMap<String, Value>,
    /// Entries made for this step, which are kept only if it gets through them.
    pub pending: Vec<Recorded>,
    pub screenshot: Option<String>,
    /// The audit has been told that the action is about to be sent.
    pub is_announced: bool,
    /// It puts back what a resumed page held, which sends nothing and is done again by any later resume.
    pub is_refill: bool,
    /// Some part of the action has reached the application.
    pub is_delivered: bool,
    /// It was only waiting when the run was stopped.
    pub was_stopped: bool,
    pub is_healed: bool,
    /// The step has waited once for the view that a link or a new address leads to.
    pub has_awaited_view: bool,
    /// At the step's last look, the action before it was still under way.
    pub is_awaiting_last_action: bool,
    /// It has been held back while the page's scripts were on their way.
    pub has_awaited_scripts: bool,
    pub upcoming: Upcoming,
    /// The named request that it sends.
    pub request: Option<(Method, String)>,
}

impl Trace {
    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

pub(crate) enum Done {
    /// With the value that it would capture.
    Passed(Value),
    Skipped,
}

impl Done {
    pub(crate) fn into_value(self) -> Value {
        if let Self::Passed(value) = self { value } else { Value::Null }
    }
}

impl Session<'_> {
    pub(crate) fn keep_entries(&self, trace: &mut Trace, step_got_through: bool) {
        let tell = |recorded: &Recorded| (self.shared.hooks.progress)(Event::Kept(recorded));
        self.shared.entries.keep(std::mem::take(&mut trace.pending), step_got_through, tell);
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

    /// What comes before any step's guard.
    pub(crate) async fn prepare_step(&mut self, steps: &[Step], index: usize, trace: &mut Trace) -> Result<(), Failed> {
        trace.upcoming = self.upcoming(steps, index);
        self.open_base_if_needed(&steps[index]).await
    }

    /// Hears what the page has said meanwhile. A dialog or an error page fails a step that had passed.
    pub(crate) fn conclude_step(
        &mut self,
        step: &Step,
        outcome: Result<Done, Failed>,
        trace: &mut Trace,
    ) -> Result<Done, Failed> {
        let error_page = self.hear_incidents(trace);
        let outcome = self.hear_dialogs(step, trace).and(error_page).and(outcome);
        let incidents = std::mem::take(&mut self.unreported_incidents);
        // A failure lists them with its other evidence.
        if outcome.is_ok() {
            incidents.into_iter().for_each(|incident| trace.note(incident));
        }
        self.keep_entries(trace, outcome.is_ok());
        outcome
    }
}
