//! Puts several runs together, and finds what is missing from them.

use std::collections::BTreeMap;

use yam_formats::run::directory::PastRun;
use yam_formats::run::manifest::{Manifest, Shard};
use yam_formats::{Problem, Time};

use crate::Scope;
use crate::cases::{Case, Step, cases};

pub(crate) struct Merged<'r> {
    pub runs: &'r [PastRun],
    pub project: &'r str,
    pub started_at: Time,
    /// The time from the first run's start to the last one's end.
    pub millis: u64,
    pub cases: Vec<Case<'r>>,
    pub gaps: Vec<String>,
}

pub(crate) fn merge(runs: &[PastRun], scope: Scope) -> Result<Merged<'_>, Problem> {
    let missing = if scope == Scope::AllShards { missing_shards(runs)? } else { Vec::new() };
    let start_of = |run: &PastRun| {
        run.summary
            .as_ref()
            .map(|summary| summary.started_at)
            .or(run.manifest.as_ref().map(|manifest| manifest.started_at))
    };
    let mut all = Vec::new();
    let mut gaps = Vec::new();
    for run in runs {
        let mut flows = cases(run);
        gaps.extend(mark_what_is_missing(run, &mut flows, start_of(run).unwrap_or(Time::EPOCH)));
        all.extend(flows.into_values().flatten());
    }
    let starts = runs.iter().filter_map(start_of).chain(all.iter().map(|case| case.started_at));
    let started_at = starts.filter(|start| *start != Time::EPOCH).min().unwrap_or(Time::EPOCH);
    let ends = runs.iter().filter_map(|run| Some(run.summary.as_ref()?.ended_at.millis()));
    let end =
        ends.chain(all.iter().map(|case| case.started_at.millis() + case.millis as i64)).max().unwrap_or_default();
    for shard in missing {
        let why = format!("shard {shard} is missing");
        all.push(Case::gap(None, "(shards)", &format!("Shard {shard}"), &why, started_at));
        gaps.push(why);
    }
    all.sort_by(|a, b| a.flow.cmp(&b.flow));
    let project = runs.iter().find_map(|run| Some(run.manifest.as_ref()?.project.as_str())).unwrap_or("Yam");
    let millis = u64::try_from(end - started_at.millis()).unwrap_or_default();
    Ok(Merged { runs, project, started_at, millis, cases: all, gaps })
}

fn mark_what_is_missing<'r>(run: &'r PastRun, flows: &mut BTreeMap<String, Vec<Case<'r>>>, at: Time) -> Option<String> {
    let ended = run.ended_flows();
    let written = |name: &String| flows.get(name).into_iter().flatten().map(|case| case.steps.len()).sum::<usize>();
    let is_whole =
        |name: &String| ended.get(name).is_some_and(|it| written(name) >= it.passed + it.failed + it.skipped);
    let manifest = if run.summary.is_none() { run.manifest.as_ref() } else { None };
    let planned = manifest.into_iter().flat_map(|manifest| &manifest.flows);
    let planned =
        planned.map(|flow| (&flow.name, &flow.stories)).chain(ended.iter().map(|(name, it)| (name, &it.stories)));
    let unfinished: BTreeMap<_, _> = planned.filter(|(name, _)| !is_whole(name)).collect();
    if run.summary.is_some() && unfinished.is_empty() {
        return None;
    }
    let why = format!("run {} was cut short", run.id);
    for (name, stories) in &unfinished {
        let cases = flows.entry((*name).clone()).or_default();
        match cases.last_mut() {
            Some(last) => last.steps.push(Step::gap(&format!("{why} before this flow had ended"))),
            None => {
                let first = stories.first().unwrap_or(name);
                cases.push(Case::gap(Some(run), name, first, &format!("{why} before this flow had a result"), at));
            }
        }
    }
    if unfinished.is_empty() {
        flows.entry("(run)".to_owned()).or_default().push(Case::gap(Some(run), "(run)", &run.id, &why, at));
    }
    Some(why)
}

fn missing_shards(runs: &[PastRun]) -> Result<Vec<Shard>, Problem> {
    let mut shards: BTreeMap<Shard, &Manifest> = BTreeMap::new();
    let all = runs.iter().filter_map(|run| Some((run.manifest.as_ref()?.shard?, run.manifest.as_ref()?)));
    for (shard, manifest) in all {
        let differs = |(other, theirs): (&Shard, &&Manifest)| {
            let how = if theirs.plan_hash != manifest.plan_hash {
                "are of different plans"
            } else if theirs.selection_hash != manifest.selection_hash {
                "selected different flows"
            } else if other.count != shard.count {
                "are of different splits"
            } else if *other == shard {
                "are the same shard"
            } else {
                return None;
            };
            let message =
                format!("runs {} (shard {other}) and {} (shard {shard}) {how}", theirs.run_id, manifest.run_id);
            Some(Problem::usage(
                "shards-differ",
                message,
                "merge one run of each shard, all from one commit and one command",
            ))
        };
        shards.iter().find_map(differs).map_or(Ok(()), Err)?;
        shards.insert(shard, manifest);
    }
    let count = shards.keys().next().map_or(0, |shard| shard.count);
    Ok((1..=count).map(|index| Shard { index, count }).filter(|shard| !shards.contains_key(shard)).collect())
}
