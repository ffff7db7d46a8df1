//! `Afterwards` runs exactly once, however its story ends.

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::any;
use rustix::process::Signal;

use crate::support::{Done, Project, Site, eventually, kill, processes_with};

/// `/do/NAME` answers at once, and `/status/CODE` with that code.
pub(crate) fn project_and_site(settings: &str) -> (Project, Site) {
    let status = async |Path(code)| StatusCode::from_u16(code).unwrap();
    let site = Site::new(Router::new().route("/do/{name}", any(async || "{}")).route("/status/{code}", any(status)));
    let project = Project::new("//- api/do.yaml\n{method: POST, url: '/do/{name}'}");
    project.write("yam.config.yaml", format!("adapter: http\napp: {{baseUrl: '{}'}}\nrun: {{{settings}}}", site.url));
    (project, site)
}

pub(crate) fn done(site: &Site) -> String {
    let names: Vec<String> = site.requests("POST /do/").iter().map(|request| request[9..].to_owned()).collect();
    names.join(" ")
}

/// Starts a run named `first`, and sends it the signal once the site has had the request.
pub(crate) fn interrupted(project: &Project, site: &Site, request: &str, signal: Signal) -> Done {
    let run = project.command(&["run", "--run-id", "first"]).spawn().unwrap();
    eventually("the run has got there", || !site.requests(request).is_empty());
    kill(run.id(), signal);
    Done::of(run)
}

#[test]
fn they_run_last_first_with_the_captures_of_their_own_story() {
    let (project, site) = project_and_site("");
    let make = "story: Make\ninputs: name: string\nRemember \"un{name}\" as undo\nCall the \"do\" API\n\
        Afterwards, call the \"do\" API with name={undo}";
    project.passes(&format!(
        "Run the \"Make\" story with name=\"a\"\nRun the \"Make\" story with name=\"b\"\nRemember 1 as n\n\
         Only if {{n}} is 2, afterwards, send a POST request to \"/do/never\"\nPOST /do/end\n{make}"
    ));
    assert_eq!(done(&site), "a b end unb una a b end unb una");
    assert_eq!(project.results().last().unwrap()["within"], "A");
    project.does_not_compile("Call the \"do\" API with nme=\"a\"", "did you mean `name`?");
    project.does_not_compile("Afterwards, remember today as day", "cannot capture");
}

#[test]
fn they_run_after_a_failure_and_one_that_fails_holds_up_no_other() {
    let (project, site) = project_and_site("checkpoints: true");
    project.set_steps("Afterwards, POST /do/undo\nGET /status/500\nAfterwards, POST /do/unreached");
    project.yam(&["run", "--run-id", "first"]).exits(1);
    assert_eq!(project.statuses(), ["A#2: failed assertion", "A#3: skipped", "A#1: passed"]);
    project.yam(&["run", "--resume", "first"]).exits(12).says("has cleaned up");
    project.yam(&["run", "--resume", "first", "--from", "A#2"]).exits(12).says("has cleaned up");

    project.set_steps("Afterwards, POST /do/last\nAfterwards, GET /status/404\nPOST /do/work");
    project.yam(&["run"]).exits(1).says("answered 404");
    assert_eq!(done(&site), "undo work last");
}

#[test]
fn they_run_when_the_run_is_stopped() {
    let (project, site) = project_and_site("after: Tidy");
    project.set_steps("Afterwards, POST /do/undo\nPOST /do/work\nWait 600 seconds\nstory: Tidy\nPOST /do/after");
    interrupted(&project, &site, "POST /do/work", Signal::TERM).exits(1).says("Stopped");
    assert_eq!(done(&site), "work undo after");
    assert!(project.read("runs/first/junit.xml").contains("<skipped"));
}

