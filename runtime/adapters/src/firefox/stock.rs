//! The Firefoxes that Yam has started and that no session is using.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;
use yam_driver::Result;

use super::browser::{Browser, Settings};
use super::context::open_session;
use super::fault_of;
use crate::connect::spares::Spares;
use crate::web::protocol::Error;
use crate::web::session::WebSession;

/// A Firefox that has been used, and takes longer than this to open a tab, is still stuck in an earlier page.
const LONGEST_REOPENING: Duration = Duration::from_secs(10);

pub(super) struct Stock {
    settings: Arc<Settings>,
    idle: Mutex<Vec<Arc<Browser>>>,
    spares: Spares,
}

impl Stock {
    pub(super) fn new(settings: Arc<Settings>) -> Arc<Self> {
        Arc::new(Self { settings, idle: Mutex::default(), spares: Spares::default() })
    }

    pub(super) async fn session(self: &Arc<Self>) -> Result<WebSession> {
        if let Some(spare) = self.spares.take().await {
            return Ok(spare);
        }
        let idle = self.idle.lock().pop();
        if let Some(browser) = idle
            && let Ok(session) = self.reopen(browser).await
        {
            return Ok(session);
        }
        let browser = Browser::launch(self.settings.clone()).await.map_err(fault_of)?;
        open_session(Arc::new(browser), Some(Arc::downgrade(self))).await
    }

    fn reopen(self: &Arc<Self>, browser: Arc<Browser>) -> impl Future<Output = Result<WebSession>> + use<> {
        let opening = open_session(browser, Some(Arc::downgrade(self)));
        async { timeout(LONGEST_REOPENING, opening).await.unwrap_or(Err(Error::BrowserGone.into())) }
    }

    pub(super) fn take_back(self: &Arc<Self>, browser: Arc<Browser>, is_wanted_soon: bool) {
        if is_wanted_soon {
            self.spares.prepare(self.reopen(browser));
        } else {
            self.idle.lock().push(browser);
        }
    }

    pub(super) async fn clear(&self) {
        self.idle.lock().clear();
        self.spares.clear().await;
    }
}
