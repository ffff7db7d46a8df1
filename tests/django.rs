//! A real application: the admin of a stock Django site, which Yam starts through `app.start`.

use serde_json::{Value, json};

use crate::support::{Done, Project, free_port, processes_with, repository, tool};

pub(crate) const PASSWORD: &str = "tr0ub4dor & \"3\"";

/// A project whose site, kept outside it, runs on this version of Django.
pub(crate) fn admin_project(version: &str) -> Project {
    let project =
        Project::empty().with_env("DJANGO_SUPERUSER_PASSWORD", PASSWORD).with_env("YAM_INPUT_PASSWORD", PASSWORD);
    use_version(&project, version);
    project
}

fn site_command(project: &Project, version: &str, verb: &str) -> Vec<String> {
    let python = tool(&format!("target/tools/django-{version}/bin/python"));
    let parts = [python, repository("fixtures/django/stock_site.py"), verb.into(), project.home().join("site")];
    parts.iter().map(|part| part.display().to_string()).collect()
}

pub(crate) fn use_version(project: &Project, version: &str) {
    let port = free_port();
    let start = [site_command(project, version, "serve"), vec![port.to_string()]].concat();
    let app = json!({"baseUrl": format!("http://127.0.0.1:{port}"), "start": start});
    project.write("yam.config.yaml", json!({"app": app, "run": {"stepTimeoutMs": 20_000}}).to_string());
}

/// What Django's own database holds.
pub(crate) fn users(project: &Project) -> Value {
    let command = site_command(project, "5.2", "users");
    Done::of(project.program(&command[0]).args(&command[1..]).spawn().unwrap()).exits(0).json()
}

fn user(name: &str, first_name: &str, is_staff: bool) -> Value {
    json!({"username": name, "first_name": first_name, "is_staff": is_staff})
}

#[test]
fn recorded_with_one_user_and_replayed_with_another() {
    let project = admin_project("5.2");
    project.write("flows/users.flow", include_str!("../fixtures/django/flows/users.flow"));
    let seeded =
        [user("admin", "", true), user("ann", "", false), user("annabel", "", false), user("joanna", "", false)];
    project.yam(&["record", "--all", "--input", "user=zoe"]).exits(0);
    assert_eq!(users(&project), json!(seeded));

    // `anna` is part of two of the names that are there already.
    project
        .yam(&["run", "--story", "Sign in", "--story", "Add a user", "--story", "Edit a user", "--input", "user=anna"])
        .exits(0);
    let [admin, ann, annabel, joanna] = &seeded;
    assert_eq!(users(&project), json!([admin, ann, user("anna", "Edited anna", true), annabel, joanna]));

    let delete = |name: &str| {
        project.yam(&["run", "--story", "Sign in", "--story", "Delete a user", "--input", &format!("user={name}")])
    };
    delete("ann").exits(0);
    project.yam(&["run", "--browser", "firefox", "--input", "user=fox"]).exits(0);
    delete("anna").exits(0);
    assert_eq!(users(&project), json!([admin, annabel, joanna]));

    assert_eq!(project.files_containing("tr0ub4dor"), [""; 0]);
    assert!(!project.read("bindings/input-user-link-in-the-row-containing-input-user.yaml").contains("zoe"));
    assert_eq!(processes_with(project.home()), []);
}
