//! One step of a story: the session performs it, and its outcome becomes a result.

use tokio::time::Instant;
use yam_formats::Time;
use yam_formats::config::Screenshots;
use yam_formats::plan::Story;
use yam_formats::plan::step::{Step, StoryCall};
use yam_formats::run::Status;

use super::results::ResultLine;
use super::runner::FlowRunner;
use crate::Failed;
use crate::attempt::Trace;
use crate::hooks::Event;
use crate::step::Done;

impl<'a> FlowRunner<'a> {
    pub(crate) async fn run_step(&mut self, story: &'a Story, index: usize) -> Status {
        let step = &story.steps[index];
        tracing::debug!(step = step.id, "{}", step.text);
        self.tell(Event::StepStarted(story, step));
        let started_at = Time::now();
        let clock = Instant::now();
        let mut trace = Trace::default();
        let outcome = match step.story_call() {
            Some(invoke) => self.guard_and_invoke(&story.steps, index, invoke, &mut trace).await,
            None => self.session.guard_and_perform(&story.steps, index, &mut trace).await,
        };
        let ends_own_story = index + 1 == story.steps.len() && self.session.frames().len() == 1;
        if ends_own_story && outcome.is_ok() {
            self.session.await_last_answers().await;
        }
        let outcome = self.session.conclude_step(step, outcome, &mut trace);
        let mut result = self.blank_result(ResultLine::of(story, step), Status::Skipped, started_at);
        match outcome {
            Ok(Done::Skipped) => {}
            Err(_) if trace.was_stopped => {}
            Ok(Done::Passed(value)) => {
                result.status = if trace.is_healed { Status::Healed } else { Status::Passed };
                self.session.keep_value(step, value, &mut trace);
                let config = &self.shared.project.config.run;
                if (config.screenshots == Screenshots::Always || config.trace) && trace.screenshot.is_none() {
                    trace.screenshot = self.session.photograph(&step.id, None).await;
                }
            }
            Err(mut failure) => {
                failure.policy_applied = Some(self.policy_of(story));
                if step.story_call().is_none() {
                    self.session.gather_evidence(&mut failure, &step.id, trace.handle).await;
                }
                result.status = Status::Failed;
                result.failure = Some(*failure);
            }
        }
        result.ended_at = Time::now();
        result.duration_ms = clock.elapsed().as_millis() as u64;
        result.element = trace.element;
        result.matched = trace.matched;
        result.screenshot = trace.screenshot;
        result.captured = trace.captured;
        result.notes = trace.notes;
        self.publish(result)
    }

    /// Performs a step that runs another story, with its guard. A session cannot do that by itself.
    async fn guard_and_invoke(
        &mut self,
        steps: &[Step],
        index: usize,
        invoke: &StoryCall,
        trace: &mut Trace,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        self.session.prepare_step(steps, index, trace).await?;
        // A step that a resumed run is in the middle of has passed its guard.
        if self.resuming.is_empty() && !self.session.passes_guard(step, trace).await? {
            return Ok(Done::Skipped);
        }
        self.session.ready_dialog_answer(steps, index)?;
        self.invoke(invoke, trace).await.map(Done::Passed)
    }
}
