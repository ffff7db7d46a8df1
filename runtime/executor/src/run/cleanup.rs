//! `Afterwards` lines. Each runs once when the flow's own story has ended, however it ended.

use yam_formats::plan::Story;
use yam_formats::run::checkpoint::{Cleaning, Cleanup};
use yam_formats::run::{Failure, FailureClass, Status};

use super::results::ResultLine;
use super::runner::FlowRunner;
use super::story::StoryEnd;
use crate::Failed;
use crate::attempt::Memo;

impl<'a> FlowRunner<'a> {
    /// Notes that the line at which the innermost story stands is due afterwards.
    pub(super) fn put_off(&mut self) {
        self.cleanups.push(Cleanup::at(self.session.frames().to_vec(), self.session.user()));
    }

    /// Gives the story's clean-ups what it has captured, before it captures something else under the same names.
    pub(super) fn keep_captures_for_cleanups(&mut self, story: &Story) {
        let is_own = |cleanup: &&mut Cleanup| cleanup.frames.last().is_some_and(|frame| frame.story == story.name);
        for cleanup in self.cleanups.iter_mut().filter(is_own) {
            cleanup
                .captures
                .get_or_insert_with(|| self.session.scope().captures.get(&story.name).cloned().unwrap_or_default());
        }
    }

    /// Runs the clean-ups, last first, and says how the story has ended after all.
    pub(super) async fn clean_up(&mut self, story: &'a Story, mut end: StoryEnd) -> StoryEnd {
        if self.cleanups.is_empty() && self.cleaning.is_none() {
            return end;
        }
        let had_failed_in_earlier_run = self.cleaning == Some(Cleaning::AfterFailing);
        let stop = self.session.suspend_stop();
        self.is_policy_suspended = true;
        self.session.leave_all_frames();
        loop {
            let has_passed = matches!(end, StoryEnd::Passed(_)) && self.end.status < Status::Failed;
            self.cleaning = Some(if has_passed { Cleaning::AfterPassing } else { Cleaning::AfterFailing });
            self.save_checkpoint(&format!("{}#afterwards", story.name), None).await;
            let Some(cleanup) = self.cleanups.pop() else { break };
            if self.run_cleanup(cleanup).await == Status::Failed && matches!(end, StoryEnd::Passed(_)) {
                end = StoryEnd::Failed;
            }
        }
        self.cleaning = None;
        self.is_policy_suspended = false;
        self.session.restore_stop(stop);
        if had_failed_in_earlier_run {
            let message = "the story cannot go on, since its clean-up has run";
            let failure = Failure::new(FailureClass::Infrastructure, message).next("start a new run");
            self.fail_outside_steps(ResultLine::beside(&story.name, "resume", "Resume the flow", Some(story)), failure)
                .await;
            self.end.could_not_resume = true;
        }
        end
    }

    async fn ready_session_for(&mut self, user: &str) -> Result<(), Failed> {
        self.reopen_if_lost().await?;
        self.session.switch_to(user, &Memo::default()).await
    }

    async fn run_cleanup(&mut self, cleanup: Cleanup) -> Status {
        let place = cleanup.frames.last().and_then(|frame| Some((self.shared.story(&frame.story)?, frame.next)));
        let Some((story, index)) = place.filter(|(story, index)| *index < story.steps.len()) else {
            return Status::Failed;
        };
        let own = self.session.return_to(cleanup.frames, cleanup.captures);
        let ready = if cleanup.is_in_doubt {
            self.end.could_not_resume = true;
            let message = "the earlier run ended in the middle of this clean-up, so it was not run again";
            Err(Failure::new(FailureClass::Infrastructure, message).next("see in the application what is left"))
        } else {
            self.ready_session_for(&cleanup.user).await
        };
        let status = match ready {
            Ok(()) => self.run_turns(story, index).await,
            Err(failure) => {
                self.fail_outside_steps(ResultLine::of(story, &story.steps[index]), failure).await;
                Status::Failed
            }
        };
        self.session.come_back(own);
        status
    }
}