#[test]
fn after_a_crash_a_resumed_run_does_those_that_are_left() {
    let (project, site) = project_and_site("checkpoints: true, before: Seed");
    let seed = "story: Seed\nPOST /do/before";
    project.set_steps(&format!("Afterwards, POST /do/undo\nPOST /do/work\nGET /do/waiting\nWait 2 seconds\n{seed}"));
    interrupted(&project, &site, "GET /do/waiting", Signal::KILL);
    project.yam(&["run", "--resume", "first"]).exits(0);
    assert_eq!(done(&site), "before work undo");

    let (project, site) = project_and_site("checkpoints: true");
    project
        .set_steps("Afterwards, POST /do/third\nAfterwards, POST /hang\nAfterwards, POST /do/first\nGET /status/500");
    interrupted(&project, &site, "POST /hang", Signal::KILL);
    project.yam(&["run", "--resume", "first", "--run-id", "second"]).exits(12).says("was not run again");
    project.yam(&["run", "--resume", "second"]).exits(12).says("has cleaned up");
    assert_eq!((done(&site), site.requests("POST /hang").len()), ("first third".to_owned(), 1));
}

#[test]
fn a_browser_that_has_died_is_replaced_for_them() {
    let site = Site::of_pages(&[("/", "<button onclick=\"fetch('/do/undo', {method: 'POST'})\">Undo</button>")]);
    let project = Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}", site.url));
    project.passes("Afterwards, click the Undo button");
    site.forget();
    project.set_steps("Afterwards, click the Undo button\nGo to \"/waiting\"\nWait for the page to contain \"Never\"");
    let run = project.command(&["run"]).spawn().unwrap();
    eventually("the flow is waiting", || !site.requests("GET /waiting").is_empty());
    processes_with(&project.temporary()).into_iter().for_each(|(pid, _)| kill(pid, Signal::KILL));
    Done::of(run).exits(1).says("✓ Afterwards, click the Undo button");
    assert_eq!(done(&site), "undo");
}

#[test]
fn before_and_after_stand_around_the_whole_run() {
    let (project, site) = project_and_site("before: Seed, after: Tidy, workers: 1");
    project.write("flows/b.flow", "scenario: B\nPOST /do/b\nstory: Tidy\nPOST /do/after");
    project.set_steps("POST /do/a\nGET /status/500\nstory: Seed\nPOST /do/before");
    project.yam(&["run"]).exits(1);
    assert_eq!(done(&site), "before a b after");

    site.forget();
    project.set_steps("POST /do/a\nstory: Seed\nGET /status/500");
    project.yam(&["run"]).exits(1);
    assert_eq!(done(&site), "after");
    project.does_not_compile("POST /do/a\nstory: Sead\nPOST /do/before", "there is no story named \"Seed\"");
}

#[test]
fn they_start_outside_frames_and_a_loop_of_them_goes_on_after_a_failure() {
    let page = "<button onclick=\"fetch('/undo')\">Undo</button><iframe name=Pay srcdoc=Card></iframe>";
    let refusing = axum::Router::new().route("/gone", axum::routing::any(async || axum::http::StatusCode::CONFLICT));
    let site = Site::with_pages(refusing, &[("/", page)]);
    let project = Project::empty();
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}", site.url));
    project.fails(
        "Afterwards, repeat 3 times, send a DELETE request to \"/gone\"\nAfterwards, click the Undo button\n\
         Switch to the \"Pay\" frame\nI should see \"nothing\" within 1 second",
        "nothing",
    );
    assert_eq!([site.requests("GET /undo").len(), site.requests("DELETE /gone").len()], [1, 3]);
}

#[test]
fn a_signal_that_a_launcher_repeats_counts_once() {
    let (project, site) = project_and_site("");
    project.set_steps("Afterwards, POST /do/undo\nAfterwards, wait 1 second\nPOST /do/work\nWait 600 seconds");
    let run = project.command(&["run"]).spawn().unwrap();
    eventually("the run has got there", || done(&site) == "work");
    kill(run.id(), Signal::TERM);
    // Two signals of one kind may be merged by the system.
    kill(run.id(), Signal::INT);
    Done::of(run).exits(1).says("Stopped");
    assert_eq!(done(&site), "work undo");
}
