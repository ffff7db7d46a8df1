//! What the first release stored still opens. `fixtures/released` is a project as that release wrote it: never edit it.

use crate::support::{Project, repository};

fn released() -> Project {
    let (project, source) = (Project::empty(), repository("fixtures/released"));
    for file in walkdir::WalkDir::new(&source).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = file.path().strip_prefix(&source).unwrap();
        project.write(path.to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    project
}

#[test]
fn its_bindings_replay() {
    let project = released();
    project.yam(&["run"]).exits(0);
    assert_eq!(project.results().iter().filter(|result| result["status"] == "passed").count(), 37);
}

#[test]
fn its_run_is_reported_with_every_story() {
    let project = released();
    project.yam(&["report", "stored"]).exits(0);
    let page = project.read("runs/stored/report.html");
    for result in project.json_lines("runs/stored/results.jsonl") {
        assert!(page.contains(result["story"].as_str().unwrap()), "{result}");
    }
}

#[test]
fn its_trajectory_compiles_to_a_flow_that_verifies() {
    let project = released();
    let compiled =
        project.yam(&["trajectory", "compile", "runs/explored/trajectory.jsonl", "--name", "Again", "--json"]);
    let proposal = compiled.exits(0).json()["proposal"].as_str().unwrap().to_owned();
    assert!(project.read(&proposal).contains("Ola Berg"));
    project.yam(&["proposal", "verify", &proposal]).exits(0);
}

#[test]
fn its_proposal_verifies() {
    released().yam(&["proposal", "verify", "proposals/2027-01-01/book-the-garden.flow"]).exits(0);
}
