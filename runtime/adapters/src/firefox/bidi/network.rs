//! Reads the events about requests, for the session's world and for its history.

use serde_json::{Value, json};
use yam_driver::{History, LoggedRequest, header};
use yam_formats::plan::value::text_of;
use yam_formats::{Time, shortened};

use super::documents::stop_load;
use super::values::{bytes_of, headers_of};
use super::{Bidi, Owner, interception, permissions};
use crate::connect::connection::Connection;
use crate::web::events::{BrowserEvent, RequestKind, SentRequest};

const MOST_FILES: usize = 5000;

/// One of BiDi's events about a request.
pub(super) struct Exchange {
    pub event: Value,
}

impl Exchange {
    /// BiDi's id, which the hops of a redirect share.
    pub(super) fn id(&self) -> String {
        text_of(&self.event["request"]["request"])
    }

    pub(super) fn url(&self) -> String {
        text_of(&self.event["request"]["url"])
    }

    pub(super) fn method(&self) -> String {
        text_of(&self.event["request"]["method"])
    }

    pub(super) fn has_a_body(&self) -> bool {
        self.event["request"]["bodySize"].as_u64().is_some_and(|size| size > 0)
    }

    pub(super) fn status(&self) -> u16 {
        self.event["response"]["status"].as_u64().unwrap_or_default() as u16
    }

    pub(super) fn is_a_redirect(&self) -> bool {
        matches!(self.status(), 301..=303 | 307 | 308)
            && header(&headers_of(&self.event["response"]["headers"]), "location").is_some()
    }

    pub(super) fn is_a_call(&self) -> bool {
        matches!(self.kind(), RequestKind::Document | RequestKind::Fetch)
    }

    /// The world knows a document's request by the id of its load.
    fn id_in_the_world(&self) -> String {
        self.event["navigation"].as_str().map_or_else(|| self.id(), str::to_owned)
    }

    fn kind(&self) -> RequestKind {
        match self.event["request"]["destination"].as_str().unwrap_or_default() {
            _ if self.event["navigation"].is_string() => RequestKind::Document,
            "script" => RequestKind::Script,
            "worker" | "sharedworker" | "serviceworker" => RequestKind::WorkerScript,
            "style" => RequestKind::Stylesheet,
            "" if self.event["request"]["initiatorType"] != "beacon" => RequestKind::Fetch,
            _ => RequestKind::Other,
        }
    }
}

/// The body of a `request` or a `response`, if the browser has kept it.
pub(in crate::firefox) fn body_of(
    connection: &Connection,
    id: &str,
    side: &str,
) -> impl Future<Output = Option<Vec<u8>>> + use<> {
    let reply = connection.call("network.getData", json!({"request": id, "dataType": side}));
    async { bytes_of(&reply.await.ok()?["bytes"]) }
}

pub(super) fn hear(owner: &Owner, connection: &Connection, method: &str, event: Value) {
    let exchange = Exchange { event };
    if exchange.url().starts_with("data:") {
        return;
    }
    note_in_world(owner, connection, method, &exchange);
    if let Some(history) = owner.world.history() {
        note_in_history(&history, connection, method, &exchange);
    }
    interception::hear(owner, connection, method, &exchange);
}

fn note_in_world(owner: &Owner, connection: &Connection, method: &str, exchange: &Exchange) {
    let channel = text_of(&exchange.event["context"]);
    let frame = channel.clone();
    let request = exchange.id_in_the_world();
    let kind = exchange.kind();
    let event = match method {
        "network.beforeRequestSent" => {
            let url = exchange.url();
            let files = &mut owner.notes.lock().files;
            if kind == RequestKind::Document {
                drop(permissions::set_for(owner, connection, &url));
            } else if kind != RequestKind::Fetch && files.len() < MOST_FILES {
                // A later request may be answered from memory, and then Firefox keeps no body.
                files.entry(url.clone()).or_insert(exchange.id());
            }
            BrowserEvent::RequestSent(SentRequest { id: request, frame, method: exchange.method(), url, kind })
        }
        "network.responseStarted" | "network.responseCompleted" if exchange.is_a_redirect() => return,
        "network.responseStarted" => {
            // Firefox tells only much later that a load with no content has ended.
            if matches!(exchange.status(), 204 | 205) {
                stop_load(owner, &frame, &request);
            }
            BrowserEvent::Answered { request, frame, kind, status: exchange.status() }
        }
        "network.responseCompleted" => BrowserEvent::RequestFinished { request },
        "network.fetchError" => {
            let error = Some(text_of(&exchange.event["errorText"])).filter(|error| error != "NS_BINDING_ABORTED");
            BrowserEvent::RequestFailed { request, error }
        }
        _ => return,
    };
    owner.apply(&channel, event);
}

fn note_in_history(history: &History, connection: &Connection, method: &str, exchange: &Exchange) {
    let id = exchange.id();
    match method {
        "network.beforeRequestSent" => {
            history.note_request(LoggedRequest {
                id: id.clone(),
                at: Time::now(),
                method: exchange.method(),
                url: shortened(&exchange.url(), History::LONGEST_BODY),
                is_call: exchange.is_a_call() || exchange.has_a_body(),
                is_load: exchange.kind() == RequestKind::Document,
                content_type: header(&headers_of(&exchange.event["request"]["headers"]), "content-type")
                    .map(Into::into),
                body: None,
                status: None,
                response_body: None,
                failure: None,
                ended_at: None,
            });
            if exchange.has_a_body() {
                keep_body(history, body_of(connection, &id, "request"), id, |request| &mut request.body);
            }
        }
        "network.responseStarted" => {
            history.amend(&id, |request| {
                request.status = Some(exchange.status());
                request.ended_at = Some(Time::now());
            });
        }
        "network.responseCompleted" if exchange.is_a_call() && !exchange.is_a_redirect() => {
            keep_body(history, body_of(connection, &id, "response"), id, |request| &mut request.response_body);
        }
        "network.fetchError" => {
            history.amend(&id, |request| {
                request.failure = Some(text_of(&exchange.event["errorText"]));
                request.ended_at = Some(Time::now());
            });
        }
        _ => {}
    }
}

fn keep_body(
    history: &History,
    body: impl Future<Output = Option<Vec<u8>>> + Send + 'static,
    id: String,
    place: fn(&mut LoggedRequest) -> &mut Option<String>,
) {
    let history = history.clone();
    tokio::spawn(async move {
        let text = String::from_utf8(body.await?).ok()?;
        history.amend(&id, |request| *place(request) = Some(shortened(&text, History::LONGEST_BODY)))
    });
}
