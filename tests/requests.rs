//! Named requests, against real servers on loopback.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::Html;
use axum::routing::any;
use serde_json::{Value, json};

use crate::support::{Done, HttpsSite, Project, Site, free_port};

/// Any path but its own few answers with the request.
fn echo() -> Site {
    static POLLS: AtomicUsize = AtomicUsize::new(0);
    let reflect = async |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        let headers: BTreeMap<_, _> =
            headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect();
        json!({"method": method.as_str(), "uri": uri.to_string(), "headers": headers, "body": body}).to_string()
    };
    let redirect = async |uri: Uri| {
        let (status, place) = uri.query().unwrap().split_once(',').unwrap();
        (status.parse::<StatusCode>().unwrap(), [("location", place.to_owned())])
    };
    Site::new(
        Router::new()
            .route("/page", any(async || ([("set-cookie", "browser=1; HttpOnly")], Html("<title>Page</title>"))))
            .route("/login", any(async || [("set-cookie", "jar=1")]))
            .route("/gone", any(async || (StatusCode::NOT_FOUND, "No such room")))
            .route("/job", any(async || json!({"done": POLLS.fetch_add(1, Ordering::Relaxed) > 1}).to_string()))
            .route("/redirect", any(redirect))
            .fallback(reflect),
    )
}

const AWKWARD: &str = "a/b?c=\"d\"&e";

/// Sends the request with no browser to be found. Its answer is the output `got`.
fn send(base: &str, request: &str) -> Done {
    let project = Project::new(
        "//- flows/a.flow\nstory: A\ninputs: v: string, n: number = 3\noutputs: got: json
        Call the \"it\" API and remember the response as got\n//- note.txt\nfrom a file",
    );
    project.write("yam.config.yaml", format!("adapter: http\napp: {{baseUrl: '{base}'}}"));
    project.write("api/it.yaml", request);
    project.with_env("YAM_BROWSER", "/no/browser").yam(&["workflow", "run", "A", "--input", &format!("v={AWKWARD}")])
}

fn got(base: &str, request: &str) -> Value {
    send(base, request).exits(0).json()["got"].take()
}

#[test]
fn values_stay_values_in_every_field() {
    let site = echo();
    let encoded = "a%2Fb%3Fc%3D%22d%22%26e";
    let seen = got(
        &format!("{}/v1/", site.url),
        "{method: PUT, url: '/x/{input.v}/:p/{q}?keep=1&r=old', pathParams: {p: '{v}', q: z}, query: {r: '{v}'},
          headers: {X-V: '{v}'}, cookies: {c: '1'}, auth: {kind: basic, username: u, password: hush}, json: {t: ['{v}', 1]}}",
    );
    assert_eq!(seen["uri"], format!("/v1/x/{encoded}/{encoded}/z?keep=1&r={encoded}"));
    assert_eq!(
        json!([seen["headers"]["x-v"], seen["headers"]["cookie"], seen["headers"]["authorization"]]),
        json!([AWKWARD, "c=1", "Basic dTpodXNo"])
    );
    assert_eq!(seen["body"], json!({"t": [AWKWARD, 1]}).to_string());

    let body = |fields: &str| {
        got(&site.url, &format!("{{method: POST, url: x, {fields}}}"))["body"].as_str().unwrap().to_owned()
    };
    assert_eq!(body("form: {f: '{v}'}"), format!("f={encoded}"));
    let raw = body(r#"headers: {Content-Type: application/json}, body: '{"n": {n}, "t": "{v}", "u": {v}}'"#);
    assert_eq!(serde_json::from_str::<Value>(&raw).unwrap(), json!({"n": 3, "t": AWKWARD, "u": AWKWARD}));
    let parts = body("form: {f: '{v}'}, files: {doc: note.txt}");
    assert!(
        parts.contains(AWKWARD) && parts.contains("filename=\"note.txt\"") && parts.contains("from a file"),
        "{parts}"
    );
    send(&site.url, r#"{method: GET, url: x, headers: {X: "a\r\nY: b"}}"#).exits(1).says("line break");
}

#[test]
fn credentials_do_not_follow_a_redirect_to_another_origin() {
    let (home, away) = (echo(), echo());
    let request = |status, place: &str| {
        format!(
            "{{method: POST, url: '/redirect?{status},{place}/end', headers: {{X-Key: k}}, cookies: {{c: '1'}},
          auth: {{kind: basic, username: u, password: hush}}, json: {{key: k}}}}"
        )
    };
    let carried = |seen: Value| ["x-key", "cookie", "authorization"].map(|name| seen["headers"][name].is_string());
    assert_eq!(carried(got(&home.url, &request(307, &home.url))), [true; 3]);
    assert_eq!(carried(got(&home.url, &request(302, &away.url))), [false; 3]);
    send(&home.url, &request(307, &away.url)).exits(1).says("another origin");
    assert_eq!(away.requests(""), ["GET /end"]);
}

