//! The gateways that answer from a file or from a model. The model is a server on loopback.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use serde_json::{Value, json};

use crate::support::{Done, Project, Site, repository, tool};

const PAGE: &str = "<label>Password <input type=password oninput='o.value=`You typed ${value}`'></label><output id=o></output>
    <input aria-label=Notes value='private words'><button>Help</button>
    <table><tr><td>Ann<td><button onclick='document.title=`Ann`'>✕</button><tr><td>Bob<td><button onclick='document.title=`Bob`'>✕</button></table>
    <button onclick='document.title=`Paid`'>Settle up</button>";

#[test]
fn the_fake_gateway_answers_every_phrase_from_its_file() {
    let steps = "inputs: who: string = \"Bob\"\nClick the Help button\nThe page title should be \"Paid\"\nClick the cross of {input.who}\nThe page title should be {input.who}";
    let project = Project::on_page(PAGE, steps);
    project.yam(&["record", "--gateway", "fake"]).exits(64).says("record.answers");
    project.write("yam.config.yaml", project.read("yam.config.yaml") + "\nrecord: {answers: a.jsonl}");
    project.write("a.jsonl", "\n{\"phrase\": \"the Help button\", \"selector\": \"b\"}");
    project.yam(&["record", "--gateway", "fake"]).exits(64).says("a.jsonl:2: unknown field `selector`");
    let help = "\u{feff}{\"phrase\": \"The help button\", \"role\": \"button\", \"name\": \"Settle up\"}\r\n";
    project.write("a.jsonl", format!("{help}{}", json!({"phrase": "the cross of {input.who}", "css": "td button"})));
    project.yam(&["record", "--gateway", "fake"]).exits(4).says("fits 2 elements");
    project.write(
        "a.jsonl",
        format!("{help}{}", json!({"phrase": "the cross of {input.who}", "css": "td button", "nth": 1})),
    );
    assert_eq!(project.succeeds(&["record", "--gateway", "fake", "--json"]).json()["gateway"]["real"], false);
    project.succeeds(&["run", "--input", "who=Ann"]);
}

#[derive(Default)]
struct Model {
    /// Statuses to give before any answer.
    troubles: VecDeque<u16>,
    stop_reason: &'static str,
    confidence: f64,
    heard: Vec<(HeaderMap, Value)>,
    said: Value,
}

impl Model {
    fn answer(&mut self, headers: HeaderMap, body: &str) -> (StatusCode, [(&'static str, &'static str); 2], String) {
        let body: Value = serde_json::from_str(body).unwrap();
        let question = body["messages"][0]["content"][0]["text"].as_str().unwrap().to_owned();
        self.heard.push((headers, body));
        let line = question.lines().find(|line| line.contains("Settle up"));
        let reference = line.map(|line| line.rsplit_once("ref=").unwrap().1.trim_end_matches(']'));
        let text = json!({"ref": reference, "why": "it pays", "confidence": self.confidence}).to_string();
        self.said = json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": "claude-opus-5", "container": null, "diagnostics": null,
            "content": [{"type": "thinking", "thinking": "", "signature": "s"}, {"type": "text", "text": text, "citations": null}],
            "stop_reason": self.stop_reason, "stop_details": null, "stop_sequence": null,
            "usage": {"input_tokens": 300, "output_tokens": 20, "cache_creation": null, "cache_creation_input_tokens": null, "cache_read_input_tokens": 5,
                "inference_geo": null, "output_tokens_details": null, "server_tool_use": null, "service_tier": null, "speed": null},
        });
        let (status, body) = match self.troubles.pop_front() {
            Some(status) => (
                status,
                json!({"type": "error", "error": {"type": "api_error", "message": "no luck with sk-test-key"}}),
            ),
            None => (200, self.said.clone()),
        };
        (
            StatusCode::from_u16(status).unwrap(),
            [("retry-after-ms", "20"), ("content-type", "application/json")],
            body.to_string(),
        )
    }
}

fn with_model(steps: &str) -> (Project, Site, Arc<Mutex<Model>>) {
    let model = Arc::new(Mutex::new(Model { stop_reason: "end_turn", confidence: 0.9, ..Model::default() }));
    let shared = model.clone();
    let site =
        Site::new(Router::new().route(
            "/v1/messages",
            post(async move |headers, body: String| shared.lock().unwrap().answer(headers, &body)),
        ));
    let project = Project::on_page(PAGE, steps)
        .with_env("ANTHROPIC_BASE_URL", &site.url)
        .with_env("ANTHROPIC_API_KEY", "sk-test-key");
    (project.with_env("ANTHROPIC_AUTH_TOKEN", ""), site, model)
}

