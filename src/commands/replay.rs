//! The commands that drive an application.

use std::path::Path;
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};
use yam_formats::{Exit, Problem};
use yam_operations::{Hooks, PLAN_PATH, Project, RecordRequest, Refusal, RunRequest, Selection, Strictness, Workspace};

use super::{Ending, Halt};
use crate::arguments::{Record, Run};
use crate::render::{self, Progress, Terminal};

/// The compiler's database is dropped here, so that a long run does not carry it.
fn project(terminal: Terminal, folder: &Path, keep_plan: bool) -> Result<Project, Halt> {
    let workspace = Workspace::open(folder)?;
    workspace.project(keep_plan).map_err(|refusal| match refusal {
        Refusal::Problem(problem) => problem.into(),
        Refusal::Errors(compiled) => {
            super::project::report(terminal, &workspace, &compiled);
            Halt::Reported(compiled.exit())
        }
    })
}

/// Runs the job with live progress. The first interrupt asks it to stop between steps; the second abandons it.
fn drive<T>(job: impl AsyncFnOnce(&Hooks) -> Result<T, Problem>) -> Result<T, Problem> {
    let cannot_start =
        |error: std::io::Error| Problem::new(Exit::FAILED, "system", format!("cannot start: {error}"), "try again");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_start)?;
    let progress = Arc::new(Progress::default());
    let shown = progress.clone();
    let hooks = Hooks { progress: Arc::new(move |event| shown.show(&event)), ..Hooks::default() };
    let outcome = runtime.block_on(async {
        let (mut interrupt, mut terminate) = (
            signal(SignalKind::interrupt()).map_err(cannot_start)?,
            signal(SignalKind::terminate()).map_err(cannot_start)?,
        );
        let mut job = std::pin::pin!(job(&hooks));
        loop {
            tokio::select! {
                outcome = &mut job => return outcome,
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            if hooks.stop.is_cancelled() || !progress.has_started() {
                return Err(Problem::new(
                    Exit::FAILED,
                    "interrupted",
                    "the run was interrupted",
                    "any results so far are in its folder",
                ));
            }
            hooks.stop.cancel();
            progress.say("Stopping after the steps in flight. Press Ctrl-C again to stop at once.");
        }
    });
    progress.finish();
    outcome
}

pub(super) fn run(terminal: Terminal, arguments: Run) -> Ending {
    let project = project(terminal, &arguments.folder.dir, arguments.no_check)?;
    let request = RunRequest {
        session: arguments.session.into(),
        selection: arguments.choice.into(),
        workers: arguments.workers,
    };
    let answer = drive(async |hooks| yam_operations::run(project, &request, hooks).await)?;
    render::troubles(&answer.troubles, "run");
    render::run_summary(&answer);
    terminal.answered(&answer.summary);
    Ok(answer.summary.exit_code)
}

pub(super) fn record(terminal: Terminal, arguments: Record) -> Ending {
    let selection: Selection = arguments.choice.into();
    let is_chosen = arguments.all || arguments.rebind || arguments.gateway.is_some() || arguments.force_production;
    if !is_chosen && selection.flows.is_empty() && selection.stories.is_empty() && selection.tags.is_empty() {
        return Err(Problem::usage("usage", "say what to record", "pass --all, --flow or --story").into());
    }
    let project = project(terminal, &arguments.folder.dir, false)?;
    let request = RecordRequest {
        session: arguments.session.into(),
        selection,
        rebind: arguments.rebind,
        force_production: arguments.force_production,
    };
    let answer = drive(async |hooks| yam_operations::record(project, &request, hooks).await)?;
    // The plan says which targets are bound.
    Workspace::open(&arguments.folder.dir)?.compile(Strictness::Compile, Some(Path::new(PLAN_PATH)))?;
    render::troubles(&answer.troubles, "record");
    render::record_summary(&answer);
    terminal.answered(&answer.report);
    Ok(answer.exit)
}
