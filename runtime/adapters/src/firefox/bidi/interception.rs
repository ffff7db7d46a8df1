//! Requests that the browser has blocked: each is put to the session's [`Interceptor`], and then let go.

use std::sync::Arc;

use serde_json::json;
use url::Url;
use yam_driver::{Challenger, Fate, Interceptor, PageRequest, PageResponse, Route};
use yam_formats::plan::value::text_of;

use super::network::{Exchange, body_of};
use super::{Bidi, Owner, values};
use crate::connect::connection::Connection;

/// A request whose end the interceptor wants to hear of.
pub(super) enum Watched {
    Sent,
    /// BiDi gives a body only once all of it has come.
    Answered(PageResponse),
}

/// The interceptor's id for one hop of a request.
fn hop_of(exchange: &Exchange) -> String {
    format!("{}.{}", exchange.id(), exchange.event["redirectCount"])
}

pub(super) fn hear(owner: &Owner, connection: &Connection, method: &str, exchange: &Exchange) {
    let is_blocked = exchange.event["isBlocked"] == true;
    match method {
        "network.beforeRequestSent" if is_blocked => request_blocked(owner, connection, exchange),
        "network.authRequired" if is_blocked => login_required(owner, connection, exchange),
        "network.responseStarted" | "network.responseCompleted" | "network.fetchError" => {
            watch(owner, connection, method, exchange);
        }
        _ => {}
    }
}

fn request_blocked(owner: &Owner, connection: &Connection, exchange: &Exchange) {
    let id = exchange.id();
    let frame = text_of(&exchange.event["context"]);
    if owner.world.look(|world| world.channels_with_empty_pages.contains(&frame)) {
        let headers = vec![("content-type".to_owned(), "text/html".to_owned())];
        return answer(connection, &id, &PageResponse { status: 200, headers, body: None });
    }
    let settings = owner.world.settings();
    // With no network, a request reaches neither a mock nor the log of what was sent.
    let (Some(interceptor), Ok(url), false) = (settings.interceptor, Url::parse(&exchange.url()), settings.is_offline)
    else {
        return drop(connection.call("network.continueRequest", json!({"request": id})));
    };
    let request = PageRequest {
        id: hop_of(exchange),
        method: exchange.method(),
        url,
        headers: values::headers_of(&exchange.event["request"]["headers"]),
        body: Some(Vec::new()),
        is_call: exchange.is_a_call(),
    };
    let body = exchange.has_a_body().then(|| body_of(connection, &id, "request"));
    let hold = Hold { owner: owner.clone(), connection: connection.clone(), id, hop: request.id.clone(), interceptor };
    match body {
        Some(body) => drop(tokio::spawn(async move { hold.route(PageRequest { body: body.await, ..request }) })),
        None => hold.route(request),
    }
}

/// One blocked request, and the way to let it go.
struct Hold {
    owner: Owner,
    connection: Connection,
    id: String,
    hop: String,
    interceptor: Arc<dyn Interceptor>,
}

impl Hold {
    fn route(self, request: PageRequest) {
        let Route { delay, fate } = self.interceptor.route(request);
        if delay.is_zero() {
            return self.let_go(fate);
        }
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            self.let_go(fate);
        });
    }

    fn let_go(self, fate: Fate) {
        match fate {
            Fate::Sent { headers, is_watched } => {
                if is_watched {
                    self.owner.notes.lock().watched.insert(self.hop, Watched::Sent);
                }
                let go_on = json!({"request": self.id, "headers": headers.as_ref().map(values::headers)});
                drop(self.connection.call("network.continueRequest", go_on));
            }
            Fate::Answered(response) => {
                self.interceptor.ended(&self.hop, Some(&response));
                answer(&self.connection, &self.id, &response);
            }
            Fate::Failed => {
                self.interceptor.ended(&self.hop, None);
                drop(self.connection.call("network.failRequest", json!({"request": self.id})));
            }
        }
    }
}

fn answer(connection: &Connection, id: &str, response: &PageResponse) {
    let reason = reqwest::StatusCode::from_u16(response.status).ok().and_then(|status| status.canonical_reason());
    let provide = json!({
        "request": id,
        "statusCode": response.status,
        "reasonPhrase": reason.unwrap_or("Unknown"),
        "headers": values::headers(&response.headers),
        "body": values::bytes(response.body.as_deref().unwrap_or_default()),
    });
    drop(connection.call("network.provideResponse", provide));
}

fn watch(owner: &Owner, connection: &Connection, method: &str, exchange: &Exchange) {
    let hop = hop_of(exchange);
    let watched = owner.notes.lock().watched.remove(&hop);
    let Some((watched, interceptor)) = watched.zip(owner.world.settings().interceptor) else { return };
    match (method, watched) {
        ("network.responseStarted", _) => {
            let headers = values::headers_of(&exchange.event["response"]["headers"]);
            let response = PageResponse { status: exchange.status(), headers, body: None };
            // A challenge is followed by another response, if it can be answered.
            let may_go_on = matches!(response.status, 401 | 407);
            if may_go_on || (!exchange.is_a_redirect() && interceptor.wants_body(&hop, &response)) {
                owner.notes.lock().watched.insert(hop, Watched::Answered(response));
            } else {
                interceptor.ended(&hop, Some(&response));
            }
        }
        ("network.responseCompleted", Watched::Answered(response)) => {
            let body = body_of(connection, &exchange.id(), "response");
            tokio::spawn(async move {
                let body = body.await;
                interceptor.ended(&hop, Some(&PageResponse { body, ..response }));
            });
        }
        (_, Watched::Answered(response)) => interceptor.ended(&hop, Some(&response)),
        (_, Watched::Sent) => interceptor.ended(&hop, None),
    }
}

fn login_required(owner: &Owner, connection: &Connection, exchange: &Exchange) {
    let challenger = match exchange.status() {
        407 => Some(Challenger::Proxy),
        _ => Url::parse(&exchange.url()).ok().map(Challenger::Server),
    };
    let asked = owner.world.settings().interceptor.zip(challenger);
    let answer = match asked.and_then(|(interceptor, challenger)| interceptor.login(&exchange.id(), &challenger)) {
        Some(login) => json!({
            "request": exchange.id(),
            "action": "provideCredentials",
            "credentials": {"type": "password", "username": login.username, "password": login.password},
        }),
        None => json!({"request": exchange.id(), "action": "cancel"}),
    };
    drop(connection.call("network.continueWithAuth", answer));
}
