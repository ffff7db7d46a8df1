//! When the page, the browser or the run itself breaks: the step fails in its time with the right class, other flows
//! go on, the results so far are on disk, and nothing is left running.

use std::process::Child;

use rustix::process::Signal;

use crate::support::{Done, Project, Site, eventually, kill, processes_with};

const HEALTHY: &str = "scenario: Healthy\nGo to \"/\"\nThe page title should be \"Empty\"";

/// The troubled flow runs first, then a healthy one in the same browser.
pub(crate) fn project(site: &Site, steps: &str, timeout: u32) -> Project {
    let project = Project::new(&format!("//- flows/a.flow\nscenario: A\n{steps}\n//- flows/b.flow\n{HEALTHY}"));
    project.write(
        "yam.config.yaml",
        format!("app: {{baseUrl: '{}'}}\nrun: {{workers: 1, stepTimeoutMs: {timeout}}}", site.url),
    );
    project
}

#[track_caller]
pub(crate) fn assert_ends(project: &Project, troubled: &[&str]) {
    assert_eq!(project.statuses(), [troubled, &["Healthy#1: passed", "Healthy#2: passed"]].concat());
    assert_nothing_is_left(project);
}

#[track_caller]
pub(crate) fn assert_nothing_is_left(project: &Project) {
    eventually("every process is gone", || processes_with(project.home()).is_empty());
    assert_eq!(std::fs::read_dir(project.temporary()).unwrap().count(), 0);
}

/// A run whose second step is waiting for a page that says so to the server.
fn waiting_run(site: &Site) -> (Project, Child) {
    waiting(project(site, "Go to \"/waiting\"\nWait for the page title to be \"never\"\nGo back", 60_000))
}

pub(crate) fn waiting(project: Project) -> (Project, Child) {
    let run = project.command(&["run", "--run-id", "r"]).spawn().unwrap();
    eventually("the first step has ended", || {
        std::fs::metadata(project.path("runs/r/results.jsonl")).is_ok_and(|file| file.len() > 0)
    });
    (project, run)
}

#[test]
fn a_frozen_page() {
    let site = Site::of_pages(&[]);
    let project = project(&site, "Go to \"/\"\nRun the script \"for (;;);\"\nGo back", 3000);
    project.yam(&["run"]).exits(1).says("the page does not answer");
    assert_ends(&project, &["A#1: passed", "A#2: failed timeout", "A#3: skipped"]);
    assert!(project.path(project.results()[1]["failure"]["screenshot"].as_str().unwrap()).is_file());
}

#[test]
fn a_server_that_never_answers() {
    let site = Site::of_pages(&[]);
    let project = project(&site, "Go to \"/\"\nGo to \"/hang\"", 3000);
    project.yam(&["run"]).exits(1).says("the server has not answered for");
    assert_ends(&project, &["A#1: passed", "A#2: failed timeout"]);
}

#[test]
fn a_page_that_is_not_there_and_a_script_that_throws() {
    let site = Site::new(
        axum::Router::new().route("/", axum::routing::get(async || axum::response::Html("<title>Empty</title>"))),
    );
    let steps = "Go to \"/gone\"\nscenario: B\nGo to \"/\"\nRun the script \"throw new Error('no luck')\"";
    let project = project(&site, steps, 10_000);
    project.write("flows/a.flow", project.read("flows/a.flow").replacen("scenario", "scenario (continueOnFailure)", 1));
    project.yam(&["run"]).exits(1).says("/gone answered 404").says("the script threw Error: no luck");
    assert_ends(&project, &["A#1: failed navigation", "B#1: passed", "B#2: failed script"]);
}

#[test]
fn a_crashed_tab() {
    let site = Site::of_pages(&[]);
    let (project, run) = waiting_run(&site);
    let renderers =
        processes_with(project.home()).into_iter().filter(|(_, command)| command.contains("--type=renderer"));
    // Paused, so that the next flow does not start in a tab that is about to be killed too.
    kill(run.id(), Signal::STOP);
    renderers.for_each(|(pid, _)| kill(pid, Signal::KILL));
    kill(run.id(), Signal::CONT);
    Done::of(run).exits(1).says("the tab crashed");
    assert_ends(&project, &["A#1: passed", "A#2: failed infrastructure", "A#3: skipped"]);
}

#[test]
fn a_killed_browser() {
    let site = Site::of_pages(&[]);
    let (project, run) = waiting_run(&site);
    processes_with(&project.temporary()).into_iter().for_each(|(pid, _)| kill(pid, Signal::KILL));
    Done::of(run).exits(1);
    assert_ends(&project, &["A#1: passed", "A#2: failed infrastructure", "A#3: skipped"]);
}

#[test]
fn ctrl_c_ends_with_a_summary() {
    let site = Site::of_pages(&[]);
    let (project, run) = waiting_run(&site);
    kill(run.id(), Signal::INT);
    Done::of(run).exits(1).says("Stopped  1 step passed, 4 skipped");
    assert_eq!(project.json("runs/r/summary.json")["stopped"], true);
    assert!(project.json_lines("runs/r/audit.jsonl").iter().any(|line| line["kind"] == "stop"));
    assert_nothing_is_left(&project);
}

#[test]
fn after_kill_9_no_browser_and_no_profile_is_left() {
    for browser in ["chromium-headless-shell", "chromium"] {
        let site = Site::of_pages(&[(
            "/spin",
            "<script>setTimeout(() => { navigator.sendBeacon('/spinning'); for (;;); }, 100)</script>",
        )]);
        let project = project(&site, "Go to \"/spin\"\nWait 100 seconds", 60_000).with_env("YAM_BROWSER", browser);
        let run = project.command(&["run"]).spawn().unwrap();
        eventually("the page spins", || !site.requests("POST /spinning").is_empty());
        kill(run.id(), Signal::KILL);
        Done::of(run);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn a_request_that_the_last_click_makes_is_not_cut_off() {
    let html = "<button onclick=\"fetch('/slow', {method: 'POST'}).then(() => fetch('/saved', {method: 'POST'}))\">Save</button>";
    let site = Site::of_pages(&[("/form", html)]);
    let project =
        project(&site, "Go to \"/form\"\nClick the Save button\nGo to \"/form\"\nClick the Save button", 10_000)
            .recorded();
    project.yam(&["run"]).exits(0);
    assert_eq!(site.requests("POST /saved").len(), 4);
}
