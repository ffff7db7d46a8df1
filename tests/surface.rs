//! `yam surface`, and the background process that holds its sessions.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::django::{admin_project, users};
use crate::support::{Done, Project, Site, eventually, kill, processes_with, repository};

const PAGE: &str = "<button onclick=\"fetch('/paid', {method: 'POST'})\">Pay</button>";

fn project_on(site: &Site) -> Project {
    Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}\nrun: {{expectTimeoutMs: 200}}", site.url))
        .with_env("YAM_IDLE_SECONDS", "60")
}

fn surface(project: &Project, words: &[&str]) -> Done {
    project.yam(&[&["surface"], words].concat())
}

fn connect(project: &Project) -> String {
    surface(project, &["connect", "--json"]).exits(0).json()["sessionId"].as_str().unwrap().to_owned()
}

fn running(project: &Project, part: &str) -> Vec<u32> {
    processes_with(project.home())
        .into_iter()
        .filter(|(_, command)| command.contains(part))
        .map(|(pid, _)| pid)
        .collect()
}

fn await_the_end(project: &Project) {
    eventually("nothing is left running", || processes_with(project.home()).is_empty());
}

#[test]
fn a_shell_script_does_the_django_job_and_makes_a_flow_of_it() {
    let project = admin_project("5.2")
        .with_env("YAM_INPUT_PASSWORD_FIELD", crate::django::PASSWORD)
        .with_env("YAM_IDLE_SECONDS", "60");
    let script = r#"
        ref() { grep -m1 -F "$1" <<< "$page" | grep -o 'ref=e[0-9]*' | cut -c5-; }
        page=$(yam surface connect /admin/)
        page=$(yam surface act type $(ref '"Username') admin then type $(ref '"Password') "$YAM_INPUT_PASSWORD" \
          then click $(ref 'button "Log in') --intent 'Sign in')
        page=$(yam surface do 'Go to "/admin/auth/user/"' 'Click the joanna link' --intent 'Open the user')
        yam surface act type $(ref '"First name') Jo --as first --intent 'Name her'
        yam surface act check $(ref 'checkbox "Staff') then click $(ref 'button "Save"') --intent 'Promote her'
        yam surface check textContains 'was changed successfully' --intent 'It is saved'
        eval "$(yam surface close | grep -o 'yam trajectory.*') --name Promote"
        yam surface stop
        yam proposal verify proposals/*/promote.flow --input first=Joanna"#;
    Done::of(project.program("bash").args(["-ec", script]).spawn().unwrap()).exits(0);
    assert_eq!(users(&project)[3], serde_json::json!({"username": "joanna", "first_name": "Joanna", "is_staff": true}));
    assert_eq!(project.files_containing("tr0ub4dor"), [""; 0]);
    await_the_end(&project);
}

#[test]
fn each_failure_has_its_exit_code_and_sessions_share_one_browser() {
    let site = Site::of_pages(&[("/", PAGE)]);
    let project = project_on(&site);
    surface(&project, &["snapshot"]).exits(21).says("connect first");
    assert!(processes_with(project.home()).is_empty());
    let first = connect(&project);
    surface(&project, &["check", "textContains", "Paid"]).exits(20);
    surface(&project, &["connect", "--adapter", "appium"]).exits(22);
    surface(&project, &["connect", "--app", "no-such-program"]).exits(23);
    surface(&project, &["act", "click", "button.pay"]).exits(64);
    surface(&project, &["act", "waitFor", "Paid", "--arg", "timeoutMs=100"]).exits(75);
    surface(&project, &["act", "click", "e999"]).exits(1).says("refused STALE_REFERENCE");
    for _ in 0..2 {
        surface(&project, &["act", "--action", "click", "--ref", "e1", "--idempotency-key", "once"]).exits(0);
    }
    assert_eq!(site.requests("POST /paid").len(), 1);

    surface(&project, &["act", "evaluate", "document.cookie = 'who=first'"]).exits(0);
    let second = connect(&project);
    surface(&project, &["snapshot"]).exits(64).says(&second);
    assert_eq!(surface(&project, &["act", "evaluate", "document.cookie", "--session", &second]).exits(0).stdout, "");
    let profile_of = |command: &str| Some(command.split_once("--user-data-dir=")?.1.split(' ').next()?.to_owned());
    let browsers: HashSet<_> = processes_with(project.home()).iter().filter_map(|(_, it)| profile_of(it)).collect();
    assert_eq!(browsers.len(), 1, "{browsers:?}");
    for session in [first, second] {
        surface(&project, &["close", "--session", &session]).exits(0);
    }
    await_the_end(&project);
}

#[test]
fn two_clients_share_a_session_and_one_that_vanishes_leaves_it_usable() {
    let site = Site::of_pages(&[("/", PAGE)]);
    let project = project_on(&site);
    let session = connect(&project);
    let mut sleeper = project.command(&["surface", "act", "sleep", "60000", "then", "click", "e1"]).spawn().unwrap();
    let is_busy = || surface(&project, &["sessions"]).stdout.contains("busy");
    eventually("it sleeps", is_busy);
    surface(&project, &["act", "click", "e1"]).exits(1).says("CONTROL_BUSY");
    sleeper.kill().and_then(|()| sleeper.wait()).unwrap();
    eventually("its call has ended", || !is_busy());

    let script = format!(
        "const session = '{session}';
         const shell = async (words) => (await import('node:child_process')).spawnSync('yam', ['surface', ...words.split(' ')]);
         assert.equal((await ask('surface_act', {{action: 'click', ref: 'e1'}})).error.code, 'SESSION_NOT_FOUND');
         assert.equal((await ask('surface_act', {{session, action: 'navigate', args: {{url: 'file:///'}}}})).error.code, 'PERMISSION_REQUIRED');
         await ask('surface_control', {{session, action: 'take'}});
         assert.match(String((await shell('act click e1')).stderr), /test-client \\(MCP\\) holds/);
         assert.equal((await shell('snapshot')).status, 0);
         assert((await ask('surface_act', {{session, action: 'click', ref: 'e1'}})).result.ok);"
    );
    let mut client = project.program("node");
    Done::of(
        client
            .arg(repository("tests/support/mcp_client.mjs"))
            .args([&script, "yam", "mcp", "--shared"])
            .spawn()
            .unwrap(),
    )
    .exits(0);
    surface(&project, &["act", "click", "e1"]).exits(0);
    assert_eq!(site.requests("POST /paid").len(), 2);
    surface(&project, &["stop"]).exits(0);
    await_the_end(&project);
}

#[test]
fn a_killed_background_process_is_named_and_no_call_is_sent_again() {
    let site = Site::of_pages(&[("/", PAGE)]);
    let project = project_on(&site);
    connect(&project);
    let waiting = project.command(&["surface", "act", "click", "e1", "then", "sleep", "60000"]).spawn().unwrap();
    eventually("it has clicked", || !site.requests("POST /paid").is_empty());
    kill(running(&project, "surface broker")[0], Signal::KILL);
    Done::of(waiting).exits(1).says("OUTCOME_UNKNOWN");
    await_the_end(&project);
    surface(&project, &["snapshot"]).exits(21).says("was killed");
    let project = project.with_env("YAM_IDLE_SECONDS", "0");
    connect(&project);
    await_the_end(&project);
    assert_eq!(site.requests("POST /paid").len(), 1);
}

#[test]
fn another_version_is_sent_nothing_and_an_open_folder_is_not_used() {
    let project = Project::new("");
    surface(&project, &["sessions"]).exits(0);
    let folder = std::fs::read_dir(project.temporary()).unwrap().next().unwrap().unwrap().path();
    let listener = std::os::unix::net::UnixListener::bind(folder.join("broker.sock")).unwrap();
    let client = project.command(&["surface", "connect"]).spawn().unwrap();
    let (mut socket, _) = listener.accept().unwrap();
    writeln!(socket, r#"{{"version": "9.9.9", "pid": 4711}}"#).unwrap();
    Done::of(client).exits(23).says("it is Yam 9.9.9").says("kill 4711");
    assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    surface(&project, &["connect"]).exits(23).says("only you can enter");
}

#[test]
fn init_sets_agents_up_and_keeps_what_is_there() {
    let project = Project::new("//- .mcp.json\n{\"mcpServers\": {\"other\": {\"command\": \"x\"}}}");
    project.yam(&["init", "--agent"]).exits(0);
    let servers = &project.json(".mcp.json")["mcpServers"];
    assert!(servers["other"]["command"] == "x" && servers["yam"]["args"][0] == "mcp");
    assert!(
        project.read(".claude/skills/yam/SKILL.md").contains("yam surface connect")
            && project.read("yam.config.yaml").is_empty()
    );
    project.write(".mcp.json", "[");
    project.yam(&["init", "--agent"]).exits(64).says(".mcp.json");
}
