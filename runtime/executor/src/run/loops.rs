//! `Repeat`, `For each`, and a story that is run until it passes.

use std::time::Duration;

use tokio::time::Instant;
use yam_formats::counted;
use yam_formats::plan::Story;
use yam_formats::run::Status;

use super::runner::FlowRunner;
use super::step::Begun;
use super::story::StoryEnd;
use crate::attempt::Memo;
use crate::values::Values;

/// How long a step waits in the first attempt at a story that may be run again. Each later attempt is more patient.
const FIRST_PATIENCE: Duration = Duration::from_millis(400);
const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);

impl<'a> FlowRunner<'a> {
    /// Performs the step's sentence once, or once for each turn of its loop that has not been done.
    pub(super) async fn run_turns(&mut self, story: &'a Story, index: usize) -> Status {
        let step = &story.steps[index];
        let Some(repetition) = step.repetition() else { return self.run_sentence(story, index, 0).await };
        if self.session.turns().is_none() {
            if let Err(failure) = self.session.start_loop(repetition) {
                return self.conclude(story, step, Begun::now(0), Err(failure)).await;
            }
            self.checkpoint(&step.id, None).await;
        }
        let mut status = Status::Passed;
        while let Some(iteration) = self.session.start_turn(step.loop_item()) {
            if self.session.must_stop() {
                status = Status::Skipped;
                break;
            }
            let turn = self.run_sentence(story, index, iteration).await;
            if turn == Status::Failed || (turn == Status::Skipped && self.session.was_stopped()) {
                status = turn;
                // Each turn of a clean-up may remove something of its own.
                if self.cleaning.is_none() || self.session.is_lost() {
                    break;
                }
            }
            self.session.end_turn();
            self.checkpoint(&step.id, (turn != Status::Skipped).then_some((index, step))).await;
        }
        self.session.end_loop(step.loop_item());
        status
    }

    /// Runs the story until it passes or time is up. Only its last attempt has results.
    pub(super) async fn run_until_it_passes(
        &mut self,
        story: &'a Story,
        given: &Values,
        limit: Duration,
        memo: &mut Memo,
    ) -> StoryEnd {
        let deadline = Instant::now() + limit;
        let outer_results = self.held_results.take();
        let outer_patience = self.session.hurry(None);
        let was_suspended = std::mem::replace(&mut self.is_policy_suspended, true);
        let user = self.session.user().to_owned();
        let mut patience = FIRST_PATIENCE;
        let mut attempts = 0;
        let end = loop {
            self.held_results = Some(Vec::new());
            self.session.hurry(Some(patience.min(deadline.saturating_duration_since(Instant::now()))));
            let end = self.run_story(story, given).await;
            attempts += 1;
            let is_hopeless = self.session.is_lost() || self.session.must_stop();
            if matches!(end, StoryEnd::Passed(_)) || is_hopeless || Instant::now() + PAUSE_BETWEEN_ATTEMPTS >= deadline
            {
                break end;
            }
            tokio::time::sleep(PAUSE_BETWEEN_ATTEMPTS).await;
            self.session.take_seat(&user);
            patience = patience.mul_f32(1.25);
        };
        self.is_policy_suspended = was_suspended;
        self.session.hurry(outer_patience);
        for result in std::mem::replace(&mut self.held_results, outer_results).unwrap_or_default() {
            self.publish(result);
        }
        if attempts > 1 {
            memo.note(format!("made {}", counted(attempts, "attempt")));
        }
        end
    }
}
