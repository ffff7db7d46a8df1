//! Takes a browser for each session from a Selenium Grid, and always gives it back.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::task::JoinSet;
use url::Url;
use yam_driver::{Adapter, Capabilities, Fault, Result, Surface};
use yam_formats::Problem;

use super::lease::{Hub, LONGEST_QUEUE, Lease, lease};
use super::settings::START_LIMIT;
use super::transport::{self, Transport};
use crate::web::session::WebSession;

/// A kind of browser that a Grid can supply.
#[async_trait]
pub(crate) trait GridBrowser: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// The WebDriver capabilities to ask for.
    fn wanted(&self) -> Value;

    /// The capability in the Grid's answer that names the browser's socket.
    fn socket_name(&self) -> &'static str;

    async fn open(&self, transport: Transport, lease: Arc<Lease>) -> std::result::Result<WebSession, String>;
}

pub(crate) struct Grid {
    hub: Hub,
    browser: Box<dyn GridBrowser>,
    /// The open requests for a browser. One cannot be withdrawn, so each is completed even if its flow has been
    /// stopped.
    requests: Mutex<JoinSet<()>>,
}

impl Grid {
    pub(crate) fn new(address: &str, browser: Box<dyn GridBrowser>) -> std::result::Result<Self, Problem> {
        let url = Url::parse(&format!("{}/", address.trim_end_matches('/'))).ok();
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("it is not an http or https address".to_owned());
        let unusable = |why| {
            Problem::usage(
                "bad-grid",
                format!("cannot use the Grid's address: {why}"),
                "write it like http://localhost:4444",
            )
        };
        Ok(Self { hub: url.and_then(Hub::new).map_err(unusable)?, browser, requests: Mutex::default() })
    }
}

#[async_trait]
impl Adapter for Grid {
    fn capabilities(&self) -> Capabilities {
        self.browser.capabilities()
    }

    /// Does not contact the Grid. If that is down, each flow fails by itself, so that the run still has a report.
    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        let (granted, grant) = tokio::sync::oneshot::channel();
        let request = lease(self.hub.clone(), self.browser.wanted(), self.browser.socket_name());
        self.requests.lock().spawn(async { drop(granted.send(request.await)) });
        let (lease, socket) = grant.await.unwrap_or_else(|error| Err(error.to_string())).map_err(Fault::Closed)?;
        let opening = async {
            let transport = transport::web_socket(socket).await.map_err(|why| format!("its socket {why}"))?;
            self.browser.open(lease.watching(transport), lease).await
        };
        let opened =
            tokio::time::timeout(START_LIMIT * 2, opening).await.unwrap_or(Err("it did not answer".to_owned()));
        Ok(Box::new(opened.map_err(|why| Fault::Closed(format!("{} gave a browser, but {why}", self.hub.shown())))?))
    }

    fn time_to_open(&self) -> Duration {
        LONGEST_QUEUE * 2
    }

    async fn stop(&self) {
        let mut requests = std::mem::take(&mut *self.requests.lock());
        while requests.join_next().await.is_some() {}
    }
}
