//! `Repeat`, `For each`, a story that is run until it passes, and the limits of one step.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use rustix::process::Signal;

use crate::cleanup::{done, interrupted, project_and_site};
use crate::support::{Project, Site};

#[test]
fn each_turn_has_its_item_and_its_result() {
    let (project, site) = project_and_site("");
    project.write("data.yaml", "rooms: [{name: attic}, {name: cellar}, {name: hall}]\nowner: Mira");
    project.set_steps(
        "Repeat 2 times, POST /do/again\n\
         For each room in {data.rooms}, unless {room.name} is \"cellar\", call the \"do\" API with name={room.name}",
    );
    project.succeeds(&["run"]).says("(turn 3)");
    assert_eq!(done(&site), "again again attic hall");
    assert_eq!(project.statuses(), ["A#1: passed", "A#1: passed", "A#2: passed", "A#2: skipped", "A#2: passed"]);

    project.set_steps("inputs: codes: json\nFor each code in {codes}, GET \"/status/{code}\"");
    for (codes, reason) in [("[200, 404, 200]", "(turn 2)"), ("[]", "no turn"), ("5", "is not a list")] {
        project.yam(&["run", "--input", &format!("codes={codes}")]).exits(1).says(reason);
    }
    for list in ["{data.owner}", "{word}", "{day}"] {
        let steps = format!("inputs: word: string\nRemember today as day\nFor each it in {list}, GET \"/{{it}}\"");
        project.does_not_compile(&steps, "E_NOT_A_LIST");
    }
    project.does_not_compile("For each room in {data.rooms}, GET /a\nGET \"/{room}\"", "`room` is neither");
    project.does_not_compile("Repeat 0 times, GET /a", "out of range");
}

#[test]
fn a_guard_before_a_loop_is_judged_once() {
    let html = "<button onclick='this.nextSibling.append(`+`)'>Add</button><p>Count:</p>";
    let project = Project::on_page(html, "");
    project.passes(
        "Unless the page contains \"+\", repeat 3 times, click the Add button\nThe page should match \":\\+{3}$\"",
    );
    project.passes(
        "Repeat 3 times, unless the page contains \"+\", click the Add button\nThe page should match \":\\+$\"",
    );
}

#[test]
fn a_resumed_loop_repeats_no_turn() {
    let (project, site) = project_and_site("checkpoints: true");
    project.write("data.yaml", "names: [a, b, c]");
    project.set_steps(
        "For each name in {data.names}, run the \"One\" story with name={name}\n\
         story: One\ninputs: name: string\nCall the \"do\" API\nGET \"/do/after-{name}\"\nWait 0.5 seconds",
    );
    interrupted(&project, &site, "GET /do/after-b", Signal::KILL);
    project.write("data.yaml", "names: [x, y, z]");
    project.succeeds(&["run", "--resume", "first"]);
    assert_eq!(done(&site), "a b c");

    let (project, site) = project_and_site("checkpoints: true");
    project.write("data.yaml", "paths: [/do/a, /hang, /do/c]");
    project.set_steps("For each path in {data.paths}, POST {path}");
    interrupted(&project, &site, "POST /hang", Signal::KILL);
    project.yam(&["run", "--resume", "first"]).exits(12).says("`--from \"A#1.3\"`");
    project.succeeds(&["run", "--resume", "first", "--from", "A#1.3"]);
    assert_eq!((done(&site), site.requests("POST /hang").len()), ("a c".to_owned(), 1));
}

#[test]
fn a_story_is_run_until_it_passes_and_only_that_attempt_counts() {
    static LOADS: AtomicUsize = AtomicUsize::new(0);
    let page = async || Html(if LOADS.fetch_add(1, Ordering::Relaxed) % 3 == 2 { "Ready" } else { "Working" });
    let site = Site::new(Router::new().route("/", get(page)));
    let project = Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}", site.url));
    let steps = |header: &str, text: &str, seconds: u32| {
        format!(
            "Run the \"Look\" story until it passes within {seconds} seconds\n\
             {header}: Look\nGo to \"/\"\nThe page should contain \"{text}\""
        )
    };
    project.passes(&steps("story (idempotent)", "Ready", 60)).says("made 3 attempts");
    assert_eq!(project.statuses(), ["Look#1: passed", "Look#2: passed", "A#1: passed"]);
    project.fails(&steps("story (idempotent)", "Done", 1), "containing \"Done\"");
    project.does_not_compile(&steps("story", "Ready", 1), "E_NOT_IDEMPOTENT");
}

#[test]
fn a_load_has_a_limit_of_its_own() {
    let late = async || {
        tokio::time::sleep(std::time::Duration::from_millis(2500)).await;
        Html("Late")
    };
    let site = Site::new(Router::new().route("/", get(late)));
    let project = Project::new("//- flows/a.flow\nscenario: A\nGo to \"/\"");
    let with =
        |limits: &str| project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{{limits}}}", site.url));
    with("stepTimeoutMs: 1000, loadTimeoutMs: 30000");
    project.succeeds(&["run"]);
    with("stepTimeoutMs: 30000, loadTimeoutMs: 1000");
    project.yam(&["run"]).exits(1).says("has not answered");
}
