//! Calling a named request, and waiting for its answer to change.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use yam_driver::{Call, Cookies, Fault, Quiet, Response};
use yam_formats::config::request::JsonPath;
use yam_formats::plan::step::{AnswerWait, RequestCall, RequestSource, Step};
use yam_formats::plan::value::text_of;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::shortened;

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::failure_of;
use crate::step::checks::Expected;
use crate::step::session::{LONGEST_WRITE, Session};
use crate::values::{ValueReader, data_failure};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

impl Session {
    async fn prepare_call(&mut self, source: &RequestSource, cookies: Cookies) -> Result<Call, Failed> {
        let project = self.shared.project.clone();
        let base = project.config.app.base_url.as_deref();
        let mut request = match source {
            RequestSource::Named { name, inputs } => {
                let name = self.values().text(name)?;
                let unknown = || data_failure(format!("there is no request named \"{name}\""));
                let written = project.requests.get(&name).ok_or_else(unknown)?;
                let scope = self.values().scope_with(inputs)?;
                let values = ValueReader { scope: &scope, ..self.values() };
                self.permit_request_files(&name, inputs, values)?;
                values.filled(written, inputs.keys(), base)?
            }
            RequestSource::Written { method, url, body } => self.values().written(*method, url, body.as_ref(), base)?,
        };
        self.shared.access.add_to(&mut request);
        // The request may be about what the last click is still sending.
        self.surface().map_err(failure_of)?.settle(Quiet::Writes, LONGEST_WRITE).await;
        Ok(Call { request, root: project.root.clone(), cookies })
    }

    /// Sends the request once. The inner error is a passing one, after which a waiting step may ask again.
    async fn ask(&mut self, step: &Step, memo: &mut Memo, call: &Call) -> Result<Result<Response, Failed>, Failed> {
        memo.request = Some((call.request.method, call.request.url.clone()));
        self.announce_action(step, memo).await?;
        let was_delivered = std::mem::replace(&mut memo.is_delivered, true);
        let answer = self.surface().map_err(failure_of)?.request(call).await;
        memo.is_delivered = was_delivered || matches!(answer, Ok(_) | Err(Fault::Failed(..)));
        match answer {
            Ok(answer) if call.request.require_status == Some(answer.status) => Ok(Ok(answer)),
            Ok(answer) if let Some(required) = call.request.require_status => {
                let message =
                    format!("{} {} answered {}, not {required}", call.request.method, answer.url, answer.status);
                Ok(Err(self.with_answer(Failure::new(FailureClass::Assertion, message), &answer)))
            }
            Ok(answer) if answer.status < 400 || call.request.expect_status.contains(&answer.status) => Ok(Ok(answer)),
            Ok(answer) => {
                let message = format!("{} {} answered {}", call.request.method, answer.url, answer.status);
                let next =
                    format!("if that is meant, add `expectStatus: [{}]` to the request's file in api/", answer.status);
                Ok(Err(self.with_answer(Failure::new(FailureClass::Assertion, message), &answer).next(next)))
            }
            Err(fault @ Fault::Unreachable(_)) => Ok(Err(failure_of(fault))),
            Err(fault @ Fault::Failed(..)) if call.request.method.only_reads() => Ok(Err(failure_of(fault))),
            Err(fault) => Err(failure_of(fault)),
        }
    }

    fn with_answer(&self, failure: Failed, answer: &Response) -> Failed {
        if let Some(json) = &answer.json {
            self.shared.secrets.add_credentials(json);
        }
        let body = shortened(&self.shared.secrets.text(answer.body.trim()), 300);
        failure.finding("the answer", if body.is_empty() { "is empty" } else { &body })
    }

    /// The value at the path, or else the whole answer.
    pub(super) fn pick(&self, answer: &Response, path: Option<&str>) -> Result<Value, Failed> {
        let Some(path) = path else { return Ok(answer.json.clone().unwrap_or_else(|| answer.body.as_str().into())) };
        let parsed = JsonPath::parse(path).map_err(|why| data_failure(format!("{path} is not a JSON path: {why}")))?;
        let why = if answer.json.is_some() { "has nothing at" } else { "is not JSON, so it has nothing at" };
        let picked = answer.json.as_ref().and_then(|json| parsed.pick(json));
        picked.ok_or_else(|| self.with_answer(data_failure(format!("the answer {why} {path}")), answer))
    }

    pub(super) async fn call_api(
        &mut self,
        step: &Step,
        request: &RequestCall,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let call = self.prepare_call(&request.source, request.cookies).await?;
        let answer = self.ask(step, memo, &call).await??;
        self.pick(&answer, request.json_path.as_deref())
    }

    pub(super) async fn await_answer(
        &mut self,
        step: &Step,
        wait: &AnswerWait,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let call = self
            .prepare_call(
                &RequestSource::Named { name: wait.request.clone(), inputs: Default::default() },
                Cookies::Jar,
            )
            .await?;
        let path = self.values().text(&wait.json_path)?;
        let limit = step.limit();
        let deadline = Instant::now() + limit;
        let mut pause = FIRST_PAUSE;
        let mut failure = Failure::new(FailureClass::Timeout, format!("{} did not answer", call.request.url));
        while let Ok(answer) = timeout_at(deadline, self.ask(step, memo, &call)).await {
            failure = match answer?.and_then(|answer| self.pick(&answer, Some(&path))) {
                Ok(value) => {
                    let verdict = self.values().compare(&wait.test, &[text_of(&value)], "is").await?;
                    let verdict = verdict.negated_if(wait.is_negated);
                    if verdict.holds() {
                        return Ok(value);
                    }
                    self.untrue(&format!("{path} {}", verdict.seen), Some(Expected::text(&wait.test, wait.is_negated)))
                }
                Err(failure) => failure,
            };
            let next = deadline.min(Instant::now() + pause);
            self.stop.run_until_cancelled(tokio::time::sleep_until(next)).await;
            memo.was_stopped = self.must_stop();
            if memo.was_stopped || next == deadline {
                break;
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        failure.class = FailureClass::Assertion;
        Err(failure.finding("waited", format!("{limit:?}")))
    }
}
