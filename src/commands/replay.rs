//! The commands that drive an application.

use std::path::Path;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem};
use yam_operations::{Hooks, Project, ProjectError, RunRequest, SessionOptions, Workspace};
use yam_os::StopSignals;

use super::{Ending, Halt};
use crate::arguments::{HostName, Run};
use crate::render::{self, Progress, Terminal};

/// The compiler's database is dropped here, so that a long run does not carry it.
pub(super) fn project(terminal: Terminal, folder: &Path, keep_plan: bool) -> Result<Project, Halt> {
    let workspace = Workspace::open(folder)?;
    workspace.project(keep_plan).map_err(|refusal| match refusal {
        ProjectError::Problem(problem) => problem.into(),
        ProjectError::Errors(compiled) => {
            super::project::report(terminal, &workspace, &compiled);
            Halt::Reported(compiled.exit())
        }
    })
}

/// Runs the job with live progress.
pub(super) fn drive<T>(job: impl AsyncFnOnce(&Hooks) -> Result<T, Problem>) -> Result<T, Problem> {
    drive_with(Hooks::default(), job)
}

pub(super) fn drive_with<T>(hooks: Hooks, job: impl AsyncFnOnce(&Hooks) -> Result<T, Problem>) -> Result<T, Problem> {
    let progress = Arc::new(Progress::new(hooks.debugger.is_some()));
    let shown = progress.clone();
    let hooks = Hooks { progress: Arc::new(move |event| shown.show(&event)), ..hooks };
    let outcome = supervise(job(&hooks), &hooks.stop, || {
        let notice = "Stopping after the steps in flight. Press Ctrl-C again to stop at once.";
        progress.has_started().then(|| progress.say(notice)).is_some()
    });
    progress.finish();
    outcome
}

/// The first interrupt asks the job to stop, if it `can_stop` yet; the second abandons it.
pub(super) fn supervise<T>(
    job: impl Future<Output = Result<T, Problem>>,
    stop: &CancellationToken,
    can_stop: impl Fn() -> bool,
) -> Result<T, Problem> {
    let cannot_start =
        |error: std::io::Error| Problem::new(Exit::FAILED, "system", format!("cannot start: {error}"), "try again");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_start)?;
    let outcome = runtime.block_on(async {
        let mut signals = StopSignals::listen().map_err(cannot_start)?;
        let mut job = std::pin::pin!(job);
        loop {
            tokio::select! {
                outcome = &mut job => return outcome,
                () = signals.next() => {}
            }
            if stop.is_cancelled() || !can_stop() {
                return Err(Problem::new(
                    Exit::FAILED,
                    "interrupted",
                    "the run was interrupted",
                    "any results so far are in its folder",
                ));
            }
            stop.cancel();
        }
    });
    // A read of standard input, or a name lookup, cannot be cancelled and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

pub(super) fn run(terminal: Terminal, arguments: Run) -> Ending {
    let is_hosted = arguments.host == HostName::Playwright;
    if is_hosted && arguments.resume.resume.is_some() || !is_hosted && !arguments.host_options.is_empty() {
        let message = "options after -- need `--host playwright`, and --resume cannot have it";
        return Err(Problem::usage("bad-host", message, "leave one of them out").into());
    }
    let request = RunRequest {
        session: SessionOptions {
            allow_side_effects: arguments.allow_side_effects,
            updates_baselines: arguments.update_baselines,
            ..arguments.session.into()
        },
        selection: arguments.choice.into(),
        last_failed: arguments.last_failed,
        shard: arguments.shard,
        workers: arguments.workers,
        heal: arguments.heal,
        trace: arguments.trace,
        retries: arguments.retries,
        fail_fast: arguments.fail_fast,
        playwright: is_hosted.then_some(arguments.host_options),
        resume: arguments.resume.into(),
    };
    if arguments.watch {
        return super::watch::watch(terminal, &arguments.folder.dir, &request);
    }
    let project = project(terminal, &arguments.folder.dir, arguments.no_check)?;
    if arguments.debug || !arguments.breakpoints.is_empty() {
        return super::prompt::debug(terminal, project, &request, arguments.breakpoints);
    }
    let job = async |hooks: &Hooks| yam_operations::run(project, &request, hooks).await;
    // A host shows the progress itself.
    let quiet = Hooks::default();
    let answer = if is_hosted { supervise(job(&quiet), &quiet.stop, || true) } else { drive(job) }?;
    render::run_ending(&answer, "run");
    terminal.answered(&answer.summary);
    Ok(answer.summary.exit_code)
}
