//! `app.start`.

use rustix::process::Signal;

use crate::support::{Done, Project, Site, eventually, free_port, kill, processes_with};

fn started_by(command: &str, url: &str, steps: &str) -> Project {
    Project::new(&format!(
        "//- yam.config.yaml\napp: {{baseUrl: '{url}', start: {command}}}\n//- flows/a.flow\nscenario: A\n{steps}"
    ))
}

fn file_server(steps: &str) -> Project {
    let port = free_port();
    // The server is the launcher's child, as it is under `npm run`.
    let command = format!("[sh, -c, 'python3 -m http.server --bind 127.0.0.1 {port} & wait']");
    started_by(&command, &format!("http://127.0.0.1:{port}"), steps)
}

#[test]
fn it_is_started_for_the_run_and_stopped_afterwards() {
    let project = file_server("The page should contain \"yam.config.yaml\"");
    project.yam(&["run"]).exits(0);
    eventually("the server is gone", || processes_with(project.home()).is_empty());
}

#[test]
fn it_does_not_outlive_a_killed_run() {
    let project = file_server("Go to \"/\"\nWait 100 seconds");
    let run = project.command(&["run", "--run-id", "r"]).spawn().unwrap();
    eventually("the first step has ended", || {
        std::fs::metadata(project.path("runs/r/results.jsonl")).is_ok_and(|file| file.len() > 0)
    });
    kill(run.id(), Signal::KILL);
    Done::of(run);
    eventually("the server is gone", || processes_with(project.home()).is_empty());
}

#[test]
fn one_that_already_answers_is_used_as_it_is() {
    let site = Site::of_pages(&[]);
    started_by("[no-such-program]", &site.url, "The page title should be \"Empty\"").yam(&["run"]).exits(0);
}

#[test]
fn one_that_fails_to_start_is_quoted() {
    let url = format!("http://127.0.0.1:{}", free_port());
    started_by("[sh, -c, 'echo port taken; exit 3']", &url, "Go back")
        .yam(&["run"])
        .exits(1)
        .says("port taken")
        .says(".yam/app.log");
    started_by("[npm run dev]", &url, "Go back").yam(&["run"]).exits(1).says("cannot start `npm run dev`");
}

#[test]
fn its_log_holds_no_secret_even_one_that_it_printed_before_a_step_captured_it() {
    let project = file_server(
        "inputs: key: secret\nGo to \"/?q={key}\"\nRun the script \"return fetch('/?' + 'zq-late'.toUpperCase()).then(() => 'zq' + '-late')\" and remember the result as token",
    );
    project.yam(&["run", "--input", "key=zq known"]).exits(0);
    let log = project.read(".yam/app.log");
    assert!(log.contains("GET /?q=«redacted» ") && log.contains("GET /?«redacted» "), "{log}");
}
