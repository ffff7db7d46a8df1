//! A project on disk, and compiling it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use yam_executor::{Project, contained};
use yam_formats::config::data::Environment;
use yam_formats::disk::Keep;
use yam_formats::plan::Plan;
use yam_formats::{Code, Diagnostic, Exit, Lines, Located, Problem, Time, canonical, disk};
use yam_queries::{Compiler, Strictness, find_root};

pub const PLAN_PATH: &str = ".yam/plan.json";
const PLAN_INPUTS_PATH: &str = ".yam/plan.inputs.json";

/// This process's variables, leaving out any that are not text.
pub fn environment() -> Environment {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect()
}

/// What a program that an agent sets off gets: the variables that any program needs, and those in `passed`.
pub fn contained_environment(passed: &[String]) -> Environment {
    // Each is looked up by name, since Windows ignores the case of names.
    let names = yam_adapters::scrubbed().map(|(name, _)| name.to_owned()).chain(passed.iter().cloned());
    names.filter_map(|name| std::env::var(&name).ok().map(|value| (name, value))).collect()
}

pub struct Workspace {
    pub compiler: Compiler,
}

pub struct Compiled {
    pub diagnostics: Vec<Diagnostic>,
    /// The plan, if there is no error.
    pub plan: Option<Arc<Plan>>,
}

/// Why a command that needs a plan could not start.
pub enum ProjectError {
    Problem(Problem),
    Errors(Compiled),
}

impl From<Problem> for ProjectError {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl Compiled {
    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    pub fn exit(&self) -> Exit {
        match self.diagnostics.iter().any(|diagnostic| matches!(diagnostic.code, Code::Config | Code::Binding)) {
            true => Exit::USAGE,
            false if self.errors() > 0 => Exit::COMPILE_ERRORS,
            false => Exit::SUCCESS,
        }
    }
}

impl Workspace {
    /// The project at or above `folder`.
    pub fn open(folder: &Path) -> Result<Self, Problem> {
        Self::open_in(folder, environment())
    }

    /// As [`open`](Self::open), with the variables of another process.
    pub fn open_in(folder: &Path, variables: Environment) -> Result<Self, Problem> {
        let root = find_root(folder).ok_or_else(|| {
            let shown = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
            let message = if folder.exists() {
                format!("there is no yam.config.yaml in {} or above it", shown.display())
            } else {
                format!("there is no folder {}", shown.display())
            };
            let next = if !folder.exists() && folder.to_string_lossy().contains('=') {
                "if that is an input, put `--input` before it; each input needs its own"
            } else {
                "run `yam init` to start a project, or `yam init --example first` to try one"
            };
            Problem::usage("no-project", message, next)
        })?;
        Ok(Self { compiler: Compiler::open(&root, variables) })
    }

    pub fn root(&self) -> &Path {
        self.compiler.root()
    }

    /// A path that someone else supplies, if it is inside the project.
    pub fn contained(&self, written: &str) -> Result<PathBuf, Problem> {
        contained(self.root(), written)
    }

    /// Checks the project with all lints, and writes nothing.
    pub fn lint(&self) -> Compiled {
        Compiled { diagnostics: self.compiler.diagnostics(Strictness::Lint), plan: None }
    }

    /// Writes the plan to `out`, if given, unless there is an error.
    pub fn compile(&self, strictness: Strictness, out: Option<&Path>) -> Result<Compiled, Problem> {
        let mut compiled = Compiled { diagnostics: self.compiler.diagnostics(strictness), plan: None };
        compiled.plan = (compiled.errors() == 0).then(|| self.compiler.plan());
        if let Some((plan, out)) = compiled.plan.as_ref().zip(out) {
            disk::replace_with(&self.root().join(out), Keep::Shared, |file| plan.write(file))?;
            if out == Path::new(PLAN_PATH) {
                let inputs = json!({"inputHash": self.compiler.input_hash(), "at": Time::EPOCH});
                disk::replace(&self.root().join(PLAN_INPUTS_PATH), canonical::file_text(&inputs), Keep::Shared)?;
            }
        }
        Ok(compiled)
    }

    /// Whether the plan on disk was compiled from the files as they are now, or `None` if there is no plan.
    pub(crate) fn plan_is_current(&self) -> Option<bool> {
        self.root().join(PLAN_PATH).is_file().then(|| {
            let inputs = disk::read_text(&self.root().join(PLAN_INPUTS_PATH)).unwrap_or_default();
            serde_json::from_str::<serde_json::Value>(&inputs)
                .is_ok_and(|inputs| inputs["inputHash"] == self.compiler.input_hash())
        })
    }

    /// Compiles, and gathers what a run needs. With `keep_plan`, the plan on disk must be current and is left alone.
    pub fn project(&self, keep_plan: bool) -> Result<Project, ProjectError> {
        let unusable = |code, message| {
            Problem::new(Exit::COMPILE_ERRORS, code, message, "run `yam compile`, or leave out --no-check")
        };
        match keep_plan.then(|| self.plan_is_current()) {
            Some(None) => return Err(unusable("no-plan", "there is no plan yet").into()),
            Some(Some(false)) => {
                return Err(unusable("stale-plan", "the project has changed since the plan was compiled").into());
            }
            _ => {}
        }
        let compiled = self.compile(Strictness::Compile, (!keep_plan).then_some(Path::new(PLAN_PATH)))?;
        let Some(plan) = compiled.plan.clone() else { return Err(ProjectError::Errors(compiled)) };
        Ok(self.project_with(plan))
    }

    pub fn project_with(&self, plan: Arc<Plan>) -> Project {
        Project { plan, bindings: self.compiler.bindings(), ..self.project_without_flows() }
    }

    /// The configuration, the data and the requests, which is all that a live session needs.
    pub fn project_without_flows(&self) -> Project {
        let compiler = &self.compiler;
        Project {
            root: self.root().to_owned(),
            config: compiler.config().clone(),
            data: compiler.data().clone(),
            requests: compiler.requests(),
            child_environment: environment(),
            ..Project::default()
        }
    }

    /// The diagnostics with lines and columns.
    pub fn located(&self, diagnostics: &[Diagnostic]) -> Vec<Located> {
        let mut files: HashMap<&str, Lines> = HashMap::new();
        let mut located = Vec::new();
        for diagnostic in diagnostics {
            let lines = files
                .entry(&diagnostic.file)
                .or_insert_with(|| Lines::new(self.compiler.source(&diagnostic.file).unwrap_or_default()));
            let whole = Located::new(diagnostic, lines);
            let is_quotable = self.compiler.quotable(&diagnostic.file).is_some();
            located.push(if is_quotable { whole } else { Located { source: None, fixes: Vec::new(), ..whole } });
        }
        located
    }
}
