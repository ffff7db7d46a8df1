//! What the page shows of one step that failed or healed.

use std::collections::HashSet;

use serde::Serialize;
use yam_formats::run::{Failure, FailureClass, Finding, FindingKind, Status};

use crate::cases::{Case, Step};
use crate::pictures::Pictures;
use crate::traces::Traces;

const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 2;

#[derive(Serialize)]
pub(super) struct Card<'a> {
    name: String,
    /// The story that holds the step, if the case ran it.
    callee: Option<&'a str>,
    file: &'a str,
    line: u32,
    attempt: Option<u32>,
    /// The step among its story's: each line's status, number and text, and whether it is the step.
    lines: Vec<(Status, u32, &'a str, bool)>,
    picture: Option<String>,
    /// A baseline, what was seen and their difference, each with its caption.
    comparison: Vec<(&'a str, String)>,
    notes: &'a [String],
    failure: Option<&'a Failure>,
    /// What a check expected. The failure's message is then shown as what was seen instead.
    expected: Option<&'a str>,
    tried: Vec<&'a Finding>,
    findings: Vec<&'a Finding>,
    rerun: Option<String>,
    trace: Option<(usize, usize)>,
}

fn card<'a>(case: &'a Case, at: usize, pictures: &mut Pictures, traces: &mut Traces) -> Card<'a> {
    let step = &case.steps[at];
    let is_beside = |other: &&Step| other.callee == step.callee && other.line > 0 && step.line > 0;
    let before =
        case.steps[..at].iter().rev().filter(is_beside).take_while(|it| it.line < step.line).take(LINES_BEFORE);
    let after = case.steps[at + 1..].iter().filter(is_beside).take_while(|it| it.line > step.line).take(LINES_AFTER);
    let around = before.collect::<Vec<_>>().into_iter().rev().chain([step]).chain(after);
    let failure = step.failure.as_deref();
    let findings = failure.map_or(&[][..], |failure| &failure.findings);
    let of_kind = |kind: Option<FindingKind>| findings.iter().filter(move |finding| finding.kind == kind);
    let stated = of_kind(Some(FindingKind::Expected)).next().map(|finding| finding.found.as_str());
    let is_a_claim = failure.is_some_and(|failure| failure.class == FailureClass::Assertion);
    Card {
        name: case.name(),
        callee: step.callee.as_ref().map(|callee| callee.0.as_str()),
        file: case.file_of(step),
        line: step.line,
        attempt: (case.retry > 0).then_some(case.retry + 1),
        lines: around.map(|it| (it.status, it.line, it.text.as_str(), std::ptr::eq(it, step))).collect(),
        picture: step.screenshot.as_ref().and_then(|path| pictures.whole(case.run, path)),
        comparison: of_kind(Some(FindingKind::Picture))
            .filter_map(|it| Some((it.about.as_str(), pictures.whole(case.run, &it.found)?)))
            .collect(),
        notes: &step.notes,
        failure,
        expected: stated.or(is_a_claim.then_some(&step.text)),
        tried: of_kind(Some(FindingKind::Candidate)).collect(),
        findings: of_kind(None).collect(),
        trace: traces.link(case, step),
        rerun: if failure.is_some() { case.rerun() } else { None },
    }
}

pub(super) fn of_failures<'a>(case: &'a Case, pictures: &mut Pictures, traces: &mut Traces) -> Vec<Card<'a>> {
    case.failures().map(|(at, ..)| card(case, at, pictures, traces)).collect()
}

/// The cards of healed steps: one for each line, however often it ran.
pub(super) fn of_healing<'a>(cases: &'a [Case], pictures: &mut Pictures, traces: &mut Traces) -> Vec<Card<'a>> {
    let mut shown = HashSet::new();
    let steps = cases.iter().flat_map(|case| case.steps.iter().enumerate().map(move |(at, step)| (case, at, step)));
    let healed =
        steps.filter(|(case, _, step)| step.status == Status::Healed && shown.insert((case.file_of(step), step.line)));
    healed.map(|(case, at, _)| card(case, at, pictures, traces)).collect()
}
