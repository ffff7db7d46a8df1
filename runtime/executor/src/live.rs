//! A session that takes its steps one at a time, on elements that its caller points at. They wait, check and refuse
//! exactly as in a replay.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio_util::sync::CancellationToken;
use yam_driver::{Adapter, DialogSeen, Fault, Ref, Screen, Surface, Tree};
use yam_formats::bindings::{Entry, Provenance};
use yam_formats::plan::step::{PageAction, Step, StepKind, Target};
use yam_formats::run::Failure;
use yam_formats::run::checkpoint::Values;
use yam_matching::ground::{Found, Use};

use crate::hooks::Hooks;
use crate::log::journal::Journal;
use crate::project::Project;
use crate::secrets::Secrets;
use crate::step::Trace;
use crate::step::session::Session;
use crate::step::shared::Shared;

pub struct Live {
    pub project: Project,
    pub secrets: Secrets,
    /// Those that the last action opened.
    pub dialogs_seen: Vec<DialogSeen>,
    /// How long a step may be held up by a person who is answering a dialog.
    pub patience: Duration,
    adapter: Arc<dyn Adapter>,
    /// A call that is dropped halfway takes it along, since nobody knows its state then.
    surface: Option<Box<dyn Surface>>,
    /// Where downloads go.
    directory: PathBuf,
}

pub struct Task<'a> {
    pub step: &'a Step,
    /// One for each of the step's targets.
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

impl Live {
    /// Downloads go below `directory`.
    pub async fn open(
        project: Project,
        adapter: Arc<dyn Adapter>,
        secrets: Secrets,
        directory: PathBuf,
    ) -> Result<Self, Box<Failure>> {
        let opening = async {
            let storage = project.config.app.storage_state.as_ref().map(|path| project.storage_state(path));
            let storage = storage.transpose().map_err(|problem| Fault::Refused(problem.message))?;
            let mut surface = adapter.open(false).await?;
            if let Some(storage) = &storage {
                surface.restore(storage).await?;
            }
            Ok(surface)
        };
        let surface = Some(opening.await.map_err(crate::step::retry::failure_of)?);
        Ok(Self { project, secrets, dialogs_seen: Vec::new(), patience: Duration::ZERO, adapter, surface, directory })
    }

    pub fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.surface.as_deref_mut().ok_or_else(|| Fault::Closed("the session has ended".to_owned()))
    }

    pub fn screen(&mut self) -> Result<&mut dyn Screen, Fault> {
        self.surface()?.screen()
    }

    pub async fn perform(&mut self, task: Task<'_>) -> Performed {
        let step = task.step;
        let mut trace = Trace::default();
        let hooks = Hooks { stop: task.stop, ..Hooks::default() };
        let journal = Journal::unkept(&self.directory, self.secrets.clone());
        let shared = Shared::new(&self.project, &hooks, self.secrets.clone(), journal);
        let mut session = Session::new(&shared, "");
        self.surface.take().into_iter().for_each(|surface| session.attach(surface));
        session.dialogs_seen = std::mem::take(&mut self.dialogs_seen);
        session.scope.inputs = task.inputs;
        session.patience = self.patience;
        // The caller has been told of what happened between its calls, and decides for itself what to do about it.
        let _ = session.hear_incidents(&trace);
        session.resolver.pinned =
            step.targets().map(|target| target.id.clone()).zip(task.elements.iter().copied()).collect();
        let done = session.guard_and_perform(std::slice::from_ref(step), 0, &mut trace).await;
        // An unanswered dialog is dismissed, and the caller is told; only a flow has to fail for it.
        let _ = session.hear_dialogs(step, &mut trace);
        let outcome = done.map(|done| done.into_value());
        let is_lost = session.is_lost;
        self.surface = session.surface;
        self.dialogs_seen = session.dialogs_seen;
        Performed { outcome, is_delivered: trace.is_delivered, is_lost, notes: trace.notes }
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
        let step = Step::new(StepKind::Page(PageAction::Refresh));
        let target = Target::new(phrase);
        let hooks = Hooks::default();
        let journal = Journal::unkept(&self.directory, self.secrets.clone());
        let shared = Shared::new(&self.project, &hooks, self.secrets.clone(), journal);
        let mut session = Session::new(&shared, "");
        self.surface.take().into_iter().for_each(|surface| session.attach(surface));
        let mut recorded = None;
        if let Some(sole) = session.screen().ok().and_then(|screen| screen.sole_element()) {
            recorded = session.sole_entry(&target, sole, provenance).ok();
        } else if let Ok(sought) = session.seek(&step, &target, purpose, false) {
            let found = Found::explaining(tree, &sought.phrase, purpose, node);
            recorded = session.entry_for(&sought, tree, &found, provenance).await.ok().flatten();
        }
        let recorded = recorded.or_else(|| session.phrase_only_entry(&target, &tree.url).ok());
        self.surface = session.surface;
        recorded.map(|recorded| recorded.entry)
    }

    pub async fn close(&mut self) {
        if let Some(mut surface) = self.surface.take() {
            surface.close().await;
        }
        self.adapter.stop().await;
    }
}
