//! `yam fmt`, `yam lint --fix`, `yam lint --watch` and `yam explain`.

use std::io::{BufRead, BufReader};

use rustix::process::Signal;

use crate::support::{Project, kill};

#[test]
fn fmt_checks_then_writes_and_keeps_a_link_a_link() {
    let project = Project::new("//- common/a.flow\nScenario :  A\r\n\tGo to  “/”\r\n//- flows/b.flow\nstory: B\n");
    std::os::unix::fs::symlink("../common/a.flow", project.path("flows/a.flow")).unwrap();
    project.yam(&["fmt", "--check"]).exits(1).says("+  Go to \"/\"").says("1 flow would change");
    assert!(project.read("common/a.flow").contains('“'));
    project.yam(&["fmt"]).exits(0).says("formatted flows/a.flow");
    assert_eq!(project.read("common/a.flow"), "scenario: A\r\n  Go to \"/\"\r\n");
    assert!(project.path("flows/a.flow").is_symlink());
    project.yam(&["fmt", "--check", "common/a.flow"]).exits(0);
    project.yam(&["fmt", "yam.config.yaml"]).exits(64).says("is not a flow");
}

#[test]
fn fix_mends_flows_and_yaml_and_reports_the_rest() {
    let flow = "scenario: A\n  Clik the pen\n  Run the \"B\" story\nstory: B\ninputs: n: int\n";
    let project = Project::new(&format!("//- yam.config.yaml\nrun: {{wokers: 1}}\n//- flows/a.flow\n{flow}"));
    project.yam(&["lint", "--fix"]).exits(2).says("fixed flows/a.flow:2").says("E_INPUT_REQUIRED");
    assert_eq!(project.read("flows/a.flow"), flow.replace("Clik", "Click").replace("int", "number"));
    assert_eq!(project.read("yam.config.yaml"), "run: {workers: 1}\n");
}

#[test]
fn watch_lints_again_after_each_change() {
    let project = Project::new("");
    let mut watching = project.program("timeout").args(["60", "yam", "lint", "--watch"]).spawn().unwrap();
    let mut lines = BufReader::new(watching.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("Watching")));
    project.write("flows/a.flow", "story: A\n  Clik the pen");
    assert!(lines.any(|line| line.contains("E_NO_MATCH")));
    project.write("flows/a.flow", "story: A\n  Click the pen");
    assert!(lines.any(|line| line.contains("No problems in 1 story")));
    kill(watching.id(), Signal::TERM);
    watching.wait().unwrap();
}

#[test]
fn explain_takes_a_code_as_people_type_it() {
    let project = Project::empty();
    project.yam(&["explain", "no-match"]).exits(0).says("error[E_NO_MATCH]").says("not a sentence");
    project.yam(&["explain", "E_NO_MACH"]).exits(64).says("did you mean `E_NO_MATCH`?");
}
