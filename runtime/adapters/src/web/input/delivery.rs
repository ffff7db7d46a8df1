//! What became of input that has been sent. Only the page's guard can say that it was not delivered.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use yam_driver::{Fault, Result};
use yam_formats::run::FailureClass;

use crate::web::protocol::Error;
use crate::web::session::WebSession;
use crate::web::world::{Frame, GuardOutcome, World};

/// How long the guard's report may lag behind the acknowledgement of its input, when the page can no longer be asked.
const LATEST_REPORT: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
struct GuardReply {
    verdict: Option<GuardOutcome>,
}

impl WebSession {
    fn reported(&self, world: &World) -> Option<GuardOutcome> {
        let own = world.reports.iter().rfind(|report| report.token == self.last_token);
        own.or(world.reports.iter().find(|report| report.token == 0)).map(|report| report.verdict)
    }

    /// Asks the page what became of some input. Gives `None` if the page has begun to leave, since it then answers no
    /// calls.
    pub(crate) async fn ask_after_input<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: &str,
        args: Value,
    ) -> Option<T> {
        let is_leaving = |world: &World| world.frames.get(self.frame_id()).is_none_or(Frame::is_navigating);
        tokio::select! {
            biased;
            _ = self.world.until(|world| if is_leaving(world) { self.reported(world) } else { None }) => None,
            answer = self.eval_now(frame, method, args) => answer.ok(),
        }
    }

    /// Whether a press or a key was delivered. `error` is the first error among its acknowledgements.
    pub(crate) async fn delivery(&self, frame: &Frame, error: Option<Error>) -> Result<()> {
        let mut verdict = self.world.look(|world| self.reported(world));
        if verdict.is_none() && error.is_none() {
            verdict = self.ask_after_input::<GuardReply>(frame, "verdict", Value::Null).await.and_then(|it| it.verdict);
        }
        self.conclude(verdict, error).await
    }

    pub(crate) async fn conclude(&self, mut verdict: Option<GuardOutcome>, error: Option<Error>) -> Result<()> {
        if verdict.is_none() {
            verdict = tokio::time::timeout(LATEST_REPORT, self.world.until(|world| self.reported(world))).await.ok();
        }
        let unsure = |message: &str| Err(Fault::Failed(FailureClass::Unknown, message.to_owned()));
        match (verdict, error) {
            (_, Some(fatal @ (Error::Crashed | Error::BrowserGone))) => Err(fatal.into()),
            (Some(GuardOutcome::Hit), _) => Ok(()),
            (Some(GuardOutcome::Miss), _) => {
                Err(Fault::NotYet("replaced or covered each time the input reaches it".to_owned()))
            }
            (Some(GuardOutcome::Interrupted), _) => {
                unsure("something else took the input halfway through; the rest was held back")
            }
            (None, Some(error)) => Err(error.into()),
            (None, None) => {
                unsure("the input was sent, but the page never reported it; it is not sent again, in case it arrived")
            }
        }
    }
}
