//! Chromium as a Grid supplies it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use yam_driver::Capabilities;

use super::browser::Browser;
use super::context::open_session;
use super::launch;
use crate::connect::grid::GridBrowser;
use crate::connect::lease::Lease;
use crate::connect::settings::Settings;
use crate::connect::transport::Transport;
use crate::web::session::WebSession;

pub(super) struct OnAGrid(pub Arc<Settings>);

#[async_trait]
impl GridBrowser for OnAGrid {
    fn capabilities(&self) -> Capabilities {
        super::CAPABILITIES
    }

    fn wanted(&self) -> Value {
        let options = json!({"args": Vec::from_iter(launch::flags(self.0.headless)), "prefs": launch::preferences()});
        json!({"browserName": "chrome", "unhandledPromptBehavior": "ignore", "goog:chromeOptions": options})
    }

    fn socket_name(&self) -> &'static str {
        "se:cdp"
    }

    async fn open(&self, transport: Transport, lease: Arc<Lease>) -> Result<WebSession, String> {
        let browser = Browser::over(transport, self.0.clone()).await.ok_or("it did not answer")?;
        open_session(Browser { lease: Some(lease), ..browser }).await.map_err(|fault| fault.reason().to_owned())
    }
}
