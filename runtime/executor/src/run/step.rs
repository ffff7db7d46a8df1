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
use crate::attempt::Memo;
use crate::hooks::Event;
use crate::step::Done;

/// A step that has begun.
pub(super) struct Begun {
    at: Time,
    clock: Instant,
    /// Which turn of its loop this is, from 1, or 0 for a step that is no loop.
    iteration: u32,
    pub memo: Memo,
}

impl Begun {
    pub(super) fn now(iteration: u32) -> Self {
        Self { at: Time::now(), clock: Instant::now(), iteration, memo: Memo::default() }
    }
}

impl<'a> FlowRunner<'a> {
    /// Does what the line says when it is reached.
    pub(crate) async fn run_step(&mut self, story: &'a Story, index: usize) -> Status {
        let step = &story.steps[index];
        if let Some(status) = self.held_back_by_first_guard(story, index).await {
            return status;
        }
        if step.is_cleanup() {
            self.put_off();
            return Status::Passed;
        }
        self.run_turns(story, index).await
    }

    /// Judges a guard that stands before a lead-in. Gives the step's status if that ends the step.
    async fn held_back_by_first_guard(&mut self, story: &'a Story, index: usize) -> Option<Status> {
        let step = &story.steps[index];
        // A step that a resumed run is in the middle of has passed its guard.
        let has_begun = !self.resuming.is_empty() || self.session.turns().is_some();
        if !step.lead_in.as_ref()?.guard_comes_first || has_begun {
            return None;
        }
        let mut begun = Begun::now(0);
        let outcome = match self.session.passes_first_guard(step, &mut begun.memo).await {
            Ok(true) => return None,
            judged => judged.map(|_| Done::Skipped),
        };
        Some(self.conclude(story, step, begun, outcome).await)
    }

    /// Performs the step's sentence once.
    pub(super) async fn run_sentence(&mut self, story: &'a Story, index: usize, iteration: u32) -> Status {
        let step = &story.steps[index];
        tracing::debug!(step = step.id, "{}", step.text);
        if self.held_results.is_none() {
            self.tell(Event::StepStarted(story, step));
        }
        let mut begun = Begun::now(iteration);
        let memo = &mut begun.memo;
        memo.has_passed_guard = step.lead_in.as_ref().is_some_and(|lead_in| lead_in.guard_comes_first);
        let outcome = self.perform_as_its_user(&story.steps, index, memo).await;
        let ends_own_story = self.session.frames().len() == 1 && story.steps[index + 1..].iter().all(Step::is_cleanup);
        if (ends_own_story || step.is_cleanup() || step.performer().is_some()) && outcome.is_ok() {
            self.session.await_last_answers().await;
        }
        let status = self.conclude(story, step, begun, outcome).await;
        self.session.take_turn_back();
        status
    }

    async fn perform_as_its_user(&mut self, steps: &[Step], index: usize, memo: &mut Memo) -> Result<Done, Failed> {
        let step = &steps[index];
        // In the middle of the step, a resumed run has the right user already.
        if let (Some(user), true) = (step.performer(), self.resuming.is_empty()) {
            self.session.lend_turn(user, memo).await?;
        }
        match step.story_call() {
            Some(invoke) => self.guard_and_invoke(steps, index, invoke, memo).await,
            None => self.session.guard_and_perform(steps, index, memo).await,
        }
    }

    /// Writes the step's result.
    pub(super) async fn conclude(
        &mut self,
        story: &'a Story,
        step: &'a Step,
        begun: Begun,
        outcome: Result<Done, Failed>,
    ) -> Status {
        let Begun { at: started_at, clock, iteration, mut memo } = begun;
        let outcome = self.session.conclude_step(step, outcome, &mut memo);
        let mut result = self.blank_result(ResultLine::of(story, step), Status::Skipped, started_at);
        match outcome {
            Ok(Done::Skipped) => {}
            Err(_) if memo.was_stopped => {}
            Ok(Done::Passed(value)) => {
                result.status = if memo.is_healed { Status::Healed } else { Status::Passed };
                self.session.keep_value(step, value, &mut memo);
                if self.shared.project.config.run.screenshots == Screenshots::Always && memo.screenshot.is_none() {
                    memo.screenshot = self.session.photograph(&step.id, None).await;
                }
            }
            Err(mut failure) => {
                failure.policy_applied = Some(self.policy_of(story));
                if step.story_call().is_none() {
                    self.session.gather_evidence(&mut failure, &step.id, memo.handle).await;
                }
                result.status = Status::Failed;
                result.failure = Some(*failure);
            }
        }
        if let Some(held) = &mut self.held_failures {
            held.is_partly_done |= memo.is_delivered;
        }
        result.iteration = iteration;
        result.ended_at = Time::now();
        result.duration_ms = clock.elapsed().as_millis() as u64;
        if step.story_call().is_none() {
            self.session.keep_sight(&result, Some(step), &mut memo).await;
        }
        result.element = memo.element;
        result.matched = memo.matched;
        result.screenshot = memo.screenshot;
        result.captured = memo.captured;
        result.notes = memo.notes;
        self.publish(result)
    }

    /// Performs a step that runs another story, with its guard. A session cannot do that by itself.
    async fn guard_and_invoke(
        &mut self,
        steps: &[Step],
        index: usize,
        invoke: &StoryCall,
        memo: &mut Memo,
    ) -> Result<Done, Failed> {
        let step = &steps[index];
        self.session.prepare_step(steps, index, memo).await?;
        // A step that a resumed run is in the middle of has passed its guard.
        if self.resuming.is_empty() && !self.session.passes_guard(step, memo).await? {
            return Ok(Done::Skipped);
        }
        self.session.ready_dialog_answer(steps, index)?;
        self.invoke(invoke, step.limit(), memo).await.map(Done::Passed)
    }
}
