//! Opening, sizing, photographing and closing tabs.

use std::sync::Weak;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::join_all;
use futures_util::{FutureExt, TryFutureExt};
use serde_json::{Value, json};
use tokio::time::timeout;
use yam_formats::plan::value::text_of;

use super::UserContext;
use crate::web::protocol::{Error, Pending, Reply, Tabs};
use crate::web::session::WebSession;

/// A browser that takes longer to close a session's tabs is stuck.
const LONGEST_CLOSING: Duration = Duration::from_secs(3);

impl UserContext {
    /// Gives the focus to the channel's tab, unless that has it.
    pub(super) fn focus_tab_of(&self, channel: &str) -> Option<Pending<Value>> {
        // A popup takes the focus as it opens.
        let (tab, newest) =
            self.owner.world.look(|world| Some((world.tab_of.get(channel)?.clone(), world.tabs.len())))?;
        let front = format!("{tab} of {newest}");
        let has_it = std::mem::replace(&mut *self.browser.front_tab.lock(), front.clone()) == front;
        (!has_it).then(|| self.command("browsingContext.activate", json!({"context": tab})))
    }
}

#[async_trait]
impl Tabs for UserContext {
    async fn open_tab(&self) -> Reply<String> {
        let create = json!({"type": "tab", "userContext": self.owner.user_context});
        let tab = text_of(&self.command("browsingContext.create", create).await?["context"]);
        self.browser.front_tab.lock().clear();
        Ok(tab)
    }

    fn close_tab(&self, tab: &str) -> Pending<()> {
        self.browser.front_tab.lock().clear();
        self.command("browsingContext.close", json!({"context": tab})).map_ok(drop).boxed()
    }

    fn bring_to_front(&self, channel: &str) {
        drop(self.focus_tab_of(channel));
    }

    async fn set_viewport(&self, channel: &str, [width, height]: [u32; 2]) -> Reply<()> {
        let set = json!({"context": channel, "viewport": {"width": width, "height": height}});
        self.command("browsingContext.setViewport", set).await.map(drop)
    }

    async fn fit_window(&self, _tab: &str, [width, height]: [u32; 2]) {
        /// The room that the window's own bars take.
        const BARS: u32 = 100;
        if self.browser.settings.headless || self.stock.is_none() {
            return;
        }
        // A window that cannot be resized only shows less of the page.
        let Ok(all) = self.command("browser.getClientWindows", json!({})).await else { return };
        let window = &all["clientWindows"][0]["clientWindow"];
        let size = json!({"clientWindow": window, "state": "normal", "width": width, "height": height + BARS});
        drop(self.command("browser.setClientWindowState", size));
    }

    async fn screenshot(&self, channel: &str, area: Option<[f64; 4]>, _is_beyond_the_view: bool) -> Reply<Vec<u8>> {
        let mut capture = json!({"context": channel});
        if let Some([x, y, width, height]) = area {
            capture["origin"] = "document".into();
            capture["clip"] = json!({"type": "box", "x": x, "y": y, "width": width, "height": height});
        }
        let captured = self.command("browsingContext.captureScreenshot", capture).await?;
        let picture = BASE64_STANDARD.decode(captured["data"].as_str().unwrap_or_default());
        picture.map_err(|_| Error::Refused("its screenshot cannot be read".to_owned()))
    }

    async fn open_another_session(&self) -> yam_driver::Result<WebSession> {
        super::open(self.browser.clone(), None, true).await
    }

    async fn close(&self, _tabs: &[String], is_midway: bool) {
        let has_closed = timeout(LONGEST_CLOSING, join_all(self.remove())).await.is_ok();
        if self.is_additional {
            return;
        }
        if let Some(lease) = &self.browser.lease {
            lease.give_back().await;
        }
        // A drag that was left unfinished would swallow the next session's input.
        let is_as_new = has_closed && !is_midway && !self.browser.connection.is_closed();
        if let (Some(stock), true) = (self.stock.as_ref().and_then(Weak::upgrade), is_as_new) {
            stock.take_back(self.browser.clone(), self.owner.world.look(|world| world.has_a_successor));
        }
    }

    fn loss(&self) -> Option<String> {
        self.browser.loss.get().or_else(|| self.browser.lease.as_ref()?.loss.get()).cloned()
    }
}
