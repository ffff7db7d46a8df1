//! How a run ended.

use std::collections::HashMap;

use yam_formats::config::Browser;
use yam_formats::run::{Behavior, Failure, FailureClass, Status, StepResult};
use yam_formats::{Exit, counted, duration, shortened};
use yam_operations::RunAnswer;

use super::{err, github, paint, plain, shell_word};

const EVIDENCE_SHOWN: usize = 3;
const WIDEST_COLUMN: usize = 44;

/// Without each step that only ran a story which failed, since it adds nothing to that story's own failure.
fn at_fault(results: &[StepResult]) -> impl Iterator<Item = &StepResult> {
    let mut last_failed: HashMap<&str, &str> = HashMap::new();
    results.iter().filter(move |result| {
        let Some(failure) = &result.failure else { return true };
        !last_failed.insert(&result.flow, &result.story).is_some_and(|callee| failure.passes_on(callee))
    })
}

/// `verb` is the command that would try the step again.
pub(crate) fn troubles(results: &[StepResult], verb: &str) {
    at_fault(results).for_each(|result| trouble(result, paint::bad("FAILED"), verb));
}

pub(crate) fn run_ending(answer: &RunAnswer, verb: &str) {
    for result in at_fault(&answer.troubles) {
        let is_flaky = answer.summary.flows.get(&result.flow).is_some_and(|flow| flow.flaky);
        trouble(result, if is_flaky { paint::wary("FLAKY") } else { paint::bad("FAILED") }, verb);
        github::annotate_step(&answer.root, result, is_flaky);
    }
    summary(answer);
    if let Some(problem) = &answer.unrecorded {
        err(format!("{} {}", paint::wary("Its record is incomplete:"), plain(&problem.message)));
    }
}

fn trouble(result: &StepResult, verdict: String, verb: &str) {
    let Some(failure) = &result.failure else { return };
    let place = if result.line == 0 { result.file.clone() } else { format!("{}:{}", result.file, result.line) };
    let row: String = result.row.iter().chain(&result.profile).map(|name| format!(" [{name}]")).collect();
    err(format!(
        "\n{verdict}  {}  {}",
        paint::strong(plain(&(result.story.clone() + &row))),
        paint::faint(plain(&place))
    ));
    if result.line > 0 {
        err(format!("  {} {}", paint::faint(format!("{} │", result.line)), plain(&shortened(&result.title(), 300))));
    }
    let again = match result.flow.as_str() {
        _ if result.behavior == Behavior::Workflow => {
            format!("mend the cause, and go on with `--resume {}`", result.run_id)
        }
        flow if flow.starts_with('(') || flow.ends_with(']') => {
            format!("run the same `yam {verb}` with --headed to watch it")
        }
        flow => format!("watch it with `yam {verb} --flow {} --headed`", shell_word(flow)),
    };
    evidence(failure);
    err(format!("  {} {}", paint::strong("next:"), plain(failure.next.as_ref().unwrap_or(&again))));
}

/// A failure at a prompt, where the person has the step and the page before them.
pub(crate) fn setback(result: &StepResult) {
    let Some(failure) = &result.failure else { return };
    err(format!("  {} {}", paint::mark(Status::Failed), plain(&shortened(&result.title(), 300))));
    evidence(failure);
    let next = match failure.class {
        // The usual advice is to record again.
        FailureClass::Locator => Some("try another phrase; .find and .snapshot show what the page has"),
        _ => failure.next.as_deref(),
    };
    next.iter().for_each(|next| err(format!("  {} {}", paint::strong("next:"), plain(next))));
}

fn evidence(failure: &Failure) {
    err(format!("  {}", paint::bad(plain(&failure.message))));
    let findings = failure.findings.iter().map(|finding| (finding.about.as_str(), &finding.found));
    let console = failure.console_errors.iter().rev().take(EVIDENCE_SHOWN).rev().map(|line| ("console error", line));
    let requests = failure.failed_requests.iter().rev().take(EVIDENCE_SHOWN).rev().map(|line| ("failed request", line));
    let page = failure.url.iter().filter(|url| *url != "about:blank").map(|url| ("page", url));
    let rows: Vec<(&str, &String)> = findings
        .chain(page)
        .chain(console)
        .chain(requests)
        .chain(failure.screenshot.iter().map(|path| ("screenshot", path)))
        .collect();
    let width = rows.iter().map(|(about, _)| about.chars().count()).max().unwrap_or_default().min(WIDEST_COLUMN);
    for (about, found) in rows {
        err(format!("    {}  {}", paint::faint(format!("{:width$}", plain(about))), plain(&shortened(found, 300))));
    }
}

fn summary(answer: &RunAnswer) {
    let summary = &answer.summary;
    let totals = &answer.summary.totals;
    let flaky = summary.flows.values().filter(|flow| flow.flaky).count();
    let verdict = match summary.exit_code {
        _ if summary.stopped => paint::wary("Stopped"),
        Exit::SUCCESS if flaky > 0 => paint::wary(format!("Passed, with {}", counted(flaky, "flaky flow"))),
        Exit::SUCCESS => paint::good("Passed"),
        Exit::HEALED => paint::wary("Passed, with healing"),
        Exit::ABORTED => paint::bad("Aborted"),
        _ => paint::bad("Failed"),
    };
    let counts = [(totals.failed, Status::Failed), (totals.healed, Status::Healed), (totals.skipped, Status::Skipped)];
    let others: String =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, status)| format!(", {count} {status}")).collect();
    let took = duration((summary.ended_at.millis() - summary.started_at.millis()).unsigned_abs());
    let report = if summary.behavior == Behavior::Test { "/report.html" } else { "" };
    let in_firefox = summary.flows.values().filter(|flow| flow.browser == Some(Browser::Firefox)).count();
    let flows = match counted(summary.flows.len(), "flow") {
        flows if in_firefox == 0 => flows,
        flows => format!("{flows} ({in_firefox} in Firefox)"),
    };
    err(format!(
        "\n{verdict}  {} passed{others}, in {flows} and {took}  {}",
        counted(totals.passed, "step"),
        paint::faint(format!("{}{report}", answer.directory))
    ));
    if summary.exit_code == Exit::HEALED {
        err(format!("The bindings are unchanged. To repair them: {}", paint::command("yam heal")));
    }
}
