//! Firefox as a Grid supplies it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use yam_driver::Capabilities;

use super::browser::{Browser, Settings, session_capabilities};
use super::context::open_session;
use super::launch::ensure_new_enough;
use super::preferences::preferences;
use crate::connect::grid::GridBrowser;
use crate::connect::lease::Lease;
use crate::connect::transport::Transport;
use crate::web::session::WebSession;

pub(super) struct OnAGrid(pub Arc<Settings>);

#[async_trait]
impl GridBrowser for OnAGrid {
    fn capabilities(&self) -> Capabilities {
        super::CAPABILITIES
    }

    fn wanted(&self) -> Value {
        let arguments = Vec::from_iter(self.0.headless.then_some("--headless"));
        let mut wanted = session_capabilities();
        wanted["browserName"] = "firefox".into();
        wanted["webSocketUrl"] = true.into();
        wanted["moz:firefoxOptions"] = json!({"args": arguments, "prefs": preferences(self.0.headless)});
        wanted
    }

    fn socket_name(&self) -> &'static str {
        "webSocketUrl"
    }

    async fn open(&self, transport: Transport, lease: Arc<Lease>) -> Result<WebSession, String> {
        ensure_new_enough(&lease.browser_version).map_err(|problem| problem.message)?;
        let browser = Browser::over(transport, self.0.clone(), Some(lease));
        open_session(Arc::new(browser), None).await.map_err(|fault| fault.reason().to_owned())
    }
}
