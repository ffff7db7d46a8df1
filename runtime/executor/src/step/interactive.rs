//! For a caller that gives a session its steps one at a time, and points at their elements. The steps wait, check
//! and refuse exactly as in a replay.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use yam_driver::{Adapter, DialogSeen, Fault, History, Ref, Tree};
use yam_formats::Problem;
use yam_formats::bindings::{Entry, Provenance};
use yam_formats::config::data::Environment;
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::Failure;
use yam_formats::run::checkpoint::{Flow, Values};
use yam_matching::ground::{Phrase, Use, pointed_at};

use super::perform::Done;
use super::session::Session;
use crate::Failed;
use crate::allowances::Permits;
use crate::attempt::quiet::Awaited;
use crate::attempt::{Memo, failure_of};
use crate::bindings::entries::Recorded;
use crate::hooks::{ElementPicker, Hooks};
use crate::log::journal::Journal;
use crate::project::Project;
use crate::resolve::{Mode, Resolver, Wanted};
use crate::secrets::Secrets;
use crate::shared::Shared;
use crate::traffic::{Access, Har, Watch};

pub struct StepRequest<'a> {
    pub step: &'a Step,
    /// The live elements of some of the step's targets, by the targets' ids.
    pub pinned: Vec<(String, Ref)>,
    /// Finds the elements of the other targets.
    pub picker: Arc<dyn ElementPicker>,
    /// `None` where a person gives the step.
    pub permits: Option<Permits>,
    pub stop: CancellationToken,
}

pub struct Performed {
    /// The value that the step captures or would capture.
    pub outcome: Result<Value, Box<Failure>>,
    /// Some part of the action reached the application.
    pub is_delivered: bool,
    pub is_lost: bool,
    pub notes: Vec<String>,
    /// The element that it was performed on.
    pub element: Option<Ref>,
    /// The entries for the elements that the picker has found.
    pub recorded: Vec<Recorded>,
}

impl Session {
    /// A session that belongs to no run, and keeps no audit. Downloads go below `directory`.
    pub async fn open(
        project: Project,
        adapter: &dyn Adapter,
        environment: &Environment,
        secrets: Secrets,
        directory: &Path,
    ) -> Result<Self, Box<Failure>> {
        let storage = project.config.app.storage_state.as_ref().map(|path| project.storage_state(path));
        let refused = |problem: Problem| failure_of(Fault::Refused(problem.message));
        let storage = storage.transpose().map_err(refused)?;
        let access = Access::of(&project, environment, &secrets).map_err(refused)?;
        let har = project.config.run.har.as_ref().map(|path| Har::read(&project.root, path));
        let har = har.transpose().map_err(refused)?;
        let journal = Journal::unkept(directory, secrets.clone());
        let mut shared = Shared::new(Arc::new(project), Hooks::default(), secrets, journal);
        shared.access = access.into();
        shared.har = har.map(Arc::new);
        let mut session = Self::new(Arc::new(shared), &Flow::new("", Vec::new()));
        session.history = Some(History::default());
        session.browser = adapter.capabilities().browser;
        let mut set_up = session.attach(adapter.open(false).await.map_err(failure_of)?).await;
        if let (Some(storage), Ok(surface), Ok(())) = (&storage, session.surface(), &set_up) {
            set_up = surface.restore(storage).await.map_err(failure_of);
        }
        if set_up.is_err() {
            session.close().await;
        }
        set_up.map(|()| session)
    }

    pub fn project(&self) -> &Project {
        &self.shared.project
    }

    pub fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    pub fn history(&self) -> Option<&History> {
        self.history.as_ref()
    }

    /// The values that steps read as `{input.name}`.
    pub fn inputs(&mut self) -> &mut Values {
        &mut self.scope.inputs
    }

