//! What became of input that has been sent. Only the page's guard can say that it was not delivered.

use std::time::Duration;

use serde::Deserialize;
use yam_formats::run::FailureClass;
use yam_surface::{Fault, Ref, Result};

use super::connection::Error;
use super::session::Session;
use super::world::{Frame, Verdict, World};

/// How long a report may trail the acknowledgement of its input, when its page is no longer there to be asked.
const LATEST_REPORT: Duration = Duration::from_millis(500);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Delivery {
    pub verdict: Option<Verdict>,
    /// What the field holds now, if it is still there to ask.
    pub holds: Option<String>,
    /// The field takes no more characters.
    pub is_full: bool,
    /// A Backspace went ahead of the text.
    pub was_erased: bool,
}

impl Session {
    /// `error` is the first among the input's acknowledgements. For text typed into a `field`, a hit on the first key
    /// is not the last word, so the page is always asked.
    pub(super) async fn delivery(&self, frame: &Frame, error: Option<Error>, field: Option<Ref>) -> Result<Delivery> {
        let reported = |world: &World| {
            let own = world.reports.iter().rfind(|report| report.token == self.last_token);
            own.or(world.reports.iter().find(|report| report.token == 0)).map(|report| report.verdict)
        };
        let mut delivery = Delivery::default();
        if error.is_none() && (field.is_some() || self.world.look(reported).is_none()) {
            // A page that has begun to leave answers no calls until it has gone.
            let is_leaving = |world: &World| world.frames.get(self.frame_id()).is_none_or(Frame::is_navigating);
            tokio::select! {
                biased;
                _ = self.world.until(|world| reported(world).filter(|_| is_leaving(world))) => {}
                answer = self.glance(frame, "verdict", [field]) => delivery = answer.unwrap_or_default(),
            }
        }
        if delivery.verdict.is_none() {
            delivery.verdict = tokio::time::timeout(LATEST_REPORT, self.world.until(reported)).await.ok();
        }
        let unsure = |message: &str| Err(Fault::Failed(FailureClass::Unknown, message.to_owned()));
        match (delivery.verdict, error) {
            (_, Some(fatal @ (Error::Crashed | Error::BrowserGone))) => Err(fatal.into()),
            (Some(Verdict::Hit | Verdict::Occupied), _) => Ok(delivery),
            (Some(Verdict::Miss), _) => {
                Err(Fault::NotYet("replaced or covered each time the input reaches it".to_owned()))
            }
            (Some(Verdict::Interrupted), _) => {
                unsure("something else took the input halfway through; the rest was held back")
            }
            (None, Some(error)) => Err(error.into()),
            (None, None) => {
                unsure("the input was sent, but the page never reported it; it is not sent again, in case it arrived")
            }
        }
    }
}
