//! Completes the checkpoints of Yam 0.1, which took a request or a new address for proof that a click was saved.

use std::collections::HashMap;

use yam_formats::run::checkpoint::Checkpoint;

use super::in_flight::story_and_index;
use crate::project::Project;

/// Marks the steps that stand in the way of resuming. Old checkpoints do not say which clicks loaded a page, so every
/// step since the last `Go to` counts.
pub(super) fn name_obstacles(project: &Project, oldest_first: &mut [Checkpoint]) {
    let stories = project.stories();
    let mut obstacle_of_flow: HashMap<String, String> = HashMap::new();
    for checkpoint in oldest_first.iter_mut().filter(|checkpoint| !checkpoint.session.unsaved.is_complete) {
        let unsaved = &mut checkpoint.session.unsaved;
        if let Some((story, index)) = story_and_index(&checkpoint.step_id)
            && let Some(step) = stories.get(story).and_then(|story| story.steps.get(index))
        {
            let is_filled_again = unsaved.fills.iter().any(|fill| fill.step == index && fill.scope.story == story);
            if step.certain_address().is_some() {
                obstacle_of_flow.remove(&checkpoint.flow);
            } else if step.action().can_change_things() && step.needs_a_page() && !is_filled_again {
                obstacle_of_flow.entry(checkpoint.flow.clone()).or_insert_with(|| step.id.clone());
            }
        }
        if unsaved.obstacle.is_none() {
            unsaved.obstacle = obstacle_of_flow.get(&checkpoint.flow).cloned();
        }
    }
}
