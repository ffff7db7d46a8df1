//! Collects what the server has answered during a run, to be written as an archive.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::{Value, json};
use yam_driver::{Headers, PageRequest, PageResponse, header};
use yam_formats::{Problem, REDACTED, Time};

use super::{Content, Pair};
use crate::secrets::{Secrets, credentials};

const MOST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct HarRecorder(Mutex<Recording>);

#[derive(Default)]
struct Recording {
    exchanges: Vec<Exchange>,
    /// The place of each request that has not ended, by its id.
    open: HashMap<String, usize>,
    bytes: usize,
}

struct Exchange {
    flow: String,
    sent_at: Time,
    millis: i64,
    request: PageRequest,
    response: Option<PageResponse>,
}

impl HarRecorder {
    pub(in crate::traffic) fn note_sent(&self, flow: &str, request: &PageRequest) {
        let mut recording = self.0.lock();
        recording.bytes += request.body.as_ref().map_or(0, Vec::len);
        if recording.bytes <= MOST_BYTES {
            let place = recording.exchanges.len();
            recording.open.insert(request.id.clone(), place);
            let request = request.clone();
            recording.exchanges.push(Exchange {
                flow: flow.to_owned(),
                sent_at: Time::now(),
                millis: 0,
                request,
                response: None,
            });
        }
    }

    pub(in crate::traffic) fn note_end(&self, id: &str, response: Option<&PageResponse>) {
        let mut recording = self.0.lock();
        recording.bytes += response.and_then(|response| response.body.as_ref()).map_or(0, Vec::len);
        if let (Some(place), true) = (recording.open.remove(id), recording.bytes <= MOST_BYTES) {
            let exchange = &mut recording.exchanges[place];
            exchange.millis = Time::now().millis() - exchange.sent_at.millis();
            exchange.response = response.cloned();
        }
    }

    /// The archive, without the run's secrets and without any credential that went either way.
    pub fn archive(&self, base_url: Option<&str>, of_the_run: &Secrets) -> Result<Value, Problem> {
        let recording = self.0.lock();
        if recording.bytes > MOST_BYTES {
            let message =
                format!("the pages sent and got more than {} MB, so no HAR file was written", MOST_BYTES >> 20);
            return Err(Problem::usage("bad-har", message, "record fewer flows at a time, with --flow"));
        }
        let is_whole = |response: &&PageResponse| response.body.is_some() || (300..400).contains(&response.status);
        let answered =
            || recording.exchanges.iter().filter_map(|it| Some((it, it.response.as_ref().filter(is_whole)?)));
        for (Exchange { request, .. }, response) in answered() {
            of_the_run.add_credentials(&request.url.as_str().into());
            learn_credentials(&request.headers, request.body.as_deref(), of_the_run);
            learn_credentials(&response.headers, response.body.as_deref(), of_the_run);
        }
        let mut pages: Vec<&Exchange> = recording.exchanges.iter().collect();
        pages.sort_by_key(|exchange| &exchange.flow);
        pages.dedup_by_key(|exchange| &exchange.flow);
        let page =
            |it: &Exchange| json!({"id": it.flow, "title": it.flow, "startedDateTime": it.sent_at, "pageTimings": {}});
        Ok(json!({"log": {
            "version": "1.2",
            "creator": {"name": "Yam", "version": env!("CARGO_PKG_VERSION")},
            "_baseUrl": base_url.map(|base| of_the_run.text(base)),
            "pages": pages.into_iter().map(page).collect::<Value>(),
            "entries": answered().map(|(exchange, response)| entry(exchange, response, of_the_run)).collect::<Value>(),
        }}))
    }
}

fn learn_credentials(headers: &Headers, body: Option<&[u8]>, secrets: &Secrets) {
    for (name, value) in headers {
        let value = if name.eq_ignore_ascii_case("set-cookie") { value.split(';').next() } else { Some(&**value) };
        credentials::under(name, &value.into()).iter().for_each(|credential| secrets.add(credential));
    }
    let kind = header(headers, "content-type").unwrap_or_default();
    let body = String::from_utf8_lossy(body.unwrap_or_default());
    if kind.contains("form") || body.trim_start().starts_with(['{', '[']) {
        secrets.add_credentials_in_body(&body);
    }
}

fn entry(
    Exchange { flow, sent_at, millis, request, .. }: &Exchange,
    response: &PageResponse,
    secrets: &Secrets,
) -> Value {
    let pair = |name: &str, value: &str| {
        let value = if credentials::is_credential(name) { REDACTED.to_owned() } else { secrets.text(value) };
        Pair { name: name.to_owned(), value }
    };
    let pairs = |headers: &Headers| headers.iter().map(|(name, value)| pair(name, value)).collect::<Vec<_>>();
    let mut sent = json!({
        "method": request.method,
        "url": secrets.text(request.url.as_str()),
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": pairs(&request.headers),
        "queryString": request.url.query_pairs().map(|(name, value)| pair(&name, &value)).collect::<Vec<_>>(),
        "headersSize": -1,
        "bodySize": -1,
    });
    if let Some(body) = request.body.as_deref().filter(|body| !body.is_empty()) {
        sent["postData"] = json!(content(&request.headers, String::from_utf8_lossy(body).as_bytes(), secrets));
    }
    json!({
        "pageref": flow,
        "startedDateTime": sent_at,
        "time": millis,
        "request": sent,
        "response": {
            "status": response.status,
            "statusText": "",
            "httpVersion": "HTTP/1.1",
            "cookies": [],
            "headers": pairs(&response.headers),
            "content": content(&response.headers, response.body.as_deref().unwrap_or_default(), secrets),
            "redirectURL": secrets.text(header(&response.headers, "location").unwrap_or_default()),
            "headersSize": -1,
            "bodySize": -1,
        },
        "cache": {},
        "timings": {"send": 0, "wait": millis, "receive": 0},
    })
}

fn content(headers: &Headers, body: &[u8], secrets: &Secrets) -> Content {
    let readable = String::from_utf8_lossy(body);
    let redacted = secrets.text(&readable);
    // Bytes that are no text are kept as they are, unless a secret can be read among them.
    let is_binary = readable.as_bytes() != body && redacted == readable;
    Content {
        size: body.len() as i64,
        mime_type: header(headers, "content-type").unwrap_or_default().to_owned(),
        text: Some(if is_binary { BASE64_STANDARD.encode(body) } else { redacted }),
        encoding: is_binary.then(|| "base64".to_owned()),
        file: None,
    }
}
