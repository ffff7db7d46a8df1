//! One flow: its state, and its stories in order.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde_json::{Value, json};
use yam_driver::{Answer, DialogSeen, Fault, Ref, Surface};
use yam_formats::plan::{OnFailure, Story};
use yam_formats::run::audit::{AuditEvent, RunStart, StopReason};
use yam_formats::run::checkpoint::{Flow, Frame, Position, Values};
use yam_formats::run::storage::Storage;
use yam_formats::run::{FlowSummary, Status, Totals};

use super::host::Guest;
use super::story::StoryEnd;
use super::{Event, Shared};
use crate::Failed;
use crate::log::journal::About;
use crate::log::results::ResultLine;
use crate::resume::Tracker;
use crate::step::hydration::Hydration;
use crate::values::{Scope, ValueReader};

/// How long a request that an action has set off may hold up leaving its page.
pub(crate) const LONGEST_WRITE: Duration = Duration::from_secs(5);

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

/// A flow as it runs. Its methods are spread over the modules that they belong to.
pub(crate) struct Runner<'a> {
    pub shared: &'a Shared<'a>,
    pub flow: &'a Flow,
    /// The host's test that it runs in.
    pub guest: Option<&'a dyn Guest>,
    pub session: Option<Box<dyn Surface>>,
    /// Targets whose elements a caller has pointed at, by id.
    pub pinned: Vec<(String, Ref)>,
    pub scope: Scope,
    pub end: FlowEnd,
    /// The data row that the current story is running for.
    pub row: Option<String>,
    pub position: Position,
    /// The stories that a resumed flow has yet to get back into, outermost first.
    pub resuming: VecDeque<Frame>,
    pub tracker: Tracker,
    /// The address at the last look, to guess which entry the next one needs.
    pub url: String,
    /// Those that have opened since the last action began.
    pub dialogs_seen: Vec<DialogSeen>,
    /// The answer of the dialog step that comes next, offered ahead of its turn.
    pub standby: Option<Answer>,
    /// The session is gone, so nothing more can run whatever the policy says.
    pub is_lost: bool,
    pub is_compensating: bool,
    /// The repairs that the current story has gone through, by their place among the run's.
    pub repairs_in_use: Vec<usize>,
    /// A person or a model may take far longer to answer than a step may take.
    pub patience: Duration,
    /// The session has yet to open the base URL, which it does before the first step that needs a page.
    pub base_is_due: bool,
    pub hydration: Hydration,
    /// The last action was a click, a key or the like, and not a load.
    pub has_had_input: bool,
    /// The page's text before the last action, if a check after it needs to know what that brought up.
    pub texts_before_action: Vec<String>,
    /// Notes about server errors and exceptions, for the result of the step in flight.
    pub unreported_incidents: Vec<String>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(shared: &'a Shared<'a>, flow: &'a Flow) -> Self {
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
        let (scope, url) = (Scope::default(), String::new());
        Self {
            shared,
            flow,
            guest: None,
            session: None,
            pinned: Vec::new(),
            scope,
            end,
            row: None,
            position: Position::default(),
            resuming: VecDeque::new(),
            tracker: Tracker::default(),
            url,
            dialogs_seen: Vec::new(),
            standby: None,
            is_lost: false,
            is_compensating: false,
            repairs_in_use: Vec::new(),
            base_is_due: false,
            hydration: Hydration::default(),
            has_had_input: false,
            texts_before_action: Vec::new(),
            unreported_incidents: Vec::new(),
            patience: shared.hooks.gateway.iter().chain(&shared.hooks.regrounder).map(|it| it.patience()).sum(),
        }
    }

    pub(crate) fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.session.as_deref_mut().ok_or_else(|| Fault::Closed("the session is not open".to_owned()))
    }

    pub(crate) fn tell(&self, event: Event) {
        self.guest.iter().for_each(|guest| guest.hear(&event));
        (self.shared.hooks.progress)(event);
    }

    pub(crate) fn values(&self) -> ValueReader<'_> {
        ValueReader { scope: &self.scope, data: &self.shared.project.data, secrets: &self.shared.secrets }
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
            self.shared.journal.audit(self.about(""), &AuditEvent::Stop { detail: StopReason { reason } });
        }
        self.end.was_stopped
    }

    pub(crate) fn stories(&self) -> impl Iterator<Item = &'a Story> + use<'a> {
        let known = &self.shared.stories;
        self.flow.stories.iter().filter_map(|name| known.get(name.as_str()).copied()).filter(|story| story.meta.enabled)
    }

    /// Writes every step as skipped.
    pub(crate) fn skip(mut self) -> FlowEnd {
        for (place, story) in self.stories().enumerate() {
            self.position.story = place;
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
        let run = self.shared.run;
        let inputs = self.shared.secrets.redacted(&json!(run.inputs.values()));
        let detail = RunStart { invoker: run.invoker.clone(), inputs };
        self.shared.journal.audit(self.about(""), &AuditEvent::Run { detail });
        let mut goes_on = !self.must_stop() && self.stories().next().is_some();
        if goes_on && let Err((place, failure)) = self.begin(storage, another_follows).await {
            if !self.must_stop() {
                self.fail_outside_steps(place, failure).await;
            }
            goes_on = false;
        }
        for (place, story) in self.stories().enumerate().skip(self.position.story) {
            self.position.story = place;
            match goes_on && !self.is_lost && !self.must_stop() {
                true => goes_on = self.run_from_the_top(story).await,
                false if self.end.could_not_resume => {}
                false => self.skip_steps(story, 0),
            }
        }
        self.close().await;
        self.finish()
    }

    /// What one of the flow's own stories is given: its data row, over the run's inputs, over its defaults.
    pub(crate) fn inputs_at(&self, position: &Position) -> Values {
        let (inputs, story) = (&self.shared.run.inputs, self.stories().nth(position.story));
        let declared = story.iter().flat_map(|story| story.signature.inputs.iter());
        let defaults = declared.filter_map(|(name, input)| Some((name.to_owned(), input.default.clone()?)));
        let row = story.and_then(|story| inputs.rows(&story.name).get(position.row));
        defaults.chain(inputs.values().clone()).chain(row.into_iter().flat_map(|row| row.values.clone())).collect()
    }

    /// Says whether the flow goes on. Every data row runs, and the story's policy applies after the last.
    async fn run_from_the_top(&mut self, story: &'a Story) -> bool {
        let (rows, mut goes_on, mut has_ended) = (self.shared.run.inputs.rows(&story.name), true, false);
        for row in self.position.row..rows.len().max(1) {
            self.position.row = row;
            self.row = rows.get(row).map(|row| self.shared.secrets.text(&self.shared.run.inputs.row_name(row)));
            if has_ended || self.is_lost {
                self.skip_steps(story, 0);
                continue;
            }
            let end = self.run_story(story, &self.inputs_at(&self.position)).await;
            self.judge_repairs(matches!(end, StoryEnd::Passed(_)));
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
        (self.position.row, self.row) = (0, None);
        goes_on && !has_ended
    }

    pub(crate) fn finish(mut self) -> FlowEnd {
        if self.end.was_stopped && self.end.status < Status::Failed {
            self.end.status = Status::Skipped;
        }
        self.tell(Event::FlowEnded(&self.flow.name, &self.end.summary()));
        self.end
    }
}
