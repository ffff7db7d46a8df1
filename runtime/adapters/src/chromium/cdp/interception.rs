//! Requests that the browser has paused: each is put to the session's [`Interceptor`], and then let go.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse, ContinueRequestParams, ContinueWithAuthParams,
    FailRequestParams, FulfillRequestParams, GetResponseBodyParams, HeaderEntry,
};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use serde::Deserialize;
use url::Url;
use yam_driver::{Challenger, Fate, Headers, Interceptor, PageRequest, PageResponse, Route};

use crate::connect::connection::{Connection, Event};
use crate::web::world::SharedWorld;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: Request,
    resource_type: String,
    response_error_reason: Option<String>,
    response_status_code: Option<u16>,
    response_headers: Vec<HeaderEntry>,
    auth_challenge: Challenge,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    url: String,
    method: String,
    headers: BTreeMap<String, String>,
    has_post_data: bool,
    post_data_entries: Vec<BodyPart>,
}

/// One that comes from a file has no bytes.
#[derive(Deserialize)]
struct BodyPart {
    bytes: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Challenge {
    source: String,
    origin: String,
}

/// One paused request, and the way to let it go.
struct Hold {
    connection: Connection,
    session: String,
    id: String,
    interceptor: Arc<dyn Interceptor>,
}

fn entries(headers: Headers) -> Vec<HeaderEntry> {
    headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect()
}

pub(super) fn request_paused(world: &SharedWorld, connection: &Connection, event: &Event) {
    let paused: Paused = event.read().unwrap_or_default();
    let id = paused.request_id.clone();
    if world.look(|world| world.channels_with_empty_pages.contains(event.session)) {
        let empty = FulfillRequestParams { body: Some(String::new().into()), ..FulfillRequestParams::new(id, 200) };
        return connection.tell(event.session, empty);
    }
    let (Some(interceptor), Ok(url)) = (world.settings().interceptor, Url::parse(&paused.request.url)) else {
        return connection.tell(event.session, ContinueRequestParams::new(id));
    };
    let hold = Hold { connection: connection.clone(), session: event.session.to_owned(), id, interceptor };
    if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
        return hold.watch_response(paused);
    }
    // With no network, a request reaches neither a mock nor the log of what was sent.
    if world.settings().is_offline {
        // The browser's own offline mode does not reach the calls of a shared worker.
        let is_a_call = matches!(paused.resource_type.as_str(), "XHR" | "Fetch");
        return hold.let_go(if is_a_call { Fate::Failed } else { Fate::Sent { headers: None, is_watched: false } });
    }
    let Route { delay, fate } = hold.interceptor.route(page_request(paused, url));
    if delay.is_zero() {
        return hold.let_go(fate);
    }
    tokio::spawn(async move {
        tokio::time::sleep(delay).await;
        hold.let_go(fate);
    });
}

fn page_request(Paused { request_id, request, resource_type, .. }: Paused, url: Url) -> PageRequest {
    let parts = request.post_data_entries.iter().filter_map(|part| BASE64_STANDARD.decode(part.bytes.as_ref()?).ok());
    let body = parts.collect::<Vec<_>>().concat();
    PageRequest {
        id: request_id,
        method: request.method,
        url,
        headers: request.headers.into_iter().collect(),
        body: if request.has_post_data && body.is_empty() { None } else { Some(body) },
        is_call: matches!(resource_type.as_str(), "Document" | "XHR" | "Fetch"),
    }
}

impl Hold {
    fn let_go(self, fate: Fate) {
        let Self { connection, session, id, interceptor } = self;
        match fate {
            Fate::Sent { headers, is_watched } => {
                let intercept_response = is_watched.then_some(true);
                let headers = headers.map(entries);
                connection.tell(
                    &session,
                    ContinueRequestParams { headers, intercept_response, ..ContinueRequestParams::new(id) },
                );
            }
            Fate::Answered(response) => {
                interceptor.ended(&id, Some(&response));
                let mut answer = FulfillRequestParams::new(id, response.status);
                // The browser refuses a status that it has no words for, unless it is given some.
                let known = reqwest::StatusCode::from_u16(response.status).ok().and_then(|it| it.canonical_reason());
                answer.response_phrase = Some(known.unwrap_or("Unknown").to_owned());
                answer.response_headers = Some(entries(response.headers));
                answer.body = Some(BASE64_STANDARD.encode(response.body.unwrap_or_default()).into());
                connection.tell(&session, answer);
            }
            Fate::Failed => {
                interceptor.ended(&id, None);
                connection.tell(&session, FailRequestParams::new(id, ErrorReason::Failed));
            }
        }
    }

    fn watch_response(self, paused: Paused) {
        let headers = paused.response_headers.into_iter().map(|HeaderEntry { name, value }| (name, value)).collect();
        match paused.response_status_code.map(|status| PageResponse { status, headers, body: None }) {
            Some(response) if self.interceptor.wants_body(&self.id, &response) => {
                tokio::spawn(async move {
                    let body = self.body().await;
                    self.pass_on(Some(&PageResponse { body, ..response }));
                });
            }
            response => self.pass_on(response.as_ref()),
        }
    }

    async fn body(&self) -> Option<Vec<u8>> {
        let read = self.connection.ask(&self.session, GetResponseBodyParams::new(self.id.clone())).await.ok()?;
        if read.base64_encoded { BASE64_STANDARD.decode(read.body).ok() } else { Some(read.body.into_bytes()) }
    }

    fn pass_on(self, response: Option<&PageResponse>) {
        self.interceptor.ended(&self.id, response);
        self.connection.tell(&self.session, ContinueRequestParams::new(self.id));
    }
}

pub(super) fn login_required(world: &SharedWorld, connection: &Connection, event: &Event) {
    let Paused { request_id, auth_challenge, .. } = event.read().unwrap_or_default();
    let challenger = match auth_challenge.source.as_str() {
        "Proxy" => Some(Challenger::Proxy),
        _ => Url::parse(&auth_challenge.origin).ok().map(Challenger::Server),
    };
    let login =
        world.settings().interceptor.zip(challenger).and_then(|(it, challenger)| it.login(&request_id, &challenger));
    let response = match login {
        Some(login) => AuthChallengeResponse {
            response: AuthChallengeResponseResponse::ProvideCredentials,
            username: Some(login.username),
            password: Some(login.password),
        },
        None => AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth),
    };
    connection.tell(event.session, ContinueWithAuthParams::new(request_id, response));
}
