//! The example suite for Gitea, a real application.

use crate::support::{Project, free_port, repository, tool};

#[test]
fn the_example_passes_and_a_failing_run_leaves_no_repository() {
    let gitea = tool("target/tools/gitea/bin/gitea");
    let project =
        Project::empty().with_env("GITEA", gitea.to_str().unwrap()).with_env("GITEA_PASSWORD", "correct-horse-9");
    assert!(project.program("cp").arg("-R").arg(repository("examples/gitea/.")).arg(".").status().unwrap().success());
    let config = project.read("yam.config.yaml").replace("3917", &free_port().to_string());
    project
        .write("yam.config.yaml", config.replace("run:\n", "run:\n  stepTimeoutMs: 30000\n  expectTimeoutMs: 15000\n"));
    project.yam(&["record", "--all", "--profile", "phone"]).exits(0);
    let summary = project.yam(&["run", "--json", "--profile", "phone"]).exits(0).json();
    assert_eq!(summary["flows"].as_object().unwrap().len(), 14, "twelve scenarios and two sign-ins");

    let failing = project.read("flows/taken-name.flow").replace("used.\"", "in use.\" within 1 second");
    project.write("flows/taken-name.flow", failing);
    assert_eq!(repositories(&project), 0);
    project.yam(&["run", "--flow", "flows/taken-name.flow", "--profile", "phone"]).exits(1);
    assert_eq!(repositories(&project), 0);
    assert_eq!(project.files_containing("correct-horse-9"), [""; 0]);
}

fn repositories(project: &Project) -> usize {
    std::fs::read_dir(project.path(".yam/gitea/data/gitea-repositories/ann")).unwrap().count()
}
