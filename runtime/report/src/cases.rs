//! Groups a run's step results into cases: one for each time that a flow ran a story of its own.

use std::collections::BTreeMap;

use serde::Serialize;
use yam_formats::run::directory::PastRun;
use yam_formats::run::{Failure, FailureClass, Status, StepResult};
use yam_formats::{Time, shell_word};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CaseStatus {
    Failed,
    /// The case failed, and then passed on a retry.
    Flaky,
    Healed,
    Passed,
    Skipped,
}

pub(crate) struct Step {
    /// The story and its file, if it is not the case's own.
    pub callee: Option<Box<(String, String)>>,
    pub line: u32,
    pub text: String,
    pub status: Status,
    pub is_cleanup: bool,
    pub started_at: Time,
    pub millis: u64,
    pub notes: Vec<String>,
    pub screenshot: Option<String>,
    pub failure: Option<Box<Failure>>,
}

pub(crate) struct Case<'r> {
    /// The case's run. `None` for a shard that is missing.
    pub run: Option<&'r PastRun>,
    pub flow: String,
    pub story: String,
    pub row: Option<String>,
    pub file: String,
    pub turn: u32,
    pub retry: u32,
    pub started_at: Time,
    pub millis: u64,
    pub steps: Vec<Step>,
    /// The earlier attempts in which the case failed.
    pub earlier: Vec<Case<'r>>,
}

impl<'r> Case<'r> {
    /// A failed case that stands for a missing shard, or the missing end of a run.
    pub(crate) fn gap(run: Option<&'r PastRun>, flow: &str, story: &str, why: &str, at: Time) -> Self {
        let flow = flow.to_owned();
        let story = story.to_owned();
        let steps = vec![Step::gap(why)];
        Self {
            run,
            flow,
            story,
            row: None,
            file: String::new(),
            turn: 0,
            retry: 0,
            started_at: at,
            millis: 0,
            steps,
            earlier: Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> String {
        self.row.as_ref().map_or_else(|| self.story.clone(), |row| format!("{} [{row}]", self.story))
    }

    pub(crate) fn verdict(&self) -> CaseStatus {
        let has = |status| self.steps.iter().any(|step| step.status == status);
        let was_stopped =
            self.steps.iter().rfind(|step| !step.is_cleanup).is_some_and(|last| last.status == Status::Skipped)
                && self.flow_was_stopped();
        if has(Status::Failed) {
            CaseStatus::Failed
        } else if was_stopped || !has(Status::Passed) && !has(Status::Healed) {
            CaseStatus::Skipped
        } else if !self.earlier.is_empty() {
            CaseStatus::Flaky
        } else if has(Status::Healed) {
            CaseStatus::Healed
        } else {
            CaseStatus::Passed
        }
    }

    fn flow_was_stopped(&self) -> bool {
        let flow = self.run.and_then(|run| run.summary.as_ref()?.flows.get(&self.flow));
        flow.is_some_and(|flow| flow.status == Status::Skipped)
    }

    /// The failed steps with their places, without those that only pass on the failure of a story that they ran.
    pub(crate) fn failures(&self) -> impl Iterator<Item = (usize, &Step, &Failure)> {
        let mut previous: Option<&Step> = None;
        let all = self.steps.iter().enumerate().filter_map(|(at, step)| Some((at, step, step.failure.as_deref()?)));
        all.filter(move |(_, step, failure)| {
            let callee = previous.replace(step).and_then(|before| before.callee.as_ref());
            !callee.is_some_and(|callee| failure.passes_on(&callee.0))
        })
    }

    pub(crate) fn file_of<'s>(&'s self, step: &'s Step) -> &'s str {
        step.callee.as_ref().map_or(&self.file, |callee| &callee.1)
    }

    /// The command that runs the case again. It includes the flow's earlier stories, which this one may need.
    pub(crate) fn rerun(&self) -> Option<String> {
        let run = self.run?;
        let flow = run.summary.as_ref().and_then(|summary| summary.flows.get(&self.flow)).map(|flow| &flow.stories);
        let flow =
            flow.or_else(|| Some(&run.manifest.as_ref()?.flows.iter().find(|it| it.name == self.flow)?.stories))?;
        let stories = flow.iter().take(self.turn as usize + 1).map(|story| format!(" --story {}", shell_word(story)));
        let inputs = run.summary.iter().flat_map(|summary| &summary.inputs).map(|name| format!(" --input {name}=…"));
        Some(format!("yam run{}", stories.chain(inputs).collect::<String>()))
    }
}

impl Step {
    pub(crate) fn gap(why: &str) -> Self {
        let failure = Some(Failure::new(FailureClass::Infrastructure, why));
        let text = "Finish".to_owned();
        let notes = Vec::new();
        Self {
            callee: None,
            line: 0,
            text,
            status: Status::Failed,
            is_cleanup: false,
            started_at: Time::EPOCH,
            millis: 0,
            notes,
            screenshot: None,
            failure,
        }
    }
}

/// The run's cases by flow, each in the order in which its stories ran.
pub(crate) fn cases(run: &PastRun) -> BTreeMap<String, Vec<Case<'_>>> {
    let mut flows: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    for result in run.results() {
        add(flows.entry(result.flow.clone()).or_default(), result, run);
    }
    let ended = run.ended_flows();
    for (name, all) in &mut flows {
        let counted = if run.summary.is_some() { ended.get(name).map(|flow| flow.retries) } else { None };
        let last = counted.or(all.iter().map(|case| case.retry).max()).unwrap_or_default();
        let earlier: Vec<Case> = all.extract_if(.., |case| case.retry != last).collect();
        for failed in earlier.into_iter().filter(|case| case.verdict() == CaseStatus::Failed) {
            // A failure outside any row belongs to the story's first.
            let is_same =
                |case: &&mut Case| case.turn == failed.turn && (case.row == failed.row || failed.row.is_none());
            if let Some(case) = all.iter_mut().find(is_same) {
                case.earlier.push(failed);
            }
        }
    }
    flows
}

fn add<'r>(cases: &mut Vec<Case<'r>>, result: StepResult, run: &'r PastRun) {
    let text = result.title();
    let StepResult { flow, story, file, row, within, turn, retry, started_at, .. } = result;
    let own = within.as_ref().unwrap_or(&story);
    if cases.last().is_none_or(|case| (case.turn, case.retry, &case.row, &case.story) != (turn, retry, &row, own)) {
        let story = own.clone();
        let file = file.clone();
        let steps = Vec::new();
        let earlier = Vec::new();
        cases.push(Case { run: Some(run), flow, story, row, file, turn, retry, started_at, millis: 0, steps, earlier });
    }
    let Some(case) = cases.last_mut() else { return };
    if within.is_none() {
        case.file.clone_from(&file);
    }
    case.started_at = case.started_at.min(started_at);
    case.millis = (result.ended_at.millis() - case.started_at.millis()).unsigned_abs();
    case.steps.push(Step {
        callee: within.map(|_| (story, file).into()),
        line: result.line,
        text,
        status: result.status,
        is_cleanup: result.afterwards,
        started_at,
        millis: result.duration_ms,
        notes: result.notes,
        screenshot: result.screenshot.or(result.failure.as_ref().and_then(|failure| failure.screenshot.clone())),
        failure: result.failure.map(Box::new),
    });
}
