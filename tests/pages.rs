//! Hard pages: each folder of `fixtures/pages` is a test of its own name, as in `scripts/test hover-menu`.
//!
//! `case.flow` is recorded in the headless shell, and replayed in one browser, or with `EVERY_BROWSER=1` in each. The page
//! must never report a wrong action. Comments in the flow say how it must end:
//!
//! - `# expect: pass`, or `# expect: fail REASON`, where REASON is part of the failure's message.
//! - `# says: TEXT`: the replay prints this.
//! - `# firefox refuses: TEXT`: there it must fail, with a message that has the text.
//! - `# replay with: name=value`: an input for the replay alone.
//!
//! Where there is a `changed.html`, the recording must pass, and the replay gets that in place of `index.html`.

#![allow(clippy::unwrap_used)]

#[allow(dead_code, unused_imports, reason = "the other tests use the rest")]
mod support;

use std::convert::Infallible;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get};
use axum::{Router, extract};
use libtest_mimic::{Arguments, Failed, Trial};
use tower_http::services::ServeDir;

use crate::support::{Done, Project, Site, repository, tool};

const SHELL: &str = "chromium-headless-shell";
const FIREFOX: &str = "firefox-esr";

fn main() -> ExitCode {
    let folders = std::fs::read_dir(repository("fixtures/pages")).unwrap().flatten();
    let mut names: Vec<String> = folders
        .filter(|folder| folder.path().is_dir())
        .map(|folder| folder.file_name().into_string().unwrap())
        .collect();
    names.sort();
    let trial = |(place, name): (usize, String)| Trial::test(name.clone(), move || try_page(&name, replayers(place)));
    let trials = names.into_iter().enumerate().map(trial);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// The browsers that replay the page at that place in the alphabet.
fn replayers(place: usize) -> &'static [&'static str] {
    match place % 12 {
        _ if std::env::var_os("EVERY_BROWSER").is_some() => &[SHELL, "chromium", FIREFOX],
        0 | 6 => &["chromium"],
        3 => &[FIREFOX],
        _ => &[SHELL],
    }
}

fn try_page(name: &str, replayers: &[&str]) -> Result<(), Failed> {
    let folder = repository("fixtures/pages").join(name);
    let flow = std::fs::read_to_string(folder.join("case.flow"))?;
    let directive = |start: &str| flow.lines().find_map(|line| line.strip_prefix(start)).map(str::trim);
    let reason = directive("# expect: fail");
    if reason == Some("") {
        return Err("a page that must fail has to name the reason".into());
    }

    let is_changed = Arc::new(AtomicBool::new(false));
    let site = serve(name, is_changed.clone());
    let project = project_for(&folder, &site, if reason.is_some() { 3000 } else { 20_000 })?;
    let yam = |browser: &str, arguments: &[&str]| -> Result<Done, Failed> {
        let done = Done::of(project.command(arguments).env("YAM_BROWSER", browser).spawn()?);
        match site.requests("GET /wrong/").first() {
            Some(wrong) => {
                Err(format!("`{}` in {browser} made a wrong action: {wrong}\n{}", arguments[0], done.stderr).into())
            }
            None => Ok(done),
        }
    };

    let changes = folder.join("changed.html").exists();
    let recorded = yam(SHELL, &["record", "--all"])?;
    match reason {
        Some(reason) if !changes => expect(&recorded, &[4, 5], &[reason])?,
        _ => expect(&recorded, &[0], &[""])?,
    }

    is_changed.store(changes, Ordering::Relaxed);
    let refusal = directive("# firefox refuses:");
    let mut run = vec!["run"];
    run.extend(directive("# replay with:").into_iter().flat_map(|input| ["--input", input]));
    for browser in replayers {
        let replayed = yam(browser, &run)?;
        match reason {
            _ if *browser == FIREFOX && refusal.is_some() => expect(&replayed, &[1], &[refusal.unwrap_or_default()])?,
            Some(reason) if changes => expect(&replayed, &[1], &[reason])?,
            // A step that failed while it was recorded may have left no binding to replay.
            Some(reason) => expect(&replayed, &[1], &[reason, "has not been recorded"])?,
            None => expect(&replayed, &[0], &[directive("# says:").unwrap_or_default()])?,
        }
    }
    Ok(())
}

fn expect(done: &Done, codes: &[i32], one_of: &[&str]) -> Result<(), Failed> {
    if codes.contains(&done.code) && one_of.iter().any(|text| done.stderr.contains(text)) {
        return Ok(());
    }
    Err(format!("expected exit {codes:?} and {one_of:?}, but got exit {}\n{}", done.code, done.stderr).into())
}

fn project_for(folder: &Path, site: &Site, step_timeout_ms: u32) -> std::io::Result<Project> {
    let project = Project::empty();
    let configuration = format!("app: {{baseUrl: '{}'}}\nrun: {{stepTimeoutMs: {step_timeout_ms}}}", site.url);
    project.write("yam.config.yaml", configuration);
    project.write("flows/case.flow", std::fs::read(folder.join("case.flow"))?);
    for file in std::fs::read_dir(folder)? {
        let path = file?.path();
        if path.extension().is_some_and(|end| end == "txt" || end == "csv") {
            let upload = path.strip_prefix(repository("fixtures/pages")).unwrap();
            project.write(upload.to_str().unwrap(), std::fs::read(&path)?);
        }
    }
    Ok(project)
}

/// Besides the pages: `/wait/MS` answers late, `/drip/MS` sends its body late, `/status/CODE` answers with that code,
/// and `/npm` has the real editors.
fn serve(name: &str, is_changed: Arc<AtomicBool>) -> Site {
    let folder = repository("fixtures/pages").join(name);
    let index = async move || {
        let file = if is_changed.load(Ordering::Relaxed) { "changed.html" } else { "index.html" };
        Html(std::fs::read(folder.join(file)).unwrap())
    };
    let wait = async |extract::Path(ms)| tokio::time::sleep(Duration::from_millis(ms)).await;
    let drip = async |extract::Path(ms)| {
        Body::from_stream(futures_util::stream::once(async move {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            Ok::<_, Infallible>("Card declined")
        }))
    };
    let status = async |extract::Path(code)| (StatusCode::from_u16(code).unwrap(), Html("<title>Trouble</title>Sorry"));
    let routes = Router::new()
        .route(&format!("/{name}/index.html"), get(index))
        .route("/wait/{ms}", any(wait))
        .route("/drip/{ms}", any(drip))
        .route("/status/{code}", any(status))
        .nest_service("/npm", ServeDir::new(tool("node_modules")))
        .fallback_service(ServeDir::new(repository("fixtures/pages")));
    Site::new(routes)
}
