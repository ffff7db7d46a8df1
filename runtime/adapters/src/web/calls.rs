//! Calls the page script.

use serde::Serialize;
use serde::de::DeserializeOwned;
use yam_driver::{Fault, Feature, Ref, Result};

use super::protocol::{Error, Node};
use super::session::WebSession;
use super::world::Frame;

/// The function that every call goes through. The browser compiles it once, and its argument is only ever data.
const CALL: &str = "(call) => yam.call(...JSON.parse(call))";

impl WebSession {
    /// Calls the page script in the current frame, once that has arrived where it was going.
    pub(crate) async fn eval<T: DeserializeOwned>(&self, method: &str, args: impl Serialize + Send) -> Result<T> {
        self.eval_in(self.frame_id(), method, args).await
    }

    pub(crate) async fn eval_in<T: DeserializeOwned>(
        &self,
        id: &str,
        method: &str,
        args: impl Serialize + Send,
    ) -> Result<T> {
        self.ensure_requests_are_seen()?;
        let mut frame = self.arrived(id).await?;
        frame.is_hidden = !self.is_frame_visible(id).await?;
        self.eval_now(&frame, method, args).await
    }

    /// No step may go on while a request could slip past a mock.
    pub(crate) fn ensure_requests_are_seen(&self) -> Result<()> {
        if !self.world.look(|world| world.has_a_hidden_worker) {
            return Ok(());
        }
        let settings = self.world.settings();
        if settings.must_miss_no_request || settings.is_offline {
            self.protocol.capabilities().require(Feature::BackgroundRequests)?;
        }
        Ok(())
    }

    /// As [`eval`](Self::eval), for an answer that is worthless if the page has meanwhile begun to leave.
    pub(crate) async fn eval_settled<T: DeserializeOwned>(
        &self,
        method: &str,
        args: impl Serialize + Send,
    ) -> Result<T> {
        let answer = self.eval(method, args).await;
        if self.is_navigating() { Err(Fault::Stale) } else { answer }
    }

    /// Calls the page script in one document, without waiting for anything.
    pub(crate) async fn eval_now<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: &str,
        args: impl Serialize + Send,
    ) -> Result<T> {
        let realm = frame.script_realm()?;
        tracing::debug!("asked the page script for `{method}`");
        let call = serde_json::to_string(&(frame.document, method, args, frame.is_hidden)).unwrap_or_default();
        let answer = self.protocol.call(&realm, CALL.to_owned(), call).await;
        if self.world.look(|world| world.large_page.is_some()) {
            self.world.change(|world| world.large_page = None);
        }
        let answer = answer.map_err(Error::stale_if_lost)?;
        let answer = answer.as_str().unwrap_or_default();
        let unreadable = |error: serde_json::Error| Error::Threw(error.to_string()).into();
        match answer.strip_prefix("{\"ok\":").and_then(|rest| rest.strip_suffix('}')) {
            Some(value) => serde_json::from_str(value).map_err(unreadable),
            None => Err(serde_json::from_str(answer).unwrap_or_else(unreadable)),
        }
    }

    /// An element of the current frame, as the protocol knows it.
    pub(crate) async fn node_of(&self, element: Ref) -> Result<Node> {
        self.node_in(&self.arrived(self.frame_id()).await?, element).await
    }

    pub(crate) async fn node_in(&self, frame: &Frame, element: Ref) -> Result<Node> {
        self.protocol.node_of(&frame.script_realm()?, element).await.map_err(Error::stale_if_lost)
    }
}
