//! A session with an API: requests, and reads and checks of the last answer.

use std::time::Instant;

use serde_json::{Value, json};
use yam_driver::{Call, Cookies};
use yam_formats::config::request::Request;
use yam_formats::plan::value::text_of;
use yam_formats::shortened;
use yam_formats::trajectory::{CallKind, Line};
use yam_operations::literal;

use super::session::SessionState;
use crate::envelope::{Refusal, ToolResult, arguments};
use crate::server::Server;

const LONGEST_BODY: usize = 50_000;

impl SessionState {
    pub(super) async fn request(&mut self, line: &mut Line, server: &Server) -> ToolResult {
        let options = &server.options;
        self.session.secrets().add_credentials(&line.args["request"]);
        if self.capabilities.has_screen {
            return Err(Refusal::unsupported(
                "only an http session sends requests; call surface_connect with `adapter: \"http\"`",
                json!({"adapter": self.adapter()}),
            ));
        }
        for map in ["/request/headers", "/request/query", "/request/form"] {
            let fields = line.args.pointer_mut(map).and_then(Value::as_object_mut);
            fields.into_iter().flatten().for_each(|(_, value)| *value = text_of(value).into());
        }
        let mut request: Request = arguments(line.args["request"].clone())?;
        self.session.secrets().add_request(&request);
        options.check_url(&request.url.as_str().into())?;
        let project = self.session.project();
        let tls = &request.tls;
        for path in request.files.values().chain([&tls.ca_file, &tls.cert_file, &tls.key_file].into_iter().flatten()) {
            options.allowances.permit_file(Some(&project.root), path)?;
        }
        request.url = yam_executor::address_of(&request, project.config.app.base_url.as_deref())
            .map_err(|failure| Refusal::invalid(failure.message))?;
        let call = Call { request, root: project.root.clone(), cookies: Cookies::Jar };
        let clock = Instant::now();
        self.last_response = None;
        let response = self.session.surface()?.request(&call).await?;
        if let Some((trajectory, json)) = server.trajectory.as_ref().zip(response.json.as_ref()) {
            trajectory.received.add_credentials(json);
        }
        self.last_response = Some(response);
        let mut shown = self.shown_answer()?;
        shown["durationMs"] = (clock.elapsed().as_millis() as u64).into();
        Ok(json!({"response": shown}))
    }

    fn shown_answer(&self) -> ToolResult {
        let response = self
            .last_response
            .as_ref()
            .ok_or_else(|| Refusal::invalid("there is no answer yet; call surface_request"))?;
        let secrets = self.session.secrets();
        let mut headers = secrets.redacted(&json!(response.headers));
        headers
            .get_mut("set-cookie")
            .into_iter()
            .for_each(|cookies| *cookies = yam_formats::trajectory::WITHHELD.into());
        let mut shown = json!({"status": response.status, "statusText": response.status_text, "headers": headers, "body": shortened(&secrets.text(&response.body), LONGEST_BODY)});
        match &response.json {
            _ if response.body.len() > LONGEST_BODY => shown["truncated"] = true.into(),
            Some(json) => shown["json"] = secrets.redacted(json),
            None => {}
        }
        Ok(shown)
    }

    pub(super) fn about_the_answer(&self, line: &Line) -> ToolResult {
        if line.call == CallKind::Act {
            return Err(Refusal::unsupported(
                "an API has nothing to act on; call surface_request",
                json!({"action": line.args["action"], "adapter": self.adapter()}),
            ));
        }
        let shown = self.shown_answer()?;
        let predicate = &line.args["predicate"];
        if line.call == CallKind::Read {
            return Ok(json!({"value": match line.args["kind"].as_str().unwrap_or_default() {
                "result" => &shown,
                "text" => &shown["body"],
                "value" => shown.get("json").unwrap_or(&shown["body"]),
                "attribute" => &shown["headers"][text_of(&line.args["name"]).to_lowercase()],
                _ => return Err(Refusal::invalid("an answer has `result`, `text`, `value` and, for a header, `attribute`")),
            }}));
        }
        let expected = literal(&predicate["value"]).ok_or_else(|| Refusal::invalid("the predicate needs a `value`"))?;
        let mut bodies = self
            .last_response
            .iter()
            .flat_map(|response| [Some(response.body.clone()), response.json.as_ref().map(text_of)])
            .flatten();
        let (is_true, actual) = match predicate["kind"].as_str().unwrap_or_default() {
            "status" => (text_of(&shown["status"]) == expected, shown["status"].clone()),
            "text" => (bodies.any(|body| body == expected), shortened(&text_of(&shown["body"]), 300).into()),
            "textContains" => {
                (bodies.any(|body| body.contains(&expected)), shortened(&text_of(&shown["body"]), 300).into())
            }
            _ => return Err(Refusal::invalid("an answer is checked with `status`, `text` or `textContains`")),
        };
        let result = json!({"ok": is_true != (predicate["negate"] == true), "actual": actual, "expected": self.session.secrets().text(&expected)});
        if result["ok"] == true {
            Ok(result)
        } else {
            Err(Refusal::failed("CHECK_FAILED", format!("the answer has {actual}")).with_result(result))
        }
    }
}
