//! Opening a flow's session and closing it.

use tokio::time::timeout;
use yam_driver::{Fault, Quiet};
use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::step::{Action, Step};
use yam_formats::run::checkpoint::Checkpoint;
use yam_formats::run::storage::Storage;
use yam_formats::run::{Failure, FailureClass, Status};

use super::features::ensure_supported;
use super::results::ResultLine;
use super::runner::FlowRunner;
use super::state::{SIGN_IN_FLOW, is_supporting};
use crate::Failed;
use crate::attempt::failure_of;
use crate::project::reachable;
use crate::step::LONGEST_WRITE;

/// The largest IndexedDB database that a sign-in hands on. A larger one is a cache, and copying it into every session
/// would take seconds.
pub const LARGEST_DATABASE: u32 = 16 << 20;

impl<'a> FlowRunner<'a> {
    /// Opens the session, at the base URL or where the flow's checkpoint left off.
    pub(crate) async fn begin(&mut self, another_follows: bool) -> Result<(), (ResultLine<'a>, Failed)> {
        let place = self.opening();
        let opening = |failure| (place.clone(), failure);
        let Some(saved) = self.state.run.resume.as_ref().and_then(|resume| resume.checkpoint_of(&self.flow.name))
        else {
            self.open(self.storage, another_follows).await.map_err(opening)?;
            self.start_at_base_url();
            let Some(first) = self.first_step() else { return Ok(()) };
            return self.session.open_base_if_needed(first).await.map_err(opening);
        };
        let story = self.shared.story(&saved.story);
        let resuming = |failure| (ResultLine::beside(&saved.story, "resume", "Resume the flow", story), failure);
        self.end.could_not_resume = true;
        let checkpoint = self.take_over(saved).map_err(resuming)?;
        self.open(Some(&checkpoint.session.storage), another_follows).await.map_err(opening)?;
        if checkpoint.session.is_blank() {
            self.start_at_base_url();
        }
        let later = self.stories_to_start();
        if let Some(checkpointer) = &mut self.checkpointer {
            checkpointer.restore_pages(&mut self.session, self.shared, checkpoint, &later).await.map_err(resuming)?;
        }
        self.end.could_not_resume = false;
        Ok(())
    }

    /// The flow's stories that have yet to start, with the running one if it has more rows.
    fn stories_to_start(&self) -> Vec<&'a str> {
        let mut stories = self.stories().skip(self.story_index).map(|story| story.name.as_str());
        let again = stories.next().filter(|name| self.state.run.inputs.rows(name).len() > self.row_index + 1);
        again.into_iter().chain(stories).collect()
    }

    /// Moves the flow to the checkpoint's place.
    fn take_over(&mut self, saved: &Checkpoint) -> Result<Checkpoint, Failed> {
        let inputs = self.inputs_at(&saved.position);
        let no_checkpoints = || Failure::new(FailureClass::Infrastructure, "this flow keeps no checkpoints");
        let checkpointer = self.checkpointer.as_mut().ok_or_else(no_checkpoints)?;
        let checkpoint = checkpointer.take_over(&mut self.session, saved, &inputs)?;
        self.story_index = checkpoint.position.story;
        self.row_index = checkpoint.position.row;
        self.resuming = checkpoint.position.frames.clone().into();
        self.cleanups.clone_from(&checkpoint.position.cleanups);
        self.cleaning = checkpoint.position.cleaning;
        self.end.outputs = checkpoint.outputs.clone();
        Ok(checkpoint)
    }

    fn start_at_base_url(&mut self) {
        if self.shared.hooks.keeps_the_page {
            return;
        }
        let goes_back = self.stories().flat_map(|story| &story.steps).any(|step| step.action() == Action::Back);
        self.session.start_at_base_url(goes_back);
    }

    /// Opens a new session in the place of one that has crashed, as the flow's first was opened.
    pub(super) async fn reopen_if_lost(&mut self) -> Result<(), Failed> {
        if self.session.is_lost() {
            self.session.close().await;
            self.open(self.storage, false).await?;
            self.start_at_base_url();
        }
        Ok(())
    }

    async fn open(&mut self, storage: Option<&Storage>, another_follows: bool) -> Result<(), Failed> {
        let infrastructure = |message: String| Failure::new(FailureClass::Infrastructure, message);
        let own = self.state.adapter_for(self.flow);
        let adapter = self.guest.map_or(own, |guest| guest.adapter(is_supporting(&self.flow.name)));
        self.end.browser = adapter.capabilities().browser;
        self.session.browser = self.end.browser;
        let stories = reachable(&Vec::from_iter(self.stories()), |name| self.shared.story(name));
        ensure_supported(adapter.capabilities(), &stories)?;
        let opening = async {
            let mut session = adapter.open(another_follows).await?;
            if let Some(storage) = storage {
                session.restore(storage).await?;
            }
            Ok(session)
        };
        let limit = self.session.step_limit().max(adapter.time_to_open());
        let opened = self.session.stop_signal().run_until_cancelled(timeout(limit, opening)).await;
        let opened =
            opened.and_then(Result::ok).ok_or_else(|| infrastructure("the session did not open in time".to_owned()))?;
        self.session.attach(opened.map_err(|fault| infrastructure(failure_of(fault).message))?).await
    }

    /// The first step of the flow, looking into the stories that it begins by running.
    fn first_step(&self) -> Option<&'a Step> {
        let called = |step: &&'a Step| {
            let (Some(invoke), true) = (step.story_call(), step.is_plain()) else { return None };
            self.shared.story(&invoke.story)?.steps.first()
        };
        std::iter::successors(self.stories().next()?.steps.first(), called)
            .take(MAX_DEPTH)
            .last()
            .filter(|step| step.lead_in.is_none())
    }

    pub(crate) async fn close(&mut self) {
        let limit = self.session.step_limit();
        let keeps_storage = self.flow.name.starts_with(SIGN_IN_FLOW) && self.end.status < Status::Failed;
        let Ok(session) = self.session.surface() else { return };
        // Closing at once could cut off the request that the last click has just made.
        session.settle(if keeps_storage { Quiet::Page } else { Quiet::Writes }, limit.min(LONGEST_WRITE)).await;
        let storage = if keeps_storage {
            Some(
                timeout(limit, session.storage(LARGEST_DATABASE))
                    .await
                    .unwrap_or(Err(Fault::Closed("the page did not answer".to_owned()))),
            )
        } else {
            None
        };
        let last = self.stories().last();
        match storage.transpose() {
            Ok(storage) => self.end.storage = storage,
            Err(fault) => {
                self.fail_outside_steps(
                    ResultLine::beside(&self.flow.name, "session", "Keep the signed-in state", last),
                    failure_of(fault),
                )
                .await
            }
        }
        if let Some(failure) = self.session.unfinished_dialog()
            && self.end.status < Status::Failed
            && !self.session.was_stopped()
        {
            self.fail_outside_steps(ResultLine::beside(&self.flow.name, "dialog", "End the flow", last), failure).await;
        }
        self.session.close().await;
    }
}
