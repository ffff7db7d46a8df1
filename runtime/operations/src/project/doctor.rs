//! What is ready, found by trying it, and how to mend what is not. Nothing is written.

use futures_util::future::join_all;
use serde::Serialize;
use yam_driver::Capabilities;
use yam_formats::config::{AdapterName, Config};
use yam_formats::{Code, Diagnostic, counted, near};
use yam_queries::Strictness;

use crate::project::workspace::Workspace;
use crate::running::options::SessionOptions;

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Check {
    fn of(name: &'static str, found: Result<String, (String, String)>) -> Self {
        let ok = found.is_ok();
        let fix = found.clone().err().map(|(_, fix)| fix);
        Self { name, ok, detail: found.unwrap_or_else(|(detail, _)| detail), fix }
    }
}

/// Checks each adapter by trying it: the browsers are started, and a terminal is opened.
pub async fn probe_adapters() -> Vec<Check> {
    let probe = async |(name, can): (AdapterName, Capabilities)| {
        let lacks = near::joined(can.lacks.iter().map(|lack| lack.feature.short_name().to_owned()).collect(), "and");
        let found = yam_adapters::probe(name).await.map_err(|problem| (problem.message, problem.next));
        Check::of(
            name.as_str(),
            found.map(|it| if lacks.is_empty() { it } else { format!("{it}; it refuses {lacks}") }),
        )
    };
    join_all(yam_adapters::ADAPTERS.map(probe)).await
}

/// Keeps the checks that matter to the configuration. A browser that it does not use is no fault if it is missing.
pub fn relevant_to(config: &Config, mut checks: Vec<Check>) -> Vec<Check> {
    let mut config = config.clone();
    // A fault in the options is for the command that uses them to report.
    let _ = SessionOptions::default().apply(&mut config);
    let Some((own, own_can)) = yam_adapters::configured(&config) else { return Vec::new() };
    checks.retain(|check| {
        let Some((name, can)) = AdapterName::parse(check.name).and_then(yam_adapters::named) else { return false };
        let is_in_a_profile = || config.run.profiles.values().any(|profile| profile.browser == can.browser);
        let is_needed = name == own || (own_can.is_browser && can.is_browser && is_in_a_profile());
        is_needed || (own_can.is_browser && can.is_browser && check.ok)
    });
    checks
}

impl Workspace {
    /// Checks the project. `adapters` come from [`probe_adapters`].
    pub fn doctor(&self, adapters: Vec<Check>) -> Vec<Check> {
        let config = self.compiler.config();
        let (files, stories) = self.compiler.size();
        let mut adapters = relevant_to(config, adapters);
        let errors: Vec<Diagnostic> =
            self.compiler.diagnostics(Strictness::Compile).into_iter().filter(Diagnostic::is_error).collect();
        let area_of = |error: &Diagnostic| match error.code {
            Code::Config => "config",
            Code::Binding => "bindings",
            Code::StepLoad => "custom steps",
            Code::Data => "data",
            _ => "flows",
        };
        let area = |name, fine: String| {
            let first = errors.iter().find(|error| area_of(error) == name);
            Check::of(
                name,
                first.map_or(Ok(fine), |error| {
                    Err((
                        format!("{}: {}", error.file, error.message),
                        "`yam lint` shows each error and its fix".to_owned(),
                    ))
                }),
            )
        };
        let data = self.compiler.data();
        let unset = data.keys.keys().find_map(|path| data.unset_variable(path));
        let drivable = yam_adapters::adapter(self.root(), config, &Default::default());
        adapters.extend(drivable.err().map(|problem| Check::of("adapter", Err((problem.message, problem.next)))));
        adapters.extend([
            area("config", "loads".to_owned()),
            area("flows", format!("{} in {}", counted(stories, "story"), counted(files, "file"))),
            area("bindings", counted(self.compiler.bindings().len(), "element")),
            area("custom steps", "load".to_owned()),
            match unset {
                Some(variable) => Check::of("data", Err((format!("{variable} is not set"), format!("set {variable}")))),
                None => area("data", "loads".to_owned()),
            },
        ]);
        adapters
    }
}
