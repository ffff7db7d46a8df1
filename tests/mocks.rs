//! Answering, failing and delaying the page's requests, and taking the network away.

use axum::Router;
use axum::routing::get;
use rustix::process::Signal;

use crate::cleanup::interrupted;
use crate::support::{Project, Site};

/// Each button sends a request in its own way, and the page shows every answer.
const PAGE: &str = r#"<title>Shop</title><p id=log></p><script>
    const show = (name) => async (answer) => log.append(` ${name}:${answer.status}:${await answer.text()}`);
    const ask = (name, ...request) => fetch(...request).then(show(name), () => log.append(` ${name}:failed`));
    const elsewhere = `http://localhost:${location.port}`;
    const code = `fetch('${origin}/api/rooms').then((it) => it.text(), () => 'failed').then((text) => REPLY(text))`;
    const script = (source) => URL.createObjectURL(new Blob([source], {type: 'text/javascript'}));
    const hear = (name) => ({data}) => log.append(` ${name}:${data}`);
    const worker = new Worker(script(`onmessage = () => ${code.replace('REPLY', 'postMessage')}`));
    worker.onmessage = hear('worker');
    const shared = new SharedWorker('/shared.js').port;
    shared.onmessage = ({data}) => (data == 'ready' ? (document.title = 'Ready') : log.append(` shared:${data}`));
    onmessage = hear('frame');
    ask('load', '/api/me?t=1');
    </script>
    <button onclick="ask('list', '/api/rooms')">List</button>
    <button onclick="ask('save', elsewhere + '/api/rooms', {method: 'POST', credentials: 'include',
        headers: {'content-type': 'application/json'}, body: '{}'})">Save</button>
    <button onclick="worker.postMessage(0)">Work</button>
    <button onclick="shared.postMessage(0)">Share</button>
    <button onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: elsewhere + '/inner'}))">Embed</button>
    <a href=/inner target=_blank>Pop</a>"#;
const INNER: &str = "<script>fetch('/api/rooms').then((it) => it.text())\
    .then((text) => { document.title = text; parent.postMessage(text, '*') })</script>";

const SHARED_WORKER: &str = "onconnect = ({ports: [port]}) => { port.postMessage('ready'); port.onmessage = () => \
    fetch('/api/rooms').then((it) => it.text(), () => 'failed').then((text) => port.postMessage(text)) }";

pub(crate) fn shop(settings: &str) -> (Project, Site) {
    let shared = get(async || ([("content-type", "text/javascript")], SHARED_WORKER));
    let pages = [("/", PAGE), ("/inner", INNER), ("/api/rooms", "real"), ("/api/me", "real")];
    let site = Site::with_pages(Router::new().route("/shared.js", shared), &pages);
    let project = Project::new("//- rooms.json\n[\"Attic\"]");
    let config =
        format!("app: {{baseUrl: '{}'}}\nrun: {{expectTimeoutMs: 2500, screenshots: never, {settings}}}", site.url);
    project.write("yam.config.yaml", config);
    (project, site)
}

#[test]
fn a_mock_covers_the_first_load_frames_workers_and_popups() {
    let (project, site) = shop("");
    project.passes(
        r#"Answer requests to "/api/me" with the file "rooms.json"
        Answer requests to "/api/r*" with "mocked"
        The page should contain "load:200:[\"Attic\"]"
        Click the Work button
        The page should contain "worker:mocked"
        Click the Share button
        The page should contain "shared:mocked"
        Click the Embed button
        The page should contain "frame:mocked"
        Click the Pop link
        Switch to the new tab
        The page title should be "mocked""#,
    );
    assert_eq!(site.requests("GET /api"), [""; 0]);
}

