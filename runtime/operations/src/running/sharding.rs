//! Narrows a selection to one shard, or to what failed last time.

use std::cmp::Reverse;

use yam_executor::{Flow, Project};
use yam_formats::run::Status;
use yam_formats::run::directory::PastRun;
use yam_formats::run::manifest::Shard;
use yam_formats::{Problem, counted};

/// The flows of one shard. Each flow, longest first, goes to the shard with the fewest steps so far. Only the plan
/// decides, so every machine makes the same split.
pub(crate) fn shard_of(project: &Project, flows: &[Flow], shard: Shard) -> Result<Vec<Flow>, Problem> {
    let stories = project.stories();
    let weight = |flow: &Flow| {
        1 + flow.stories.iter().filter_map(|it| stories.get(it.as_str())).map(|it| it.steps.len()).sum::<usize>()
    };
    let mut order: Vec<(usize, &Flow)> = flows.iter().enumerate().collect();
    order.sort_by_cached_key(|(_, flow)| (Reverse(weight(flow)), &flow.name));
    let mut loads = vec![0; shard.count.into()];
    order.retain(|(_, flow)| {
        let lightest = (0..loads.len()).min_by_key(|index| loads[*index]).unwrap_or_default();
        loads[lightest] += weight(flow);
        lightest + 1 == usize::from(shard.index)
    });
    if order.is_empty() {
        let message = format!("shard {shard} is empty, since the selection has {}", counted(flows.len(), "flow"));
        return Err(Problem::usage("no-flows", message, format!("use at most {}", counted(flows.len(), "shard"))));
    }
    order.sort_by_key(|(place, _)| *place);
    Ok(order.into_iter().map(|(_, flow)| flow.clone()).collect())
}

/// The flows of the last run that failed or did not get to their end, with the stories that they had then.
pub(crate) fn last_failed(project: &Project, selected: Option<Vec<Flow>>) -> Result<Vec<Flow>, Problem> {
    let last = PastRun::open(&project.root, &project.config.run.output_dir, None)?;
    let ended = last.ended_flows();
    let stories = project.stories();
    let has_passed = |flow: &Flow| {
        // A host may have run it once for each of its projects.
        let mut all = ended
            .iter()
            .filter(|(name, _)| **name == flow.name || name.starts_with(&format!("{} [", flow.name)))
            .peekable();
        let was_left_to_another = all.peek().is_none() && last.summary.is_some();
        was_left_to_another
            || all.peek().is_some() && all.all(|(_, it)| matches!(it.status, Status::Passed | Status::Healed))
    };
    let as_it_is = |flow: &Flow| {
        let is_known = |name: &String| stories.get(name.as_str()).is_some_and(|story| story.meta.enabled);
        let listed = || {
            Some(
                project
                    .plan
                    .expanded(project.plan.runs.get(flow.plain_name())?)
                    .into_iter()
                    .map(str::to_owned)
                    .collect(),
            )
        };
        let stories = if flow.stories.iter().all(is_known) { flow.stories.clone() } else { listed()? };
        Some(Flow { stories, ..flow.clone() })
    };
    let ran = last.manifest.iter().flat_map(|manifest| &manifest.flows);
    let mut flows: Vec<Flow> = ran.filter(|flow| !has_passed(flow)).filter_map(as_it_is).collect();
    if let Some(selected) = selected {
        flows = selected.into_iter().filter(|flow| flows.iter().any(|failed| failed.name == flow.name)).collect();
    }
    if flows.is_empty() {
        Err(Problem::usage("no-flows", format!("no such flow failed in run {}", last.id), "leave out --last-failed"))
    } else {
        Ok(flows)
    }
}
