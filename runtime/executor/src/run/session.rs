//! Opening a flow's session and closing it.

use tokio::time::timeout;
use yam_driver::{Act, Fault, Quiet};
use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::step::{Action, Step, Subject};
use yam_formats::run::storage::Storage;
use yam_formats::run::{Failure, FailureClass, Status};

use super::SIGN_IN_FLOW;
use super::flow::{LONGEST_WRITE, Runner};
use crate::Failed;
use crate::log::results::ResultLine;
use crate::step::retry::failure_of;

pub(crate) const START_THE_APPLICATION: &str =
    "start the application, or let Yam do it with `app.start` in yam.config.yaml";

impl<'a> Runner<'a> {
    /// Opens the session, at the base URL or where the flow's checkpoint left off.
    pub(crate) async fn begin(
        &mut self,
        storage: Option<&Storage>,
        another_follows: bool,
    ) -> Result<(), (ResultLine<'a>, Failed)> {
        let place = self.opening();
        let opening = |failure| (place.clone(), failure);
        let Some(saved) = self.shared.run.resume.as_ref().and_then(|resume| resume.checkpoint_of(&self.flow.name))
        else {
            self.open(storage, another_follows).await.map_err(opening)?;
            self.base_is_due = true;
            let Some(first) = self.first_step() else { return Ok(()) };
            return self.open_base_if_needed(first).await.map_err(opening);
        };
        let story = self.shared.stories.get(saved.story.as_str()).copied();
        let resuming = |failure| (ResultLine::beside(&saved.story, "resume", "Resume the flow", story), failure);
        self.end.could_not_resume = true;
        let checkpoint = self.take_over(saved).map_err(resuming)?;
        self.open(Some(&checkpoint.session.storage), another_follows).await.map_err(opening)?;
        self.base_is_due = checkpoint.session.url.as_deref().is_none_or(|url| url == "about:blank");
        self.restore_page(checkpoint).await.map_err(resuming)?;
        self.end.could_not_resume = false;
        Ok(())
    }

    async fn open(&mut self, storage: Option<&Storage>, another_follows: bool) -> Result<(), Failed> {
        let infrastructure = |message: String| Failure::new(FailureClass::Infrastructure, message);
        let adapter = self.guest.map_or(self.shared.adapter, |guest| guest.adapter(self.flow.name == SIGN_IN_FLOW));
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
            .run_until_cancelled(timeout(self.step_limit().max(adapter.time_to_open()), opening))
            .await;
        let opened =
            opened.and_then(Result::ok).ok_or_else(|| infrastructure("the session did not open in time".to_owned()))?;
        self.session = Some(opened.map_err(|fault| infrastructure(failure_of(fault).message))?);
        Ok(())
    }

    /// The first step of the flow, looking into the stories that it begins by running.
    fn first_step(&self) -> Option<&'a Step> {
        let called = |step: &&'a Step| {
            let invoke = step.invoke.as_ref().filter(|_| step.guard.is_none())?;
            self.shared.stories.get(invoke.story.as_str())?.steps.first()
        };
        std::iter::successors(self.stories().next()?.steps.first(), called).take(MAX_DEPTH).last()
    }

    /// A flow starts at the base URL, but does not load it until a step needs a page, nor at all if that is `Go to`.
    pub(crate) async fn open_base_if_needed(&mut self, step: &Step) -> Result<(), Failed> {
        let guard_looks_at_page = step.guard.as_ref().is_some_and(|guard| guard.subject != Subject::Scope);
        let needs_page = step.needs_a_page() || guard_looks_at_page || step.flag("withSessionCookies") == Some(true);
        if !self.base_is_due || !needs_page {
            return Ok(());
        }
        self.base_is_due = false;
        let goes_elsewhere = step.action == Action::Navigate && step.guard.is_none();
        let may_come_back = self.stories().flat_map(|story| &story.steps).any(|step| step.action == Action::Back);
        let Some(base) = self.shared.project.config.app.base_url.clone() else { return Ok(()) };
        if goes_elsewhere && !may_come_back {
            return Ok(());
        }
        let opened = self.open_at(base).await;
        opened.map_err(|message| Failure::new(FailureClass::Infrastructure, message).next(START_THE_APPLICATION))?;
        if goes_elsewhere {
            // No step is going to look at this page.
            self.surface().map_err(failure_of)?.incidents();
        }
        Ok(())
    }

    pub(crate) async fn open_at(&mut self, url: String) -> Result<(), String> {
        let limit = self.step_limit();
        let surface = self.surface().map_err(|fault| failure_of(fault).message)?;
        match timeout(limit, surface.act(&Act::Navigate(url.clone()))).await {
            // An application need have no page at its root, and an adapter need have no pages at all.
            Ok(Ok(_) | Err(Fault::Unsupported(_))) => Ok(()),
            Ok(Err(fault)) => Err(failure_of(fault).message),
            Err(_) => Err(format!("{url} did not load within {limit:?}")),
        }
    }

    pub(crate) async fn close(&mut self) {
        let (limit, keeps_storage) =
            (self.step_limit(), self.flow.name == SIGN_IN_FLOW && self.end.status < Status::Failed);
        let Some(session) = self.session.as_mut() else { return };
        // Closing at once could cut off the request that the last click has just made.
        session.settle(if keeps_storage { Quiet::Page } else { Quiet::Writes }, limit.min(LONGEST_WRITE)).await;
        let storage = match keeps_storage {
            true => Some(
                timeout(limit, session.storage())
                    .await
                    .unwrap_or(Err(Fault::Closed("the page did not answer".to_owned()))),
            ),
            false => None,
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
        if let Some(failure) =
            self.unfinished_dialog().filter(|_| self.end.status < Status::Failed && !self.end.was_stopped)
        {
            self.fail_outside_steps(ResultLine::beside(&self.flow.name, "dialog", "End the flow", last), failure).await;
        }
        if let Some(mut session) = self.session.take() {
            session.close().await;
        }
    }
}
