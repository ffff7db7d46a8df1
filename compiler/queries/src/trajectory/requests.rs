//! An agent's HTTP calls, as named requests and sentences about their answers.

use serde_json::Value;
use yam_formats::calls::{self, PredicateKind, Read, ReadKind};
use yam_formats::config::AdapterName;
use yam_formats::config::request::Request;
use yam_formats::numbered;
use yam_formats::plan::phrase;
use yam_formats::plan::step::{Check, CheckKind, Cookies, Expectation, Op, RequestCall, RequestSource, Step, StepKind};
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::trajectory::{CallKind, Line, WITHHELD};

use super::writer::{Row, Writer};

const NO_SENTENCE: &str = "no sentence asks this of an answer";

impl Writer {
    pub(super) fn is_about_a_request(&self, line: &Line) -> bool {
        let is_an_api = self.opening.as_ref().is_some_and(|opening| opening.adapter == AdapterName::Http);
        is_an_api || line.call == CallKind::Request || line.args["subject"] == "response"
    }

    pub(super) fn steps_about_a_request(&mut self, line: &Line) -> Result<Vec<Step>, String> {
        match line.call {
            CallKind::Request => self.request(line).map(|step| vec![step]),
            CallKind::Check => self.check_of_answer(calls::parse(line.args.clone()).map_err(|why| why.to_string())?),
            _ => match calls::parse(line.args.clone()) {
                Ok(Read { kind: ReadKind::Text | ReadKind::Value | ReadKind::Result, .. }) => {
                    self.captured_answer().map(|_| Vec::new())
                }
                _ => Err(NO_SENTENCE.to_owned()),
            },
        }
    }

    fn check_of_answer(&mut self, calls::Check { predicate, .. }: calls::Check) -> Result<Vec<Step>, String> {
        let is_negated = predicate.negate == Some(true);
        let value = predicate.value.unwrap_or_default();
        let op = match predicate.kind {
            PredicateKind::Status if !is_negated => {
                self.draft.requests.last_mut().ok_or("no request came before it")?.require_status = value.parse().ok();
                return Ok(Vec::new());
            }
            _ if value.contains(WITHHELD) => return Err("it holds a secret".to_owned()),
            PredicateKind::Text => Op::Eq,
            PredicateKind::TextContains => Op::Contains,
            _ => return Err(NO_SENTENCE.to_owned()),
        };
        let left = ValueRef::Var { name: self.captured_answer()?, story: None };
        let check = Check { kind: CheckKind::Values { left, op, right: ValueRef::literal(value) }, is_negated };
        Ok(vec![Step::new(StepKind::Expect(Expectation { check, within: None }.into()))])
    }

    /// Makes the latest call remember its answer, if it does not yet.
    fn captured_answer(&mut self) -> Result<String, String> {
        let from = self.last_request.ok_or("no request came before it")?;
        let call = self.rows[from..].iter_mut().find_map(|row| match row {
            Row::Step(Step { kind: StepKind::Request(call), .. }, wording) => Some((call, wording)),
            _ => None,
        });
        let (call, wording) = call.ok_or("its request is not in the draft")?;
        *wording = None;
        Ok(call.capture.get_or_insert_with(|| self.captures.unused("answer")).clone())
    }

    fn request(&mut self, line: &Line) -> Result<Step, String> {
        self.last_request = None;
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
        let source = RequestSource::Named { name: ValueRef::literal(&request.name), inputs: Default::default() };
        let cookies = if line.args["withSessionCookies"] == true { Cookies::Browser } else { Cookies::Jar };
        self.draft.requests.push(request);
        self.last_request = Some(self.rows.len());
        Ok(Step::new(StepKind::Request(RequestCall { source, cookies, capture: None, json_path: None }.into())))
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
                *text = text.replace(WITHHELD, &self.secret_input(key, secret).to_string());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
