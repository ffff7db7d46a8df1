//! `yam run`.

use std::num::NonZeroUsize;
use std::path::Path;

use yam_executor::{Hooks, Project, Resume, Run};
use yam_formats::checkpoint::Values;
use yam_formats::disk::{self, Keep};
use yam_formats::run::{Behavior, LastRun, StepResult, Summary};
use yam_formats::{Problem, canonical};

use crate::selection::Selection;
use crate::session::{SessionOptions, Stage};
use yam_formats::past::LAST_RUN_PATH;

#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    pub session: SessionOptions,
    pub selection: Selection,
    pub workers: Option<NonZeroUsize>,
    /// Looks again for an element that its binding no longer finds.
    pub heal: bool,
    /// Replaces the selection.
    pub resume: Option<Resumption>,
}

#[derive(Clone, Debug)]
pub struct Resumption {
    pub run_id: String,
    /// A step's id.
    pub from: Option<String>,
}

impl Resumption {
    pub(crate) fn prepare(&self, project: &Project, session: &SessionOptions) -> Result<Run, Problem> {
        // A summary shows the run as its folder.
        let id = Path::new(&self.run_id).file_name().and_then(|name| name.to_str()).unwrap_or(&self.run_id);
        let resume = Resume::open(project, id, self.from.as_deref())?;
        session.named(Run::resuming(project, resume, session.inputs.clone(), &crate::environment())?)
    }
}

pub struct RunAnswer {
    pub summary: Summary,
    /// From the project, where it lies inside it.
    pub directory: String,
    /// The steps that failed or healed.
    pub troubles: Vec<StepResult>,
    /// A workflow's, with secrets left in.
    pub outputs: Values,
}

pub async fn run(mut project: Project, request: &RunRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    request.session.apply(&mut project.config)?;
    project.config.run.workers = request.workers.or(project.config.run.workers);
    project.config.heal.on_fail |= request.heal;
    let run = match &request.resume {
        Some(resume) => resume.prepare(&project, &request.session)?,
        None => request.session.prepare(&project, Behavior::Test, request.selection.resolve(&project)?)?,
    };
    if run.behavior != Behavior::Test {
        return Err(Problem::usage("cannot-resume", "that run was not a test", "resume it with `yam workflow run`"));
    }
    perform(project, run, hooks).await
}

pub(crate) async fn perform(mut project: Project, run: Run, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    let stage = Stage::set(&mut project).await?;
    clear(&run.directory);
    let directory = Path::new(&project.config.run.output_dir).join(&run.id).to_string_lossy().into_owned();
    let last = LastRun { run_id: run.id.clone(), directory };
    let point_to_it = || disk::replace(&project.root.join(LAST_RUN_PATH), canonical::file_text(&last), Keep::Shared);
    point_to_it()?;
    let outcome = stage.play(&project, &run, hooks).await?;
    // An editor that watches the file reads the results now.
    point_to_it()?;
    let outputs = outcome.own_outputs(&outcome.outputs);
    Ok(RunAnswer { summary: outcome.summary, directory: last.directory, troubles: outcome.troubles, outputs })
}

/// Removes what an earlier run of the same name left, so that none of it is taken for this run's.
pub(crate) fn clear(directory: &Path) {
    for folder in ["screenshots", "downloads"] {
        let _ = std::fs::remove_dir_all(directory.join(folder));
    }
    let _ = std::fs::remove_file(directory.join("summary.json"));
}
