//! The prompts of `yam record`, `yam repl` and `yam run --debug`, and `yam run --watch`, on a real pseudo-terminal.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::Signal;

use crate::support::{Desktop, Done, Project, Pty, Site, kill, processes_with};

const PAGE: &str = r#"<script>function log(what) { const it = new XMLHttpRequest(); it.open('POST', '/did/' + what, false); it.send() }</script>
    <button onclick="log('ordered')" style="position:fixed;left:0;top:0;width:300px;height:150px">Order</button>
    <div style="margin-top:160px"><label>Guest <input id=guest></label>
    <button onclick="log('greeted'); said.value = 'Hello, ' + guest.value">Greet</button> <output id=said></output>
    <section><h2>Billing</h2><button onclick="log('billing')">Save</button></section>
    <section><h2>Shipping</h2><button onclick="log('shipping')">Save</button></section></div>"#;

const WHICH: &str = "which element?";
const YAM: &str = "yam>";
const DEBUG: &str = "debug>";

fn project_with(flow: &str) -> (Site, Project) {
    let site = Site::of_pages(&[("/", PAGE)]);
    let config = format!("app: {{baseUrl: '{}'}}\nrun: {{stepTimeoutMs: 3000, expectTimeoutMs: 300}}", site.url);
    let project = Project::new(&format!("//- yam.config.yaml\n{config}\n//- flows/a.flow\n{flow}"));
    (site, project)
}

/// What the page has done since the last call.
fn done(site: &Site) -> String {
    let all = site.requests("POST /did/").iter().map(|it| it.replace("POST /did/", "")).collect::<Vec<_>>().join(" ");
    site.forget();
    all
}

fn piped(project: &Project, arguments: &[&str], lines: &str) -> Done {
    let mut child = project.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    Done::of(child)
}

#[test]
fn a_recording_asks_about_each_refusal_and_repeats_no_step() {
    let flow = "scenario: A\r\n\tClick the Order button\r\n\tClick the Save button\r\n\tClick the Welcome button\r\n\tClick the Zebra link\r\n\tClick the Order button\r\n";
    let (site, project) = project_with("");
    project.write("flows/a.flow", flow);
    project.yam(&["record", "--all"]).exits(4);
    assert_eq!(done(&site), "ordered");

    let mut yam = Pty::start(&project, &["record", "--all"]);
    yam.shows("2  the Save button in the \"Shipping\" section").answer(WHICH, "7").shows("no candidate 7");
    yam.answer(WHICH, "p").shows("--headed").answer(WHICH, "2");
    yam.shows("? Click the Welcome button").answer(WHICH, "the {nothing} button").shows("E_VAR_UNDEFINED");
    yam.answer(WHICH, "the Hello button").shows("? Click the Hello button");
    yam.shows(WHICH).press("the Gre\t").shows("the Greet button").press("\r").shows("reworded in flows/a.flow");
    yam.shows("? Click the Zebra link").answer(WHICH, "s").exits(4);
    assert_eq!(done(&site), "ordered shipping greeted ordered");
    assert_eq!(project.read("flows/a.flow"), flow.replace("Welcome", "Greet"));

    Pty::start(&project, &["record", "--all"]).shows(WHICH).press("\x03").exits(4);
    project.write("flows/a.flow", project.read("flows/a.flow").replace("\tClick the Zebra link\r\n", ""));
    site.forget();
    project.yam(&["run"]).exits(0);
    assert_eq!(done(&site), "ordered shipping greeted ordered");
}

