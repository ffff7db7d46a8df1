//! For a caller that gives a session its steps one at a time, and points at their elements. The steps wait, check
//! and refuse exactly as in a replay.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use yam_driver::{Adapter, DialogSeen, Fault, Ref, Tree};
use yam_formats::Problem;
use yam_formats::bindings::{Entry, Provenance};
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::Failure;
use yam_formats::run::checkpoint::{Flow, Values};
use yam_matching::ground::{Phrase, Use, pointed_at};

use super::perform::Done;
use super::session::Session;
use crate::attempt::{Trace, failure_of};
use crate::hooks::Hooks;
use crate::log::journal::Journal;
use crate::project::Project;
use crate::resolve::{Mode, Resolver, Wanted};
use crate::secrets::Secrets;
use crate::shared::Shared;
use crate::traffic::{Access, Har};

pub struct StepRequest<'a> {
    pub step: &'a Step,
    /// The live elements, one for each of the step's targets.
    pub elements: &'a [Ref],
    pub inputs: Values,
    pub stop: CancellationToken,
}

pub struct Performed {
    pub outcome: Result<Value, Box<Failure>>,
    /// Some part of the action reached the application.
    pub is_delivered: bool,
    pub is_lost: bool,
    pub notes: Vec<String>,
}

impl Session {
    /// A session that belongs to no run, and keeps no audit. Downloads go below `directory`.
    pub async fn open(
        project: Project,
        adapter: &dyn Adapter,
        secrets: Secrets,
        directory: &Path,
    ) -> Result<Self, Box<Failure>> {
        let storage = project.config.app.storage_state.as_ref().map(|path| project.storage_state(path));
        let refused = |problem: Problem| failure_of(Fault::Refused(problem.message));
        let storage = storage.transpose().map_err(refused)?;
        let access = Access::of(&project, &std::env::vars().collect(), &secrets).map_err(refused)?;
        let har = project.config.run.har.as_ref().map(|path| Har::read(&project.root, path));
        let har = har.transpose().map_err(refused)?;
        let mut surface = adapter.open(false).await.map_err(failure_of)?;
        if let Some(storage) = &storage {
            surface.restore(storage).await.map_err(failure_of)?;
        }
        let journal = Journal::unkept(directory, secrets.clone());
        let mut shared = Shared::new(Arc::new(project), Hooks::default(), secrets, journal);
        shared.access = access.into();
        shared.har = har.map(Arc::new);
        let mut session = Self::new(Arc::new(shared), &Flow::new("", Vec::new()));
        session.attach(surface).await?;
        Ok(session)
    }

    pub fn project(&self) -> &Project {
        &self.shared.project
    }

    pub fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    /// The last of the dialogs that the last action opened.
    pub fn last_dialog(&self) -> Option<&DialogSeen> {
        self.dialogs_seen.last()
    }

    /// How long a step may be held up by a person who is answering a dialog.
    pub fn set_patience(&mut self, patience: Duration) {
        self.patience = patience;
    }

    /// The future is boxed so that the steps are compiled once, here, and not again in each crate that awaits it.
    pub fn perform_task<'a>(&'a mut self, request: StepRequest<'a>) -> BoxFuture<'a, Performed> {
        Box::pin(self.perform_pinned(request))
    }

    async fn perform_pinned(&mut self, StepRequest { step, elements, inputs, stop }: StepRequest<'_>) -> Performed {
        let pinned = step.targets().map(|target| target.id.clone()).zip(elements.iter().copied());
        self.resolver = Resolver::new(Mode::Pinned(pinned.collect()));
        self.scope.inputs = inputs;
        self.obey(stop);
        self.is_lost = false;
        let mut trace = Trace::default();
        // The caller has been told of what happened between its calls, and decides for itself what to do about it.
        let _ = self.hear_incidents(&trace);
        let done = self.guard_and_perform(std::slice::from_ref(step), 0, &mut trace).await;
        // An unanswered dialog is dismissed, and the caller is told; only a flow has to fail for it.
        let _ = self.hear_dialogs(step, &mut trace);
        self.unreported_incidents.clear();
        self.scope.inputs.clear();
        let outcome = done.map(Done::into_value);
        Performed { outcome, is_delivered: trace.is_delivered, is_lost: self.is_lost, notes: trace.notes }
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
        let mut finder = self.finder().ok()?;
        let wanted = Wanted { target: &Target::new(phrase), phrase: &Phrase::plain(phrase), purpose };
        if let Some(sole) = sole {
            return Some(finder.sole_entry(wanted.target, sole, provenance).entry);
        }
        let found = pointed_at(&wanted.phrase.page(tree), wanted.phrase, purpose, node);
        let recorded = finder.make_entry(wanted, tree, &found, provenance).await.ok().flatten();
        Some(recorded.unwrap_or_else(|| finder.phrase_only_entry(wanted.target, &tree.url)).entry)
    }
}
