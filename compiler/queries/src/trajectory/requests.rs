//! An agent's HTTP calls, as named requests and sentences about their answers.

use serde_json::Value;
use yam_formats::config::AdapterName;
use yam_formats::config::request::Request;
use yam_formats::numbered;
use yam_formats::plan::phrase;
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::trajectory::{CallKind, Line, WITHHELD};

use super::Writer;
use super::sentences::{literal, quoted};

impl Writer {
    pub(super) fn about_a_request(&mut self, line: &Line) -> Result<Vec<String>, String> {
        if line.call == CallKind::Request {
            return self.request(line);
        }
        let predicate = &line.args["predicate"];
        let kind = predicate["kind"].as_str().unwrap_or_default();
        let is_negated = predicate["negate"] == true;
        let value = literal(&predicate["value"]).unwrap_or_default();
        if kind == "status" && !is_negated {
            self.draft.requests.last_mut().ok_or("no request came before it")?.require_status = value.parse().ok();
            return Ok(Vec::new());
        }
        let relation = match (line.call, kind, line.args["kind"].as_str()) {
            (CallKind::Check, "text", _) => Some("be"),
            (CallKind::Check, "textContains", _) => Some("contain"),
            (CallKind::Read, _, Some("text" | "value" | "result")) => None,
            _ => return Err("no sentence asks this of an answer".to_owned()),
        };
        let name = self.captured_answer()?;
        let should = if is_negated { "should not" } else { "should" };
        Ok(relation.map(|relation| format!("{{{name}}} {should} {relation} {}", quoted(&value))).into_iter().collect())
    }

    /// Makes the latest call remember its answer, if it does not yet.
    fn captured_answer(&mut self) -> Result<String, String> {
        const CAPTURE: &str = " and remember the response as ";
        let from = self.last_call.ok_or("no request came before it")?;
        let at = (from..self.draft.lines.len())
            .find(|at| self.draft.lines[*at].starts_with("Call the "))
            .ok_or("its request is not in the draft")?;
        if let Some((_, name)) = self.draft.lines[at].split_once(CAPTURE) {
            return Ok(name.to_owned());
        }
        let name = self.fresh_capture("answer".to_owned());
        self.draft.lines[at] += &format!("{CAPTURE}{name}");
        Ok(name)
    }

    fn request(&mut self, line: &Line) -> Result<Vec<String>, String> {
        self.last_call = None;
        let mut written = line.args["request"].clone();
        let opening = self.opening.clone().filter(|opening| opening.adapter == AdapterName::Http);
        let Some(Value::String(url)) = written.get_mut("url") else { return Err("it has no address".to_owned()) };
        if let Some(own) = opening.as_ref().and_then(|opening| opening.url.as_ref())
            && !url.contains("://")
        {
            *url = format!("{}/{}", own.trim_end_matches('/'), url.trim_start_matches('/'));
        }
        let base = self.opening.as_ref().and_then(|opening| opening.base_url.as_deref());
        if let Some(path) =
            base.and_then(|base| url.strip_prefix(base.trim_end_matches('/'))).filter(|path| path.starts_with('/'))
        {
            *url = path.to_owned();
        }
        let path = phrase::slug(
            url.split('?')
                .next()
                .unwrap_or_default()
                .splitn(4, '/')
                .skip(if url.contains("://") { 3 } else { 0 })
                .collect::<Vec<_>>()
                .join("/")
                .as_str(),
        );
        self.withhold(&mut written, "secret", line.secret)?;
        let mut request: Request = serde_json::from_value(written).map_err(|error| error.to_string())?;
        let wanted: String =
            phrase::slug(&if request.name.is_empty() { format!("{} {path}", request.method) } else { request.name })
                .chars()
                .take(50)
                .collect();

        request.name = numbered(&wanted, "-")
            .find(|name| !name.is_empty() && self.draft.requests.iter().all(|other| other.name != *name))
            .unwrap_or_default();
        let status = line.result.as_ref().and_then(|result| u16::try_from(result["response"]["status"].as_u64()?).ok());
        request.expect_status.extend(status.filter(|status| *status >= 400));
        let cookies = if line.args["withSessionCookies"] == true { " with the session cookies" } else { "" };
        let sentence = format!("Call the {} API{cookies}", quoted(&request.name));
        self.draft.requests.push(request);
        self.last_call = Some(self.draft.lines.len());
        Ok(vec![sentence])
    }

    /// Puts a secret input, named after its key, in place of each secret.
    fn withhold(&mut self, value: &mut Value, key: &str, secret: Option<usize>) -> Result<(), String> {
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.withhold(item, key, secret)),
            Value::Object(fields) => fields.iter_mut().try_for_each(|(key, field)| self.withhold(field, key, secret)),
            _ if ValueRef::references_in(&text_of(value))
                .any(|(_, found)| !matches!(found, ValueRef::Var { story: None, .. })) =>
            {
                Err(format!("its `{key}` has braces that a request file would take for a reference"))
            }
            Value::String(text) if text.contains(WITHHELD) => {
                *text = text.replace(WITHHELD, &self.secret_input(key, secret));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
