//! What is ready, found by trying it, and how to mend what is not. Nothing is written.

use serde::Serialize;
use yam_formats::{Code, Diagnostic, counted};
use yam_queries::Strictness;

use crate::project::workspace::Workspace;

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

/// Checks each adapter by trying it: a browser is started, and a terminal opened.
pub async fn probe_adapters() -> Vec<Check> {
    let mut checks = Vec::new();
    for (name, _) in yam_adapters::ADAPTERS {
        let found = yam_adapters::probe(name).await;
        checks.push(Check::of(name.as_str(), found.map_err(|problem| (problem.message, problem.next))));
    }
    checks
}

impl Workspace {
    /// Checks the project. `adapters` come from [`probe_adapters`], and only the one that the project uses is kept.
    pub fn doctor(&self, mut adapters: Vec<Check>) -> Vec<Check> {
        let config = self.compiler.config();
        let (files, stories) = self.compiler.size();
        let own = yam_adapters::named(config.adapter).map(|(name, _)| name.as_str());
        adapters.retain(|check| Some(check.name) == own);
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
