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
use crate::attempt::Trace;
use crate::values::data_failure;

impl Session {
    /// Performs the step's action, and gives the value that the step would capture.
    pub(crate) async fn perform(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let clock = Instant::now();
        let outcome = match &step.kind {
            StepKind::Element { target, action } => self.act_on_element(step, target, action, trace).await,
            StepKind::Page(action) => self.act_on_page(step, action, trace).await,
            StepKind::SiteTool { name, target, inputs } => self.use_site_tool(step, name, target, inputs, trace).await,
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => {
                self.expect(step, &expectation.check, trace).await
            }
            StepKind::WaitForAnswer(wait) => self.await_answer(step, wait, trace).await,
            StepKind::WaitForResponse(wait) => self.await_response(step, wait, trace).await,
            StepKind::Emulate(setting) => self.emulate(setting).await,
            StepKind::Mock(mocking) => self.mock(step, mocking, trace).await,
            StepKind::SetOffline(is_offline) => self.set_offline(*is_offline, trace).await,
            StepKind::SwitchUser(user) => self.switch_user(user, trace).await,
            StepKind::Sleep { seconds } => self.sleep(seconds, trace).await,
            StepKind::Read { source, .. } => self.read_value(step, source, trace).await,
            StepKind::Compute { value, .. } => self.compute(value).await,
            StepKind::Screenshot { name, of } => self.take_screenshot(step, name.as_ref(), of.as_ref(), trace).await,
            StepKind::Request(call) => self.call_api(step, call, trace).await,
            StepKind::Custom(custom) => self.run_custom(step, custom, trace).await,
            // These depend on the steps around them, so `guard_and_perform` and the flow runner take them first.
            StepKind::Dialog(_) | StepKind::CallStory(_) => Err(data_failure("this step cannot be performed alone")),
        };
        self.audit_outcome(step, trace, &outcome, clock.elapsed());
        outcome
    }

    async fn sleep(&mut self, seconds: &Number, trace: &mut Trace) -> Result<Value, Failed> {
        let length = Duration::try_from_secs_f64(seconds.as_f64().unwrap_or_default()).unwrap_or_default();
        self.stop.run_until_cancelled(tokio::time::sleep(length)).await;
        trace.was_stopped = self.must_stop();
        if trace.was_stopped { Err(data_failure("the run was stopped")) } else { Ok(Value::Null) }
    }
}
