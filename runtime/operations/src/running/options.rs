//! The options of every command that drives an application, laid over the configuration.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;
use yam_executor::{Flow, Project, Run};
use yam_formats::config::{Browser, Config, Environment};
use yam_formats::run::{Behavior, Invoker};
use yam_formats::{Problem, REDACTED, near};

#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    pub base_url: Option<String>,
    pub storage_state: Option<String>,
    pub endpoint: Option<String>,
    pub inputs: BTreeMap<String, Value>,
    pub headed: bool,
    pub browser: Option<Browser>,
    /// A picture that differs from its baseline replaces it.
    pub updates_baselines: bool,
    /// The folder that holds the runs.
    pub out: Option<String>,
    pub run_id: Option<String>,
    pub allow_side_effects: bool,
    /// In production, only the stories that a workflow could run may run.
    pub is_guarded: bool,
    /// Who asks, if not a person at the command line.
    pub invoker: Option<Invoker>,
}

impl SessionOptions {
    /// Lays the options over the configuration. An option wins over its environment variable, and that over the
    /// configuration.
    pub fn apply(&self, config: &mut Config) -> Result<(), Problem> {
        self.apply_in(config, &crate::environment())
    }

    /// As [`apply`](Self::apply), with the variables of another process.
    pub fn apply_in(&self, config: &mut Config, variables: &BTreeMap<String, String>) -> Result<(), Problem> {
        let given = |option: &Option<String>, variable: &str| {
            option.clone().or(variables.get(variable).cloned()).filter(|text| !text.is_empty())
        };
        config.endpoint = given(&self.endpoint, "YAM_ENDPOINT").or(config.endpoint.take());
        let known = || config.endpoints.keys().map(String::as_str);
        let endpoint = config.endpoint.as_ref().map(|name| {
            config.endpoints.get(name).cloned().ok_or_else(|| {
                let next = near::hint(name, known(), "the endpoints are")
                    .unwrap_or("declare it under `endpoints` in yam.config.yaml".to_owned());
                Problem::usage("unknown-endpoint", format!("there is no endpoint named \"{name}\""), next)
            })
        });
        let endpoint = endpoint.transpose()?;
        let app = &mut config.app;
        if let Some(url) =
            given(&self.base_url, "YAM_BASE_URL").or(endpoint.as_ref().map(|endpoint| endpoint.base_url.clone()))
        {
            // `app.serve` and `app.start` provide only the project's own address, so another address turns them off.
            app.serve = None;
            if app.base_url.as_ref().is_some_and(|own| origin(own) != origin(&url)) {
                app.start.clear();
            }
            app.base_url = Some(url);
        }
        if let Some(url) =
            app.base_url.as_ref().filter(|url| Url::parse(url).map_or(true, |url| url.cannot_be_a_base()))
        {
            // The redactor cannot find the password in an address that is malformed.
            let url = url.rsplit_once('@').map_or(url.clone(), |(_, host)| format!("{REDACTED}@{host}"));
            return Err(Problem::usage(
                "bad-url",
                format!("{url} is not a base URL"),
                "write it like http://localhost:3000",
            ));
        }
        let endpoint_state = endpoint.as_ref().and_then(|endpoint| endpoint.storage_state.clone());
        app.storage_state =
            given(&self.storage_state, "YAM_STORAGE_STATE").or(endpoint_state).or(app.storage_state.take());
        app.attach.cdp_url = given(&None, "YAM_CDP_URL").or(app.attach.cdp_url.take());
        app.attach.bidi_url = given(&None, "YAM_BIDI_URL").or(app.attach.bidi_url.take());
        config.run.grid = given(&None, "YAM_GRID_URL").or(config.run.grid.take());
        let mut production =
            config.endpoints.values().filter(|endpoint| endpoint.environment == Some(Environment::Production));
        config.environment =
            if production.any(|endpoint| Some(origin(&endpoint.base_url)) == app.base_url.as_deref().map(origin)) {
                Environment::Production
            } else {
                endpoint.and_then(|endpoint| endpoint.environment).unwrap_or(config.environment)
            };
        if let Some(browser) = self.browser.or(yam_adapters::browser_named_in(variables)) {
            config.run.browser = Some(browser);
            config.run.emulate.browser = None;
        }
        config.run.headless &= !self.headed;
        config.run.output_dir = self.out.clone().unwrap_or(std::mem::take(&mut config.run.output_dir));
        config.allow_side_effects |= self.allow_side_effects;
        Ok(())
    }

    pub(crate) fn prepare(&self, project: &Project, behavior: Behavior, flows: Vec<Flow>) -> Result<Run, Problem> {
        if self.is_guarded {
            for story in flows.iter().flat_map(|flow| &flow.stories) {
                project.callable(story)?;
            }
        }
        let run = Run::new(project, behavior, flows, self.inputs.clone(), &crate::environment())?;
        self.named(Run { invoker: self.invoker.clone().unwrap_or(run.invoker.clone()), ..run })
    }

    /// Gives the run the id that was asked for, if one was.
    pub(crate) fn named(&self, run: Run) -> Result<Run, Problem> {
        let Some(id) = self.run_id.clone() else { return Ok(run) };
        if id.is_empty() || id.starts_with('.') || !id.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
            return Err(Problem::usage(
                "bad-run-id",
                format!("\"{id}\" cannot be a run's id"),
                "use letters, digits, `.`, `_` and `-`",
            ));
        }
        let directory = run.directory.with_file_name(&id);
        if directory.join("checkpoints").exists() {
            return Err(Problem::usage(
                "run-exists",
                format!("there is a run {id} already"),
                format!("choose another --run-id, or go on with `--resume {id}`"),
            ));
        }
        Ok(Run { id, directory, ..run })
    }
}

fn origin(url: &str) -> String {
    Url::parse(url).map_or_else(|_| url.to_owned(), |url| url.origin().ascii_serialization())
}
