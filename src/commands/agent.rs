//! Serving an agent, and taking what it explored into the project.

use std::path::{Path, PathBuf};

use serde_json::json;
use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem, counted};
use yam_operations::{
    Hooks, ProposeRequest, Proposed, RunRequest, SessionOptions, Workspace, environment, new_run_id, probe_adapters,
};
use yam_sessions::{Limits, Recording, Setup};
use yam_transport::{Http, Transport};

use super::Ending;
use super::replay::{drive, supervise};
use crate::arguments::{Explore, Listening, Mcp, Proposal, TrajectoryCompile};
use crate::render::{self, Terminal, err, out, paint, plain, shell_word};

pub(super) fn transport(Listening { http, port, token, allow_origin }: Listening) -> Transport {
    let announce = |url: &str, token: &str| out(format!("yam-mcp listening url={url} token={token}"));
    if http {
        Transport::Http(Http { port: port.unwrap_or(0), token, origins: allow_origin, announce })
    } else {
        Transport::Stdio
    }
}

/// A host that is closed may hang up on its server, which then has to end as tidily as on any other signal.
async fn until_hangup<T>(job: impl Future<Output = T>, stop: &CancellationToken, listens: bool) -> T {
    let hung_up = async {
        if listens && yam_os::hangup().await.is_ok() {
            stop.cancel();
        }
        std::future::pending().await
    };
    tokio::select! {
        biased;
        never = hung_up => never,
        outcome = job => outcome,
    }
}

pub(super) fn serve(arguments: Mcp) -> Ending {
    serve_recording(arguments, None).map(|_| Exit::SUCCESS)
}

/// Gives the trajectory's path. `folder` holds the trajectories, from the project, if they do not go with the runs.
fn serve_recording(arguments: Mcp, folder: Option<&str>) -> Result<Option<PathBuf>, super::Halt> {
    let project = arguments.dir.or(arguments.workspace).filter(|dir| !dir.as_os_str().is_empty());
    let id = arguments.session.unwrap_or_else(new_run_id);
    let own = project.as_deref().map(Workspace::open).transpose()?.map(|workspace| {
        let folder = folder.unwrap_or(&workspace.compiler.config().run.output_dir);
        workspace.root().join(folder).join(&id).join("trajectory.jsonl")
    });
    let trajectory = arguments.trajectory.and_then(|path| std::path::absolute(path).ok()).or(own);
    let session = SessionOptions { allow_side_effects: arguments.allow_side_effects, ..arguments.application.into() };
    let options = yam_agent::Options {
        project,
        trajectory: trajectory.clone(),
        session,
        limits: Limits { programs: arguments.allow_program, allowances: arguments.allowed.into() },
        is_shared: arguments.shared,
        pass_env: arguments.pass_env,
    };
    let stop = Hooks::default().stop;
    let ends_with_its_terminal = !arguments.listening.http;
    let served = yam_agent::serve(options, transport(arguments.listening), stop.clone());
    supervise(until_hangup(served, &stop, ends_with_its_terminal), &stop, || true)?;
    Ok(trajectory)
}

pub(super) fn explore(terminal: Terminal, Explore { name, ui, mut server }: Explore) -> Ending {
    let dir = server.dir.take().or(server.workspace.take()).unwrap_or(".".into());
    if ui {
        return explore_by_hand(terminal, &dir, name, server);
    }
    let (file, terminal) = match server.trajectory.clone().filter(|file| file.exists()) {
        Some(file) => (Some(file), terminal),
        // Standard output is the protocol's.
        None => {
            (serve_recording(Mcp { dir: Some(dir.clone()), ..server }, Some(".yam/explore"))?, Terminal { json: false })
        }
    };
    propose_what_was_explored(terminal, &dir, file, name)
}

fn propose_what_was_explored(terminal: Terminal, dir: &Path, file: Option<PathBuf>, name: Option<String>) -> Ending {
    match file.filter(|file| file.exists()) {
        Some(file) => propose(
            terminal,
            dir,
            ProposeRequest {
                trajectory: file,
                session: None,
                name,
                out: "proposals".to_owned(),
                app: "proposed".to_owned(),
            },
        ),
        None => {
            err("No call had an intent, so there is nothing to propose.");
            Ok(Exit::SUCCESS)
        }
    }
}

fn explore_by_hand(terminal: Terminal, dir: &Path, name: Option<String>, server: Mcp) -> Ending {
    let root = Workspace::open(dir)?.root().to_owned();
    let own = root.join(".yam/explore").join(new_run_id()).join("trajectory.jsonl");
    let trajectory = server.trajectory.and_then(|path| std::path::absolute(path).ok()).unwrap_or(own);
    let setup = Setup {
        folder: root,
        has_project: true,
        recording: Recording::File(trajectory.clone()),
        limits: Some(Limits { programs: server.allow_program, allowances: server.allowed.into() }),
        ..Setup::of(&server.application.into(), environment())
    };
    let session = if server.shared { server.session } else { None };
    let options = yam_explorer::Options { setup, is_shared: server.shared, session, name: name.clone() };
    let announce =
        |url: &str, token: &str| err(format!("Open {}\nCtrl-C ends it.", paint::command(format!("{url}#{token}"))));
    let http =
        Http { port: server.listening.port.unwrap_or(0), token: server.listening.token, origins: Vec::new(), announce };
    let stop = CancellationToken::new();
    let served = yam_explorer::serve(options, http, stop.clone());
    match supervise(until_hangup(served, &stop, true), &stop, || true)? {
        Some(proposed) => Ok(show_proposed(terminal, &proposed)),
        None => propose_what_was_explored(terminal, dir, Some(trajectory), name),
    }
}

