//! One flow: its state, and its stories in order.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};
use yam_formats::plan::step::Step;
use yam_formats::plan::{OnFailure, Story};
use yam_formats::run::audit::{AuditEvent, RunStart};
use yam_formats::run::checkpoint::{Flow, Frame, Position, Values};
use yam_formats::run::storage::Storage;
use yam_formats::run::{FlowSummary, Status, Totals};

use super::results::ResultLine;
use super::state::{RunState, SIGN_IN_FLOW};
use super::story::StoryEnd;
use crate::Failed;
use crate::hooks::Event;
use crate::hooks::Guest;
use crate::resume::{Checkpointer, Progress};
use crate::shared::Shared;
use crate::step::Session;

pub(crate) struct FlowEnd {
    pub status: Status,
    pub stories: Vec<String>,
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
            retries: self.retries,
            flaky: self.retries > 0 && matches!(self.status, Status::Passed | Status::Healed),
        }
    }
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
    pub is_compensating: bool,
}

impl<'a> FlowRunner<'a> {
    pub(crate) fn new(state: &'a RunState<'a>, flow: &'a Flow) -> Self {
        let end = FlowEnd {
            status: Status::Passed,
            stories: flow.stories.clone(),
            totals: Totals::default(),
            outputs: BTreeMap::new(),
            retries: 0,
            was_stopped: false,
            could_not_resume: false,
            storage: None,
        };
        let mut session = Session::new(state.shared.clone(), &flow.name);
        let store = if flow.name == SIGN_IN_FLOW { None } else { state.checkpoints.clone() };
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
            is_compensating: false,
        }
    }

    pub(crate) fn position(&self) -> Position {
        Position { story: self.story_index, row: self.row_index, frames: self.session.frames().to_vec() }
    }

    /// Saves a checkpoint. `done` is the step that has just been performed, with its place in the running story.
    pub(crate) async fn checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        // There is no checkpoint after a failure, or resuming from it would skip the failed step.
        if self.checkpointer.is_none() || self.end.status >= Status::Failed {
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

    /// Writes every step as skipped.
    pub(crate) fn skip(mut self) -> FlowEnd {
        for (place, story) in self.stories().enumerate() {
            self.story_index = place;
            self.skip_steps(story, 0);
        }
        self.end.status = self.end.status.max(Status::Skipped);
        self.finish()
    }

    pub(crate) async fn fail_to_open(&mut self, failure: Failed) {
        self.fail_outside_steps(self.opening(), failure).await;
    }

    pub(crate) fn opening(&self) -> ResultLine<'a> {
        ResultLine::beside(&self.flow.name, "session", "Open a session", self.stories().next())
    }

    pub(crate) async fn run(mut self, storage: Option<&Storage>, another_follows: bool) -> FlowEnd {
        let run = self.state.run;
        let inputs = self.shared.secrets.redacted(&json!(run.inputs.values()));
        let detail = RunStart { invoker: run.invoker.clone(), inputs };
        self.shared.journal.audit(self.session.about(""), &AuditEvent::Run { detail });
        let mut goes_on = !self.session.must_stop() && self.stories().next().is_some();
        if goes_on && let Err((place, failure)) = self.begin(storage, another_follows).await {
            if !self.session.must_stop() {
                self.fail_outside_steps(place, failure).await;
            }
            goes_on = false;
        }
        for (place, story) in self.stories().enumerate().skip(self.story_index) {
            self.story_index = place;
            self.session.set_in_last_story(place + 1 == self.stories().count());
            if goes_on && !self.session.is_lost() && !self.session.must_stop() {
                goes_on = self.run_from_the_top(story).await;
            } else if !self.end.could_not_resume {
                self.skip_steps(story, 0);
            }
        }
        self.close().await;
        self.finish()
    }

    /// What one of the flow's own stories is given: its data row, over the run's inputs, over its defaults.
    pub(crate) fn inputs_at(&self, position: &Position) -> Values {
        let inputs = &self.state.run.inputs;
        let story = self.stories().nth(position.story);
        let declared = story.iter().flat_map(|story| story.signature.inputs.iter());
        let defaults = declared.filter_map(|(name, input)| Some((name.to_owned(), input.default.clone()?)));
        let row = story.and_then(|story| inputs.rows(&story.name).get(position.row));
        defaults.chain(inputs.values().clone()).chain(row.into_iter().flat_map(|row| row.values.clone())).collect()
    }

    /// Runs one of the flow's own stories for every data row, and says whether the flow goes on. The story's policy
    /// applies after the last row.
    async fn run_from_the_top(&mut self, story: &'a Story) -> bool {
        let rows = self.state.run.inputs.rows(&story.name);
        let mut goes_on = true;
        let mut has_ended = false;
        for row in self.row_index..rows.len().max(1) {
            self.row_index = row;
            self.row_name = rows.get(row).map(|row| self.shared.secrets.text(&self.state.run.inputs.row_name(row)));
            if has_ended || self.session.is_lost() {
                self.skip_steps(story, 0);
                continue;
            }
            let end = self.run_story(story, &self.inputs_at(&self.position())).await;
            self.session.judge_repairs(matches!(end, StoryEnd::Passed(_)));
            match end {
                StoryEnd::Passed(outputs) => {
                    self.end
                        .outputs
                        .extend(outputs.into_iter().map(|(name, value)| (format!("{}.{name}", story.name), value)));
                }
                StoryEnd::Failed => goes_on &= story.meta.on_failure == OnFailure::Continue,
                StoryEnd::EndsFlow => has_ended = true,
            }
        }
        self.row_index = 0;
        self.row_name = None;
        goes_on && !has_ended
    }

    pub(crate) fn finish(mut self) -> FlowEnd {
        self.end.was_stopped |= self.session.was_stopped();
        if self.end.was_stopped && self.end.status < Status::Failed {
            self.end.status = Status::Skipped;
        }
        self.tell(Event::FlowEnded(&self.flow.name, &self.end.summary()));
        self.end
    }
}
