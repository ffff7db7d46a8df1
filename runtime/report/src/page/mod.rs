//! `report.html`. The template escapes all that it is given, and the page may load nothing.

mod cards;

use std::collections::BTreeMap;
use std::io::{self, Write};

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;
use yam_formats::run::Status;
use yam_formats::{counted, duration};

use crate::cases::{Case, CaseStatus};
use crate::merge::Merged;
use crate::pictures::Pictures;
use crate::traces::Traces;

/// A step's status, line, text, time, callee, notes and place in a trace. A tuple keeps 10,000 of them small.
type Row<'a> = (Status, u32, &'a str, u64, Option<&'a str>, &'a [String], Option<(usize, usize)>);

#[derive(Serialize)]
struct Entry<'a> {
    name: String,
    flow: &'a str,
    browser: Option<&'static str>,
    verdict: CaseStatus,
    /// Where its bar starts and how long it is, in hundredths of the whole.
    bar: [f32; 2],
    millis: u64,
    /// A frame and its step's place, from 1.
    film: Vec<(usize, usize)>,
    steps: Vec<Row<'a>>,
}

fn entry<'a>(case: &'a Case, merged: &Merged, pictures: &mut Pictures, traces: &mut Traces) -> Entry<'a> {
    let share = |millis: i64| (1000.0 * millis as f32 / merged.millis.max(1) as f32).round().clamp(0.0, 1000.0) / 10.0;
    let shots = case.steps.iter().zip(1..).filter_map(|(step, place)| Some((step.screenshot.as_ref()?, place)));
    // A lone failure's picture is on its card.
    let has_film = case.steps.iter().any(|step| step.screenshot.is_some() && step.status == Status::Passed);
    let steps = case.steps.iter().map(|step| {
        let callee = step.callee.as_ref().map(|callee| callee.0.as_str());
        (
            step.status,
            step.line,
            step.text.as_str(),
            step.millis,
            callee,
            step.notes.as_slice(),
            traces.link(case, step),
        )
    });
    Entry {
        name: case.name(),
        flow: &case.flow,
        browser: case.run.and_then(|run| Some(run.summary.as_ref()?.flows.get(&case.flow)?.browser?.title())),
        verdict: case.verdict(),
        bar: [share(case.started_at.millis() - merged.started_at.millis()), share(case.millis as i64)],
        millis: case.millis,
        film: if has_film {
            shots.filter_map(|(path, place)| Some((pictures.frame(case.run, path)?, place))).collect()
        } else {
            Vec::new()
        },
        steps: steps.collect(),
    }
}

pub(crate) fn write(merged: &Merged, file: impl Write) -> io::Result<()> {
    let mut pictures = Pictures::default();
    let mut traces = Traces::default();
    let with = |verdict| merged.cases.iter().filter(move |case| case.verdict() == verdict);
    let failed: Vec<_> =
        with(CaseStatus::Failed).flat_map(|case| cards::of_failures(case, &mut pictures, &mut traces)).collect();
    let attempts = with(CaseStatus::Flaky).flat_map(|case| &case.earlier);
    let flaky: Vec<_> = attempts.flat_map(|case| cards::of_failures(case, &mut pictures, &mut traces)).collect();
    let healed = cards::of_healing(&merged.cases, &mut pictures, &mut traces);
    let timeline: Vec<_> = merged.cases.iter().map(|case| entry(case, merged, &mut pictures, &mut traces)).collect();

    let mut counts: BTreeMap<CaseStatus, usize> = BTreeMap::new();
    timeline.iter().for_each(|entry| *counts.entry(entry.verdict).or_default() += 1);
    let was_stopped = merged.runs.iter().any(|run| run.summary.as_ref().is_some_and(|summary| summary.stopped));
    let (verdict, headline) = match counts.first_key_value() {
        Some((CaseStatus::Failed, count)) => {
            (CaseStatus::Failed, format!("{count} of {} failed", counted(timeline.len(), "story")))
        }
        _ if was_stopped => (CaseStatus::Skipped, "Stopped".to_owned()),
        Some((CaseStatus::Flaky, _)) => (CaseStatus::Flaky, "Passed, on a retry".to_owned()),
        Some((CaseStatus::Healed, _)) => (CaseStatus::Healed, "Passed, with healing".to_owned()),
        Some((CaseStatus::Passed, count)) => (CaseStatus::Passed, format!("{} passed", counted(*count, "story"))),
        _ => (CaseStatus::Skipped, "Nothing ran".to_owned()),
    };
    let runs: Vec<_> = merged
        .runs
        .iter()
        .map(|run| (&run.id, run.manifest.as_ref().and_then(|it| Some(it.shard?.to_string()))))
        .collect();
    let page = context! {
        project => merged.project,
        headline,
        verdict => Serde(verdict),
        started_at => merged.started_at.to_string(),
        millis => merged.millis,
        steps => counted(timeline.iter().map(|entry| entry.steps.len()).sum(), "step"),
        counts => Serde(Vec::from_iter(counts)),
        runs => Serde(runs),
        gaps => Serde(&merged.gaps),
        failed => Serde(failed),
        flaky => Serde(flaky),
        healed => Serde(healed),
        timeline => Serde(timeline),
        pictures => Serde(pictures),
        traces => Serde(traces),
        trace_style => include_str!("trace/viewer.css"),
        trace_script => include_str!("bundles/trace.js"),
        style => include_str!("report.css"),
        script => include_str!("report.js"),
    };
    let mut templates = Environment::new();
    templates.add_filter("duration", duration);
    // The name's ending is what turns escaping on.
    templates.add_template("report.html", include_str!("report.html")).map_err(io::Error::other)?;
    let template = templates.get_template("report.html").map_err(io::Error::other)?;
    template.render_captured_to(page, file).map(drop).map_err(io::Error::other)
}
