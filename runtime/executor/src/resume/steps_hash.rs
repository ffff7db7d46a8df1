//! A hash of what some flows do, which comments, wording and bindings leave alone.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use yam_formats::canonical;
use yam_formats::plan::step::{Step, Target};
use yam_formats::plan::{OnFailure, phrase};
use yam_formats::run::checkpoint::Flow;

use crate::project::Project;
use crate::run::inputs::Inputs;

pub(super) fn steps_hash(project: &Project, flows: &[Flow], inputs: &Inputs) -> String {
    let stories = project.stories();
    let mut meanings = BTreeMap::new();
    let mut pending: Vec<&str> = flows.iter().flat_map(|flow| &flow.stories).map(String::as_str).collect();
    while let Some(name) = pending.pop() {
        if meanings.contains_key(name) {
            continue;
        }
        let Some(story) = stories.get(name) else { continue };
        pending.extend(story.steps.iter().filter_map(|step| Some(step.invoke.as_ref()?.story.as_str())));
        if let OnFailure::Compensate(compensation) = &story.meta.on_failure {
            pending.push(compensation);
        }
        let steps: Vec<Value> = story.steps.iter().map(meaning).collect();
        meanings.insert(name, json!([story.meta.enabled, steps, inputs.public_rows(name)]));
    }
    canonical::hash(&meanings)
}

fn meaning(step: &Step) -> Value {
    let origin = Step::new(step.action).origin;
    let mut bare = Step { line: 0, text: String::new(), timeout_ms: 0, origin, side_effect: false, ..step.clone() };
    bare.targets_mut().for_each(|target| *target = Target::new(phrase::key(&target.phrase)));
    let body = step
        .custom
        .as_ref()
        .map(|custom| (&custom.body.command, custom.body.steps.iter().map(meaning).collect::<Vec<_>>()));
    json!([bare, body])
}