#[test]
fn the_prompt_completes_explains_and_keeps_what_passes() {
    let (site, project) = project_with("story: Start\n  Click the Order button\n");
    let mut yam = Pty::start(&project, &["repl", "--name", "Greet", "--after", "Start", "--input", "guest=Mira"]);
    yam.shows(YAM).press("Type {input.g\t").shows("{input.guest}").press(" into the Gue\t").shows("the Guest field");
    yam.press("\r").answer(YAM, "Clik the Greet button").shows("fix: Click the Greet button");
    yam.answer(YAM, "Click the Save button").shows("any of 2 elements");
    yam.answer(YAM, ".find the Save button").shows("the Save button in the \"Billing\" section");
    yam.answer(YAM, "Afterwards, click the Save button in the Billing section").answer(YAM, ".undo").shows("Took out");
    yam.answer(YAM, "Click the Greet button").answer(YAM, ".snapshot").shows("status \"Hello, Mira\"");
    yam.answer(YAM, "The page should contain \"Bye\"").shows("✗").answer(YAM, ".save").shows("Saved");
    yam.answer(YAM, ".url").shows(&site.url).answer(YAM, ".flw").shows("did you mean `.flow`");
    yam.shows(YAM).press("half a line\x03").shows("Ctrl-C again");
    yam.answer(YAM, "A POST request to \"/did/greeted\" should have been sent").shows("✓");
    yam.answer(YAM, "Afterwards, click the Save button in the Shipping section").shows(YAM).press("\x04").exits(0);
    assert_eq!(done(&site), "ordered greeted shipping");
    assert_eq!(
        project.read("flows/greet.flow"),
        "story: Greet\ninputs: guest: string\n  Type {input.guest} into the Guest field\n  Click the Greet button\n  \
         A POST request to \"/did/greeted\" should have been sent\n  Afterwards, click the Save button in the Shipping section\n\n\
         test: Greet\n  Start\n  Greet\n"
    );
    project.yam(&["run", "--input", "guest=Ola"]).exits(0);
    assert_eq!(done(&site), "ordered greeted shipping");

    Pty::start(&project, &["repl"])
        .shows(YAM)
        .press("\x1b[A")
        .shows("Shipping section")
        .press("\x03")
        .shows("again")
        .shows(YAM)
        .press("\x03")
        .exits(0);
    assert!(!project.path("flows/new-story.flow").exists());
}

#[test]
fn piped_lines_go_on_after_a_failure() {
    let (site, project) = project_with("story: Start\n  Click the Order button\n");
    let lines = "\u{feff}Go to \"/\"\r\n\r\n# a note\r\nClick the Zebra link\r\nscenario: Other\r\nRun the \"Start\" story\r\n.flow";
    let ended = piped(&project, &["repl", "--headless", "--name", "Piped"], lines).exits(1);
    assert_eq!(ended.stdout, "story: Piped\n  Go to \"/\"\n  Run the \"Start\" story\n\ntest: Piped\n");
    project.yam(&["run"]).exits(0);
    assert_eq!(done(&site), "ordered ordered");
}

#[test]
fn a_browser_that_is_closed_loses_nothing_that_has_passed() {
    let (_site, project) = project_with("");
    let mut yam = Pty::start(&project, &["repl"]);
    yam.answer(YAM, "Click the Order button").shows("✓").shows(YAM);
    let browsers = processes_with(project.home()).into_iter().filter(|(_, it)| it.contains("--user-data-dir"));
    browsers.for_each(|(pid, _)| kill(pid, Signal::KILL));
    yam.press("Click the Greet button\r").shows("the browser has gone").shows("Saved").exits(0);
    project.yam(&["run"]).exits(0);
    assert_eq!(project.statuses().len(), 1);
}

#[test]
fn a_run_stops_at_a_failure_and_goes_on_with_the_edited_line() {
    let flow = "scenario: A\n  Click the Order button\n  Remember \"Ann\" as name\n  Click the Greet button\n  The page should contain \"Hi\"\n  Click the Order button\n";
    let (site, project) = project_with(&flow.replace("Hi", "Hello"));
    project.yam(&["record", "--all"]).exits(0);
    project.write("flows/a.flow", flow);
    project.yam(&["run", "--break", "a.flow:1"]).exits(64).says("no step at a.flow:1");
    site.forget();

    let mut yam = Pty::start(&project, &["run", "--break", "a.flow:3"]);
    yam.shows("Paused at flows/a.flow:3").answer(DEBUG, ".step").shows("Paused at flows/a.flow:4");
    yam.answer(DEBUG, "Type {name} into the Guest field").answer(DEBUG, ".continue").shows("✗ The page should contain");
    yam.shows(DEBUG);
    project.write("flows/a.flow", flow.replace("\"Ann\"", "\"Bob\""));
    yam.press(".retry\r").shows("has been done already").shows(DEBUG);
    project
        .write("flows/a.flow", flow.replace("The page should contain \"Hi\"", "The status should say \"Hello, Ann\""));
    yam.press(".retry\r").shows("✓ The status should say").answer(DEBUG, ".save").shows("Saved");
    yam.answer(DEBUG, ".continue").exits(0);
    assert_eq!(done(&site), "ordered greeted ordered");
    project.yam(&["run"]).exits(0);
    assert_eq!(project.statuses().len(), 6);
}

