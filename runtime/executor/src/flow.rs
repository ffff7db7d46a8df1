//! One flow: its session, and its stories in order.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;
use yam_formats::plan::{MAX_DEPTH, OnFailure, Story};
use yam_formats::run::{Failure, FailureClass, FlowSummary, Status, Totals};
use yam_formats::step::Action;
use yam_formats::storage::Storage;
use yam_surface::{Act, Answer, DialogSeen, Fault, Quiet, Surface};

use crate::Failed;
use crate::journal::About;
use crate::persist::failure_of;
use crate::run::{Event, Flow, SIGN_IN_FLOW, Shared};
use crate::scope::{Reader, Scope};
use crate::step::Place;
use crate::story::StoryEnd;

/// A browser that is starting cold, on a busy machine, can take far longer than a step.
const LEAST_TIME_TO_OPEN: Duration = Duration::from_secs(30);
/// How long a request that an action has set off may hold up leaving its page.
pub(crate) const LONGEST_WRITE: Duration = Duration::from_secs(5);

pub(crate) struct FlowEnd {
    pub status: Status,
    pub totals: Totals,
    /// `Story.output` to its value.
    pub outputs: BTreeMap<String, Value>,
    pub was_stopped: bool,
    /// What the sign-in flow leaves for the others.
    pub storage: Option<Storage>,
}

impl FlowEnd {
    pub(crate) fn summary(&self) -> FlowSummary {
        FlowSummary {
            status: self.status,
            passed: self.totals.passed,
            failed: self.totals.failed,
            skipped: self.totals.skipped,
        }
    }
}

