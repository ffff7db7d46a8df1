//! A run: what it is to do, and its state as it goes on.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use yam_driver::Adapter;
use yam_formats::config::Config;
use yam_formats::run::checkpoint::{Flow, ResumeManifest};
use yam_formats::run::storage::Storage;
use yam_formats::run::{Behavior, Invoker, StepResult};
use yam_formats::{Problem, SCHEMA_VERSION};

use crate::inputs::Inputs;
use crate::log::journal::Audit;
use crate::project::Project;
use crate::resume::{self, Checkpoints, Resume};
use crate::shared::Shared;

pub struct Run {
    pub id: String,
    pub directory: PathBuf,
    pub behavior: Behavior,
    pub invoker: Invoker,
    pub flows: Vec<Flow>,
    pub inputs: Inputs,
    /// The names of the inputs that its caller gave.
    pub supplied: Vec<String>,
    /// What every session starts with.
    pub storage: Option<Storage>,
    pub resume: Option<Resume>,
}

impl Run {
    fn may_be_resumed(&self, config: &Config) -> bool {
        self.behavior != Behavior::Test || config.run.checkpoints || self.resume.is_some()
    }

    pub(super) fn audit_needed(&self, config: &Config) -> Audit {
        if self.may_be_resumed(config) {
            Audit::Durable
        } else if config.run.audit {
            Audit::Plain
        } else {
            Audit::Off
        }
    }

    /// Creates the run's checkpoint folder. Gives `None` for a run that keeps no checkpoints.
    pub(super) fn create_checkpoints(&self, project: &Project) -> Result<Option<Checkpoints>, Problem> {
        if !self.may_be_resumed(&project.config) {
            return Ok(None);
        }
        let manifest = ResumeManifest {
            schema_version: SCHEMA_VERSION.to_owned(),
            behavior: self.behavior,
            flows: self.flows.clone(),
            inputs: self.inputs.public_values(),
            base_url: resume::base_url(project),
            steps_hash: resume::steps_hash(project, &self.flows, &self.inputs),
            resumed_by: None,
            is_set_up: self.resume.as_ref().is_some_and(Resume::is_set_up),
        };
        let inherited = self.resume.as_ref().map_or(&[][..], |resume| &resume.checkpoints);
        let checkpoints = Checkpoints::create(project, &self.directory, manifest, inherited)?;
        self.resume.iter().try_for_each(|resume| resume.hand_over(&self.id))?;
        Ok(Some(checkpoints))
    }
}

/// A run as it goes on.
pub(crate) struct RunState<'a> {
    pub shared: Arc<Shared>,
    pub run: &'a Run,
    pub adapter: &'a dyn Adapter,
    pub checkpoints: Option<Arc<Checkpoints>>,
    /// The steps that have failed or healed.
    pub troubles: Mutex<Vec<StepResult>>,
}

impl RunState<'_> {
    /// Writes down whether what `run.before` does is in place, so that a resumed run does not do it again.
    pub(super) fn note_set_up(&self, is_set_up: bool) {
        if let Some(checkpoints) = &self.checkpoints {
            self.shared.journal.require(checkpoints.note_set_up(is_set_up));
        }
    }
}

/// The name of the flow that runs `run.signIn`. That of another user has the user's name after it.
pub(crate) const SIGN_IN_FLOW: &str = "(sign-in)";
pub(crate) const BEFORE_FLOW: &str = "(before)";
pub(crate) const AFTER_FLOW: &str = "(after)";

/// Whether the flow is one that the configuration adds around those that were selected.
pub fn is_supporting(flow: &str) -> bool {
    flow.starts_with(SIGN_IN_FLOW) || [BEFORE_FLOW, AFTER_FLOW].contains(&flow)
}

impl<'a> RunState<'a> {
    /// The adapter for the browser that the flow's profile names, or else the run's own.
    pub(super) fn adapter_for(&self, flow: &Flow) -> &'a dyn Adapter {
        let profile = flow.profile.as_ref().and_then(|name| self.shared.project.config.run.profiles.get(name));
        profile.and_then(|profile| self.adapter.in_browser(profile.browser?)).unwrap_or(self.adapter)
    }
}
