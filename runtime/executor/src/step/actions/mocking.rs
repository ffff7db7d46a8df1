//! Steps that set up a mock or end one, and that take the network away.

use std::time::Duration;

use serde_json::Value;
use yam_driver::PageResponse;
use yam_formats::address_pattern::{AddressPattern, Malformed};
use yam_formats::config::request::Method;
use yam_formats::plan::step::{MockBody, Mocking, Requests, Step};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::overrides::{Mock, MockEffect};

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::quiet::Awaited;
use crate::step::session::Session;
use crate::traffic::{ActiveMock, LARGEST_BODY, RequestFilter};
use crate::values::data_failure;
use crate::values::request_template::is_json;

/// How long a change to the network waits for the page to send what the last action has set off.
const TIME_TO_SEND: Duration = Duration::from_secs(1);

fn filter_of(method: Option<Method>, pattern: &str) -> Result<RequestFilter, Failed> {
    let malformed = |Malformed { why, .. }| data_failure(format!("\"{pattern}\" is not an address pattern: {why}"));
    Ok(RequestFilter { method, pattern: AddressPattern::parse(pattern).map_err(malformed)? })
}

fn answer(status: u16, content_type: &str, body: Vec<u8>) -> PageResponse {
    let headers = [("content-type", content_type), ("cache-control", "no-store")];
    PageResponse { status, headers: headers.map(|(name, value)| (name.into(), value.into())).into(), body: Some(body) }
}

fn content_type_of(text: &str) -> &'static str {
    let start = text.trim_start().get(..5).unwrap_or_default().to_lowercase();
    match start.as_str() {
        _ if is_json(text) => "application/json",
        "<!doc" | "<html" => "text/html; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    }
}

impl Session {
    pub(crate) fn request_filter(&self, requests: &Requests) -> Result<RequestFilter, Failed> {
        filter_of(requests.method, &self.values().address(&requests.pattern)?)
    }

    pub(super) async fn mock(&mut self, step: &Step, mocking: &Mocking, memo: &mut Memo) -> Result<Value, Failed> {
        self.let_the_page_send(memo).await?;
        let method = mocking.requests().and_then(|requests| requests.method);
        let pattern = mocking.requests().map(|requests| self.values().address(&requests.pattern)).transpose()?;
        let effect = match mocking {
            Mocking::Answer { status, body, .. } => self.answer_effect(status.as_ref(), body.as_ref())?,
            Mocking::Fail(_) => MockEffect::Fail,
            Mocking::Delay { seconds, .. } => MockEffect::Delay { seconds: seconds.as_f64().unwrap_or_default() },
            Mocking::Stop(_) => return self.stop_mocking(method, pattern.as_deref()).await,
        };
        let story = self.scope.story.clone();
        let pattern = pattern.unwrap_or_default();
        self.add_mock(Mock { story, line: step.line, method, pattern, effect, is_used: false, has_ended: false })?;
        self.apply_settings().await.map(|()| Value::Null)
    }

    pub(super) async fn set_offline(&mut self, is_offline: bool, memo: &mut Memo) -> Result<Value, Failed> {
        self.let_the_page_send(memo).await?;
        self.seat.settings.is_offline = is_offline;
        self.apply_settings().await.map(|()| Value::Null)
    }

    /// Waits a moment for what the last action has set off, so that it is treated as things stood at that action.
    pub(super) async fn let_the_page_send(&mut self, memo: &mut Memo) -> Result<(), Failed> {
        if !self.is_base_url_due() {
            self.pause_for_quiet(Awaited::Everything, TIME_TO_SEND, memo).await?;
        }
        Ok(())
    }

    async fn stop_mocking(&mut self, method: Option<Method>, pattern: Option<&str>) -> Result<Value, Failed> {
        let has_stopped = self.seat.traffic.state().mocks.stop(method, pattern);
        // A clean-up may say so too, although the mocks have ended by then.
        if let (Some(pattern), false, false) = (pattern, has_stopped, self.is_cleaning_up()) {
            let failure = data_failure(format!("no mock has the pattern \"{pattern}\""));
            return Err(failure.next("write the pattern as the mock does, or end all with `Stop mocking`"));
        }
        self.apply_settings().await.map(|()| Value::Null)
    }

    fn is_cleaning_up(&self) -> bool {
        self.frames.iter().any(|frame| {
            self.shared.story(&frame.story).and_then(|story| story.steps.get(frame.next)).is_some_and(Step::is_cleanup)
        })
    }

    pub(super) fn status(&self, written: &ValueRef) -> Result<u16, Failed> {
        let status = u16::try_from(self.values().count(written)?).ok().filter(|status| (200..600).contains(status));
        status.ok_or_else(|| data_failure(format!("{written} is not a status from 200 to 599")))
    }

    fn answer_effect(&self, status: Option<&ValueRef>, body: Option<&MockBody>) -> Result<MockEffect, Failed> {
        let status = status.map_or(Ok(200), |written| self.status(written))?;
        Ok(match body {
            Some(MockBody::File(written)) => {
                let path = self.values().text(written)?.replace('\\', "/");
                self.permit_upload(written, &path)?;
                MockEffect::File { status, path }
            }
            Some(MockBody::Text(text)) => MockEffect::Text { status, body: self.values().body(text, "")? },
            None => MockEffect::Text { status, body: String::new() },
        })
    }

    pub(in crate::step) fn add_mock(&mut self, saved: Mock) -> Result<(), Failed> {
        let answer = match &saved.effect {
            MockEffect::Text { status, body } => {
                Some(answer(*status, content_type_of(body), body.clone().into_bytes()))
            }
            MockEffect::File { status, path } => {
                let kind = mime_guess::from_path(path).first_or_octet_stream();
                Some(answer(*status, kind.as_ref(), self.file_to_answer_with(path)?))
            }
            MockEffect::Fail | MockEffect::Delay { .. } => None,
        };
        let filter = filter_of(saved.method, &saved.pattern)?;
        self.seat.traffic.state().mocks.add(ActiveMock { saved, filter, answer });
        Ok(())
    }

    fn file_to_answer_with(&self, written: &str) -> Result<Vec<u8>, Failed> {
        let path = self.shared.project.root.join(written);
        match path.metadata() {
            Ok(file) if file.len() > LARGEST_BODY as u64 => {
                Err(data_failure(format!("{written} is larger than {} MB", LARGEST_BODY >> 20)))
            }
            Ok(file) if file.is_file() => {
                std::fs::read(&path).map_err(|error| data_failure(format!("cannot read {written}: {error}")))
            }
            _ => Err(data_failure(format!("there is no file {written}; paths are relative to the project"))),
        }
    }
}
