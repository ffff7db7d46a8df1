//! How a run ended.

use yam_formats::run::{Behavior, Failure, Status, StepResult};
use yam_formats::{Exit, counted, shortened};
use yam_operations::RunAnswer;

use super::{err, paint, plain, shell_word};

const EVIDENCE_SHOWN: usize = 3;
const WIDEST_COLUMN: usize = 44;

pub(super) fn duration(millis: u64) -> String {
    if millis < 1000 { format!("{millis} ms") } else { format!("{:.1} s", millis as f64 / 1000.0) }
}

/// `verb` is the command that would try the step again.
pub(crate) fn troubles(results: &[StepResult], verb: &str) {
    let mut previous: Option<&StepResult> = None;
    for result in results {
        // A step that ran a story which failed adds nothing to that story's own failure.
        let repeats =
            previous.replace(result).is_some_and(|before| before.flow == result.flow && is_caller_of(result, before));
        if let Some(failure) = result.failure.as_ref().filter(|_| !repeats) {
            trouble(result, failure, verb);
        }
    }
}

fn is_caller_of(result: &StepResult, callee: &StepResult) -> bool {
    result
        .failure
        .as_ref()
        .is_some_and(|failure| failure.message == format!("the story \"{}\" did not pass", callee.story))
}

fn trouble(result: &StepResult, failure: &Failure, verb: &str) {
    let place = if result.line == 0 { result.file.clone() } else { format!("{}:{}", result.file, result.line) };
    let row = result.row.as_ref().map(|row| format!(" [{row}]")).unwrap_or_default();
    err(format!(
        "\n{}  {}  {}",
        paint::bad("FAILED"),
        paint::strong(plain(&(result.story.clone() + &row))),
        paint::faint(plain(&place))
    ));
    if result.line > 0 {
        err(format!("  {} {}", paint::faint(format!("{} │", result.line)), plain(&shortened(&result.text, 300))));
    }
    err(format!("  {}", paint::bad(plain(&failure.message))));
    let again = match result.flow.as_str() {
        _ if result.behavior == Behavior::Workflow => {
            format!("mend the cause, and go on with `--resume {}`", result.run_id)
        }
        flow if flow.starts_with('(') => format!("run the same `yam {verb}` with --headed to watch it"),
        flow => format!("watch it with `yam {verb} --flow {} --headed`", shell_word(flow)),
    };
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
    err(format!("  {} {}", paint::strong("next:"), plain(failure.next.as_ref().unwrap_or(&again))));
}

pub(crate) fn run_summary(answer: &RunAnswer) {
    let (summary, totals) = (&answer.summary, &answer.summary.totals);
    let verdict = match summary.exit_code {
        _ if summary.stopped => paint::wary("Stopped"),
        Exit::SUCCESS => paint::good("Passed"),
        Exit::HEALED => paint::wary("Passed, with healing"),
        Exit::ABORTED => paint::bad("Aborted"),
        _ => paint::bad("Failed"),
    };
    let counts = [(totals.failed, Status::Failed), (totals.healed, Status::Healed), (totals.skipped, Status::Skipped)];
    let others: String =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, status)| format!(", {count} {status}")).collect();
    let took = duration((summary.ended_at.millis() - summary.started_at.millis()).unsigned_abs());
    let flows = counted(summary.flows.len(), "flow");
    err(format!(
        "\n{verdict}  {} passed{others}, in {flows} and {took}  {}",
        counted(totals.passed, "step"),
        paint::faint(&answer.directory)
    ));
    if summary.exit_code == Exit::HEALED {
        err(format!("The bindings are unchanged. To repair them: {}", paint::command("yam heal")));
    }
}
