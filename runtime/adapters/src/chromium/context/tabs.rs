//! Opening, sizing, photographing and closing tabs.

use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::browser::{GetWindowForTargetParams, SetContentsSizeParams};
use chromiumoxide::cdp::browser_protocol::page::{BringToFrontParams, CaptureScreenshotParams, Viewport};
use chromiumoxide::cdp::browser_protocol::target::{AttachToTargetParams, CloseTargetParams, CreateTargetParams};
use tokio::time::timeout;

use super::BrowserContext;
use crate::chromium::cdp::emulation::metrics;
use crate::connect::connection::BROWSER;
use crate::web::protocol::{Error, Pending, Reply, Tabs};
use crate::web::session::WebSession;

#[async_trait]
impl Tabs for BrowserContext {
    async fn open_tab(&self) -> Reply<String> {
        let warm_tab = self.warm_tab.lock().take();
        if let Some(tab) = warm_tab {
            let attach = AttachToTargetParams { target_id: tab.clone().into(), flatten: Some(true) };
            return self.connection.order(BROWSER, attach).await.map(|()| tab);
        }
        let create = CreateTargetParams { browser_context_id: self.id(), ..CreateTargetParams::new("about:blank") };
        let tab = self.connection.ask(BROWSER, create).await?.target_id;
        if self.own.is_none() {
            self.browser.router.claim(tab.inner(), &self.world);
            self.connection.ask(BROWSER, AttachToTargetParams { target_id: tab.clone(), flatten: Some(true) }).await?;
        }
        Ok(tab.inner().clone())
    }

    fn close_tab(&self, tab: &str) -> Pending<()> {
        self.connection.order(BROWSER, CloseTargetParams::new(tab.to_owned()))
    }

    fn bring_to_front(&self, channel: &str) {
        self.connection.tell(channel, BringToFrontParams::default());
    }

    async fn set_viewport(&self, channel: &str, size: [u32; 2]) -> Reply<()> {
        self.connection.order(channel, metrics(size, self.world.settings().emulation.device.as_ref())).await
    }

    async fn fit_window(&self, tab: &str, [width, height]: [u32; 2]) {
        if self.browser.settings.headless || self.own.is_none() {
            return;
        }
        let window = GetWindowForTargetParams { target_id: Some(tab.to_owned().into()) };
        // A window that cannot be resized only shows less of the page.
        let Ok(window) = self.connection.ask(BROWSER, window).await else { return };
        let window_id = window.window_id;
        let size = SetContentsSizeParams { window_id, width: Some(width.into()), height: Some(height.into()) };
        let _ = self.connection.order(BROWSER, size).await;
    }

    async fn screenshot(&self, channel: &str, area: Option<[f64; 4]>, is_beyond_the_view: bool) -> Reply<Vec<u8>> {
        let clip = area.map(|[x, y, width, height]| Viewport { x, y, width, height, scale: 1.0 });
        let capture = CaptureScreenshotParams {
            clip,
            capture_beyond_viewport: is_beyond_the_view.then_some(true),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        let captured = self.connection.ask(channel, capture).await?;
        BASE64_STANDARD.decode(&captured.data).map_err(|_| Error::Refused("its screenshot cannot be read".to_owned()))
    }

    async fn open_another_session(&self) -> yam_driver::Result<WebSession> {
        let session = match self.browser.spares.upgrade() {
            Some(spares) => spares.take().await,
            None => None,
        };
        let session = match session {
            Some(session) => session,
            None => super::open(self.browser.clone(), true).await?,
        };
        session.expect_successor(self.world.look(|world| world.has_a_successor));
        Ok(session)
    }

    /// Gives a Grid's browser back, closes the tabs of an attached one, or gets the next session ready. A context that
    /// Yam made is disposed of with its tabs when it is dropped.
    async fn close(&self, tabs: &[String], is_midway: bool) {
        if let (Some(lease), false) = (&self.browser.lease, self.is_additional) {
            lease.give_back().await;
        } else if self.own.is_none() {
            for tab in tabs {
                let _ = timeout(Duration::from_secs(2), self.close_tab(tab)).await;
            }
        } else if let Some(spares) = self.browser.spares.upgrade()
            && self.world.look(|world| world.has_a_successor)
        {
            spares.prepare(self.clone().successor(!is_midway));
        }
    }

    fn loss(&self) -> Option<String> {
        self.browser.lease.as_ref()?.loss.get().cloned()
    }
}
