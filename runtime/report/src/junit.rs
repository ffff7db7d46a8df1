//! `junit.xml`: a suite for each flow, and a case for each of its stories.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use yam_formats::numbered;
use yam_formats::run::{Failure, FailureClass, Status};

use crate::cases::{Case, CaseStatus};
use crate::merge::Merged;

pub(crate) fn write(merged: &Merged, mut file: impl Write) -> io::Result<()> {
    let mut report = Report::new(merged.project);
    report.set_time(Duration::from_millis(merged.millis));
    for flow in merged.cases.chunk_by(|a, b| a.flow == b.flow) {
        let mut suite = TestSuite::new(&flow[0].flow);
        suite.set_time(Duration::from_millis(flow.iter().map(|case| case.millis).sum()));
        suite.extra.insert("timestamp".into(), flow[0].started_at.to_string().into());
        // GitLab shows only the first of two cases with one name.
        let mut names = HashSet::new();
        for case in flow {
            let name = numbered(&case.name(), " #").find(|name| names.insert(name.clone()));
            suite.add_test_case(test_case(case, name.unwrap_or_default()));
        }
        report.add_test_suite(suite);
    }
    // XML allows these two nowhere, not even escaped. quick-junit removes only control characters.
    let xml = report.to_string().map_err(io::Error::other)?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    file.write_all(xml.as_bytes())
}

/// The screenshot of the case's first failure, from the checkout on GitLab and else from the working directory.
fn screenshot(case: &Case) -> Option<PathBuf> {
    let written = case.failures().find_map(|(_, step, _)| step.screenshot.as_ref())?;
    let file = case.run?.folder.join("screenshots").join(Path::new(written).file_name()?).canonicalize().ok()?;
    let base = PathBuf::from(std::env::var_os("CI_PROJECT_DIR").unwrap_or(".".into())).canonicalize().ok()?;
    Some(file.strip_prefix(base).unwrap_or(&file).to_owned())
}

/// Whether JUnit calls it an error or a failure. An error says nothing about the application.
fn kind(failure: &Failure) -> NonSuccessKind {
    if failure.class == FailureClass::Infrastructure { NonSuccessKind::Error } else { NonSuccessKind::Failure }
}

fn details(case: &Case) -> String {
    let mut lines = Vec::new();
    for (_, step, failure) in case.failures() {
        lines.extend([format!("{}:{}: {}", case.file_of(step), step.line, step.text), failure.message.clone()]);
        lines.extend(failure.findings.iter().map(|finding| format!("  {}: {}", finding.about, finding.found)));
        lines.extend(failure.url.iter().map(|url| format!("  page: {url}")));
        lines.extend(failure.console_errors.iter().map(|line| format!("  console error: {line}")));
        lines.extend(failure.failed_requests.iter().map(|line| format!("  failed request: {line}")));
    }
    lines.extend(case.rerun());
    lines.join("\n")
}

fn test_case(case: &Case, name: String) -> TestCase {
    let failed = case.failures().next();
    let mut status = match (failed, case.verdict()) {
        (Some((_, _, failure)), _) => {
            let mut status = TestCaseStatus::non_success(kind(failure));
            status.set_message(&failure.message).set_type(failure.class.as_str()).set_description(details(case));
            status
        }
        (_, CaseStatus::Skipped) => TestCaseStatus::skipped(),
        _ => TestCaseStatus::success(),
    };
    for (attempt, (_, _, failure)) in case.earlier.iter().filter_map(|it| Some((it, it.failures().next()?))) {
        let mut rerun = TestRerun::new(kind(failure));
        rerun.set_message(&failure.message).set_type(failure.class.as_str()).set_stack_trace(details(attempt));
        status.add_rerun(rerun);
    }
    let mut test = TestCase::new(name, status);
    test.set_classname(&case.flow).set_time(Duration::from_millis(case.millis));
    let own = || case.steps.iter().filter(|step| step.callee.is_none() && step.line > 0);
    if let Some(step) = own().find(|step| step.status == Status::Failed).or(own().next()) {
        test.extra.extend([("file".into(), case.file.as_str().into()), ("line".into(), step.line.to_string().into())]);
    }
    // A note may quote the page, which must not be able to attach a file.
    let notes =
        case.steps.iter().flat_map(|step| &step.notes).map(|note| note.replace("[[ATTACHMENT|", "[[ATTACHMENT |"));
    let attachment = screenshot(case).map(|path| format!("[[ATTACHMENT|{}]]", path.display()));
    let output: Vec<String> = notes.chain(attachment).collect();
    if !output.is_empty() {
        test.set_system_out(output.join("\n"));
    }
    test
}
