//! One project in Yam's own browser, inside Playwright Test, in shards and on a Selenium Grid.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use rustix::process::Signal;

use crate::device::{FAR_AWAY, IS_FAR_AWAY, MIRROR};
use crate::mocks::shop;
use crate::support::{Done, Grid, Project, Site, eventually, free_port, kill, repository};
use crate::users::{THREE_PEOPLE, team};

const HOME: &str = r#"<title>Home</title><p id=who></p><script>who.append(`${document.cookie} ${localStorage.name}`)</script>
    <label>Photo <input type=file onchange="files[0].text().then((text) => (document.title = files[0].name + text))"></label>
    <a href="data:text/plain,rooms" download=rooms.txt>Export</a> <a href=/other target=_blank>Terms</a>
    <button onclick="document.title = confirm('Sure?')">Delete</button>
    <iframe title=Payment id=frame></iframe><script>frame.src = `http://localhost:${location.port}/other`</script>"#;

const FLOWS: &str = r#"
//- files/é 1.txt
!
//- steps/holds.yaml
template: "Check that {path:string} holds the rooms"
command: [sh, -c, 'grep -q rooms "$(grep -o "[^\"]*rooms.txt")"']
//- flows/auth.flow
story: Sign in
  Go to "/"
  Run the script "document.cookie = 'user=mira'; localStorage.name = 'Mira'"
story: Agree
  Click the Agree button
  The Agreed button should be visible
//- flows/files.flow
scenario (tags=files): Files
  The page should contain "user=mira Mira"
  Upload "files/é 1.txt" to the Photo field
  The page title should be "é 1.txt!"
  Click the Export link and save the download as rooms
  Check that {rooms} holds the rooms
//- flows/places.flow
scenario: Places
  Click the Delete button
  Accept the dialog and check it said "Sure?"
  Only if the page title is "false", go back
  Switch to the "Payment" frame
  Run the "Agree" story
  Switch back to the main page
  Click the Terms link
  Switch to the new tab
  Run the "Agree" story
//- flows/wrong.flow
scenario: Wrong
  The page title should be "Away"
  Go back
"#;

fn many_sided() -> (Site, Project, Vec<String>) {
    let site = Site::of_pages(&[("/", HOME), ("/other", "<button onclick=\"textContent = 'Agreed'\">Agree</button>")]);
    let project = Project::new(FLOWS);
    let config = "project: desk\nrun: {signIn: Sign in, expectTimeoutMs: 3000, stepTimeoutMs: 30000}";
    project.write("yam.config.yaml", format!("{config}\napp: {{baseUrl: '{}'}}", site.url));
    project.yam(&["record", "--all"]).exits(5);
    project.yam(&["run"]).exits(1);
    let expected = statuses(&project);
    assert_eq!(
        expected.iter().filter(|status| !status.ends_with("passed")).collect::<Vec<_>>(),
        ["Places#3: skipped", "Wrong#1: failed assertion", "Wrong#2: skipped"]
    );
    (site, project, expected)
}

fn statuses(project: &Project) -> Vec<String> {
    let mut all = project.statuses();
    all.sort();
    all
}

fn with_playwright(project: &Project, config: &str) {
    std::os::unix::fs::symlink(repository("node_modules"), project.path("node_modules")).unwrap();
    let launch = "launchOptions: {executablePath: '/usr/bin/chromium', args: ['--disable-quic']}";
    project.write(
        "playwright.config.ts",
        format!("export default {{testDir: 'e2e', {}}};", config.replace("LAUNCH", launch)),
    );
}

