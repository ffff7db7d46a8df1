//! What the session's pages have logged and requested, bounded and without credentials.

use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;
use yam_driver::{ConsoleMessage, LoggedRequest};
use yam_executor::Secrets;
use yam_formats::shortened;
use yam_formats::trajectory::WITHHELD;

use super::Live;
use super::effects::TIME_TO_SETTLE;
use crate::answer::{Answer, Code, Refusal};
use crate::commands::{LogKind, Logs};

/// The most that the entries of one kind take up. The latest are kept.
const MOST_BYTES: usize = 14_000;
const LONGEST_BODY: usize = 4000;
/// For a request that failed, when bodies were not asked for.
const START_OF_A_BODY: usize = 600;

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownRequest {
    method: String,
    url: String,
    status: Option<u16>,
    failure: Option<String>,
    /// Missing while it has no answer.
    ms: Option<i64>,
    request_body: Option<String>,
    response_body: Option<String>,
}

impl Live {
    pub(super) async fn logs(&mut self, asked: &Logs) -> Answer {
        if !self.can.is_browser {
            return Err(Refusal::refused(Code::Unsupported, "only a browser has a console and requests of its own"));
        }
        self.session.await_quiet(TIME_TO_SETTLE).await;
        let history = self.session.history().cloned().unwrap_or_default();
        let requests = history.requests();
        // An application's own credentials are withheld here, and stay on show wherever a page shows them.
        let credentials = Secrets::apart().marked(WITHHELD);
        for body in requests.iter().flat_map(|request| [&request.body, &request.response_body]).flatten() {
            credentials.add_credentials_in_body(body);
        }
        let clean = |text: &str| credentials.text(&self.session.secrets().text(text));
        let find = asked.find.as_ref().map(|text| text.to_lowercase());
        let is_found = |texts: &[&str]| {
            find.as_ref().is_none_or(|wanted| texts.iter().any(|text| text.to_lowercase().contains(wanted)))
        };
        let mut answer = json!({});
        if asked.kind != Some(LogKind::Network) {
            let messages = history
                .console()
                .into_iter()
                .rev()
                .map(|message| ConsoleMessage { text: clean(&message.text), ..message });
            let found = messages.filter(|message| is_found(&[&message.level, &message.text]));
            add_latest(&mut answer, "console", found.map(|message| shown_message(message, &clean)));
        }
        if asked.kind != Some(LogKind::Console) {
            let has_failed = |request: &LoggedRequest| {
                request.failure.is_some() || request.status.is_some_and(|status| status >= 400)
            };
            let wanted =
                requests.into_iter().rev().filter(|request| request.is_call || has_failed(request) || find.is_some());
            let shown = wanted.filter_map(|request| {
                let longest = if asked.bodies {
                    LONGEST_BODY
                } else if has_failed(&request) {
                    START_OF_A_BODY
                } else {
                    0
                };
                let url = clean(&request.url);
                let cut = |body: &Option<String>| {
                    body.as_ref()
                        .filter(|body| longest > 0 && !body.is_empty())
                        .map(|body| shortened(&clean(body), longest))
                };
                let status = request.status.map(|status| status.to_string()).unwrap_or_default();
                is_found(&[&format!("{} {url}", request.method), &status]).then(|| {
                    json!(ShownRequest {
                        url: shortened(&url, 500),
                        status: request.status,
                        ms: request.ended_at.map(|ended| ended.millis() - request.at.millis()),
                        request_body: cut(&request.body),
                        response_body: cut(&request.response_body),
                        method: request.method,
                        failure: request.failure,
                    })
                })
            });
            add_latest(&mut answer, "network", shown);
        }
        Ok(answer)
    }
}

/// Only a warning or an error comes with its stack.
fn shown_message(ConsoleMessage { level, text, stack, .. }: ConsoleMessage, clean: &dyn Fn(&str) -> String) -> Value {
    let mut shown = json!({"level": level, "text": shortened(&text, 2000)});
    if !stack.is_empty() && matches!(level.as_str(), "error" | "warning") {
        shown["stack"] = stack.iter().map(|call| clean(call)).collect();
    }
    shown
}

/// Adds as many entries as there is room for, oldest first.
fn add_latest(answer: &mut Value, kind: &str, mut latest_first: impl Iterator<Item = Value>) {
    let mut entries = Vec::new();
    let mut bytes = 0;
    while bytes < MOST_BYTES
        && let Some(entry) = latest_first.next()
    {
        bytes += entry.to_string().len();
        entries.push(entry);
    }
    entries.reverse();
    answer[kind] = entries.into();
    match latest_first.count() {
        0 => {}
        older => answer["omitted"][kind] = older.into(),
    }
}
