//! What is particular to Firefox. The hard pages replay in it too, and `TEST_BROWSER=firefox-esr` tries any other test.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, getpgid};
use serde_json::json;

use crate::faults::{assert_ends, assert_nothing_is_left, project, waiting};
use crate::support::{Done, Grid, Project, Site, eventually, free_port, kill, processes_with};

const FIREFOX: &str = "firefox-esr";

const FORM: &str = r#"<label>Name <input id=guest></label><label>Photo <input id=photo type=file></label>
    <button onclick="send()">Send</button><a href="/notes.txt" download>Notes</a><p id=said role=status></p><script>
    const earlier = [localStorage.seen, document.cookie].filter(Boolean).length;
    async function send() {
      localStorage.seen = document.cookie = 'seen=1';
      if (!confirm('Sure?')) return;
      const answer = await (await fetch('/api', {method: 'POST', body: guest.value})).text();
      const {coords} = await new Promise((done) => navigator.geolocation.getCurrentPosition(done));
      said.textContent = [earlier, answer, guest.value === 'Zoë \ue006!', photo.files[0].name, navigator.language, coords.latitude,
        Intl.DateTimeFormat().resolvedOptions().timeZone, new Date().getFullYear(),
        matchMedia('(prefers-color-scheme: dark)').matches].join(' ');
    }</script>"#;

/// The name has a character that WebDriver takes for the Enter key.
fn form_project(site: &Site, configuration: &str) -> Project {
    let steps = |scheme: &str, is_dark: bool| {
        format!(
            "scenario: In the {scheme}\nUse {scheme} mode\nAnswer POST requests to \"/api\" with \"mocked\"\nGo to \"/form\"\n\
             Type \"Zoë \u{e006}!\" into the Name field\nUpload \"me.txt\" to the Photo field\nAccept the dialog\n\
             Click the Send button\n\
             The status should say \"0 mocked true me.txt de-DE 59.5 Asia/Tokyo 2031 {is_dark}\"\n\
             Click the Notes link and save the download as notes\nThe file {{notes}} should contain \"Water the roses\""
        )
    };
    let project = Project::new("//- me.txt\nme");
    project.write("flows/a.flow", steps("dark", true));
    project.write("flows/b.flow", steps("light", false));
    let emulate = "{language: de-DE, timeZone: Asia/Tokyo, location: [59.5, 10], clock: 2031-03-09}";
    let run = format!("workers: 1, stepTimeoutMs: 30000, expectTimeoutMs: 15000, emulate: {emulate}, {configuration}");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{{run}}}", site.url));
    project
}

fn form_site() -> Site {
    Site::of_pages(&[("/form", FORM), ("/notes.txt", "Water the roses")])
}

#[test]
fn what_firefox_records_replays_in_both_and_the_report_says_which() {
    let site = form_site();
    let project = form_project(&site, "profiles: {one: {browser: firefox}, two: {}}");
    project.yam(&["record", "--all", "--profile", "one"]).exits(0);
    project.yam(&["run"]).exits(0).says("4 flows (2 in Firefox)");
    let flows = &project.json(&format!("{}/summary.json", project.last_run()))["flows"];
    assert_eq!(
        [&flows["flows/a.flow [one]"]["browser"], &flows["flows/a.flow [two]"]["browser"]],
        ["firefox", "chromium"]
    );
    assert_eq!(project.read(&format!("{}/report.html", project.last_run())).matches(">Firefox<").count(), 2);
    assert_eq!(site.requests("POST /api"), [""; 0]);
    assert_nothing_is_left(&project);
}

#[test]
fn what_it_cannot_do_is_refused_by_name_and_the_other_flows_go_on() {
    let site = Site::of_pages(&[("/shared", "<script>new SharedWorker('data:,'); fetch('/ping')</script>")]);
    let project = project(&site, "Go to \"/first\"\nEmulate \"Pixel 7\"", 20_000);
    project.write("flows/c.flow", "scenario: C\nGo to \"/shared\"\nGo offline\nThe page should not contain \"Saved\"");
    project.write("flows/d.flow", "scenario: D\nGo to \"/shared\"\nA GET request to \"/ping\" should have been sent");
    project.write("flows/e.flow", "scenario: E\nGo to \"/shared\"\nA GET request to \"/no\" should not have been sent");
    project.write("yam.config.yaml", format!("adapter: bidi\n{}", project.read("yam.config.yaml")));
    let done = project.yam(&["run"]).exits(1).says("Firefox cannot emulate a phone").says("flows/a.flow:3");
    done.says("Firefox cannot mock, count or cut off the requests");
    let passed = |step: &str| project.statuses().contains(&format!("{step}: passed"));
    assert_eq!([passed("Healthy#2"), passed("D#2"), passed("E#2")], [true, true, false]);
    assert_eq!(site.requests("GET /first"), [""; 0]);
    project.yam(&["doctor"]).exits(0).says("it refuses phones");
}

