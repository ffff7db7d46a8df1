//! Opening a flow's session and closing it.

use tokio::time::timeout;
use yam_driver::{Fault, Quiet};
use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::step::{Action, Step};
use yam_formats::run::storage::Storage;
use yam_formats::run::{Failure, FailureClass, Status};

use super::SIGN_IN_FLOW;
use super::flow::FlowRunner;
use super::results::ResultLine;
use crate::Failed;
use crate::step::base_url::BaseUrl;
use crate::step::retry::failure_of;
use crate::step::session::LONGEST_WRITE;

/// A larger database is a cache rather than a sign-in, and copying it into every session would take seconds.
const LARGEST_DATABASE: u32 = 16 << 20;

impl<'a> FlowRunner<'a> {
    /// Opens the session, at the base URL or where the flow's checkpoint left off.
    pub(crate) async fn begin(
        &mut self,
        storage: Option<&Storage>,
        another_follows: bool,
    ) -> Result<(), (ResultLine<'a>, Failed)> {
        let place = self.opening();
        let opening = |failure| (place.clone(), failure);
        let Some(saved) = self.state.run.resume.as_ref().and_then(|resume| resume.checkpoint_of(&self.flow.name))
        else {
            self.open(storage, another_follows).await.map_err(opening)?;
            self.session.base_url = self.base_url_is_due();
            let Some(first) = self.first_step() else { return Ok(()) };
            return self.session.open_base_if_needed(first).await.map_err(opening);
        };
        let story = self.shared.stories.get(saved.story.as_str()).copied();
        let resuming = |failure| (ResultLine::beside(&saved.story, "resume", "Resume the flow", story), failure);
        self.end.could_not_resume = true;
        let checkpoint = self.take_over(saved).map_err(resuming)?;
        self.open(Some(&checkpoint.session.storage), another_follows).await.map_err(opening)?;
        if checkpoint.session.url.as_deref().is_none_or(|url| url == "about:blank") {
            self.session.base_url = self.base_url_is_due();
        }
        self.restore_page(checkpoint).await.map_err(resuming)?;
        self.end.could_not_resume = false;
        Ok(())
    }

    fn base_url_is_due(&self) -> BaseUrl {
        let goes_back = self.stories().flat_map(|story| &story.steps).any(|step| step.action() == Action::Back);
        if goes_back { BaseUrl::DueForHistory } else { BaseUrl::Due }
    }

    async fn open(&mut self, storage: Option<&Storage>, another_follows: bool) -> Result<(), Failed> {
        let infrastructure = |message: String| Failure::new(FailureClass::Infrastructure, message);
        let adapter = self.guest.map_or(self.state.adapter, |guest| guest.adapter(self.flow.name == SIGN_IN_FLOW));
        let opening = async {
            let mut session = adapter.open(another_follows).await?;
            if let Some(storage) = storage {
                session.restore(storage).await?;
            }
            Ok(session)
        };
        let opened = self
            .shared
            .hooks
            .stop
            .run_until_cancelled(timeout(self.session.step_limit().max(adapter.time_to_open()), opening))
            .await;
        let opened =
            opened.and_then(Result::ok).ok_or_else(|| infrastructure("the session did not open in time".to_owned()))?;
        self.session.attach(opened.map_err(|fault| infrastructure(failure_of(fault).message))?);
        Ok(())
    }

    /// The first step of the flow, looking into the stories that it begins by running.
    fn first_step(&self) -> Option<&'a Step> {
        let called = |step: &&'a Step| {
            let (Some(invoke), None) = (step.story_call(), &step.guard) else { return None };
            self.shared.stories.get(invoke.story.as_str())?.steps.first()
        };
        std::iter::successors(self.stories().next()?.steps.first(), called).take(MAX_DEPTH).last()
    }

    pub(crate) async fn close(&mut self) {
        let (limit, keeps_storage) =
            (self.session.step_limit(), self.flow.name == SIGN_IN_FLOW && self.end.status < Status::Failed);
        let Some(session) = self.session.surface.as_mut() else { return };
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
            && !self.session.was_stopped
        {
            self.fail_outside_steps(ResultLine::beside(&self.flow.name, "dialog", "End the flow", last), failure).await;
        }
        if let Some(mut session) = self.session.surface.take() {
            session.close().await;
        }
    }
}