#[test]
fn a_failing_answer_fails_the_step_unless_it_is_expected() {
    let site = echo();
    send(&site.url, "{method: GET, url: gone}").exits(1).says("answered 404").says("No such room");
    assert_eq!(got(&site.url, "{method: GET, url: gone, expectStatus: [404]}"), "No such room");
    send(&site.url, "{method: POST, url: hang, timeoutMs: 200}").exits(1).says("did not answer");
    assert_eq!(site.requests("POST /hang").len(), 1);
    send(&format!("http://127.0.0.1:{}", free_port()), "{method: GET, url: x}").exits(1).says("nothing answers");
}

#[test]
fn browser_cookies_go_only_when_asked_for_and_waits_poll() {
    let site = echo();
    let project = Project::new(
        r#"//- flows/a.flow
        scenario: A
          Go to "/page"
          Call the "login" API
          Call the "echo" API and remember "$.headers.cookie" as own
          {own} should be "jar=1"
          Call the "echo" API with the session cookies and remember "$.headers.cookie" as shared
          {shared} should be "browser=1; jar=1"
          Call the "echo" API without cookies and remember "$.headers" as bare
          {bare} should not contain "cookie"
          Wait for the "job" API to answer "$.done" to be "true"
          Call the "echo" API and remember "$.missing" as nothing"#,
    );
    for name in ["login", "echo", "job"] {
        project.write(&format!("api/{name}.yaml"), format!("{{method: GET, url: /{name}}}"));
    }
    project.yam(&["run", "--base-url", &site.url]).exits(1).says("has nothing at $.missing");
    assert_eq!(project.statuses()[8..], ["A#9: passed", "A#10: failed data"]);
    assert_eq!(site.requests("GET /job").len(), 3);
}

#[test]
fn tls_files_name_the_authority_and_the_client() {
    let site = HttpsSite::start(true);
    let (keys, base) = (&site.keys, &site.url);
    let request =
        |tls: &str| format!("{{method: GET, url: x, tls: {{{}}}}}", tls.replace('@', keys.path("").to_str().unwrap()));
    send(base, &request("")).exits(1).says("is not trusted");
    assert_eq!(got(base, &request("insecure: true")), "nobody");
    assert_eq!(got(base, &request("caFile: '@server.pem', certFile: '@client.pem', keyFile: '@client.key'")), "client");
}

#[test]
fn the_base_url_is_loaded_only_once_a_step_needs_a_page() {
    let site = Site::of_pages(&[("/", "<title>Home</title>")]);
    let project = Project::new("//- api/seed.yaml\nmethod: POST\nurl: /seed");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}", site.url));
    project.write("flows/a.flow", "scenario: A\nCall the \"seed\" API\nThe page title should be \"Home\"");
    project.yam(&["run"]).exits(0);
    assert_eq!(site.requests("")[..2], ["POST /seed", "GET /"]);
}