#[test]
fn playwright_and_shards_give_the_same_results() {
    let (_site, project, expected) = many_sided();
    let mut sharded = Vec::new();
    for shard in ["1/3", "2/3", "3/3"] {
        project.yam(&["run", "--shard", shard, "--run-id", &shard.replace('/', "of")]);
        sharded
            .extend(statuses(&project).into_iter().filter(|status| shard == "1/3" || !status.starts_with("Sign in")));
    }
    sharded.sort();
    assert_eq!(sharded, expected);
    project.yam(&["report", "1of3", "runs/2of3", "3of3", "--out", "all"]).exits(0);
    assert!(project.read("all/junit.xml").contains(r#"failures="1" errors="0""#));

    project.yam(&["run", "--host", "playwright"]).exits(64).says("npm install --save-dev @playwright/test");
    with_playwright(&project, "reporter: [['json', {outputFile: 'own.json'}]], use: {trace: 'on', LAUNCH}");
    let summary = project.yam(&["run", "--host", "playwright", "--json"]).exits(1).json();
    assert_eq!((statuses(&project), &summary["flows"]["flows/places.flow"]["status"]), (expected, &"passed".into()));
    let specs = project.json("own.json")["suites"][0]["specs"].clone();
    let result = |index: usize| &specs[index]["tests"][0]["results"][0];
    assert_eq!(result(1)["steps"].as_array().unwrap().last().unwrap()["steps"][0]["title"], "Click the Agree button");
    assert!(result(2)["error"]["location"]["file"].as_str().unwrap().ends_with("flows/wrong.flow"));

    let trace =
        result(1)["attachments"].as_array().unwrap().iter().find(|it| it["name"] == "trace").unwrap()["path"].clone();
    let viewer = Project::new("//- flows/a.flow\nscenario: View\nThe page should contain \"Switch to the new tab\"");
    let port = free_port();
    let start = format!(
        "[node, '{}', show-trace, --host, 127.0.0.1, --port, '{port}', {trace}]",
        repository("node_modules/@playwright/test/cli.js").display()
    );
    viewer.write("yam.config.yaml", format!("app: {{start: {start}, baseUrl: 'http://127.0.0.1:{port}'}}\nrun: {{expectTimeoutMs: 40000, stepTimeoutMs: 40000}}"));
    viewer.succeeds(&["run"]);
}

#[test]
fn playwrights_own_fixtures_address_retries_and_filters_apply() {
    let visits = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let page =
        async move || Html(format!("<title>{}</title>", visits.fetch_add(1, std::sync::atomic::Ordering::Relaxed)));
    let site = Site::new(Router::new().route("/", get(page)));
    let project = Project::new(
        "//- yam.config.yaml\nrun: {fixtures: e2e/own.ts, expectTimeoutMs: 0}\n//- flows/b.flow\nscenario: B\nGo back\n\
         //- flows/a.flow\nscenario (tags=smoke): A\nThe page title should be \"1\"\n\
         Run the script \"innerWidth + ' ' + mark\" and remember the result as seen\n{seen} should be \"500 mine\"",
    );
    let fixtures = |body: &str| {
        let page = format!("page: async ({{page}}, use) => {{ {body}; await use(page); }}");
        project.write(
            "e2e/own.ts",
            format!("import {{test as base}} from '@playwright/test';\nexport const test = base.extend({{{page}}});"),
        );
    };
    fixtures("await page.addInitScript('mark = `mine`')");
    with_playwright(
        &project,
        &format!("retries: 1, use: {{baseURL: '{}', viewport: {{width: 500, height: 400}}, LAUNCH}}", site.url),
    );
    project.succeeds(&["run", "--host", "playwright", "--", "--grep", "@smoke"]).says("1 flaky flow");

    fixtures("throw new Error('no database')");
    project.yam(&["run", "--host", "playwright", "--flow", "b", "--retries", "0"]).exits(1).says("no database");
    assert_eq!(project.statuses(), ["flows/b.flow#session: failed infrastructure", "B#1: skipped"]);
    assert_eq!(project.files_containing("configure("), [""; 0]);
}

#[test]
fn a_grid_gives_the_same_results_and_gets_every_session_back() {
    let ((site, project, expected), mut grid) = (many_sided(), Grid::start(2, 120));
    let project =
        project.with_env("YAM_GRID_URL", &grid.url.replace("//", "//mira:hush@")).with_env("YAM_BROWSER", "none");
    project.yam(&["run", "--workers", "3"]).exits(1);
    assert_eq!(statuses(&project), expected);
    grid.await_no_sessions();

    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{stepTimeoutMs: 50000}}", site.url));
    project.write("flows/a.flow", "scenario: Waits\nGo to \"/waiting\"\nWait for the page title to be \"Never\"");
    let waiting = |flows: &[&str]| {
        site.forget();
        let run = project.command(&[&["run", "--workers", "1", "--flow", "a"], flows].concat()).spawn().unwrap();
        eventually("the flow is waiting", || !site.requests("GET /waiting").is_empty());
        run
    };
    let run = waiting(&[]);
    kill(run.id(), Signal::TERM);
    Done::of(run).exits(1).says("Stopped");
    grid.await_no_sessions();

    let run = waiting(&["--flow", "places"]);
    grid.end(&grid.sessions()[0]);
    Done::of(run).exits(1).says("the Grid at").says("✓ Switch to the new tab");
    assert!(project.statuses().iter().any(|status| status.ends_with("failed infrastructure")));

    let run = waiting(&["--flow", "places"]);
    grid.kill();
    Done::of(run).exits(1).says("cannot be reached");
    assert!(project.read(&format!("{}/junit.xml", project.last_run())).contains(r#"errors="2""#));
    assert_eq!(project.files_containing("hush"), [""; 0]);
}

/// Runs flows with several users, mocks and emulation as `run` says.
fn suites_pass(run: impl Fn(Project)) {
    let (project, site) = team("");
    project.passes(THREE_PEOPLE);
    site.forget();
    run(project);
    assert_eq!(site.requests("POST /do"), ["POST /do/ann", "POST /do/bob"]);

    let (project, site) = shop("");
    project.passes(
        "Answer requests to \"/api/*\" with \"mocked\"\nClick the Work button\nClick the Embed button\n\
         The page should contain \"load:200:mocked worker:mocked frame:mocked\"\nClick the Save button\n\
         A POST request to \"/api/rooms\" should have been sent\nStop mocking\nGo offline\nClick the List button\n\
         The page should contain \"list:failed\"",
    );
    run(project);
    assert_eq!(site.requests("GET /api"), [""; 0]);

    run(Project::on_page(MIRROR, &format!("{FAR_AWAY}{IS_FAR_AWAY}")));
}

#[test]
fn users_mocks_and_emulation_work_inside_playwright() {
    suites_pass(|project| {
        with_playwright(&project, "use: {LAUNCH}");
        project.succeeds(&["run", "--host", "playwright"]);
    });
}

#[test]
fn users_mocks_and_emulation_work_on_a_grid() {
    let grid = Grid::start(2, 120);
    suites_pass(|project| drop(project.with_env("YAM_GRID_URL", &grid.url).succeeds(&["run"])));
}

#[test]
fn a_full_grid_fails_only_the_flow_that_got_no_browser() {
    let grid = Grid::start(1, 10);
    let project =
        Project::new("//- flows/a.flow\nscenario: A\nWait 14 seconds\n//- flows/b.flow\nscenario: B\nWait 14 seconds");
    project.write("yam.config.yaml", format!("run: {{grid: '{}', workers: 2}}", grid.url));
    project.yam(&["run"]).exits(1).says("timed out").says("1 step passed, 1 failed");
}

#[test]
fn a_test_that_a_fixture_fails_after_its_flow_is_failed_in_the_reports() {
    let project = Project::on_page("", "The page title should be \"Start\"");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {fixtures: e2e/own.ts}");
    project.write(
        "e2e/own.ts",
        "import {test as base} from '@playwright/test';
        export const test = base.extend({page: async ({page}, use) => { await use(page); throw new Error('rows were left'); }});",
    );
    with_playwright(&project, "use: {LAUNCH}");
    let summary = project.yam(&["run", "--host", "playwright", "--json", "--", "--reporter=dot"]).exits(1).json();
    assert_eq!(summary["flows"].as_object().unwrap().len(), 1);
    assert_eq!(summary["flows"]["flows/a.flow"]["status"], "failed");
    let junit = project.read(&format!("{}/junit.xml", project.last_run()));
    assert!(
        junit.contains(r#"tests="1""#) && junit.contains(r#"errors="1""#) && junit.contains("rows were left"),
        "{junit}"
    );
}

#[test]
fn playwrights_files_hold_no_secret() {
    let html = "<form><label>Key <input name=key></label><button>Send</button></form><p id=echo></p>\
        <script>echo.append(location.search); console.log(btoa(location.search))</script>";
    let steps =
        "inputs: key: secret\nType {key} into the Key field\nClick the Send button\nThe page title should be \"In\"";
    let project = Project::on_page(html, steps).with_env("YAM_INPUT_KEY", "Tk9xQ2secretZ77§");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {expectTimeoutMs: 0}");
    project.yam(&["record", "--all"]).exits(5);
    with_playwright(&project, "reporter: [['html'], ['blob']], use: {trace: 'on', screenshot: 'on', LAUNCH}");
    project.yam(&["run", "--host", "playwright"]).exits(1);
    // Unpacks every archive, those inside archives and the one inside the HTML report too.
    let unpack = "import base64, io, pathlib, re, zipfile
def unpack(data, to):
    zipfile.ZipFile(io.BytesIO(data)).extractall(to)
    for inner in list(to.rglob('*.zip')): unpack(inner.read_bytes(), inner.with_suffix('.d'))
for path in list(pathlib.Path().glob('[tpb]*/**/*.zip')): unpack(path.read_bytes(), path.with_suffix('.d'))
page = pathlib.Path('playwright-report/index.html').read_text()
unpack(base64.b64decode(re.findall('application/zip;base64,([^<\"]+)', page)[-1]), pathlib.Path('playwright-report/own'))";
    Done::of(project.program("python3").args(["-c", unpack]).spawn().unwrap()).exits(0);
    let redacted = project.files_containing("?key=«redacted»");
    assert!(
        [".trace", "error-context.md"].iter().all(|end| redacted.iter().any(|it| it.ends_with(end))),
        "{redacted:?}"
    );
    // A secret is typed key by key, so its last letter alone would show that they were all kept.
    for part in ["Q2secret", "\"§\""] {
        let files = project.files_containing(part);
        assert!(files.iter().all(|file| file.starts_with("playwright-report/trace/")), "{part} is in {files:?}");
    }
    let pictures = walkdir::WalkDir::new(project.path("test-results")).into_iter().flatten();
    let pictures = pictures.filter(|it| it.path().extension().is_some_and(|end| end == "png" || end == "jpeg"));
    assert_eq!(pictures.count(), 1, "only Yam's own screenshot stays");
}
