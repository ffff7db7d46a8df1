//! Builds `record-report.json` from a recording's events.

use parking_lot::Mutex;
use yam_executor::{Event, RunOutcome};
use yam_formats::Time;
use yam_formats::bindings::recording::{
    BindingUse, Decision, GatewayInfo, MatchedBy, RecordedStep, Report, ShortFailure, Totals,
};
use yam_formats::run::StepResult;

use crate::Usage;

#[derive(Default)]
pub struct Reporter(Mutex<Notes>);

#[derive(Default)]
struct Notes {
    steps: Vec<RecordedStep>,
    /// The elements that have been pointed at, and those of them that a step has got through.
    pointed_at: Vec<Decision>,
    bound: Vec<Decision>,
    /// Of the step in flight. Flows are recorded one at a time.
    decision: Option<(BindingUse, Decision)>,
}

impl Reporter {
    pub fn hear(&self, event: &Event) {
        let mut notes = self.0.lock();
        match event {
            Event::Bound(how, decision) => {
                notes.decision = Some((*how, (*decision).clone()));
                notes.pointed_at.push((*decision).clone());
            }
            Event::Kept(recorded) => {
                let last = notes.pointed_at.iter().rfind(|decision| decision.id == recorded.id).cloned();
                notes.pointed_at.retain(|decision| decision.id != recorded.id);
                notes.bound.extend(last.filter(|decision| decision.why.is_some()));
            }
            Event::StepEnded(result) => {
                let step = recorded_step(result, notes.decision.take());
                notes.steps.push(step);
            }
            _ => {}
        }
    }

    /// How each element that has a new entry was found.
    pub fn bound(&self) -> Vec<Decision> {
        self.0.lock().bound.clone()
    }

    pub fn report(&self, gateway: GatewayInfo, usage: &Usage, outcome: &RunOutcome, written: Vec<String>) -> Report {
        let steps = std::mem::take(&mut self.0.lock().steps);
        let mut stories: Vec<String> = steps.iter().map(|step| step.story.clone()).collect();
        let mut seen = std::collections::HashSet::new();
        stories.retain(|story| seen.insert(story.clone()));
        let totals = Totals {
            steps: steps.len(),
            grounded: outcome.recorded.iter().filter(|recorded| recorded.entry.verified).count(),
            reused: steps.iter().filter(|step| step.binding == Some(BindingUse::Existing)).count(),
            failed: outcome.summary.totals.failed,
            model_calls: usage.calls,
            cache_hits: usage.cache_hits,
            tokens_in: usage.tokens_in,
            tokens_out: usage.tokens_out,
            ..Totals::default()
        };
        let first_failure =
            steps.iter().find_map(|step| Some(format!("{}: {}", step.step_id, step.failure.as_ref()?.message)));
        let stopped_because = first_failure.or(outcome.summary.stopped.then(|| "a stop was requested".to_owned()));
        let plan = outcome.summary.plan_hash.clone();
        Report {
            at: Time::now(),
            plan,
            gateway,
            stories,
            steps,
            totals,
            complete: stopped_because.is_none(),
            stopped_because,
            written,
        }
    }
}

fn recorded_step(result: &StepResult, decision: Option<(BindingUse, Decision)>) -> RecordedStep {
    let (how, decision) = decision.unzip();
    RecordedStep {
        story: result.story.clone(),
        step_id: result.step_id.clone(),
        line: result.line,
        text: result.text.clone(),
        status: result.status,
        duration_ms: result.duration_ms,
        element_id: result.element.clone(),
        binding: how.or(result.matched.as_ref().map(|_| BindingUse::Existing)),
        decision,
        matched: result.matched.as_ref().map(|matched| MatchedBy { by: matched.by, index: matched.candidate_index }),
        failure: result
            .failure
            .as_ref()
            .map(|failure| ShortFailure { class: failure.class, message: failure.message.clone() }),
    }
}