/// A flow as it runs. Its methods are spread over the modules that they belong to.
pub(crate) struct Runner<'a> {
    pub shared: &'a Shared<'a>,
    pub flow: &'a Flow,
    session: Option<Box<dyn Surface>>,
    pub scope: Scope,
    pub end: FlowEnd,
    /// The data row that the current story is running for.
    pub row: Option<String>,
    /// How many stories are running each other.
    pub depth: usize,
    /// The address at the last look, to guess which entry the next one needs.
    pub url: String,
    /// Those that have opened since the last action began.
    pub dialogs_seen: Vec<DialogSeen>,
    /// The answer of the dialog step that comes next, offered ahead of its turn.
    pub standby: Option<Answer>,
    /// The session is gone, so nothing more can run whatever the policy says.
    pub is_lost: bool,
    pub is_compensating: bool,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(shared: &'a Shared<'a>, flow: &'a Flow) -> Self {
        let end = FlowEnd {
            status: Status::Passed,
            totals: Totals::default(),
            outputs: BTreeMap::new(),
            was_stopped: false,
            storage: None,
        };
        let (scope, url) = (Scope::default(), String::new());
        Self {
            shared,
            flow,
            session: None,
            scope,
            end,
            row: None,
            depth: 0,
            url,
            dialogs_seen: Vec::new(),
            standby: None,
            is_lost: false,
            is_compensating: false,
        }
    }

    pub(crate) fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.session.as_deref_mut().ok_or_else(|| Fault::Closed("the session is not open".to_owned()))
    }

    pub(crate) fn values(&self) -> Reader<'_> {
        Reader { scope: &self.scope, data: &self.shared.project.data, secrets: &self.shared.secrets }
    }

    pub(crate) fn about<'b>(&'b self, step_id: &'b str) -> About<'b> {
        About { flow: &self.flow.name, story: &self.scope.story, step_id }
    }

    pub(crate) fn step_limit(&self) -> Duration {
        self.shared.project.config.run.step_timeout_ms.duration()
    }

    /// Whether the flow must end here, because it was asked to or can no longer keep its record.
    pub(crate) fn must_stop(&mut self) -> bool {
        let reason = match self.shared.journal.broken() {
            Some(problem) => Some(problem.message),
            None => self.shared.hooks.stop.is_cancelled().then(|| "a stop was requested".to_owned()),
        };
        if let Some(reason) = reason.filter(|_| !self.end.was_stopped) {
            self.end.was_stopped = true;
            self.shared.journal.audit("stop", self.about(""), json!({"detail": {"reason": reason}}));
        }
        self.end.was_stopped
    }

    fn stories(&self) -> impl Iterator<Item = &'a Story> + use<'a> {
        let known = &self.shared.stories;
        self.flow.stories.iter().filter_map(|name| known.get(name.as_str()).copied()).filter(|story| story.meta.enabled)
    }

    /// Writes every step as skipped.
    pub(crate) fn skip(mut self) -> FlowEnd {
        self.stories().for_each(|story| self.skip_steps(story, 0));
        self.end.status = Status::Skipped;
        self.finish()
    }

    pub(crate) async fn run(mut self, storage: Option<&Storage>, another_follows: bool) -> FlowEnd {
        let run = self.shared.run;
        let inputs = self.shared.secrets.redacted(&json!(run.inputs.values()));
        self.shared.journal.audit("run", self.about(""), json!({"detail": {"invoker": run.invoker, "inputs": inputs}}));
        let mut goes_on = !self.must_stop() && self.stories().next().is_some();
        if goes_on && let Err(failure) = self.open(storage, another_follows).await {
            let first = self.stories().next();
            self.fail_outside_steps(Place::beside(&self.flow.name, "session", "Open a session", first), failure).await;
            goes_on = false;
        }
        for story in self.stories() {
            match goes_on && !self.is_lost && !self.must_stop() {
                true => goes_on = self.run_from_the_top(story).await,
                false => self.skip_steps(story, 0),
            }
        }
        self.close().await;
        self.finish()
    }

    /// Says whether the flow goes on.
    async fn run_from_the_top(&mut self, story: &'a Story) -> bool {
        let inputs = self.shared.run.inputs.values();
        match self.run_story(story, inputs).await {
            StoryEnd::Passed(outputs) => {
                self.end
                    .outputs
                    .extend(outputs.into_iter().map(|(name, value)| (format!("{}.{name}", story.name), value)));
                true
            }
            StoryEnd::Failed => story.meta.on_failure == OnFailure::Continue,
            StoryEnd::EndsFlow => false,
        }
    }

    async fn open(&mut self, storage: Option<&Storage>, another_follows: bool) -> Result<(), Failed> {
        let infrastructure = |message: String| Failure::new(FailureClass::Infrastructure, message);
        let opening = async {
            let mut session = self.shared.adapter.open(another_follows).await?;
            if let Some(storage) = storage {
                session.restore(storage).await?;
            }
            Ok(session)
        };
        let opened = timeout(self.step_limit().max(LEAST_TIME_TO_OPEN), opening).await;
        let opened = opened.map_err(|_| infrastructure("the session did not open in time".to_owned()))?;
        self.session = Some(opened.map_err(|fault| infrastructure(failure_of(fault).message))?);
        let opening_step = |story: &&'a Story| story.steps.first().filter(|step| step.guard.is_none());
        let invoked =
            |story: &&'a Story| self.shared.stories.get(opening_step(story)?.invoke.as_ref()?.story.as_str()).copied();
        let innermost = std::iter::successors(self.stories().next(), invoked).take(MAX_DEPTH).last();
        let goes_elsewhere_first =
            innermost.as_ref().and_then(opening_step).is_some_and(|step| step.action == Action::Navigate);
        let mut steps = self.stories().flat_map(|story| &story.steps);
        let base = self.shared.project.config.app.base_url.clone();
        match base.filter(|_| !goes_elsewhere_first || steps.any(|step| step.action == Action::Back)) {
            Some(base) => {
                self.open_at(base).await.map_err(|message| infrastructure(message).next(START_THE_APPLICATION))
            }
            None => Ok(()),
        }
    }

    async fn open_at(&mut self, url: String) -> Result<(), String> {
        let limit = self.step_limit();
        let surface = self.surface().map_err(|fault| failure_of(fault).message)?;
        match timeout(limit, surface.act(&Act::Navigate(url.clone()))).await {
            // An application need have no page at its root, and an adapter need have no pages at all.
            Ok(Ok(_) | Err(Fault::Unsupported(_))) => Ok(()),
            Ok(Err(Fault::Failed(FailureClass::Navigation, message))) if message.contains(" answered ") => Ok(()),
            Ok(Err(fault)) => Err(failure_of(fault).message),
            Err(_) => Err(format!("{url} did not load within {limit:?}")),
        }
    }

    async fn close(&mut self) {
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
                    Place::beside(&self.flow.name, "session", "Keep the signed-in state", last),
                    failure_of(fault),
                )
                .await
            }
        }
        if let Some(failure) =
            self.unfinished_dialog().filter(|_| self.end.status < Status::Failed && !self.end.was_stopped)
        {
            self.fail_outside_steps(Place::beside(&self.flow.name, "dialog", "End the flow", last), failure).await;
        }
        if let Some(mut session) = self.session.take() {
            session.close().await;
        }
    }

    fn finish(mut self) -> FlowEnd {
        if self.end.was_stopped && self.end.status < Status::Failed {
            self.end.status = Status::Skipped;
        }
        (self.shared.hooks.progress)(Event::FlowEnded(&self.flow.name, &self.end.summary()));
        self.end
    }
}

pub(crate) const START_THE_APPLICATION: &str =
    "start the application, or let Yam do it with `app.start` in yam.config.yaml";
