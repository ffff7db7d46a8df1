//! Checks of what the page has sent, what it was answered, and which errors it has had.

use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::any;
use rustix::process::Signal;

use crate::cleanup::interrupted;
use crate::support::{Project, Site};

const PAGE: &str = r#"<script>const post = (body, headers) => fetch('/api/rooms?draft=1', {method: 'POST', body, headers})</script>
    <button onclick="setTimeout(post, 200, JSON.stringify({room: {name: 'Attic', price: 12.5}}))">Save</button>
    <button onclick="post(new URLSearchParams({name: 'Loft & co'}))">Send</button>
    <button onclick="const parts = new FormData(); parts.set('name', 'Barn'); parts.set('photo', new File(['x'], 'a.png')); post(parts)">Attach</button>
    <button onclick="setTimeout(() => console.error('no', 'rooms'), 200)">Log</button>
    <button onclick="for (let n = 0; n < 50; n++) console.error(n); setTimeout(() => missing(), 200)">Throw</button>
    <button onclick="setTimeout(fetch, 200, '/broken')">Break</button>"#;

fn desk(settings: &str) -> (Project, Site) {
    let site = Site::new(
        Router::new()
            .route("/", any(async || Html(PAGE)))
            .route("/broken", any(async || StatusCode::BAD_GATEWAY))
            .route("/waiting", any(async || ""))
            .route("/api/rooms", any(async || (StatusCode::CREATED, r#"{"id": 7, "token": "harbour-77"}"#))),
    );
    let project = Project::new("");
    let limits = "expectTimeoutMs: 1500, stepTimeoutMs: 3000, screenshots: never";
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{{limits}, {settings}}}", site.url));
    (project, site)
}

#[test]
fn a_request_is_found_by_its_method_address_and_fields() {
    let (project, _site) = desk("");
    project.passes(
        r#"Click the Save button
        A POST request to "/api/rooms" should have been sent with "$.room.name" being "Attic" and "room.price" being 12.50
        A GET request to "/api/rooms" should not have been sent
        Click the Send button
        Click the Attach button
        A request to "/api/*" should have been sent with "name" being "Loft & co" and "draft" being "1"
        A request to "/api/*" should have been sent with "name" being "Barn" and "photo" being "a.png"
        A POST request to "/api/rooms" should have been sent 3 times
        scenario: B
        No request to "/api/rooms" should have been sent"#,
    );
    let after_saving = |check: &str, reason| project.fails(&format!("Click the Save button\n{check}"), reason);
    after_saving(r#"A POST request to "/api/rooms" should not have been sent"#, "has sent 1 such request");
    after_saving(r#"A PUT request to "/api/rooms" should have been sent"#, "POST /api/rooms");
    after_saving(
        r#"A request to "/api/rooms" should have been sent with "$.room.name" being "Loft""#,
        r#"being "Attic""#,
    );
    after_saving(r#"A request to "/api/rooms" should have been sent twice"#, "has sent 1 such request");
}

#[test]
fn a_response_is_awaited_or_taken_if_it_came_since_the_last_action() {
    let (project, _site) = desk("");
    project.passes(
        r#"Click the Save button
        Wait for the response to "/api/rooms" and remember "$.id" as id
        Wait for the response to "/api/rooms" and remember "$.token" as found
        The response to "/api/rooms" should have status 201
        {id} should be 7
        {found} should contain "harbour""#,
    );
    assert_eq!(project.files_containing("harbour-77"), [""; 0]);
    let earlier = "Click the Send button\nWait for the response to \"/api/rooms\"\nClick the Log button\n";
    project
        .fails(&format!("{earlier}Wait for the response to \"/api/rooms\" within 1 second"), "since the last action");
    project.fails("Click the Send button\nThe response to \"/api/rooms\" should have status 200", "answered 201");
}

#[test]
fn console_errors_and_exceptions_count_from_the_start_of_the_story() {
    let (project, _site) = desk("");
    project.passes(
        "Click the Break button\nThere should be no console errors\nClick the Log button\nWait 0.5 seconds\n\
         scenario: B\nThe console errors should be absent",
    );
    project.fails("Click the Log button\nThere should be no console errors", "the page logged no rooms");
    project.fails(
        "Click the Throw button\nWait 0.5 seconds\nRefresh the page\nThe console errors should be absent",
        "has had an error",
    );
}

#[test]
fn the_configuration_can_fail_every_story_on_a_kind_of_error() {
    for (kind, button, reason) in [
        ("pageError", "Throw", "missing is not defined"),
        ("consoleError", "Log", "no rooms"),
        ("serverError", "Break", "502"),
    ] {
        let (project, _site) = desk(&format!("failOn: [{kind}]"));
        let other = if button == "Break" { "Log" } else { "Break" };
        project.passes(&format!("Click the {other} button"));
        project.fails(&format!("Click the {button} button"), reason).says("run.failOn");
    }
}

#[test]
fn a_resume_keeps_the_errors_and_refuses_to_judge_requests_that_it_has_not_seen() {
    for (check, code, reason) in [
        ("There should be no console errors", 1, "no rooms"),
        ("No request to \"/api/rooms\" should have been sent", 12, "a checkpoint keeps none"),
    ] {
        let (project, site) = desk("checkpoints: true");
        let steps = "Click the Log button\nClick the Send button\nWait 0.5 seconds\nRefresh the page\nGET /waiting\nWait 1 second";
        project.fails(&format!("{steps}\n{check}"), "the page has");
        site.forget();
        interrupted(&project, &site, "GET /waiting", Signal::KILL);
        project.yam(&["run", "--resume", "first"]).exits(code).says(reason);
    }
}
