//! Shards, retries, `--fail-fast` and `--last-failed`. The flows here need no browser.

use crate::support::{Done, Project, repository, tool};

/// Each flow passes once its file exists, and makes that file if it is to be flaky.
fn project(flows: &[&str]) -> Project {
    let project = Project::new("//- yam.config.yaml\nadapter: http\nrun: {workers: 1}");
    for name in flows {
        let command =
            format!("[sh, -c, 'test -e {name} || {{ case {name} in flaky*) touch {name};; esac; exit 1; }}']");
        project.write(&format!("steps/{name}.yaml"), format!("template: Try {name}\ncommand: {command}"));
        project.write(&format!("flows/{name}.flow"), format!("scenario: {name}\nTry {name}"));
    }
    project
}

fn flows(done: &Done) -> Vec<String> {
    let summary = done.json();
    summary["flows"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, flow)| format!("{} {}", &name[6..name.len() - 5], flow["status"].as_str().unwrap()))
        .collect()
}

#[test]
fn shards_take_each_flow_exactly_once() {
    let (project, mut random) = (project(&[]), fastrand::Rng::with_seed(5));
    for flow in 0..9 {
        project.write(
            &format!("flows/{flow}.flow"),
            format!("scenario: S{flow}\n{}", "Wait 0 seconds\n".repeat(random.usize(1..9))),
        );
    }
    for count in [1, 2, 4, 9] {
        let shard = |index| flows(&project.yam(&["run", "--json", "--shard", &format!("{index}/{count}")]).exits(0));
        let mut all: Vec<String> = (1..=count).flat_map(shard).collect();
        all.sort();
        assert_eq!(all, (0..9).map(|flow| format!("{flow} passed")).collect::<Vec<_>>());
    }
    project.yam(&["run", "--shard", "10/10"]).exits(64).says("at most 9 shards");
    project.yam(&["run", "--shard", "0/3"]).exits(64).says("counting from 1");
}

#[test]
fn merging_names_a_missing_shard_and_refuses_another_plan() {
    let project = project(&["a", "b", "c"]);
    for shard in ["1", "3"] {
        project.yam(&["run", "--shard", &format!("{shard}/3"), "--run-id", shard]).exits(1);
    }
    assert!(!project.read("runs/1/report.html").contains("is missing"));
    project.yam(&["report", "1", "3"]).exits(1).says("shard 2/3 is missing");
    assert!(project.read(".yam/report/junit.xml").contains(r#"<error message="shard 2/3 is missing""#));
    project.write("flows/b.flow", "scenario: b\nWait 0 seconds");
    project.yam(&["run", "--shard", "2/3", "--run-id", "2"]).exits(0);
    project.yam(&["report", "1", "2", "3"]).exits(64).says("different plans");
}

#[test]
fn a_flow_that_passes_on_a_retry_is_flaky() {
    let project = project(&["flaky", "never"]);
    let done = project.yam(&["run", "--json", "--retries", "2"]).exits(1).says("FLAKY  flaky");
    assert_eq!(
        (flows(&done), done.stderr.matches("FAILED").count()),
        (vec!["flaky passed".to_owned(), "never failed".to_owned()], 1)
    );
    assert_eq!((done.json()["totals"]["failed"].as_u64(), project.results().len()), (Some(1), 5));
    let junit = project.read(&format!("{}/junit.xml", project.last_run()));
    assert_eq!((junit.matches("<flakyFailure").count(), junit.matches("<rerunFailure").count()), (1, 2));
    project.write("yam.config.yaml", "adapter: http\nenvironment: production");
    project.yam(&["run", "--retries", "1"]).exits(10);
}

#[test]
fn last_failed_takes_up_what_fail_fast_left() {
    let project = project(&["a", "b", "c"]);
    project.write("a", "");
    assert_eq!(flows(&project.yam(&["run", "--json", "--fail-fast"]).exits(1)), ["a passed", "b failed", "c skipped"]);
    ["b", "c"].iter().for_each(|name| project.write(name, ""));
    assert_eq!(flows(&project.yam(&["run", "--json", "--last-failed"]).exits(0)), ["b passed", "c passed"]);
    project.yam(&["run", "--last-failed"]).exits(64).says("no such flow failed");
}

#[test]
fn the_workflows_pass_actionlint() {
    let mut actionlint = Project::empty().program(tool("target/tools/actionlint/bin/actionlint"));
    actionlint.current_dir(repository("")).args(["examples/ci/github.yml", ".github/workflows/ci.yml"]);
    Done::of(actionlint.spawn().unwrap()).exits(0);
}
