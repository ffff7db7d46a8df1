//! Requests to an API, and reads and checks of the last answer.

use std::time::Instant;

use serde_json::json;
use yam_driver::{Cookies, Response};
use yam_formats::calls::{Predicate, PredicateKind, Read, ReadKind};
use yam_formats::plan::value::text_of;
use yam_formats::shortened;
use yam_formats::trajectory::{CallKind, Line, WITHHELD};

use super::{Call, Live};
use crate::answer::{Answer, Refusal};
use crate::commands::SendRequest;

const LONGEST_BODY: usize = 50_000;

impl Live {
    pub(super) async fn request(&mut self, asked: SendRequest, call: &Call) -> Answer {
        let secrets = self.session.secrets();
        asked.secrets.iter().for_each(|secret| secrets.add(secret));
        secrets.add_request(&asked.request);
        let args = json!({"request": asked.request.without_blanks(), "withSessionCookies": asked.with_session_cookies});
        let line = Line { intent: asked.intent.clone(), ..Line::new(CallKind::Request, args) };
        let answer = call.finish(self.send(asked, call)).await;
        self.recorded(line, answer)
    }

    async fn send(
        &mut self,
        SendRequest { mut request, with_session_cookies, .. }: SendRequest,
        call: &Call,
    ) -> Answer {
        let setup = &call.caller.setup;
        setup.permit_address(&request.url)?;
        let tls = &request.tls;
        for path in request.files.values().chain([&tls.ca_file, &tls.cert_file, &tls.key_file].into_iter().flatten()) {
            setup.permit_file(path)?;
        }
        let project = self.session.project();
        let address = yam_executor::address_of(&request, project.config.app.base_url.as_deref());
        request.url = address.map_err(|failure| Refusal::invalid(failure.message))?;
        let cookies = if with_session_cookies { Cookies::Browser } else { Cookies::Jar };
        let root = if setup.limits.is_some() { setup.folder.clone() } else { project.root.clone() };
        let clock = Instant::now();
        self.last_response = None;
        let response = self.session.surface()?.request(&yam_driver::Call { request, root, cookies }).await?;
        if let Some((trajectory, json)) = self.recorder.trajectory.as_ref().zip(response.json.as_ref()) {
            trajectory.received.add_credentials(json);
        }
        self.last_response = Some(response);
        let mut shown = self.shown_response()?;
        shown["durationMs"] = (clock.elapsed().as_millis() as u64).into();
        Ok(json!({"response": shown}))
    }

    fn response(&self) -> Answer<&Response> {
        self.last_response.as_ref().ok_or_else(|| Refusal::invalid("there is no answer yet; send a request first"))
    }

    fn shown_response(&self) -> Answer {
        let response = self.response()?;
        let secrets = self.session.secrets();
        let mut headers = secrets.redacted(&json!(response.headers));
        if let Some(cookies) = headers.get_mut("set-cookie") {
            *cookies = WITHHELD.into();
        }
        let body = shortened(&secrets.text(&response.body), LONGEST_BODY);
        let mut shown =
            json!({"status": response.status, "statusText": response.status_text, "headers": headers, "body": body});
        match &response.json {
            _ if response.body.len() > LONGEST_BODY => shown["truncated"] = true.into(),
            Some(json) => shown["json"] = secrets.redacted(json),
            None => {}
        }
        Ok(shown)
    }

    pub(super) fn read_response(&self, read: &Read) -> Answer {
        let shown = self.shown_response()?;
        let value = match read.kind {
            ReadKind::Result => &shown,
            ReadKind::Text => &shown["body"],
            ReadKind::Value => shown.get("json").unwrap_or(&shown["body"]),
            ReadKind::Attribute => &shown["headers"][read.name.as_deref().unwrap_or_default().to_lowercase()],
            ReadKind::Title | ReadKind::Url => {
                return Err(Refusal::invalid("an answer has `result`, `text`, `value` and, for a header, `attribute`"));
            }
        };
        Ok(json!({"value": value}))
    }

    pub(super) fn check_response(&self, predicate: &Predicate) -> Answer {
        let response = self.response()?;
        match predicate.kind {
            PredicateKind::Status => self.judged(predicate, &[&response.status.to_string()], "the answer"),
            PredicateKind::Text | PredicateKind::TextContains => {
                let as_json = response.json.as_ref().map_or(response.body.clone(), text_of);
                self.judged(predicate, &[&response.body, &as_json], "the answer")
            }
            _ => Err(Refusal::invalid("an answer is checked with `status`, `text` or `textContains`")),
        }
    }
}
