//! The compiled project, as the executor sees it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use yam_formats::bindings::Store;
use yam_formats::config::Config;
use yam_formats::config::data::{Data, Environment};
use yam_formats::config::request::Request;
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::plan::{OnFailure, Plan, Story};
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

    /// A text of the configuration that may be a secret. It can be written as `${VARIABLE}` or hold `{data.path}`.
    pub(crate) fn setting(&self, written: &str, environment: &Environment) -> Result<String, Problem> {
        let unset = |variable: &str| {
            let message = format!("the configuration needs {variable}, and that is not set");
            Problem::usage("secret-unset", message, format!("set the environment variable {variable}"))
        };
        let mut text = String::new();
        let mut done = 0;
        for (span, reference) in ValueRef::references_in(written) {
            let before = &written[done..span.range().start];
            let (before, value) = match (before.strip_suffix('$'), &reference) {
                (Some(before), ValueRef::Var { name, story: None }) => {
                    (before, environment.get(name).cloned().ok_or_else(|| unset(name))?)
                }
                (_, ValueRef::Data { path, .. }) => {
                    self.data.unset_variable(path).map_or(Ok(()), |variable| Err(unset(variable)))?;
                    let missing = format!("the configuration reads {reference}, which is not in the data");
                    let missing =
                        || Problem::usage("bad-input", missing, format!("add it to {}", self.config.data.file));
                    (before, text_of(self.data.get(path).ok_or_else(missing)?))
                }
                _ => continue,
            };
            text.extend([before, &value]);
            done = span.range().end;
        }
        Ok(text + &written[done..])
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

/// The started stories, and all that they run or are compensated by.
pub fn reachable<'a>(started: &[&'a Story], story_named: impl Fn(&str) -> Option<&'a Story>) -> Vec<&'a Story> {
    let mut found = BTreeMap::new();
    let mut waiting = started.to_vec();
    while let Some(story) = waiting.pop() {
        if found.insert(&story.name, story).is_some() {
            continue;
        }
        waiting.extend(story.steps.iter().filter_map(|step| story_named(&step.story_call()?.story)));
        if let OnFailure::Compensate(name) = &story.meta.on_failure {
            waiting.extend(story_named(name));
        }
    }
    found.into_values().collect()
}