#[test]
fn a_failure_that_is_passed_over_still_fails_the_run() {
    let flow = "scenario: A\n  Afterwards, click the Greet button\n  The page title should be \"\"\n  Click the Order button\n";
    let (site, project) = project_with(flow);
    project.yam(&["record", "--all"]).exits(0);
    project.write("flows/a.flow", flow.replace("\"\"", "\"Shop\""));
    site.forget();
    piped(&project, &["run", "--debug"], ".retry\n.continue\n").exits(1);
    assert_eq!(done(&site), "ordered greeted");
    assert_eq!(project.results().iter().filter(|it| it["status"] == "failed").count(), 1);
    project.yam(&["run", "--debug"]).exits(1);
    assert_eq!(done(&site), "greeted");
}

#[test]
fn a_watch_runs_only_the_flows_that_an_edit_touches() {
    let (site, project) = project_with("scenario: A\n  Run the \"Shared\" story\n");
    project.write("flows/b.flow", "scenario: B\n  Click the Greet button\n");
    project.write("flows/shared.flow", "story: Shared\n  Click the Order button\n");
    project.yam(&["record", "--all"]).exits(0);
    site.forget();
    let mut yam = Pty::start(&project, &["run", "--watch", "--workers", "1"]);
    yam.shows("Watching");
    assert_eq!(done(&site), "ordered greeted");
    let browsers = || {
        processes_with(project.home())
            .into_iter()
            .filter(|(_, it)| it.contains("--remote-debugging-pipe") && !it.contains("--type="))
    };
    let first: Vec<_> = browsers().collect();

    project.write("flows/shared.flow", "story: Shared\n  Click the Order button\n  Click the Order button\n");
    yam.shows("in 1 flow").shows("Watching");
    assert_eq!(done(&site), "ordered ordered");
    project.write("flows/b.flow", "# A note\nscenario: B\n  Click the Greet button\n");
    yam.shows("touches no flow");
    project.write("flows/b.flow", "scenario: B\n  Clik the Greet button\n");
    yam.shows("E_NO_MATCH").shows("Watching").press("\r").shows("E_NO_MATCH").shows("Watching");
    project.write("flows/b.flow", "scenario: B\n  Click the Greet button\n");
    yam.shows("in 2 flows").shows("Watching");
    assert_eq!(done(&site), "ordered ordered greeted");
    assert_eq!(browsers().collect::<Vec<_>>(), first);
    yam.press("\x03").exits(0);
}

/// The colour of the buttons on the bar that Yam shows a person.
const BAR_BUTTON: u32 = 0x463a50;

#[test]
fn a_person_points_at_a_refused_phrase_and_signs_in_by_hand() {
    let page = "<button style='width:200px;height:99px;background:#00cc00;border:0'
        onclick='document.cookie = `who=mira`; localStorage.token = 7; style.background = `#0000cc`'>Enter</button>
        <script>document.title = `${document.cookie} ${localStorage.token}`</script>";
    let site = Site::of_pages(&[("/", page)]);
    let project = Project::new(&format!("//- yam.config.yaml\napp: {{baseUrl: '{}'}}", site.url));
    project.set_steps("Click the Zebra link");
    let desktop = Desktop::new(&project);
    let project = project.with_env("DISPLAY", &desktop.display);
    let mut yam = Pty::start(&project, &["record", "--all", "--headed"]);
    yam.answer(WHICH, "p");
    desktop.await_patches(BAR_BUTTON, 1);
    desktop.click(0x00cc00);
    yam.shows("bound to the \"Enter\" button").exits(0);

    let mut yam = Pty::start(&project, &["login", "--storage-state", "state.json"]);
    desktop.await_patches(BAR_BUTTON, 1);
    yam.press("\r").shows("nothing was saved").exits(1);
    desktop.await_patches(BAR_BUTTON, 0);
    let mut yam = Pty::start(&project, &["login"]);
    desktop.await_patches(BAR_BUTTON, 1);
    desktop.click(0x00cc00);
    desktop.await_patches(0x0000cc, 1);
    desktop.click(BAR_BUTTON);
    yam.shows("1 cookie").shows("app.storageState").exits(0);
    assert_eq!(project.path(".yam/signed-in.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    project.set_steps("Go to \"/\"\nThe page title should be \"who=mira 7\"");
    project.yam(&["run", "--storage-state", ".yam/signed-in.json"]).exits(0);
}
