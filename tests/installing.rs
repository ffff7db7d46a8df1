//! Machines that differ from the usual one, and habits from the original Yam.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Done, Project};

fn project() -> Project {
    Project::on_page("<button>Save</button><button>Send</button>", "Click the Save button\nClick the Send button")
}

#[test]
fn the_next_browser_is_tried_when_one_does_not_start() {
    let project = project();
    project.write("bin/chromium-headless-shell", "#!/bin/sh\necho 'FATAL: No usable sandbox!' >&2");
    std::fs::set_permissions(project.path("bin/chromium-headless-shell"), PermissionsExt::from_mode(0o755)).unwrap();
    let record = |path: String| {
        let mut command = project.command(&["record", "--all"]);
        Done::of(
            command
                .env("PATH", path)
                .env("HOME", project.home())
                .env_remove("PLAYWRIGHT_BROWSERS_PATH")
                .spawn()
                .unwrap(),
        )
    };
    let broken = project.path("bin").display().to_string();
    record(broken.clone()).exits(1).says("No usable sandbox");
    record(format!("{broken}:/usr/bin:/bin")).exits(0);
}

#[test]
fn a_long_temporary_folder_does_not_stop_the_full_browser() {
    let project = project();
    let long = project.temporary().join("long".repeat(20));
    std::fs::create_dir(&long).unwrap();
    project.with_env("TMPDIR", long.to_str().unwrap()).with_env("YAM_BROWSER", "chromium").recorded();
}

#[test]
fn the_originals_options_work_or_are_refused_by_name() {
    let project = project().recorded();
    let verified = project.yam(&["bindings", "verify", "--json", "--id", "save-button", "--id", "send-button"]);
    assert_eq!(verified.exits(0).json()["results"].as_array().unwrap().len(), 2);
    project.succeeds(&["run", "--out", "elsewhere"]);
    project.yam(&["heal", "--project", ".", "--runs", "elsewhere", "--dir", "bindings"]).exits(0);
    project.yam(&["bindings", "list", "--dir", "other"]).exits(64).says("`bindings.dir`");
    project.yam(&["runs", "tail"]).exits(64).says("does not have that command");
    project.with_env("YAM_BINDINGS", "other").yam(&["heal"]).exits(64).says("`bindings.dir`");
}
