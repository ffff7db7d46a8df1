//! Server errors and uncaught exceptions. An error page fails its step, and the others are noted, in a green run too.

use std::time::Duration;

use yam_driver::{Incident, Quiet};
use yam_formats::config::PageErrorKind;
use yam_formats::run::overrides::PageError;
use yam_formats::run::{Cause, Failure, FailureClass};
use yam_formats::shortened;

use super::session::{LONGEST_WRITE, Session};
use crate::Failed;
use crate::attempt::Memo;

/// How long a story that has passed waits to hear how its last input's requests were answered.
const TIME_FOR_LAST_ANSWERS: Duration = Duration::from_secs(1);

/// How many errors of each kind a story keeps. One is enough to fail it.
const ERRORS_KEPT: usize = 5;

pub(crate) fn error_page(url: &str, status: u16) -> Failed {
    let mut next =
        format!("if that is meant, follow the step that leads there with `The page status should be {status}`");
    if status == 401 {
        next += "; if it asks for a name and a password, give those as `app.httpCredentials`";
    }
    Failure::new(FailureClass::Navigation, format!("{url} answered {status}"))
        .next(next)
        .caused_by(Cause::ErrorPage(status))
}

impl Session {
    /// Fails if the page has been answered with 500 or above, and no step is about to check that.
    pub(crate) fn hear_incidents(&mut self, memo: &Memo) -> Result<(), Failed> {
        let Ok(surface) = self.surface() else { return Ok(()) };
        let mut outcome = Ok(());
        for incident in surface.take_incidents() {
            let (kind, message) = match incident {
                Incident::ErrorPage { .. } if memo.upcoming.checks_status => continue,
                Incident::ErrorPage { url, status } => {
                    outcome = outcome.and(Err(error_page(&url, status)));
                    continue;
                }
                Incident::ServerError { url, .. } if self.seat.traffic.state().mocks.has_mocked_an_error_at(&url) => {
                    continue;
                }
                Incident::ServerError { method, url, status } => {
                    (PageErrorKind::Server, format!("{method} {url} answered {status}"))
                }
                Incident::Exception(thrown) => {
                    (PageErrorKind::Exception, format!("the page threw {}", self.excerpt(&thrown)))
                }
                Incident::ConsoleError(line) => {
                    (PageErrorKind::Console, format!("the page logged {}", self.excerpt(&line)))
                }
            };
            if kind != PageErrorKind::Console {
                self.unreported_incidents.push(message.clone());
            }
            if self.page_errors.iter().filter(|error| error.kind == kind).count() < ERRORS_KEPT {
                self.page_errors.push(PageError { kind, message });
            }
        }
        outcome
    }

    fn excerpt(&self, text: &str) -> String {
        shortened(&self.shared.secrets.text(text), 300)
    }

    pub(crate) fn page_errors(&self) -> &[PageError] {
        &self.page_errors
    }

    pub(crate) fn restore_page_errors(&mut self, errors: &[PageError]) {
        self.page_errors = errors.to_vec();
    }

    /// After a step, waits for the page that it leads to, so that an error page fails this step and not the next.
    pub(crate) async fn await_arrival(&mut self) {
        let limit = self.load_limit();
        if let Ok(surface) = self.surface() {
            surface.settle(Quiet::Arrival, limit).await;
        }
    }

    /// Waits briefly for open requests after a story's last step, since no later step would report their errors.
    pub(crate) async fn await_last_answers(&mut self) {
        let limit = self.step_limit().min(LONGEST_WRITE);
        let has_had_input = self.seat.has_had_input;
        let Ok(surface) = self.surface() else { return };
        surface.settle(Quiet::Writes, limit).await;
        if has_had_input {
            surface.settle(Quiet::Requests, TIME_FOR_LAST_ANSWERS).await;
        }
    }
}
