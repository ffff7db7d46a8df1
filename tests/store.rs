//! Tending the store, and what a recording leaves in it however it ends.

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Done, Project, eventually, kill};

const PAGE: &str = "<button>One</button><button>Two</button><button>Three</button><p id=total>4 kr</p>";

#[test]
fn bindings_are_listed_shown_and_verified() {
    let steps = "inputs: name: string = \"Two\"\nClick the One button\nClick the \"{input.name}\" button\nThe total should contain \"kr\"";
    let project = Project::on_page(PAGE, steps).recorded();
    let listed = project.yam(&["bindings", "list", "--json"]).exits(0).json();
    assert_eq!(
        (&listed["bindings"][1]["id"], &listed["bindings"][1]["provenance"]),
        (&json!("one-button"), &json!(["local"]))
    );
    assert_eq!(
        project.yam(&["bindings", "show", "the One button"]).exits(0).stdout,
        project.read("bindings/one-button.yaml")
    );
    project.yam(&["bindings", "show", "one-buton"]).exits(1).says("one-button");
    project.set_page(&PAGE.replace("4 kr", "nothing"));
    project.yam(&["bindings", "verify"]).exits(0).says("2 found, 0 not found, 1 not checked");
    project.set_page("<p id=total>4 kr</p>");
    project.yam(&["bindings", "verify"]).exits(1).says("cannot find the One button");
    project.yam(&["bindings", "verify", "--id", "total"]).exits(0);
}

#[test]
fn prune_removes_only_what_no_flow_uses() {
    let project = Project::on_page(
        PAGE,
        "Click the One button\nClick the Two button\nClick the Three button\nThe total should be visible",
    )
    .recorded();
    project.write("yam.config.yaml", "flows: {exclude: ['**/later.flow']}");
    project.write("flows/later.flow", "scenario: Later\nClick the \"Two\" button");
    project.write("flows/a.flow", "story (enabled=false): A\nOnly if the total is visible, clik the One button");
    project.yam(&["bindings", "prune", "--apply"]).exits(2);
    project.write("flows/a.flow", project.read("flows/a.flow").replace("clik", "click"));
    assert_eq!(project.yam(&["bindings", "prune", "--json"]).exits(0).json()["unused"], json!(["three-button"]));
    for path in ["tests/a.spec.ts", "src/deep/a.ts", "e2e/a.ts", "anywhere/a.ts"] {
        project.write(path, "bind('three-button')");
        project.yam(&["bindings", "prune", "--apply"]).exits(0).says("Every binding is in use");
        project.write(path, "");
    }
    project.write("checks/spec.py", "bind('three-button')");
    project.yam(&["bindings", "prune", "--apply", "--used-in", "checks"]).exits(0).says("Every binding is in use");
    project.yam(&["bindings", "prune", "--apply"]).exits(0).says("Removed 1 binding");
    assert_eq!(project.files_containing("recordedAt").len(), 3);
}

#[test]
fn a_recording_that_is_interrupted_or_killed_keeps_what_it_had_verified() {
    for signal in [Signal::INT, Signal::KILL] {
        let project = Project::on_page(PAGE, "Click the One button\nWait 60 seconds\nClick the Two button");
        let recording = project.command(&["record", "--all"]).spawn().unwrap();
        eventually("the first element is bound", || project.path("bindings/one-button.yaml").exists());
        kill(recording.id(), signal);
        Done::of(recording).exits(if signal == Signal::INT { 5 } else { -1 });
        assert_eq!(project.yam(&["bindings", "list"]).exits(0).stdout.lines().count(), 1);
    }
}

#[test]
fn two_recordings_at_once_both_leave_their_entries() {
    let project = Project::on_page(PAGE, "Go to \"/\"");
    let pages = ["a", "b"].map(|page| {
        project.write(&format!("site/{page}.html"), PAGE);
        let steps = "Click the One button\nClick the Two button\nClick the Three button";
        project.write(&format!("flows/{page}.flow"), format!("scenario: On {page}\nGo to \"/{page}.html\"\n{steps}"));
        page
    });
    for recording in pages.map(|page| project.command(&["record", "--flow", page]).spawn().unwrap()) {
        Done::of(recording).exits(0);
    }
    let listed = project.yam(&["bindings", "list", "--json"]).json();
    assert_eq!(listed["bindings"].as_array().unwrap().iter().map(|it| &it["entries"]).collect::<Vec<_>>(), [2; 3]);
}
