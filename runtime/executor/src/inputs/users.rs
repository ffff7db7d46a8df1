//! The users that a run has to sign in, with the inputs that the configuration gives them.

use yam_formats::config::data::Environment;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::{Problem, near};

use crate::project::Project;
use crate::values::Values;

#[derive(Clone)]
pub(crate) struct SignIn {
    pub user: String,
    pub story: String,
    pub inputs: Values,
}

/// The sign-ins of the users that the stories name. A name that comes from a value may be anyone's.
pub(super) fn sign_ins(
    project: &Project,
    stories: &[&Story],
    environment: &Environment,
) -> Result<Vec<SignIn>, Problem> {
    let names: Vec<_> = stories.iter().flat_map(|story| story.all_steps()).flat_map(Step::user_names).collect();
    let mut needed = Vec::new();
    for (user, configured) in &project.config.users {
        if !names.iter().any(|name| name.as_literal().is_none_or(|name| name == user)) {
            continue;
        }
        configured.storage_state.iter().try_for_each(|path| project.storage_state(path).map(drop))?;
        let is_theirs = |story: &&std::sync::Arc<Story>| Some(&story.name) == configured.sign_in.as_ref();
        let Some(story) = project.plan.stories.iter().find(is_theirs) else { continue };
        let mut inputs = Values::new();
        for (name, written) in &configured.inputs {
            let declared = &story.signature.inputs;
            if declared.get(name).is_none() {
                let message = format!("`users.{user}.inputs` has `{name}`, which \"{}\" does not take", story.name);
                let next = near::hint(name, declared.keys().collect::<Vec<_>>(), "its inputs are");
                return Err(Problem::usage("unknown-input", message, next.unwrap_or("leave it out".to_owned())));
            }
            inputs.insert(name.clone(), project.setting(written, environment)?.into());
        }
        // The run's own inputs are the main user's, so taking those would sign the wrong person in.
        let mut required = story.signature.inputs.iter().filter(|(_, input)| input.default.is_none());
        if let Some((name, _)) = required.find(|(name, _)| !inputs.contains_key(*name)) {
            let message = format!("\"{}\" needs the input `{name}` to sign \"{user}\" in", story.name);
            return Err(Problem::usage("missing-input", message, format!("give it under `users.{user}.inputs`")));
        }
        needed.push(SignIn { user: user.clone(), story: story.name.clone(), inputs });
    }
    Ok(needed)
}
