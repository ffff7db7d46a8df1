//! Reads from DevTools events what a session leaves in its context.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::connect::connection::Event;
use crate::web::footprint::{Content, Footprint, Headers};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    payload: String,
    canceled: bool,
    headers: BTreeMap<String, String>,
    request: Request,
    response: Response,
    redirect_response: Option<Response>,
    frame: Frame,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    url: String,
    status: u16,
    mime_type: String,
    headers: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    parent_id: Option<String>,
    security_origin: String,
}

pub(super) fn note(footprint: &Mutex<Footprint>, event: &Event) {
    let take: fn(&mut Footprint, Fields) = match event.method {
        "Page.frameNavigated" => navigated,
        "Network.requestWillBeSent" => sent,
        "Network.responseReceived" => answered,
        "Network.loadingFailed" => failed,
        "Network.requestWillBeSentExtraInfo" => |footprint, it| footprint.note_sent_headers(&Headers::new(it.headers)),
        "Network.responseReceivedExtraInfo" => {
            |footprint, it| footprint.note_received_headers(&it.request_id, &Headers::new(it.headers))
        }
        "Fetch.authRequired" => |footprint, _| footprint.note_lasting("HTTP credentials"),
        "Page.downloadWillBegin" => |footprint, _| footprint.note_lasting("a download"),
        "Runtime.bindingCalled" => reported,
        _ => return,
    };
    match event.read() {
        Some(fields) => take(&mut footprint.lock(), fields),
        None => footprint.lock().note_lasting("an event that cannot be read"),
    }
}

/// The page script tells of what no event does.
fn reported(footprint: &mut Footprint, call: Fields) {
    match call.payload.trim_matches('"') {
        "outlives-its-page" => footprint.note_lasting("a service worker or a deferred request"),
        "keeps-a-fetch-alive" => footprint.keeps_fetches_alive = true,
        _ => {}
    }
}

fn failed(footprint: &mut Footprint, failed: Fields) {
    // A request that is kept alive is said to be cancelled with its page, and goes on.
    let may_go_on = failed.canceled && (failed.kind == "Ping" || footprint.keeps_fetches_alive);
    if !may_go_on {
        footprint.note_end_of_request(&failed.request_id);
    }
}

fn navigated(footprint: &mut Footprint, Fields { frame, .. }: Fields) {
    let origin = Some(frame.security_origin.as_str()).filter(|origin| !matches!(*origin, "" | "://" | "null"));
    footprint.note_document(origin, frame.parent_id.is_some());
}

fn sent(footprint: &mut Footprint, sent: Fields) {
    if url::Url::parse(&sent.request.url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some()) {
        footprint.note_lasting("HTTP credentials");
    }
    if let Some(redirect) = sent.redirect_response {
        footprint.note_answer(&sent.request_id, Content::Other, redirect.status, &Headers::new(redirect.headers));
    }
    if matches!(sent.kind.as_str(), "Fetch" | "Ping") {
        footprint.note_open_request(sent.request_id);
    }
}

fn answered(footprint: &mut Footprint, Fields { request_id, kind, response, .. }: Fields) {
    footprint.note_end_of_request(&request_id);
    if !response.url.starts_with("http") {
        return;
    }
    let content = match kind.as_str() {
        "Script" | "Stylesheet" | "Font" | "Image" | "Manifest" => Content::Static,
        // A tab's icon is of the kind "Other", and WebAssembly is fetched.
        "Other" if response.mime_type.starts_with("image/") => Content::Static,
        _ if response.mime_type == "application/wasm" => Content::Static,
        "Document" => Content::Document,
        _ => Content::Other,
    };
    footprint.note_answer(&request_id, content, response.status, &Headers::new(response.headers));
}
