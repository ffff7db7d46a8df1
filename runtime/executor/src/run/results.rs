//! A step's line in the results, with the evidence that a failure shows.

use std::collections::BTreeMap;

use yam_formats::Time;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::{FailureClass, Status, StepResult};

use super::runner::FlowRunner;
use crate::Failed;
use crate::attempt::Memo;
use crate::hooks::Event;
use crate::secrets::Redact;
use crate::shared::Shared;

/// Which line of the results something belongs on.
#[derive(Clone)]
pub(crate) struct ResultLine<'a> {
    story: Option<&'a Story>,
    id: String,
    line: u32,
    text: &'a str,
}

impl<'a> ResultLine<'a> {
    pub(crate) fn of(story: &'a Story, step: &'a Step) -> Self {
        Self { story: Some(story), id: step.id.clone(), line: step.line, text: &step.text }
    }

    /// A second line for the step at that line of the story, when something about it has come out later.
    pub(crate) fn about_line(story: &'a Story, line: u32, part: &str) -> Option<Self> {
        let step = story.steps.iter().find(|step| step.line == line)?;
        Some(Self { id: format!("{}#{part}", story.name), ..Self::of(story, step) })
    }

    /// The line for something that is no step, such as opening the session or taking a story's inputs.
    pub(crate) fn beside(owner: &str, part: &str, text: &'a str, story: Option<&'a Story>) -> Self {
        Self { story, id: format!("{owner}#{part}"), line: 0, text }
    }
}

impl FlowRunner<'_> {
    pub(crate) async fn fail_outside_steps(&mut self, place: ResultLine<'_>, mut failure: Failed) {
        if failure.class != FailureClass::Data {
            self.session.gather_evidence(&mut failure, &place.id, None).await;
        }
        let failure = Some(*failure);
        let result = StepResult { failure, ..self.blank_result(place, Status::Failed, Time::now()) };
        self.session.keep_sight(&result, None, &mut Memo::default()).await;
        self.publish(result);
    }

    pub(crate) fn skip_steps(&mut self, story: &Story, from: usize) {
        for step in &story.steps[from..] {
            self.publish(self.blank_result(ResultLine::of(story, step), Status::Skipped, Time::now()));
        }
    }

    pub(crate) fn blank_result(&self, place: ResultLine, status: Status, at: Time) -> StepResult {
        let own = self.session.frames().first().map(|frame| &frame.story);
        StepResult {
            run_id: self.state.run.id.clone(),
            behavior: self.state.run.behavior,
            flow: self.flow.name.clone(),
            story: place.story.map(|story| story.name.clone()).unwrap_or_default(),
            file: place.story.map(|story| story.file.clone()).unwrap_or_default(),
            row: self.row_name.clone(),
            profile: self.flow.profile.clone(),
            within: own.filter(|own| place.story.is_some_and(|story| story.name != **own)).cloned(),
            turn: self.story_index as u32,
            retry: self.end.retries,
            step_id: place.id,
            iteration: 0,
            afterwards: self.cleaning.is_some(),
            line: place.line,
            text: place.text.to_owned(),
            status,
            started_at: at,
            ended_at: at,
            duration_ms: 0,
            element: None,
            matched: None,
            captured: BTreeMap::new(),
            notes: Vec::new(),
            screenshot: None,
            failure: None,
        }
    }

    /// Redacts a result, writes it, and tells the hooks. Every result leaves the runner this way.
    pub(crate) fn publish(&mut self, mut result: StepResult) -> Status {
        let status = result.status;
        if let Some(held) = &mut self.held_results {
            held.push(result);
            return status;
        }
        if let (Some(held), Status::Failed) = (&mut self.held_failures, status) {
            held.results.push(result);
            return status;
        }
        self.shared.redact_result(&mut result);
        self.shared.journal.result(&result);
        self.session.tracer().iter_mut().for_each(|tracer| tracer.add(&result));
        self.tell(Event::StepEnded(&result));
        self.end.totals.add(status);
        if matches!(status, Status::Failed | Status::Healed) {
            self.end.status = self.end.status.max(status);
            self.state.troubles.lock().push(result);
        }
        status
    }
}

impl Shared {
    /// Redacts a result. The phrases of its step stay, since they are the flow's own words.
    pub(crate) fn redact_result(&self, result: &mut StepResult) {
        let mut phrases = Vec::new();
        if result.failure.is_some() || !result.notes.is_empty() {
            let story = self.story(&result.story);
            let step = story.and_then(|story| story.steps.iter().find(|step| step.id == result.step_id));
            let targets = step.into_iter().flat_map(Step::with_parts).flat_map(Step::targets);
            phrases.extend(targets.map(|target| target.phrase.as_str()));
        }
        result.redact(&self.secrets, &phrases);
    }
}
