//! A step's line in the results, with the evidence that a failure shows.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;
use yam_driver::{Probe, Ref};
use yam_formats::Time;
use yam_formats::config::Screenshots;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::{FailureClass, Finding, Status, StepResult};

use crate::Failed;
use crate::run::flow::Runner;
use crate::run::{Event, Shared};
use crate::secrets::{Redact, credentials};
use crate::step::Trace;

/// A page that has just failed a step may not be fit to be photographed.
pub(crate) const TIME_FOR_A_PICTURE: Duration = Duration::from_secs(3);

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

    /// For what happens before, between or after steps.
    pub(crate) fn beside(owner: &str, part: &str, text: &'a str, story: Option<&'a Story>) -> Self {
        Self { story, id: format!("{owner}#{part}"), line: 0, text }
    }
}

impl Runner<'_> {
    pub(crate) fn keep_capture(&mut self, name: &str, value: Value, trace: &mut Trace) {
        let credentials = if self.shared.run.inputs.secret_use.is_secret(&self.scope.story, name) {
            credentials::held_by(&value)
        } else {
            credentials::under(name, &value)
        };
        credentials.iter().for_each(|credential| self.shared.secrets.add(credential));
        if let (Some(text), Some(_)) = (value.as_str(), &trace.element) {
            self.shared.withheld.add_captured(text);
        }
        trace.captured.insert(name.to_owned(), value.clone());
        self.scope.capture(name, value);
    }

    pub(crate) async fn fail_outside_steps(&mut self, place: ResultLine<'_>, mut failure: Failed) {
        if failure.class != FailureClass::Data {
            self.gather_evidence(&mut failure, &place.id, None).await;
        }
        let failure = Some(*failure);
        self.publish(StepResult { failure, ..self.blank_result(place, Status::Failed, Time::now()) });
    }

    pub(crate) fn skip_steps(&mut self, story: &Story, from: usize) {
        for step in &story.steps[from..] {
            self.publish(self.blank_result(ResultLine::of(story, step), Status::Skipped, Time::now()));
        }
    }

    pub(crate) fn blank_result(&self, place: ResultLine, status: Status, at: Time) -> StepResult {
        let own = self.position.frames.first().map(|frame| &frame.story);
        StepResult {
            run_id: self.shared.run.id.clone(),
            behavior: self.shared.run.behavior,
            flow: self.flow.name.clone(),
            story: place.story.map(|story| story.name.clone()).unwrap_or_default(),
            file: place.story.map(|story| story.file.clone()).unwrap_or_default(),
            row: self.row.clone(),
            within: own.filter(|own| place.story.is_some_and(|story| story.name != **own)).cloned(),
            turn: self.position.story as u32,
            retry: self.end.retries,
            step_id: place.id,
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

    /// The one way in which a result leaves the runner.
    pub(crate) fn publish(&mut self, mut result: StepResult) -> Status {
        self.shared.redact_result(&mut result);
        let status = result.status;
        self.shared.journal.result(&result);
        self.tell(Event::StepEnded(&result));
        self.end.totals.add(status);
        if matches!(status, Status::Failed | Status::Healed) {
            self.end.status = self.end.status.max(status);
            self.shared.troubles.lock().push(result);
        }
        status
    }

    pub(crate) async fn gather_evidence(&mut self, failure: &mut Failed, name: &str, element: Option<Ref>) {
        let wants_picture = self.shared.project.config.run.screenshots != Screenshots::Never;
        let Ok(surface) = self.surface() else { return };
        let evidence = surface.evidence();
        (failure.url, failure.console_errors, failure.failed_requests) =
            (evidence.url, evidence.console_errors, evidence.failed_requests);
        failure.findings.extend(evidence.loss.map(|found| Finding { about: "the cause".to_owned(), found }));
        if !wants_picture || self.is_lost {
            return;
        }
        failure.screenshot = self.photograph(name, element).await;
        if let Some((element, surface)) = element.zip(self.surface().ok()) {
            let reading = timeout(TIME_FOR_A_PICTURE / 6, surface.read(element, &Probe::default())).await;
            failure.rect = reading.ok().and_then(Result::ok).map(|reading| reading.rect);
        }
    }

    /// Gives the file's path, or nothing if the application cannot be photographed. The element is outlined if it can be.
    pub(crate) async fn photograph(&mut self, name: &str, element: Option<Ref>) -> Option<String> {
        let (secrets, surface) = (self.shared.secrets.spelled_out(), self.surface().ok()?);
        let picture = async {
            if let Some(element) = element
                && let Ok(marked) = surface.picture_marking(element, &secrets).await
            {
                return Ok(marked);
            }
            surface.picture(None, &secrets).await
        };
        let picture = timeout(TIME_FOR_A_PICTURE, picture).await.ok()?.ok()?;
        let path = self.shared.journal.attach("screenshots", name, picture.extension, &picture.bytes).ok()?;
        Some(self.shown_path(&path))
    }

    /// Relative to the project, where it lies inside it.
    pub(crate) fn shown_path(&self, path: &Path) -> String {
        path.strip_prefix(&self.shared.project.root).unwrap_or(path).to_string_lossy().into_owned()
    }
}

impl Shared<'_> {
    /// The phrases of the result's step stay, since they are the flow's own words.
    pub(crate) fn redact_result(&self, result: &mut StepResult) {
        let mut phrases = Vec::new();
        if result.failure.is_some() || !result.notes.is_empty() {
            let story = self.stories.get(result.story.as_str());
            let step = story.and_then(|story| story.steps.iter().find(|step| step.id == result.step_id));
            let targets = step.into_iter().flat_map(Step::with_parts).flat_map(Step::targets);
            phrases.extend(targets.map(|target| target.phrase.as_str()));
        }
        result.redact(&self.secrets, &phrases);
    }
}
