//! One step from start to result: its guard, its action and its capture.

pub(crate) mod actions;
pub(crate) mod checks;
pub(crate) mod dialogs;
pub(crate) mod hydration;
pub(crate) mod incidents;
pub(crate) mod quiet;
pub(crate) mod retry;
pub(crate) mod upcoming;

use std::collections::BTreeMap;

use serde_json::Value;
use tokio::time::Instant;
use yam_driver::Ref;
use yam_formats::Time;
use yam_formats::config::Screenshots;
use yam_formats::config::request::Method;
use yam_formats::plan::Story;
use yam_formats::plan::step::{Action, Step};
use yam_formats::run::{Matched, Status};

use self::upcoming::Upcoming;
use crate::Failed;
use crate::log::results::ResultLine;
use crate::resolve::entries::Recorded;
use crate::run::Event;
use crate::run::flow::Runner;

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

impl<'a> Runner<'a> {
    pub(crate) async fn run_step(&mut self, story: &'a Story, index: usize) -> Status {
        let step = &story.steps[index];
        self.tell(Event::StepStarted(story, step));
        let (started_at, clock) = (Time::now(), Instant::now());
        let mut trace = Trace::default();
        let outcome = self.guard_and_perform(&story.steps, index, &mut trace).await;
        let ends_own_story = index + 1 == story.steps.len() && self.position.frames.len() == 1;
        if ends_own_story && outcome.is_ok() {
            self.await_last_answers().await;
        }
        let error_page = self.hear_incidents(&trace);
        let outcome = self.hear_dialogs(step, &mut trace).and(error_page).and(outcome);
        let incidents = std::mem::take(&mut self.unreported_incidents);
        // A failure lists them with its other evidence.
        if outcome.is_ok() {
            incidents.into_iter().for_each(|incident| trace.note(incident));
        }
        let mut result = self.blank_result(ResultLine::of(story, step), Status::Skipped, started_at);
        self.keep_entries(&mut trace, outcome.is_ok());
        match outcome {
            Ok(Done::Skipped) => {}
            Err(_) if trace.was_stopped => {}
            Ok(Done::Passed(value)) => {
                result.status = if trace.is_healed { Status::Healed } else { Status::Passed };
                if let Some(capture) = &step.capture {
                    self.keep_capture(&capture.name, value, &mut trace);
                }
                let config = &self.shared.project.config.run;
                if (config.screenshots == Screenshots::Always || config.trace) && trace.screenshot.is_none() {
                    trace.screenshot = self.photograph(&step.id, None).await;
                }
            }
            Err(mut failure) => {
                failure.policy_applied = Some(self.policy_of(story));
                if step.action != Action::Invoke {
                    self.gather_evidence(&mut failure, &step.id, trace.handle).await;
                }
                (result.status, result.failure) = (Status::Failed, Some(*failure));
            }
        }
        (result.ended_at, result.duration_ms) = (Time::now(), clock.elapsed().as_millis() as u64);
        (result.element, result.matched, result.screenshot) = (trace.element, trace.matched, trace.screenshot);
        result.captured = trace.captured;
        result.notes = trace.notes;
        self.publish(result)
    }

    pub(crate) fn keep_entries(&self, trace: &mut Trace, step_got_through: bool) {
        let tell = |recorded: &Recorded| (self.shared.hooks.progress)(Event::Kept(recorded));
        self.shared.entries.keep(std::mem::take(&mut trace.pending), step_got_through, tell);
    }

    pub(crate) async fn guard_and_perform(
        &mut self,
        steps: &[Step],
        index: usize,
        trace: &mut Trace,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        trace.upcoming = self.upcoming(steps, index);
        self.open_base_if_needed(step).await?;
        if step.action == Action::Dialog {
            return self.answer_dialog(steps, index, trace).await;
        }
        // A step that a resumed run is in the middle of has passed its guard.
        if self.resuming.is_empty() && !self.passes_guard(step, trace).await? {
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
}
