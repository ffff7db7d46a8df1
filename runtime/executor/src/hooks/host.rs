//! Another test runner, which decides when each flow runs and lends it a browser.

use async_trait::async_trait;
use yam_driver::Adapter;
use yam_formats::run::Status;
use yam_formats::run::checkpoint::Flow;

use super::event::Event;

#[async_trait]
pub trait Host: Send + Sync {
    /// `None` once the host has ended.
    async fn next_visit(&self) -> Option<Visit>;

    /// After it has ended, the attempts that it counts as failed, whatever their flows did. Oldest first.
    fn failed_tests(&self) -> Vec<FailedTest>;

    /// After it has ended, what it should have run and did not. Each is a failure if it comes with a reason.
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
    /// The sign-in must leave nothing in the test's own browser context.
    fn adapter(&self, is_for_signing_in: bool) -> &dyn Adapter;

    fn hear(&self, event: &Event);

    fn leave(&self, status: Status);
}
