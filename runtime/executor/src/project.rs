//! The compiled project, as the executor sees it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use yam_formats::bindings::Store;
use yam_formats::config::Config;
use yam_formats::config::data::{Data, Environment};
use yam_formats::config::request::Request;
use yam_formats::plan::{Plan, Story};

use crate::allowances::{Allowances, Unapproved};

/// All that a run reads of a project. The configuration has the command's options laid over it.
#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    pub plan: Arc<Plan>,
    pub bindings: Store,
    pub data: Data,
    pub requests: BTreeMap<String, Request>,
    /// The variables that the programs which Yam starts for the project get.
    pub child_environment: Environment,
    /// An element with no binding is looked for by its phrase, as in a proposal that someone has edited.
    pub is_draft: bool,
    /// What may be done with the values that an agent supplies. `None` where only a person supplies any.
    pub allowances: Option<Allowances>,
    pub unapproved: Unapproved,
}

impl Project {
    pub fn stories(&self) -> HashMap<&str, &Story> {
        self.plan.stories.iter().map(|story| (story.name.as_str(), &**story)).collect()
    }
}