pub(super) fn compile_trajectory(
    terminal: Terminal,
    TrajectoryCompile { file, folder, name, session, out, app }: TrajectoryCompile,
) -> Ending {
    propose(terminal, &folder.dir, ProposeRequest { trajectory: file, session, name, out, app })
}

fn propose(terminal: Terminal, folder: &Path, mut request: ProposeRequest) -> Ending {
    request.trajectory = request.trajectory.canonicalize().unwrap_or(request.trajectory);
    Ok(show_proposed(terminal, &Workspace::open(folder)?.propose(&request)?))
}

fn show_proposed(terminal: Terminal, proposed: &Proposed) -> Exit {
    if !terminal.answered(proposed) {
        let doubts = proposed.review.iter().map(|doubt| format!("{}: {}", doubt.intent, doubt.why));
        doubts
            .chain(proposed.notes.iter().cloned())
            .for_each(|doubt| err(format!("{} {}", paint::wary("review:"), plain(&doubt))));
        err(format!("{} {}", paint::good("Proposed"), proposed.proposal));
        err(format!("Next: {}", paint::command(format!("yam proposal review {}", shell_word(&proposed.proposal)))));
    }
    Exit::SUCCESS
}

/// From here if there is such a file, and else from the project.
fn located(proposal: String) -> String {
    Path::new(&proposal).canonicalize().map_or(proposal, |path| path.to_string_lossy().into_owned())
}

pub(super) fn proposal(terminal: Terminal, command: Proposal) -> Ending {
    match command {
        Proposal::Review { proposal, folder } => {
            let review = Workspace::open(&folder.dir)?.review(&located(proposal))?;
            if !terminal.answered(&review) {
                review.diff.lines().for_each(|line| out(plain(line)));
                review
                    .diagnostics
                    .iter()
                    .for_each(|found| err(format!("{}:{}: {}", found.file, found.line, plain(&found.message))));
                let apply = format!("yam proposal apply {} --approve {}", shell_word(&review.proposal), review.sha256);
                err(format!(
                    "\nIt changes {}. {} To approve: {}",
                    counted(review.files.len(), "file"),
                    review.verdict(),
                    paint::command(apply)
                ));
            }
            Ok(if review.ok { Exit::SUCCESS } else { Exit::COMPILE_ERRORS })
        }
        Proposal::Verify { proposal, folder, allow_side_effects, allowed, session } => {
            let workspace = Workspace::open(&folder.dir)?;
            let (project, selection, review) = workspace.with_proposal(&located(proposal), allowed.into())?;
            let session = SessionOptions { allow_side_effects, is_guarded: true, ..session.into() };
            let request = RunRequest { session, selection, ..RunRequest::default() };
            let answer = drive(async |hooks| yam_operations::run(project, &request, hooks).await)?;
            workspace.note_verification(&review.sha256, &answer.summary)?;
            render::run_ending(&answer, "proposal verify");
            let exit = answer.summary.exit_code;
            terminal.answered(&json!({"ok": exit == Exit::SUCCESS, "runId": answer.summary.run_id, "sha256": review.sha256, "totals": answer.summary.totals}));
            Ok(exit)
        }
        Proposal::Apply { proposal, folder, approve } => {
            let applied = Workspace::open(&folder.dir)?.apply(&located(proposal), &approve)?;
            if !terminal.answered(&applied) {
                err(format!(
                    "{} {}. {} Next: {}",
                    paint::good("Applied"),
                    applied["story"],
                    applied["verified"].as_str().unwrap_or_default(),
                    paint::command("yam run")
                ));
            }
            Ok(Exit::SUCCESS)
        }
    }
}

pub(super) fn doctor(terminal: Terminal, folder: &Path) -> Ending {
    let adapters = supervise(async { Ok::<_, Problem>(probe_adapters().await) }, &Hooks::default().stop, || false)?;
    let checks = match Workspace::open(folder) {
        Ok(workspace) => workspace.doctor(adapters),
        Err(_) if folder == Path::new(".") => yam_operations::relevant_to(&Default::default(), adapters),
        Err(problem) => return Err(problem.into()),
    };
    if !terminal.answered(&json!({"checks": checks})) {
        for check in &checks {
            let fix = check
                .fix
                .as_ref()
                .map(|fix| format!("\n  {:12}  {} {fix}", "", paint::strong("next:")))
                .unwrap_or_default();
            out(format!(
                "{} {:12}  {}{fix}",
                if check.ok { paint::good("✓") } else { paint::bad("✗") },
                check.name,
                plain(&check.detail)
            ));
        }
    }
    Ok(if checks.iter().all(|check| check.ok) { Exit::SUCCESS } else { Exit::FAILED })
}
