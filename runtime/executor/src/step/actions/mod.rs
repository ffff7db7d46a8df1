//! What each kind of step asks of an adapter.

mod choosing;
mod computing;
mod custom;
mod element;
mod emulating;
mod expanding;
mod mocking;
mod page;
mod reading;
mod requests;
mod responses;
mod scrolling;
mod sending;
mod sliding;

use std::time::Duration;

use serde_json::{Number, Value};
use tokio::time::Instant;
use yam_formats::plan::step::{Step, StepKind};

use super::session::Session;
use crate::Failed;
use crate::attempt::Memo;
use crate::values::data_failure;

impl Session {
    /// Performs the step's action, and gives the value that the step would capture.
    pub(crate) async fn perform(&mut self, step: &Step, memo: &mut Memo) -> Result<Value, Failed> {
        let clock = Instant::now();
        let outcome = match &step.kind {
            StepKind::Element { target, action } => self.act_on_element(step, target, action, memo).await,
            StepKind::Page(action) => self.act_on_page(step, action, memo).await,
            StepKind::SiteTool { name, target, inputs } => self.use_site_tool(step, name, target, inputs, memo).await,
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => {
                self.expect(step, &expectation.check, memo).await
            }
            StepKind::WaitForAnswer(wait) => self.await_answer(step, wait, memo).await,
            StepKind::WaitForResponse(wait) => self.await_response(step, wait, memo).await,
            StepKind::Emulate(setting) => self.emulate(setting).await,
            StepKind::Mock(mocking) => self.mock(step, mocking, memo).await,
            StepKind::SetOffline(is_offline) => self.set_offline(*is_offline, memo).await,
            StepKind::SwitchUser(user) => self.switch_user(user, memo).await,
            StepKind::Sleep { seconds } => self.sleep(seconds, memo).await,
            StepKind::Read { source, .. } => self.read_value(step, source, memo).await,
            StepKind::Compute { value, .. } => self.compute(value).await,
            StepKind::Screenshot { name, of } => self.take_screenshot(step, name.as_ref(), of.as_ref(), memo).await,
            StepKind::Request(call) => self.call_api(step, call, memo).await,
            StepKind::Custom(custom) => self.run_custom(step, custom, memo).await,
            // These depend on the steps around them, so `guard_and_perform` and the flow runner take them first.
            StepKind::Dialog(_) | StepKind::CallStory(_) => Err(data_failure("this step cannot be performed alone")),
        };
        self.audit_outcome(step, memo, &outcome, clock.elapsed());
        outcome
    }

    async fn sleep(&mut self, seconds: &Number, memo: &mut Memo) -> Result<Value, Failed> {
        let length = Duration::try_from_secs_f64(seconds.as_f64().unwrap_or_default()).unwrap_or_default();
        self.stop.run_until_cancelled(tokio::time::sleep(length)).await;
        memo.was_stopped = self.must_stop();
        if memo.was_stopped { Err(data_failure("the run was stopped")) } else { Ok(Value::Null) }
    }
}
