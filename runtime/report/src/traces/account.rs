//! `yam report --step`: all that a trace has of one step, as text.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;
use yam_formats::run::directory::PastRun;
use yam_formats::run::trace::{self, FlowTrace, Request, TracedStep};
use yam_formats::run::{Status, StepResult};
use yam_formats::{Problem, collapsed, duration, shortened};

use super::{page_text, read};

const LONGEST_BODY: usize = 2000;

#[derive(Serialize)]
pub struct StepAccount {
    #[serde(flatten)]
    step: TracedStep,
    url: Option<String>,
    element: Option<String>,
    page: Vec<String>,
    notes: Vec<String>,
}

/// `wanted` is a step's id or `FILE:LINE`, or empty for the first that failed. Of a step that ran several times, it gives
/// the first failure, or else the last time.
pub fn account_of(runs: &[PastRun], wanted: &str) -> Result<StepAccount, Problem> {
    let is_at = |result: &StepResult| {
        let Some((file, line)) = wanted.rsplit_once(':') else { return false };
        Path::new(&result.file).ends_with(file) && line.parse() == Ok(result.line)
    };
    let is_wanted = |result: &StepResult| match wanted {
        "" => result.status == Status::Failed,
        _ => result.step_id == wanted || is_at(result),
    };
    let results = runs.iter().flat_map(|run| run.results().map(move |result| (run, result)));
    let (failed, others): (Vec<_>, Vec<_>) =
        results.filter(|(_, result)| is_wanted(result)).partition(|(_, result)| result.status == Status::Failed);
    if failed.is_empty() && others.is_empty() {
        let message = if wanted.is_empty() { "no step has failed".to_owned() } else { format!("no step is {wanted}") };
        return Err(Problem::usage("no-step", message, "name one as \"Book a room#3\", or as flows/booking.flow:7"));
    }
    failed.iter().chain(others.iter().rev()).find_map(|(run, result)| traced(run, result)).ok_or_else(|| {
        let next = "run it with --trace, or set `run.trace`; a step that was not reached or only runs a story has none";
        Problem::usage("no-trace", "the run has no trace of that step", next)
    })
}

fn traced(run: &PastRun, result: &StepResult) -> Option<StepAccount> {
    let trace: FlowTrace =
        serde_json::from_slice(&read(run, "", &trace::file_name(&result.flow, result.retry))?).ok()?;
    let step =
        trace.steps.iter().find(|step| step.step_id == result.step_id && step.started_at == result.started_at)?;
    let view = step.view.as_ref();
    let document_of = |frame: usize| trace.documents.get(view?.frames.get(frame)?.document);
    let element = view.and_then(|view| view.element);
    Some(StepAccount {
        url: document_of(0).map(|document| document.url.clone()),
        element: element.and_then(|place| document_of(place.frame)?.nodes.get(place.node).map(page_text::opening_tag)),
        page: view.map(|view| page_text::lines(view, &trace.documents)).unwrap_or_default(),
        step: TracedStep { view: None, ..step.clone() },
        notes: trace.notes.clone(),
    })
}

fn request_lines(request: &Request) -> Vec<String> {
    let Request { method, url, .. } = request;
    let outcome = request.failure.clone().or(request.status.map(|status| status.to_string())).unwrap_or_default();
    let took = request.ms.map_or("no answer".to_owned(), |ms| duration(ms.unsigned_abs()));
    let body = |label: &str, body: &Option<String>| {
        let body = body.as_ref().filter(|body| !body.is_empty())?;
        Some(format!("  {label}: {}", shortened(&collapsed(body), LONGEST_BODY)))
    };
    let head = format!("{method} {}  {outcome}  {took}", shortened(url, 300));
    [Some(head), body("sent", &request.request_body), body("got", &request.response_body)]
        .into_iter()
        .flatten()
        .collect()
}

impl Display for StepAccount {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let step = &self.step;
        let took = duration((step.ended_at.millis() - step.started_at.millis()).unsigned_abs());
        writeln!(f, "{}  {}:{}  {} in {took}\n{}", step.step_id, step.file, step.line, step.status, step.text)?;
        let is_telling =
            |it: &&Request| it.is_call || it.failure.is_some() || it.status.is_some_and(|status| status >= 400);
        let console = step.console.iter().flat_map(|message| {
            let calls = message.stack.iter().take(if message.level == "error" { 3 } else { 0 });
            [format!("{}: {}", message.level, message.text)].into_iter().chain(calls.map(|call| format!("  at {call}")))
        });
        let sections: [(&str, Vec<String>); 8] = [
            ("Failure", step.message.iter().cloned().collect()),
            ("Address", self.url.iter().cloned().collect()),
            ("Element", self.element.iter().cloned().collect()),
            ("Values", step.values.iter().map(|(name, value)| format!("{name} = {}", shortened(value, 500))).collect()),
            ("Requests", step.requests.iter().filter(is_telling).flat_map(request_lines).collect()),
            ("Console", console.collect()),
            ("Page", self.page.clone()),
            ("Notes", self.notes.clone()),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(f, "\n{title}")?;
            lines.iter().try_for_each(|line| writeln!(f, "  {}", line.replace('\n', " ")))?;
        }
        Ok(())
    }
}
