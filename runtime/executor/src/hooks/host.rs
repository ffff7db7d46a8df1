//! Another test runner, which decides when each flow runs and lends it a browser.

use async_trait::async_trait;
use yam_driver::Adapter;
use yam_formats::run::Status;
use yam_formats::run::checkpoint::Flow;

use super::event::Event;

#[async_trait]
pub trait Host: Send + Sync {
    /// The next test that asks for its flow, or `None` once the host has ended.
    async fn next_visit(&self) -> Option<Visit>;

    /// The attempts that the host counts as failed, whatever their flows did, oldest first. Call it after the host has
    /// ended.
    fn failed_tests(&self) -> Vec<FailedTest>;

    /// The flows that the host should have run and did not. One that comes with a reason is a failure. Call it after
    /// the host has ended.
    fn absences(&self, a_flow_failed: bool) -> Vec<(Flow, Option<String>)>;
}

pub struct FailedTest {
    pub flow: Flow,
    /// How many attempts came before this one.
    pub retry: u32,
    pub why: String,
}

pub struct Visit {
    pub flow: Flow,
    /// How many attempts came before this one.
    pub retry: u32,
    pub guest: Box<dyn Guest>,
}

/// One of the host's tests.
pub trait Guest: Send + Sync {
    /// The adapter for the test's page, or a separate one for signing in, which must leave nothing in the test's own
    /// context.
    fn adapter(&self, is_for_signing_in: bool) -> &dyn Adapter;

    fn hear(&self, event: &Event);

    fn leave(&self, status: Status);
}