#[test]
fn the_model_is_asked_only_when_named_and_only_for_what_local_refuses() {
    let steps = "inputs: pin: secret\nType {input.pin} into the Password field\nClick the checkout control\nThe page title should be \"Paid\"";
    let (project, _site, model) = with_model(steps);
    let project = project.with_env("YAM_INPUT_PIN", "q7-hush-19");
    project.yam(&["record", "--all"]).exits(4);
    assert!(model.lock().unwrap().heard.is_empty());

    model.lock().unwrap().troubles = [429, 529].into();
    let record =
        || project.succeeds(&["record", "--gateway", "anthropic", "--rebind", "--json"]).json()["totals"].clone();
    let (first, second) = (record(), record());
    assert_eq!([&first["modelCalls"], &first["tokensIn"], &second["modelCalls"], &second["cacheHits"]], [1, 300, 0, 1]);
    let (headers, request) = model.lock().unwrap().heard.pop().unwrap();
    assert_eq!(model.lock().unwrap().heard.len(), 2);
    let sent = request.to_string();
    assert!(
        sent.contains("You typed «redacted»") && !sent.contains("hush") && !sent.contains("private words"),
        "{sent}"
    );
    project.succeeds(&["run"]);
    assert_eq!([project.files_containing("hush"), project.files_containing("sk-test")].concat(), [""; 0]);

    // The official SDK's types take both the request and the mock's answer, and it sends the same headers.
    std::os::unix::fs::symlink(tool("node_modules"), project.path("../node_modules")).unwrap();
    let said = model.lock().unwrap().said.clone();
    let typed = format!(
        "import type Anthropic from '@anthropic-ai/sdk';\nexport const request: Anthropic.MessageCreateParamsNonStreaming = {request};\nexport const said: Anthropic.Message = {said};"
    );
    project.write("shape.mts", typed);
    let run =
        |program, arguments: &[&str]| Done::of(project.program(program).args(arguments).spawn().unwrap()).exits(0);
    run(
        tool("node_modules/.bin/tsc"),
        &["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "shape.mts"],
    );
    project.write("request.json", sent);
    run("node".into(), &[repository("tests/support/anthropic_sdk.mjs").to_str().unwrap(), "request.json"]);
    let (official, _) = model.lock().unwrap().heard.pop().unwrap();
    for name in ["authorization", "x-api-key", "anthropic-version", "content-type"] {
        assert_eq!(headers.get(name), official.get(name), "{name}");
    }
}

#[test]
fn a_model_that_is_unsure_wrong_or_down_binds_nothing() {
    let (project, _site, model) = with_model("Click the checkout control\nThe page title should be \"Paid\"");
    let record = |change: fn(&mut Model)| {
        change(&mut model.lock().unwrap());
        let _ = std::fs::remove_dir_all(project.path(".yam/model-cache"));
        project.yam(&["record", "--gateway", "anthropic"])
    };
    record(|model| model.confidence = 0.3).exits(4).says("it is not sure");
    assert_eq!(model.lock().unwrap().heard.len(), 1);
    record(|model| model.stop_reason = "refusal").exits(4).says("it declined");
    assert!(!project.path(".yam/model-cache").exists());
    let down = record(|model| model.troubles = [401].into()).exits(3).says("answered 401");
    assert!(!down.stderr.contains("sk-test-key"));
    record(|model| model.troubles = [529; 5].into()).exits(3).says("answered 529");
    project.set_page(&PAGE.replace("<button onclick='document.title=`Paid`'", "<button disabled"));
    record(|model| (model.stop_reason, model.confidence) = ("end_turn", 0.9)).exits(5);
    assert!(!project.path("bindings").exists());
    project
        .with_env("ANTHROPIC_API_KEY", "")
        .yam(&["record", "--gateway", "anthropic"])
        .exits(3)
        .says("set ANTHROPIC_API_KEY");
}

#[test]
fn healing_asks_the_model_only_when_configured() {
    let (project, _site, model) = with_model("Click the Checkout link\nThe page title should be \"Paid\"");
    project.set_page("<a href=# onclick='document.title=`Paid`'>Checkout</a>");
    let project = project.recorded();
    project.set_page(PAGE);
    project.write("yam.config.yaml", project.read("yam.config.yaml") + "\nheal: {useModel: true}");
    project.yam(&["run", "--heal"]).exits(1);
    project.yam(&["heal", "--no-model"]).exits(7);
    assert!(model.lock().unwrap().heard.is_empty());
    assert_eq!(project.yam(&["heal", "--apply", "--json"]).exits(0).json()["totals"]["regrounded"], 1);
    project.succeeds(&["run"]);
}

#[test]
fn the_request_suits_the_model_and_carries_custom_headers() {
    let (project, _site, model) = with_model("Click the checkout control");
    let project = project.with_env("ANTHROPIC_CUSTOM_HEADERS", "X-Team: desk\nAuthorization : Basic a:b\nno header");
    let config = project.read("yam.config.yaml");
    for (named, sent, thinking) in [
        ("none", "claude-opus-5", json!({"type": "adaptive"})),
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5-20251001", Value::Null),
    ] {
        project.write("yam.config.yaml", format!("{config}\nrecord: {{model: {named}}}"));
        project.succeeds(&["record", "--gateway", "anthropic", "--rebind"]);
        let (headers, request) = model.lock().unwrap().heard.pop().unwrap();
        assert_eq!([&request["model"], &request["thinking"]], [&json!(sent), &thinking]);
        assert_eq!([&headers["x-team"], &headers["authorization"]], ["desk", "Basic a:b"]);
    }
}
