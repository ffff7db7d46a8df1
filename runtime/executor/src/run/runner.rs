//! The state of one running flow, and how it ended.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;
use yam_formats::config::Browser;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Cleaning, Cleanup, Flow, Frame, Position, Values};
use yam_formats::run::storage::Storage;
use yam_formats::run::{FlowSummary, Status, StepResult, Totals};

use super::state::{RunState, is_supporting};
use crate::hooks::{Event, Guest};
use crate::project::reachable;
use crate::resume::{Checkpointer, Progress};
use crate::shared::Shared;
use crate::step::Session;

pub(crate) struct FlowEnd {
    pub status: Status,
    pub stories: Vec<String>,
    pub browser: Option<Browser>,
    pub totals: Totals,
    /// `Story.output` to its value.
    pub outputs: BTreeMap<String, Value>,
    /// How many attempts came before this one.
    pub retries: u32,
    pub was_stopped: bool,
    pub could_not_resume: bool,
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
            stories: self.stories.clone(),
            browser: self.browser,
            retries: self.retries,
            flaky: self.retries > 0 && matches!(self.status, Status::Passed | Status::Healed),
        }
    }
}

#[derive(Default)]
pub(crate) struct HeldFailures {
    pub results: Vec<StepResult>,
    /// Something of the step has reached the application.
    pub is_partly_done: bool,
}

/// Takes one flow's stories through a session, in order, with their rows, policies, results and checkpoints.
pub(crate) struct FlowRunner<'a> {
    pub state: &'a RunState<'a>,
    pub shared: &'a Shared,
    pub flow: &'a Flow,
    /// The host's test that the flow runs in.
    pub guest: Option<&'a dyn Guest>,
    pub session: Session,
    pub end: FlowEnd,
    /// Which of the flow's stories is running, and for which of its data rows.
    pub story_index: usize,
    pub row_index: usize,
    pub row_name: Option<String>,
    /// The stories that a resumed flow has yet to get back into, outermost first.
    pub resuming: VecDeque<Frame>,
    /// Saves the flow's checkpoints. `None` for a flow that cannot be resumed.
    pub checkpointer: Option<Checkpointer<'a>>,
    /// A failure only ends its story, as during a compensation or a clean-up.
    pub is_policy_suspended: bool,
    /// The cookies and storage that the flow started with.
    pub storage: Option<&'a Storage>,
    /// The inputs of a user's sign-in, which gets none of the run's.
    pub own_inputs: Option<&'a Values>,
    pub cleanups: Vec<Cleanup>,
    pub cleaning: Option<Cleaning>,
    /// The results of an attempt at a story that may be run again. They count only if it is the last.
    pub held_results: Option<Vec<StepResult>>,
    /// The failures of a step that a debugger may yet get to pass.
    pub held_failures: Option<HeldFailures>,
    /// False for a sign-in that runs while another flow is paused.
    pub may_pause: bool,
}

impl<'a> FlowRunner<'a> {
    pub(crate) fn new(state: &'a RunState<'a>, flow: &'a Flow) -> Self {
        let end = FlowEnd {
            status: Status::Passed,
            stories: flow.stories.clone(),
            browser: None,
            totals: Totals::default(),
            outputs: BTreeMap::new(),
            retries: 0,
            was_stopped: false,
            could_not_resume: false,
            storage: None,
        };
        let mut session = Session::new(state.shared.clone(), flow);
        let own: Vec<&Story> = flow.stories.iter().filter_map(|name| state.shared.story(name)).collect();
        session.foresee_requests(&reachable(&own, |name| state.shared.story(name)));
        let store = if is_supporting(&flow.name) { None } else { state.checkpoints.clone() };
        let checkpointer = store.map(|store| Checkpointer::new(store, &state.run.id, &flow.name, &mut session));
        Self {
            state,
            shared: &state.shared,
            flow,
            guest: None,
            session,
            end,
            story_index: 0,
            row_index: 0,
            row_name: None,
            resuming: VecDeque::new(),
            checkpointer,
            is_policy_suspended: false,
            storage: None,
            own_inputs: None,
            cleanups: Vec::new(),
            cleaning: None,
            held_results: None,
            held_failures: None,
            may_pause: true,
        }
    }

    pub(crate) fn position(&self) -> Position {
        Position {
            story: self.story_index,
            row: self.row_index,
            frames: self.session.frames().to_vec(),
            cleanups: self.cleanups.clone(),
            cleaning: self.cleaning,
        }
    }

    /// Saves a checkpoint. `done` is the step that has just been performed, with its place in the running story.
    pub(crate) async fn checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        // There is no checkpoint after a failure, or resuming from it would skip the failed step.
        // Nor is there one inside a clean-up or an attempt, since neither can be taken up in the middle.
        if self.end.status < Status::Failed && self.cleaning.is_none() && self.held_results.is_none() {
            self.save_checkpoint(step_id, done).await;
        }
    }

    pub(super) async fn save_checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        if self.checkpointer.is_none() {
            return;
        }
        let position = self.position();
        let progress =
            Progress { step_id, done, inputs: self.inputs_at(&position), position, outputs: &self.end.outputs };
        if let Some(checkpointer) = &mut self.checkpointer {
            checkpointer.save(&mut self.session, progress).await;
        }
    }

    pub(crate) fn tell(&self, event: Event) {
        if let Some(guest) = self.guest {
            guest.hear(&event);
        }
        (self.shared.hooks.progress)(event);
    }

    pub(crate) fn stories(&self) -> impl Iterator<Item = &'a Story> + use<'a> {
        let shared = self.shared;
        self.flow.stories.iter().filter_map(|name| shared.story(name)).filter(|story| story.meta.enabled)
    }

    /// What one of the flow's own stories is given: its data row, over the run's inputs, over its defaults.
    pub(crate) fn inputs_at(&self, position: &Position) -> Values {
        let inputs = &self.state.run.inputs;
        let story = self.stories().nth(position.story);
        let declared = story.iter().flat_map(|story| story.signature.inputs.iter());
        let defaults = declared.filter_map(|(name, input)| Some((name.to_owned(), input.default.clone()?)));
        let row = story.and_then(|story| inputs.rows(&story.name).get(position.row));
        defaults
            .chain(self.own_inputs.unwrap_or(inputs.values()).clone())
            .chain(row.into_iter().flat_map(|row| row.values.clone()))
            .collect()
    }
}