#[test]
fn the_newest_mock_that_fits_wins_until_it_is_stopped_or_its_story_ends() {
    let (project, site) = shop("failOn: [serverError]");
    project.passes(
        r#"Remember "a \"b\"" as name
        Answer requests to "/api/rooms" with "{\"name\": \"{name}\"}"
        Answer POST requests to "/api/rooms" with status 503 and the body "down"
        Click the Save button
        The page should contain "save:503:down"
        Click the List button
        The page should contain "list:200:{\"name\": \"a \\\"b\\\"\"}"
        Stop mocking POST requests to "/api/rooms"
        Click the Save button
        The page should contain "save:200:{"
        Fail requests to "/api/*"
        Click the List button
        The page should contain "list:failed"
        scenario: B
        Click the List button
        The page should contain "list:200:<!doctype""#,
    );
    assert_eq!((site.requests("POST").len(), site.requests("OPTIONS").len()), (0, 0));
    project.fails(r#"Stop mocking "/api/rooms""#, "no mock has the pattern");
    project.fails(r#"Answer requests to "/api" with the file "none.json""#, "there is no file none.json");
    project.does_not_compile(r#"Fail requests to "api/rooms""#, r#"did you mean `"/api/rooms"`?"#);
    project.does_not_compile(r#"Fail requests to "/api/.*""#, "no regular expression");
}

#[test]
fn a_mock_that_nothing_used_fails_its_story_and_clean_up_is_not_mocked() {
    let (project, site) = shop("");
    let steps = "Answer requests to \"/api/room\" with \"[]\"\nAfterwards, click the List button\nGo offline\nGo online\n\
        Fail requests to \"/api/rooms\"\nClick the List button";
    project.fails(steps, "nothing used the mock of \"/api/room\"").says("GET /api/rooms").says("a.flow:2");
    assert_eq!(site.requests("GET /api/rooms").len(), 1);
    project.fails("Fail requests to \"/api/x\"\nGo to \"/\"\nStop mocking", "nothing used the mock");
}

#[test]
fn a_delayed_request_is_held_and_then_answered() {
    let (project, site) = shop("");
    project.passes(
        r#"Answer requests to "/api/rooms" with "late"
        Delay requests to "/api/rooms" by 1500 ms
        Click the List button
        Run the script "log.append(' asked')"
        The page should contain "asked list:200:late" within 5 seconds"#,
    );
    // The story ends while the request is held, and it must not reach the server after all.
    project.passes(
        "Fail requests to \"/api/rooms\"\nDelay requests to \"/api/rooms\" by 2 seconds\nClick the List button\n\
         scenario: B\nThe page should contain \"list:failed\" within 5 seconds",
    );
    assert_eq!(site.requests("GET /api/rooms"), [""; 0]);
    let held =
        "Delay requests to \"/api/rooms\" by 20 seconds\nClick the List button\nThe page should contain \"list\"";
    project.fails(held, "expected");
}

#[test]
fn offline_cuts_off_the_page_and_its_workers() {
    let (project, site) = shop("");
    project.passes(
        r#"The page title should be "Ready"
        Go offline
        Click the List button
        The page should contain "list:failed"
        Click the Work button
        The page should contain "worker:failed"
        Click the Share button
        The page should contain "shared:failed"
        Run the script "navigator.onLine" and remember the result as online
        {online} should be "false"
        Go online
        Click the List button
        The page should contain "list:200""#,
    );
    assert_eq!(site.requests("GET /api/rooms").len(), 2);
    project.passes(
        r#"Answer requests to "/api/rooms" with "mocked"
        The page title should be "Ready"
        Go offline
        Click the List button
        The page should contain "list:failed"
        No request to "/api/rooms" should have been sent
        Go online
        Click the List button
        As "bob", a request to "/api/rooms" should have been sent"#,
    );
    project.fails("Go offline\nGo to \"/\"", "ERR_INTERNET_DISCONNECTED");
}

#[test]
fn a_service_worker_hides_no_request_from_a_mock() {
    let project = Project::on_page(
        "<script>navigator.serviceWorker.register('worker.js'); \
         navigator.serviceWorker.oncontrollerchange = () => (document.title = 'Ready')</script>\
         <button onclick=\"fetch('api').then((it) => it.text()).then((text) => (document.title = text))\">Ask</button>",
        "",
    );
    project.write(
        "site/worker.js",
        "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(new Response('cached'))",
    );
    project.passes(
        "The page title should be \"Ready\"\nClick the Ask button\nThe page title should be \"cached\"\n\
         Answer requests to \"/api\" with \"mocked\"\nClick the Ask button\nThe page title should be \"mocked\"",
    );
}

#[test]
fn a_resumed_run_has_its_mocks_back() {
    let (project, site) = shop("checkpoints: true");
    let project = project.with_env("YAM_INPUT_KEY", "harbour-77");
    project.passes(
        "inputs: key: secret\nAnswer requests to \"/api/me\" with \"Ann\"\nAnswer requests to \"/api/rooms\" with \"mocked {key}\"\n\
         The page should contain \"load:200:Ann\"\nGET /waiting\nWait 1 second\nClick the List button\n\
         The page should contain \"mocked {key}\"",
    );
    site.forget();
    interrupted(&project, &site, "GET /waiting", Signal::KILL);
    assert_eq!(project.files_containing("harbour-77"), [""; 0]);
    project.succeeds(&["run", "--resume", "first"]);
    assert_eq!(site.requests("GET /api"), [""; 0]);
}

#[test]
fn an_archive_answers_in_the_place_of_the_server_and_holds_no_secret() {
    let project = Project::on_page(
        "<p id=out></p><button onclick=\"fetch('data.json?access_token=tok-41x9', {headers: {authorization: 'Bearer b3arer-77'}})\
         .then((it) => it.json()).then((it) => out.append(it.room))\">Ask</button>",
        "Click the Ask button\nThe page should contain \"Attic\"",
    );
    project.write("site/data.json", r#"{"room": "Attic", "password": "harbour-77"}"#);
    project.succeeds(&["record", "--save-har", "shop.har"]);
    let archive = project.read("shop.har");
    assert!(
        archive.contains("Attic") && ["harbour-77", "b3arer-77", "tok-41x9"].iter().all(|it| !archive.contains(it))
    );

    std::fs::remove_file(project.path("site/data.json")).unwrap();
    project.set_page("Gone");
    project.yam(&["run"]).exits(1);
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {har: shop.har}");
    project.succeeds(&["run"]);
    project.write("shop.har", "{}");
    project.yam(&["run"]).exits(64).says("cannot read shop.har");
}
