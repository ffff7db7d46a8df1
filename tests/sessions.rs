//! What a session starts with, what it shares, and whose browser it is in.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Done, Project, Site, eventually, kill, processes_with};

const SHOWS_STATE: &str = "<script>document.title = `[${document.cookie}] [${localStorage.user ?? ''}]`</script>";

fn project(site: &Site, config: &str, fixture: &str) -> Project {
    let project = Project::new(fixture);
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\n{config}", site.url));
    project
}

#[test]
fn flows_run_side_by_side_and_share_nothing() {
    // Each flow's page loads only once both have asked for theirs.
    let meeting = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let meet = async move || axum::response::Html(meeting.wait().await.is_leader().to_string() + SHOWS_STATE);
    let site = Site::new(axum::Router::new().route("/meet", axum::routing::get(meet)).fallback(async || "empty"));
    let flow = |name: &str| {
        format!(
            "//- flows/{name}.flow\nscenario: {name}\nGo to \"/\"\nRun the script \"document.cookie = '{name}=1'; localStorage.user = '{name}'\"\n\
             Go to \"/meet\"\nThe page title should be \"[{name}=1] [{name}]\"\n"
        )
    };
    project(&site, "", &(flow("a") + &flow("b"))).succeeds(&["run", "--workers", "2"]);
}

#[test]
fn the_sign_in_story_runs_once_for_every_flow() {
    let site = Site::of_pages(&[
        ("/in", "<script>document.cookie = 'session=s1'; localStorage.user = 'mina'</script>"),
        ("/me", SHOWS_STATE),
    ]);
    let checks = "Go to \"/me\"\nThe page title should be \"[session=s1] [mina]\"\nRun the script \"localStorage.user = 'other'\"\n";
    // Signing in ends on another origin, so its storage is not simply that of the last page.
    let elsewhere = site.url.replace("127.0.0.1", "localhost");
    let fixture = format!(
        "//- flows/in.flow\nstory: Sign in\nGo to \"/in\"\nGo to \"{elsewhere}\"\n//- flows/a.flow\nscenario: A\n{checks}//- flows/b.flow\nscenario: B\n{checks}"
    );
    let project = project(&site, "run: {signIn: Sign in, workers: 1}", &fixture);
    project.succeeds(&["run"]);
    assert_eq!(site.requests("GET /in").len(), 1);

    project.write("flows/in.flow", "story: Sign in\nRun the script \"throw 'locked out'\"");
    project.yam(&["run"]).exits(1);
    assert_eq!(project.statuses()[..2], ["Sign in#1: failed script", "A#1: skipped"]);
}

#[test]
fn a_storage_state_is_loaded_without_a_request() {
    let site = Site::of_pages(&[("/me", SHOWS_STATE)]);
    let project = project(
        &site,
        "",
        "//- flows/a.flow\nscenario: A\nGo to \"/me\"\nThe page title should be \"[session=s2] [ola]\"",
    );
    let cookie = json!({"name": "session", "value": "s2", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": false, "secure": false, "sameSite": "Lax"});
    let origin = json!({"origin": site.url, "localStorage": [{"name": "user", "value": "ola"}]});
    project.write("state.json", json!({"cookies": [cookie], "origins": [origin]}).to_string());
    project.succeeds(&["run", "--storage-state", "state.json"]);
    assert_eq!(
        site.requests("GET").into_iter().filter(|request| !request.contains("favicon")).collect::<Vec<_>>(),
        ["GET /me"]
    );
    project.yam(&["run", "--storage-state", "missing.json"]).exits(64).says("missing.json");
}

#[test]
fn an_attached_browser_keeps_its_cookies_and_is_left_running() {
    let site = Site::of_pages(&[
        ("/own", "<script>document.cookie = 'own=1'; setInterval(() => fetch('/alive'), 50)</script>"),
        ("/me", "<a href=/popup target=_blank>More</a><script>document.title = document.cookie</script>"),
    ]);
    let steps = "Go to \"/me\"\nThe page title should be \"own=1\"\nClick the More link\nSwitch to the new tab\nThe URL should be \"/popup\"\nClose the other tabs";
    let project = project(&site, "", &format!("//- flows/a.flow\nscenario: A\n{steps}"));
    let profile = project.home().join("profile");
    let mut command = project.program("chromium");
    command.args([
        "--headless",
        "--remote-debugging-port=0",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    command.args([
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--disable-background-timer-throttling",
    ]);
    command
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()));
    let mut browser =
        command.arg(format!("{}/own", site.url)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("its own tab has loaded", || !site.requests("GET /alive").is_empty());
    let port = std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap().lines().next().unwrap().to_owned();

    let project = project.with_env("YAM_CDP_URL", &format!("http://127.0.0.1:{port}"));
    let outcomes = [project.yam(&["record", "--all"]), project.yam(&["run"])];
    let beats = site.requests("GET /alive").len();
    eventually("its own tab is heard from again", || site.requests("GET /alive").len() > beats);
    processes_with(&profile).into_iter().for_each(|(pid, _)| kill(pid, Signal::KILL));
    browser.wait().unwrap();
    outcomes.into_iter().for_each(|done| drop(done.exits(0)));
    project.yam(&["run"]).exits(1).says("cannot attach");
}

#[test]
fn a_headed_run_opens_a_real_window() {
    let steps = "Click the Save button\nRun the script \"navigator.userAgent\" and remember the result as agent\n{agent} should not contain \"Headless\"";
    let project =
        Project::on_page("<button>Save</button>", steps).with_env("DISPLAY", "").with_env("WAYLAND_DISPLAY", "");
    project.write("yam.config.yaml", "app: {serve: site}");
    assert_eq!(project.yam(&["run", "--headed", "--json"]).exits(1).json()["code"], "no-display");
    let mut under_xvfb = project.program("xvfb-run");
    Done::of(under_xvfb.args(["-a", env!("CARGO_BIN_EXE_yam"), "record", "--all", "--headed"]).spawn().unwrap())
        .exits(0);
}

#[test]
fn the_browser_gets_no_credentials_from_the_environment() {
    let project = Project::on_page("", "Go to \"/\"").with_env("CLOUD_TOKEN", "t0ken");
    project.write("browser", "#!/bin/sh\nenv > browser.env\nexec chromium-headless-shell \"$@\"\n");
    std::fs::set_permissions(project.path("browser"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let project = project.with_env("YAM_BROWSER", "./browser");
    project.succeeds(&["run"]);
    assert!(project.read("browser.env").contains("PATH=") && !project.read("browser.env").contains("t0ken"));
}
