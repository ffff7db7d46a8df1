//! The compiled project, as the executor sees it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use yam_formats::bindings::Store;
use yam_formats::config::Config;
use yam_formats::config::data::{Data, Environment};
use yam_formats::config::request::Request;
use yam_formats::plan::{Plan, Story};
use yam_formats::run::storage::Storage;
use yam_formats::{Problem, disk, number};

use crate::allowances::{Allowances, Unapproved};

/// All that a run reads of a project. The configuration has the command's options laid over it.
#[derive(Clone, Default)]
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

    pub(crate) fn storage_state(&self, path: &str) -> Result<Storage, Problem> {
        let read = disk::read_text(&self.root.join(path)).map_err(|error| error.to_string());
        read.and_then(|text| {
            number::parse_json(&text).and_then(serde_json::from_value).map_err(|error| error.to_string())
        })
        .map_err(|why| {
            let next =
                "give the path, from the project, of a JSON file with `cookies` and `origins`, as Playwright saves one";
            Problem::usage("bad-storage-state", format!("cannot read the storage state {path}: {why}"), next)
        })
    }
}
