//! `yam run --watch`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use yam_formats::{Exit, Problem};
use yam_operations::{Hooks, ProjectError, Reruns, RunRequest, Watch, Workspace};

use super::Ending;
use super::editing::SETTLING;
use super::replay::supervise;
use crate::render::{self, Progress, Terminal, err, paint};

enum Cue {
    Changed(Vec<PathBuf>),
    RunAll,
}

/// It ends with the exit code of its last run.
pub(super) fn watch(terminal: Terminal, folder: &Path, request: &RunRequest) -> Ending {
    let mut workspace = Workspace::open(folder)?;
    let (sender, mut cues) = unbounded_channel();
    let has_keys = listen_for_enter(sender.clone());
    let mut watch = Watch::new(workspace.root(), move |paths| drop(sender.send(Cue::Changed(paths))))?;
    let hooks = Hooks::default();
    let mut reruns = Reruns::default();
    let mut exit = Exit::SUCCESS;
    let mut pending = vec![Cue::RunAll];
    let job = async {
        loop {
            let mut changed = Vec::new();
            let mut is_due = false;
            for cue in pending.drain(..) {
                match cue {
                    Cue::Changed(paths) => changed.extend(paths),
                    Cue::RunAll => {
                        reruns.forget();
                        is_due = true;
                    }
                }
            }
            is_due |= watch.follow(&mut workspace.compiler, &changed)?;
            if is_due {
                exit = run_once(terminal, &workspace, &mut reruns, request, &hooks).await.unwrap_or(exit);
                let keys = if has_keys { "Enter runs all flows, and Ctrl-C ends it." } else { "Ctrl-C ends it." };
                err(paint::faint(format!("Watching for changes. {keys}")));
            }
            let Some(Some(first)) = hooks.stop.run_until_cancelled(cues.recv()).await else { break };
            tokio::time::sleep(SETTLING).await;
            pending.extend([first].into_iter().chain(std::iter::from_fn(|| cues.try_recv().ok())));
        }
        reruns.end().await;
        Ok::<_, Problem>(exit)
    };
    Ok(supervise(job, &hooks.stop, || true)?)
}

fn listen_for_enter(cues: UnboundedSender<Cue>) -> bool {
    let is_terminal = std::io::stdin().is_terminal();
    if is_terminal {
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| cues.send(Cue::RunAll))
        });
    }
    is_terminal
}

/// Gives no exit code if there was nothing to run. A problem is only shown, since the next edit may mend it.
async fn run_once(
    terminal: Terminal,
    workspace: &Workspace,
    reruns: &mut Reruns,
    request: &RunRequest,
    hooks: &Hooks,
) -> Option<Exit> {
    let progress = Arc::new(Progress::new(false));
    let shown = progress.clone();
    let hooks = Hooks { progress: Arc::new(move |event| shown.show(&event)), ..hooks.clone() };
    let answer = match workspace.project(false) {
        Ok(project) => reruns.run(project, request, &hooks).await,
        Err(ProjectError::Problem(problem)) => Err(problem),
        Err(ProjectError::Errors(compiled)) => {
            super::project::report(terminal, workspace, &compiled);
            return Some(compiled.exit());
        }
    };
    progress.finish();
    match answer {
        Ok(Some(answer)) => {
            render::run_ending(&answer, "run");
            terminal.answered(&answer.summary);
            Some(answer.summary.exit_code)
        }
        Ok(None) => {
            err("That change touches no flow.");
            None
        }
        Err(problem) => {
            terminal.problem(&problem);
            Some(problem.exit)
        }
    }
}
