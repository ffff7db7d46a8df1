//! What is asked of one of the flow's own stories once its last step has passed.

use yam_formats::run::overrides::Mock;
use yam_formats::run::{Failure, FailureClass};

use super::session::Session;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::quiet::Awaited;

impl Session {
    /// Fails if a page has had an error of a kind in `run.failOn`.
    pub(crate) async fn ensure_no_page_errors(&mut self) -> Result<(), Failed> {
        let kinds = self.shared.project.config.run.fail_on.clone();
        if kinds.is_empty() {
            return Ok(());
        }
        for user in self.users() {
            self.take_seat(&user);
            let mut memo = Memo::default();
            self.pause_for_quiet(Awaited::Everything, self.step_limit(), &mut memo).await?;
            self.hear_incidents(&memo)?;
            self.unreported_incidents.clear();
        }
        let Some(error) = self.page_errors.iter().find(|error| kinds.contains(&error.kind)) else { return Ok(()) };
        let next = format!("mend the application, or take `{}` out of `run.failOn`", error.kind);
        Err(Failure::new(FailureClass::Assertion, &error.message).next(next))
    }

    /// The first mock that has answered no request, with the failure that this is.
    pub(crate) async fn unused_mock(&mut self) -> Option<(Mock, Failed)> {
        let unused = |session: &Self| session.seat.traffic.state().mocks.saved().find(|mock| !mock.is_used).cloned();
        for user in self.users() {
            self.take_seat(&user);
            if unused(self).is_some() {
                // The last action may be about to send the request.
                let _ = self.pause_for_quiet(Awaited::Everything, self.step_limit(), &mut Memo::default()).await;
            }
            if let Some(mock) = unused(self) {
                let failure = Failure::new(
                    FailureClass::Assertion,
                    format!("nothing used the mock of \"{}\"", mock.pattern),
                )
                .finding("the page's requests", self.seat.traffic.state().log.latest_calls())
                .next("check its pattern and method, put it before the step that sends the request, and see that no later mock hides it");
                return Some((mock, failure));
            }
        }
        None
    }
}
