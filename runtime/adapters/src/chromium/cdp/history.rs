//! Writes DevTools events into a session's [`History`].

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::network::{EnableParams, GetResponseBodyParams};
use serde::Deserialize;
use serde_json::Value;
use yam_driver::{History, LoggedRequest};
use yam_formats::plan::value::text_of;
use yam_formats::{Time, shortened};

use super::events::exception;
use crate::connect::connection::{Connection, Event};
use crate::web::console::message;

/// Turns the network's events on. The browser keeps bodies only where they are wanted, since that costs memory.
pub(super) fn network_events(keeps_bodies: bool) -> EnableParams {
    let [in_all, of_one] = if keeps_bodies { [16 << 20, 1 << 20] } else { [0, 0] };
    EnableParams::builder()
        .max_total_buffer_size(in_all)
        .max_resource_buffer_size(of_one)
        .max_post_data_size(of_one)
        .build()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    #[serde(rename = "type")]
    kind: String,
    request_id: String,
    request: Request,
    response: Option<Response>,
    redirect_response: Option<Response>,
    error_text: String,
    blocked_reason: Option<String>,
    cors_error_status: Value,
    args: Vec<Value>,
    stack_trace: Value,
    exception_details: Value,
    entry: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    post_data: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    status: u16,
}

pub(super) fn note(history: &History, connection: &Connection, event: &Event) -> Option<()> {
    let fields = || event.read::<Fields>();
    match event.method {
        "Runtime.consoleAPICalled" => {
            let call = fields()?;
            let level = match call.kind.as_str() {
                "error" | "assert" => "error",
                level @ ("warning" | "info" | "debug") => level,
                _ => "log",
            };
            history.note_message(message(level, formatted(&call.args), &call.stack_trace));
        }
        "Runtime.exceptionThrown" => {
            let details = fields()?.exception_details;
            history.note_message(message("error", format!("Uncaught {}", exception(&details)), &details["stackTrace"]));
        }
        // The browser's own messages explain what it has blocked. Those about the network repeat a request's status.
        "Log.entryAdded" => {
            let entry = fields()?.entry;
            if entry["source"] != "network" && entry["level"] != "verbose" {
                history.note_message(message(&text_of(&entry["level"]), text_of(&entry["text"]), &entry["stackTrace"]));
            }
        }
        "Network.requestWillBeSent" => note_sent(history, fields()?),
        "Network.responseReceived" => {
            let answer = fields()?;
            history.amend(&answer.request_id, |request| note_answer(request, answer.response));
        }
        "Network.loadingFailed" => {
            let failed = fields()?;
            let cause = failed.cors_error_status["corsError"].as_str().map(|error| format!("CORS: {error}"));
            let cause = cause.or(failed.blocked_reason).map(|cause| format!(" ({cause})")).unwrap_or_default();
            history.amend(&failed.request_id, |request| {
                request.failure = Some(failed.error_text + &cause);
                request.ended_at = Some(Time::now());
            });
        }
        "Network.loadingFinished" => read_body(history, connection, event.session, fields()?.request_id),
        _ => {}
    }
    Some(())
}

fn note_sent(history: &History, sent: Fields) {
    if sent.redirect_response.is_some() {
        history.amend(&sent.request_id, |earlier| note_answer(earlier, sent.redirect_response));
    }
    let Request { method, url, headers, post_data } = sent.request;
    if url.starts_with("data:") || url.starts_with("blob:") {
        return;
    }
    history.note_request(LoggedRequest {
        id: sent.request_id,
        at: Time::now(),
        method,
        url: shortened(&url, History::LONGEST_BODY),
        is_call: matches!(sent.kind.as_str(), "Document" | "XHR" | "Fetch" | "EventSource" | "Ping"),
        is_load: sent.kind == "Document",
        content_type: headers.into_iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type")).map(|it| it.1),
        body: post_data.map(|body| shortened(&body, History::LONGEST_BODY)),
        status: None,
        response_body: None,
        failure: None,
        ended_at: None,
    });
}

fn note_answer(request: &mut LoggedRequest, response: Option<Response>) {
    request.status = response.map(|response| response.status);
    request.ended_at = Some(Time::now());
}

/// Asks for a call's answer at once, because the browser forgets it when the page is left.
fn read_body(history: &History, connection: &Connection, session: &str, id: String) {
    if history.amend(&id, |request| request.is_call) != Some(true) {
        return;
    }
    let reply = connection.ask(session, GetResponseBodyParams::new(id.clone()));
    let history = history.clone();
    tokio::spawn(async move {
        let answer = reply.await.ok()?;
        let text = match answer.base64_encoded {
            true => String::from_utf8(BASE64_STANDARD.decode(answer.body).ok()?).ok()?,
            false => answer.body,
        };
        history.amend(&id, |request| request.response_body = Some(shortened(&text, History::LONGEST_BODY)))
    });
}

/// The arguments of a console call as one line, with those that the first asks for put in their places.
fn formatted(arguments: &[Value]) -> String {
    let mut texts = arguments.iter().map(previewed);
    let first = texts.next().unwrap_or_default();
    let mut pieces = first.split('%');
    let mut line = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_a_place = piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']);
        match if is_a_place { texts.next() } else { None } {
            Some(_style) if piece.starts_with('c') => line += &piece[1..],
            Some(text) => line.extend([&text, &piece[1..]]),
            None => line.extend(["%", piece]),
        }
    }
    texts.fold(line, |line, text| line + " " + &text)
}

fn previewed(object: &Value) -> String {
    let (Some(properties), false) = (object["preview"]["properties"].as_array(), object["subtype"] == "error") else {
        return text_of(object.get("value").or(object.get("description")).unwrap_or(&object["type"]));
    };
    let is_list = object["subtype"] == "array";
    let entry = |property: &Value| match text_of(&property["value"]) {
        value if is_list => value,
        value => format!("{}: {value}", text_of(&property["name"])),
    };
    let entries = properties.iter().map(entry).collect::<Vec<_>>().join(", ");
    if is_list { format!("[{entries}]") } else { format!("{{{entries}}}") }
}
