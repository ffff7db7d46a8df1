//! Makes a [`Run`], once all that can be checked before its first step has been.

use yam_driver::Capabilities;
use yam_formats::config::Environment as Kind;
use yam_formats::config::data::Environment;
use yam_formats::plan::Story;
use yam_formats::run::checkpoint::{Flow, Values};
use yam_formats::run::{Behavior, Invoker};
use yam_formats::{Exit, Problem, Time, collapsed, near};

use super::state::Run;
use crate::inputs::Inputs;
use crate::project::Project;
use crate::resume::Resume;

/// A new run's id: the time in base 36, so that ids sort by age, and then six random characters.
pub fn new_run_id() -> String {
    let millis = Time::now().millis().unsigned_abs();
    let time = (0..10).rev().map(|place| (millis / 36u64.pow(place) % 36) as u32);
    time.chain((0..6).map(|_| fastrand::u32(..36))).filter_map(|digit| char::from_digit(digit, 36)).collect()
}

impl Run {
    /// A person's run from the command line, with a new id. `environment` may supply inputs.
    pub fn new(
        project: &Project,
        behavior: Behavior,
        flows: Vec<Flow>,
        given: Values,
        environment: &Environment,
    ) -> Result<Self, Problem> {
        let id = new_run_id();
        Ok(Self {
            directory: project.root.join(&project.config.run.output_dir).join(&id),
            id,
            behavior,
            invoker: Invoker::command_line(),
            supplied: given.keys().cloned().collect(),
            inputs: Inputs::gather(project, behavior, &flows, given, environment)?,
            storage: project.config.app.storage_state.as_ref().map(|path| project.storage_state(path)).transpose()?,
            flows,
            resume: None,
        })
    }

    pub fn resuming(
        project: &Project,
        resume: Resume,
        given: Values,
        environment: &Environment,
    ) -> Result<Self, Problem> {
        let run =
            Self::new(project, resume.behavior(), resume.all_flows().to_vec(), resume.inputs(given), environment)?;
        resume.ensure_same_job(project, &run.inputs)?;
        Ok(Self { flows: resume.flows().to_vec(), resume: Some(resume), ..run })
    }

    pub(super) fn ensure_possible(&self, project: &Project, capabilities: Capabilities) -> Result<(), Problem> {
        let adapter = project.config.adapter;
        if self.resume.is_some() && !capabilities.can_be_restored {
            let message = format!("what the `{adapter}` adapter drives cannot be put back as it was");
            return Err(Problem::new(Exit::CANNOT_RESUME, "cannot-resume", message, "start a new run"));
        }
        if let Some(place) = &self.inputs.first_step_on_a_page
            && !capabilities.has_screen
        {
            let message = format!("{place} needs a page, and the `{adapter}` adapter has none");
            return Err(Problem::usage("no-adapter", message, "set `adapter: chromium`, which can send requests too"));
        }
        Ok(())
    }
}

impl Project {
    /// The story, if it may run as a workflow or a tool here.
    pub fn callable(&self, name: &str) -> Result<&Story, Problem> {
        let stories = || self.plan.stories.iter();
        let story = stories().find(|story| story.name == collapsed(name)).ok_or_else(|| {
            let next = near::hint(name, stories().map(|story| story.name.as_str()), "the stories are");
            Problem::usage(
                "unknown-story",
                format!("there is no story named \"{}\"", near::revealed(name)),
                next.unwrap_or("write one".to_owned()),
            )
        })?;
        if !story.meta.enabled {
            return Err(Problem::usage(
                "unknown-story",
                format!("\"{name}\" is not enabled"),
                "remove its `enabled=false`",
            ));
        }
        if self.config.environment == Kind::Production
            && story.meta.idempotent != Some(true)
            && !self.config.allow_side_effects
        {
            let message = format!("\"{name}\" is not marked `idempotent`, and this is production");
            return Err(Problem::new(
                Exit::REFUSED,
                "not-idempotent",
                message,
                "pass --allow-side-effects if it should really happen",
            ));
        }
        Ok(story)
    }
}

/// The flow of a workflow or a tool call.
pub fn flow_of(story: &Story) -> Vec<Flow> {
    vec![Flow::new("(selected)", vec![story.name.clone()])]
}
