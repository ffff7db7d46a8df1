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
        };
        let inherited = self.resume.as_ref().map_or(&[][..], |resume| &resume.checkpoints);
        let checkpoints = Checkpoints::create(project, &self.directory, &manifest, inherited)?;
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

/// The name of the flow that runs `run.signIn`.
pub const SIGN_IN_FLOW: &str = "(sign-in)";