#[test]
fn one_that_is_missing_or_too_old_fails_only_its_own_flows() {
    let site = Site::of_pages(&[]);
    let project = project(&site, "Go to \"/\"", 20_000);
    let profiles = "run: {profiles: {fox: {browser: firefox}, usual: {}}, ";
    project.write("yam.config.yaml", project.read("yam.config.yaml").replace("run: {", profiles));
    project.write("old", "#!/bin/sh\necho Mozilla Firefox 128.3.0esr");
    std::fs::set_permissions(project.path("old"), PermissionsExt::from_mode(0o755)).unwrap();
    for (program, says) in [("./old", "Firefox 128.3.0esr is too old"), ("./none", "which is not a program")] {
        let run = project.command(&["run", "--flow", "b.flow"]).env("YAM_BIDI_BROWSER", program).spawn().unwrap();
        Done::of(run).exits(1).says(says);
        let statuses = project.statuses();
        assert!(
            statuses[0].ends_with("failed infrastructure") && statuses.ends_with(&["Healthy#2: passed".to_owned()])
        );
    }
}

fn waiting_run(site: &Site, step_timeout_ms: u32) -> (Project, Child) {
    let steps = "Go to \"/waiting\"\nWait for the page title to be \"never\"\nGo back";
    waiting(project(site, steps, step_timeout_ms).with_env("YAM_BROWSER", FIREFOX))
}

/// Signals the processes of the project's Firefox that have this name, as `ps` shows it.
fn signal_those_named(project: &Project, name: &str, signal: Signal) {
    let group_of = |pid: u32| getpgid(Pid::from_raw(pid as i32)).ok();
    let (firefox, _) = processes_with(project.home()).into_iter().find(|(_, line)| line.contains("--profile")).unwrap();
    let all =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_named = |pid: &u32| std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|it| it.trim() == name);
    let chosen: Vec<u32> = all.filter(is_named).filter(|pid| group_of(*pid) == group_of(firefox)).collect();
    assert!(!chosen.is_empty(), "no {name}");
    chosen.into_iter().for_each(|pid| kill(pid, signal));
}

#[test]
fn a_crashed_tab_a_crashed_browser_and_a_frozen_one() {
    for (name, signal) in [("Web Content", Signal::KILL), (FIREFOX, Signal::KILL), (FIREFOX, Signal::STOP)] {
        let site = Site::of_pages(&[]);
        let (project, run) = waiting_run(&site, 8000);
        signal_those_named(&project, name, signal);
        Done::of(run).exits(1);
        assert_ends(&project, &["A#1: passed", "A#2: failed infrastructure", "A#3: skipped"]);
    }
}

#[test]
fn after_kill_9_no_process_and_no_profile_is_left() {
    let site = Site::of_pages(&[]);
    let (project, run) = waiting_run(&site, 60_000);
    kill(run.id(), Signal::KILL);
    Done::of(run);
    assert_nothing_is_left(&project);
}

#[test]
fn a_running_one_is_joined_and_left_for_the_next_program() {
    let site = form_site();
    let project = form_project(&site, "").recorded();
    let home = Project::empty();
    let port = free_port().to_string();
    home.write("user.js", "user_pref('services.settings.server', 'data:,#remote-settings-dummy/v1');");
    let mut firefox = home.program(FIREFOX);
    firefox.args(["--headless", "--no-remote", "--profile", ".", "--remote-debugging-port", &port, "about:blank"]);
    firefox
        .env("HOME", home.home())
        .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let watchdog = yam_os::Watchdog::start().unwrap();
    let mut firefox = watchdog.spawn(&mut firefox).unwrap();
    eventually("Firefox listens", || home.path("WebDriverBiDiServer.json").exists());
    let project = project.with_env("YAM_BIDI_URL", &format!("ws://127.0.0.1:{port}/session"));
    for flow in ["a.flow", "b.flow"] {
        project.yam(&["run", "--flow", flow]).exits(0).says("(1 in Firefox)");
    }
    assert!(firefox.try_wait().unwrap().is_none());
}

#[test]
fn an_agent_explores_in_it_and_is_told_what_it_cannot_do() {
    let answer = Project::for_an_agent().as_mcp_client(
        &["mcp", "--browser", "firefox"],
        r#"await serve(() => `<button onclick="this.textContent = navigator.userAgent">Who</button>`);
        const page = await connect({url: 'http://127.0.0.1:8123/'});
        assert.match(JSON.stringify(await page.act('click', 'Who')), /Firefox/);
        return page.must('capabilities');"#,
    );
    assert_eq!([&answer["browser"], &answer["capabilities"]["htmlDrag"]], [&json!("firefox"), &json!(false)]);
}

#[test]
fn a_grid_supplies_it_and_gets_it_back() {
    let (site, grid) = (form_site(), Grid::with_firefox());
    let project = form_project(&site, "").recorded().with_env("YAM_GRID_URL", &grid.url);
    project.yam(&["run", "--browser", "firefox", "--flow", "a.flow"]).exits(0);
    grid.await_no_sessions();
}
