//! A hash of what some flows do, which comments, wording and bindings leave alone.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use yam_formats::canonical;
use yam_formats::plan::step::written::Origin;
use yam_formats::plan::step::{Step, Target};
use yam_formats::plan::{OnFailure, phrase};
use yam_formats::run::checkpoint::Flow;

use crate::inputs::Inputs;
use crate::project::Project;

pub(crate) fn steps_hash(project: &Project, flows: &[Flow], inputs: &Inputs) -> String {
    let stories = project.stories();
    let mut meanings = BTreeMap::new();
    let mut pending: Vec<&str> = flows.iter().flat_map(|flow| &flow.stories).map(String::as_str).collect();
    while let Some(name) = pending.pop() {
        if meanings.contains_key(name) {
            continue;
        }
        let Some(story) = stories.get(name) else { continue };
        pending.extend(story.steps.iter().filter_map(|step| Some(step.story_call()?.story.as_str())));
        if let OnFailure::Compensate(compensation) = &story.meta.on_failure {
            pending.push(compensation);
        }
        let steps: Vec<Value> = story.steps.iter().map(meaning).collect();
        meanings.insert(name, json!([story.meta.enabled, steps, inputs.public_rows(name)]));
    }
    canonical::hash(&meanings)
}

/// The step as `plan.json` writes it, without its wording and its limit. Checkpoints store the hash of this.
fn meaning(step: &Step) -> Value {
    let mut bare = json!(Step { line: 0, text: String::new(), timeout_ms: 0, side_effect: false, ..step.clone() });
    bare["origin"] = json!(Origin::of_grammar(step.action()));
    for place in ["/guard/target", "/target", "/target2"] {
        if let Some(part) = bare.pointer_mut(place) {
            forget_wording(part);
        }
    }
    if let Some(targets) = bare.pointer_mut("/custom/targets").and_then(Value::as_object_mut) {
        targets.values_mut().for_each(forget_wording);
    }
    let body =
        step.custom().map(|custom| (&custom.body.command, custom.body.steps.iter().map(meaning).collect::<Vec<_>>()));
    json!([bare, body])
}

fn forget_wording(target: &mut Value) {
    *target = json!(Target::new(phrase::key(target["phrase"].as_str().unwrap_or_default())));
}
