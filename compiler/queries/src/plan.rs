//! Puts parsed stories, the dictionary and the configuration together as the plan.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use yam_formats::plan::step::{Action, Slot, Step, StepKind};
use yam_formats::plan::value::ValueRef;
use yam_formats::plan::{Phrases, Plan};
use yam_formats::{SortedMap, plan};

use crate::config::{config, data};
use crate::db::{Db, File, Project};
use crate::dictionary::dictionary;
use crate::stories::{Story, lists, parsed, stories};

#[salsa::tracked(returns(deref))]
pub(crate) fn planned_stories(db: &dyn Db, file: File) -> Vec<Arc<plan::Story>> {
    stories(db, file).iter().map(|story| Arc::new(planned(db, *story))).collect()
}

fn planned<'db>(db: &'db dyn Db, story: Story<'db>) -> plan::Story {
    let parsed = parsed(db, story);
    let name = story.name(db);
    let header_line = story.line(db);
    let dictionary = &dictionary(db).value;
    let data = &data(db).value;
    let run = &config(db).run;
    let limit_of = |step: &Step, usual: u64| match run.load_timeout_ms {
        _ if step.timeout_ms > 0 => step.timeout_ms,
        Some(load) if step.action().loads_a_page() => load.get(),
        _ => usual,
    };
    let settle = |step: &mut Step, id: String, line: u32, timeout_ms: u64| {
        step.id = id;
        step.story_name = name.to_owned();
        step.line = line;
        step.timeout_ms = timeout_ms;
        step.visit(|slot| match slot {
            Slot::Target(target) => dictionary.resolve(target),
            Slot::Value(value) => {
                for part in value.parts_mut() {
                    if let ValueRef::Data { path, secret } = part {
                        *secret = data.is_secret(path);
                    }
                }
            }
        });
    };
    let steps = parsed.steps.iter().zip(1..).map(|(parsed, place): (_, usize)| {
        let mut step = Step::clone(&parsed.step);
        let line = header_line + step.line;
        let timeout_ms = limit_of(&step, run.step_timeout_ms.get());
        settle(&mut step, format!("{name}#{place}"), line, timeout_ms);
        if let StepKind::Custom(custom) = &mut step.kind {
            for part in &mut custom.body.steps {
                let limit = limit_of(part, timeout_ms);
                settle(part, step.id.clone(), line, limit);
            }
        }
        step
    });
    plan::Story {
        file: story.file(db).path(db).to_owned(),
        kind: story.kind(db),
        meta: parsed.meta.clone(),
        name: name.to_owned(),
        signature: parsed.signature(),
        steps: steps.collect(),
    }
}

#[salsa::tracked(returns(clone))]
pub(crate) fn whole_plan(db: &dyn Db) -> Arc<Plan> {
    let project = Project::get(db);
    let flows = project.flows(db);
    let stories: Vec<_> = flows.iter().flat_map(|file| planned_stories(db, *file)).cloned().collect();
    let steps = || stories.iter().flat_map(|story| &story.steps).flat_map(Step::with_parts);
    let sorted = |names: BTreeSet<&str>| names.into_iter().map(str::to_owned).collect();
    let plan = Plan {
        apis: sorted(
            steps().filter(|step| step.action() == Action::Api).filter_map(|step| step.request_name()).collect(),
        ),
        compositions: flows.iter().flat_map(|file| lists(db, *file).compositions.clone()).collect(),
        custom_steps: sorted(steps().filter_map(|step| Some(step.custom()?.id.as_str())).collect()),
        known_hash: Default::default(),
        project: config(db).project.clone().unwrap_or_else(|| project.folder_name(db).to_owned()),
        runs: flows.iter().map(|file| (file.path(db).to_owned(), lists(db, *file).runs.clone())).collect(),
        targets: phrases(db, steps()),
        stories,
    };
    Arc::new(plan)
}

/// The whole dictionary, and the phrases that only steps know.
fn phrases<'a>(db: &'a dyn Db, steps: impl Iterator<Item = &'a Step>) -> SortedMap<Phrases> {
    let elements = &dictionary(db).value.elements;
    let is_new = |id: &str| elements.get(id).is_none_or(|element| element.phrases.is_empty());
    let used: FxHashSet<(&str, &str)> =
        steps.flat_map(Step::targets).map(|t| (t.id.as_str(), t.phrase.as_str())).collect();
    let known =
        elements.iter().flat_map(|(id, element)| element.phrases.iter().map(|phrase| (id.as_str(), phrase.as_str())));
    let mut pairs: Vec<_> = used.into_iter().filter(|(id, _)| is_new(id)).chain(known).collect();
    pairs.sort_unstable();
    let entry = |same_id: &[(&str, &str)]| {
        (same_id[0].0.to_owned(), Phrases { phrases: same_id.iter().map(|(_, phrase)| (*phrase).to_owned()).collect() })
    };
    pairs.chunk_by(|a, b| a.0 == b.0).map(entry).collect()
}
