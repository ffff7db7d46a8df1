//! Waiting for the answer to a request that the page has sent.

use serde_json::Value;
use yam_driver::Response;
use yam_formats::number;
use yam_formats::plan::step::{ResponseWait, Step};
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;
use crate::attempt::{Memo, Retry, Wait};
use crate::step::retry::Attempt;
use crate::step::session::Session;
use crate::traffic::{Exchange, LARGEST_BODY, RequestFilter};
use crate::values::data_failure;

struct AwaitResponse<'a> {
    written: &'a ResponseWait,
    filter: RequestFilter,
}

impl Attempt for AwaitResponse<'_> {
    type Output = Exchange;

    async fn attempt(&mut self, session: &mut Session, _: &mut Memo, _: Wait) -> Result<Exchange, Retry> {
        let state = session.seat.traffic.state();
        let message = match state.log.since_last_action(&self.filter) {
            Some(answered) if answered.response.is_some() => return Ok(answered.clone()),
            Some(failed) if failed.has_ended() => format!("{} failed with no response", failed.request.url),
            Some(open) => format!("{} has not answered", open.request.url),
            None => format!("no request to {} was answered since the last action", self.written.requests.pattern),
        };
        Err(Retry::Again(
            Failure::new(FailureClass::Timeout, message).finding("the page's requests", state.log.latest_calls()),
        ))
    }
}

impl Session {
    pub(super) async fn await_response(
        &mut self,
        step: &Step,
        written: &ResponseWait,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let filter = self.request_filter(&written.requests)?;
        let wanted = written.status.as_ref().map(|status| self.status(status)).transpose()?;
        let Exchange { request, response, .. } =
            self.retry(step, memo, step.limit(), AwaitResponse { written, filter }).await?;
        let response = response.unwrap_or_default();
        if let Some(wanted) = wanted.filter(|wanted| *wanted != response.status) {
            let message = format!("{} {} answered {}", request.method, request.url, response.status);
            return Err(Failure::new(FailureClass::Assertion, message).expected(wanted.to_string()));
        }
        if written.capture.is_none() {
            return Ok(Value::Null);
        }
        let Some(body) = response.body else {
            let why = format!("it is a redirect, a stream, or over {} MB", LARGEST_BODY >> 20);
            return Err(data_failure(format!("the response to {} has no body to read: {why}", request.url)));
        };
        let body = String::from_utf8_lossy(&body).into_owned();
        let json = number::parse_json(&body).ok();
        self.pick(
            &Response { status: response.status, body, json, ..Response::default() },
            written.json_path.as_deref(),
        )
    }
}
