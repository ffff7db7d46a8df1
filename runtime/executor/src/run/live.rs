//! A session that takes its steps one at a time, on elements that its caller points at. They wait, check and refuse
//! exactly as in a replay.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use yam_driver::{Adapter, DialogSeen, Fault, Ref, Surface, Tree};
use yam_formats::bindings::{Entry, Provenance};
use yam_formats::plan::step::{Action, Step, Target};
use yam_formats::run::checkpoint::{Flow, Values};
use yam_formats::run::{Behavior, Failure, FailureClass, Invoker};
use yam_matching::ground::{Found, Use};

use super::flow::Runner;
use super::inputs::Inputs;
use super::{Hooks, Project, Run, Shared};
use crate::log::journal::Journal;
use crate::resolve::entries::Entries;
use crate::resolve::withholding::Withheld;
use crate::secrets::Secrets;
use crate::step::Trace;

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
    run: Run,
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
        let (id, flows, invoker) =
            (String::new(), vec![Flow { name: String::new(), stories: Vec::new() }], Invoker::command_line());
        let run = Run {
            id,
            directory,
            behavior: Behavior::Test,
            invoker,
            flows,
            inputs: Inputs::default(),
            supplied: Vec::new(),
            storage: None,
            resume: None,
        };
        Ok(Self { project, secrets, dialogs_seen: Vec::new(), patience: Duration::ZERO, adapter, surface, run })
    }

    pub fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.surface.as_deref_mut().ok_or_else(|| Fault::Closed("the session has ended".to_owned()))
    }

    pub async fn perform(&mut self, task: Task<'_>) -> Performed {
        let (surface, seen) = (self.surface.take(), std::mem::take(&mut self.dialogs_seen));
        let (hooks, step, mut trace) = (Hooks { stop: task.stop, ..Hooks::default() }, task.step, Trace::default());
        let shared = self.shared(&hooks);
        let mut runner = Runner::new(&shared, &self.run.flows[0]);
        (runner.session, runner.dialogs_seen, runner.scope.inputs) = (surface, seen, task.inputs);
        runner.patience = self.patience;
        // The caller has been told of what happened between its calls, and decides for itself what to do about it.
        let _ = runner.hear_incidents(&trace);
        runner.pinned = step.targets().map(|target| target.id.clone()).zip(task.elements.iter().copied()).collect();
        let done = runner.guard_and_perform(std::slice::from_ref(step), 0, &mut trace).await;
        // An unanswered dialog is dismissed, and the caller is told; only a flow has to fail for it.
        let _ = runner.hear_dialogs(step, &mut trace);
        let outcome = done.map(|done| done.into_value());
        let (surface, seen, is_lost) =
            (runner.session.take(), std::mem::take(&mut runner.dialogs_seen), runner.is_lost);
        drop(runner);
        drop(shared);
        (self.surface, self.dialogs_seen) = (surface, seen);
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
        let (surface, hooks) = (self.surface.take(), Hooks::default());
        let (step, target) = (Step::new(Action::Expect), Target::new(phrase));
        let shared = self.shared(&hooks);
        let mut runner = Runner::new(&shared, &self.run.flows[0]);
        runner.session = surface;
        let mut recorded = None;
        if tree[node].role == "terminal" {
            recorded = runner.terminal_entry(&target, provenance).ok();
        } else if let Ok(sought) = runner.seek(&step, &target, purpose, false) {
            let found = Found::explaining(tree, &sought.phrase, purpose, node);
            recorded = runner.entry_for(&sought, tree, &found, provenance).await.ok().flatten();
        }
        let recorded = recorded.or_else(|| runner.phrase_only_entry(&target, &tree.url).ok());
        let surface = runner.session.take();
        drop(runner);
        drop(shared);
        self.surface = surface;
        recorded.map(|recorded| recorded.entry)
    }

    pub async fn close(&mut self) {
        if let Some(mut surface) = self.surface.take() {
            surface.close().await;
        }
        self.adapter.stop().await;
    }

    fn shared<'a>(&'a self, hooks: &'a Hooks) -> Shared<'a> {
        Shared {
            project: &self.project,
            run: &self.run,
            hooks,
            adapter: &*self.adapter,
            stories: Default::default(),
            secrets: self.secrets.clone(),
            withheld: Withheld::new(self.secrets.clone()),
            journal: Journal::unkept(&self.run, self.secrets.clone()),
            checkpoints: None,
            entries: Entries::new(&self.project.bindings),
            troubles: Mutex::default(),
            repair_attempts: Mutex::default(),
        }
    }
}

/// The failure of a step whose element, which its caller pointed at, is gone.
pub(crate) fn gone() -> Box<Failure> {
    Failure::new(FailureClass::Locator, "the element is no longer on the page")
}