    /// The dialogs that have opened since the last call. An unanswered one has been dismissed; only a flow fails for
    /// that.
    pub fn take_dialogs(&mut self) -> Vec<DialogSeen> {
        self.dialogs_seen.extend(self.seat.dialogs.take_seen());
        let told = std::mem::replace(&mut self.dialogs_told, self.dialogs_seen.len());
        self.dialogs_seen.get(told..).unwrap_or_default().to_vec()
    }

    /// How long a step may be held up by a person who is answering a dialog.
    pub fn set_patience(&mut self, patience: Duration) {
        self.patience = patience;
    }

    /// Waits for what the last action has set off. Gives the names of the requests that are still open after `limit`.
    pub async fn await_quiet(&mut self, limit: Duration) -> Vec<String> {
        self.wait_for_quiet(Awaited::Everything, limit).await.map(|wait| wait.still_open()).unwrap_or_default()
    }

    /// The future is boxed so that the steps are compiled once, here, and not again in each crate that awaits it.
    pub fn perform_task<'a>(&'a mut self, request: StepRequest<'a>) -> BoxFuture<'a, Performed> {
        Box::pin(self.perform_alone(request))
    }

    async fn perform_alone(
        &mut self,
        StepRequest { step, pinned, picker, permits, stop }: StepRequest<'_>,
    ) -> Performed {
        let is_all_pinned = step.targets().all(|target| pinned.iter().any(|(id, _)| *id == target.id));
        self.resolver =
            Resolver::new(if is_all_pinned { Mode::Replay } else { Mode::Record(picker) }).with_pinned(pinned);
        self.permits = permits;
        self.obey(stop);
        self.is_lost = false;
        let mut memo = Memo::default();
        // The caller has been told of what happened between its calls, and decides for itself what to do about it.
        let _ = self.hear_incidents(&memo);
        let done = match self.start_watching_for(step, &mut memo).await {
            Ok(()) => self.guard_and_perform(std::slice::from_ref(step), 0, &mut memo).await,
            Err(failure) => Err(failure),
        };
        self.unreported_incidents.clear();
        if let Ok(Done::Passed(value)) = &done {
            self.keep_value(step, value.clone(), &mut memo);
        }
        let Memo { is_delivered, notes, pending: recorded, handle: element, .. } = memo;
        Performed { outcome: done.map(Done::into_value), is_delivered, is_lost: self.is_lost, notes, element, recorded }
    }

    /// Watching requests slows pages down, so it starts only with the first step that asks about them. What was sent
    /// until then is taken from the history.
    pub(crate) async fn start_watching_for(&mut self, step: &Step, memo: &mut Memo) -> Result<(), Failed> {
        if step.watched_requests().next().is_none() || self.watches_all_requests {
            return Ok(());
        }
        self.pause_for_quiet(Awaited::Answers, step.limit(), memo).await?;
        self.watches = Watch::everything().into_iter().collect();
        self.watches_all_requests = true;
        self.seat.traffic.state().log.recall(self.watches.clone(), &self.history.clone().unwrap_or_default());
        self.apply_settings().await
    }

    /// An entry for the node under this phrase, with the candidates that find only it. One that the page no longer
    /// shows gets an entry with only the phrase.
    pub async fn entry(
        &mut self,
        tree: &Tree,
        node: usize,
        phrase: &str,
        purpose: Use,
        provenance: Provenance,
    ) -> Option<Entry> {
        let sole = self.screen().ok()?.sole_element();
        let filled = Phrase::new(phrase, &self.shared.vocabulary, |reference| self.values().text(reference)).ok()?;
        let mut finder = self.finder().ok()?;
        let wanted = Wanted { target: &Target::new(phrase), phrase: &filled, purpose };
        if let Some(sole) = sole {
            return Some(finder.sole_entry(wanted.target, sole, provenance).entry);
        }
        let found = pointed_at(&wanted.phrase.page(tree), wanted.phrase, purpose, node);
        let recorded = finder.make_entry(wanted, tree, &found, provenance).await.ok().flatten();
        Some(recorded.unwrap_or_else(|| finder.phrase_only_entry(wanted.target, &tree.url)).entry)
    }
}
