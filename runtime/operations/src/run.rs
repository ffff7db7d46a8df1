//! `yam run`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use yam_executor::{Hooks, Project, new_run_id};
use yam_formats::disk::{self, Keep};
use yam_formats::run::{LastRun, StepResult, Summary};
use yam_formats::{Problem, canonical};

use crate::selection::Selection;
use crate::session::{SessionOptions, Stage, plan_run};

pub(crate) const LAST_RUN_PATH: &str = ".yam/last-run";

#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    pub session: SessionOptions,
    pub selection: Selection,
    pub workers: Option<NonZeroUsize>,
}

pub struct RunAnswer {
    pub summary: Summary,
    /// From the project, where it lies inside it.
    pub directory: String,
    /// The steps that failed or healed.
    pub troubles: Vec<StepResult>,
}

pub async fn run(mut project: Project, request: &RunRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    request.session.apply(&mut project.config)?;
    project.config.run.workers = request.workers.or(project.config.run.workers);
    let flows = request.selection.resolve(&project)?;
    let (id, directory) = run_directory(&project, request.session.run_id.as_deref())?;
    let run = plan_run(&project, &request.session, flows, id, project.root.join(&directory))?;
    let stage = Stage::set(&mut project).await?;
    clear(&run.directory);
    let last = LastRun { run_id: run.id.clone(), directory: directory.to_string_lossy().into_owned() };
    disk::replace(&project.root.join(LAST_RUN_PATH), canonical::file_text(&last), Keep::Shared)?;
    let outcome = stage.play(&project, &run, hooks).await?;
    Ok(RunAnswer { summary: outcome.summary, directory: last.directory, troubles: outcome.troubles })
}

/// The run's id, and its folder from the project.
pub(crate) fn run_directory(project: &Project, wanted_id: Option<&str>) -> Result<(String, PathBuf), Problem> {
    let id = wanted_id.map_or_else(new_run_id, str::to_owned);
    if id.is_empty() || id.starts_with('.') || !id.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
        return Err(Problem::usage(
            "bad-run-id",
            format!("\"{id}\" cannot be a run's id"),
            "use letters, digits, `.`, `_` and `-`",
        ));
    }
    let directory = Path::new(&project.config.run.output_dir).join(&id);
    if project.root.join(&directory).join("checkpoints").exists() {
        return Err(Problem::usage(
            "run-exists",
            format!("{} holds a run that can be resumed", directory.display()),
            "choose another --run-id",
        ));
    }
    Ok((id, directory))
}

/// Removes what an earlier run of the same name left, so that none of it is taken for this run's.
pub(crate) fn clear(directory: &Path) {
    for folder in ["screenshots", "downloads"] {
        let _ = std::fs::remove_dir_all(directory.join(folder));
    }
    let _ = std::fs::remove_file(directory.join("summary.json"));
}
