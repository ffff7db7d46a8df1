//! `yam record`, `yam heal` and `yam login`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem, counted};
use yam_operations::{
    GatewayName, HealRequest, Hooks, LiveFlow, LoginRequest, PLAN_PATH, RecordRequest, Selection, SessionOptions,
    Strictness, Workspace,
};

use super::Ending;
use super::replay::{drive, drive_with, project, supervise};
use crate::arguments::{Heal, HostName, Login, Record};
use crate::prompt::AskingAboutRefusals;
use crate::render::{self, Terminal, err, paint, plain};

/// The plan says which targets are bound.
pub(super) fn recompile(folder: &Path) -> Result<(), Problem> {
    Workspace::open(folder)?.compile(Strictness::Compile, Some(Path::new(PLAN_PATH))).map(drop)
}

pub(super) fn record(terminal: Terminal, arguments: Record) -> Ending {
    let Record { folder, all, rebind, gateway, name, force_production, update_baselines, save_har, .. } = arguments;
    let Record { choice, session, host, host_options, .. } = arguments;
    let playwright = (host == HostName::Playwright).then_some(host_options);
    let selection: Selection = choice.into();
    let session = SessionOptions { updates_baselines: update_baselines, ..session.into() };
    let is_chosen = all
        || rebind
        || playwright.is_some()
        || gateway.is_some()
        || update_baselines
        || save_har.is_some()
        || force_production && name.is_none();
    if !is_chosen && selection == Selection::default() {
        return capture(terminal, &folder.dir, name, &session);
    }
    let project = project(terminal, &folder.dir, false)?;
    let gateway = gateway.as_deref().and_then(GatewayName::parse).unwrap_or_default();
    let configured = project.config.run.har.clone().unwrap_or("requests.har".to_owned());
    let har_path = save_har.map(|path| if path.is_empty() { configured } else { path });
    let request =
        RecordRequest { questions: None, gateway, session, selection, rebind, force_production, har_path, playwright };
    let mut hooks = Hooks::default();
    let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    if gateway == GatewayName::Local && is_attended && request.playwright.is_none() {
        let flow = LiveFlow::new(Workspace::open(&folder.dir)?, None);
        let is_browser_visible = request.session.headed || !project.config.run.headless;
        let asking = AskingAboutRefusals::new(flow, is_browser_visible, hooks.stop.clone());
        hooks.picker = Some(asking.picker.clone());
        hooks.debugger = Some(Arc::new(asking));
    }
    let answer = drive_with(hooks, async |hooks| yam_operations::record(project, &request, hooks).await)?;
    recompile(&folder.dir)?;
    render::troubles(&answer.troubles, "record");
    render::record_summary(&answer);
    terminal.answered(&answer.report);
    Ok(answer.exit)
}

fn read_line() -> Option<String> {
    std::io::stdin().lines().next()?.ok()
}

fn capture(terminal: Terminal, folder: &Path, name: Option<String>, session: &SessionOptions) -> Ending {
    project(terminal, folder, false)?;
    let is_attended = std::io::stdin().is_terminal();
    let asked = || {
        err(
            "What will you do? Give the story a name, or press Ctrl-C and run `yam record --all` to bind written flows.",
        );
        read_line().filter(|name| !name.trim().is_empty())
    };
    let next = "pass --all to bind the written flows, or --name to write a new one from what you do in a browser";
    let name = name
        .or_else(|| is_attended.then(asked).flatten())
        .ok_or_else(|| Problem::usage("usage", "say what to record", next))?;
    let mut workspace = Workspace::open(folder)?;
    let stop = CancellationToken::new();
    err(format!("Use the browser that opens. To end, {}.\n", how_to_finish(&stop)));
    let tell =
        |line: &str| err(format!("  {}", if line.starts_with("//") { paint::wary(plain(line)) } else { plain(line) }));
    let answer = supervise(workspace.capture(&name, session, &tell, &stop), &stop, || true)?;
    recompile(folder)?;
    render::capture_summary(&answer);
    terminal.answered(&answer);
    Ok(Exit::SUCCESS)
}

pub(super) fn heal(terminal: Terminal, arguments: Heal) -> Ending {
    let Heal { mut folder, run, apply, no_model, allow_side_effects, project: named, runs, store, session } = arguments;
    folder.dir = named.unwrap_or(folder.dir);
    let project = project(terminal, &folder.dir, false)?;
    super::bindings::ensure_own_store(&store, &project.root, &project.config.bindings.dir)?;
    let session = SessionOptions { allow_side_effects, out: runs.or(session.out.clone()), ..session.into() };
    let request = HealRequest { session, run, apply, use_model: no_model.then_some(false) };
    let answer = drive(async |hooks| yam_operations::heal(project, &request, hooks).await)?;
    recompile(&folder.dir)?;
    render::troubles(&answer.troubles, "run");
    render::heal_summary(&answer.report);
    terminal.answered(&answer.report);
    Ok(answer.exit)
}

pub(super) fn login(terminal: Terminal, arguments: Login) -> Ending {
    let Login { folder, url, user, application } = arguments;
    project(terminal, &folder.dir, false)?;
    let workspace = Workspace::open(&folder.dir)?;
    let request = LoginRequest { session: application.into(), url, user };
    let finish = CancellationToken::new();
    err(format!("Sign in in the browser that opens. Then {}.", how_to_finish(&finish)));
    let answer = supervise(workspace.login(&request, &finish), &CancellationToken::new(), || false)?;
    let (cookies, sites) = (counted(answer.cookies, "cookie"), counted(answer.origins, "site"));
    err(format!("{}  {cookies} and the storage of {sites}, in {}", paint::good("Saved"), plain(&answer.file)));
    err("Whoever has that file is signed in, so keep it out of version control.");
    if let Some(key) = &answer.unset_key {
        err(format!("Next: set {} to {} in yam.config.yaml", paint::command(key), plain(&answer.file)));
    }
    terminal.answered(&answer);
    Ok(Exit::SUCCESS)
}

/// In a terminal, Enter cancels the token. Says what the person can do.
fn how_to_finish(finish: &CancellationToken) -> &'static str {
    if !std::io::stdin().is_terminal() {
        return "click Finish there";
    }
    let finish = finish.clone();
    std::thread::spawn(move || read_line().map(|_| finish.cancel()));
    "click Finish there or press Enter here"
}
