//! Changing the settings of a user context that is open.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{join_all, try_join_all};
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell};
use yam_driver::BrowserSettings;
use yam_formats::emulation::{ColorScheme, Device, Emulation, Location};

use super::UserContext;
use crate::firefox::bidi::{Bidi, permissions};
use crate::web::protocol::{Pending, Reply, Scripts, Settings};
use crate::web::scripts::HOOKS_OBJECT;

/// The largest body that the browser keeps for Yam to read.
const LARGEST_BODY: u32 = 32 << 20;

/// What a session adds to the browser only when it is needed, since it slows every request.
#[derive(Default)]
pub(super) struct Additions {
    /// The reply that names the intercept which blocks requests, while there is one.
    pub intercept: Arc<Mutex<Option<Value>>>,
    /// The reply that names the extension which sets dark mode, while there is one.
    pub dark_mode: parking_lot::Mutex<Option<Value>>,
    collector: OnceCell<()>,
}

impl UserContext {
    pub(super) fn size_all_tabs(&self, [width, height]: [u32; 2], pixel_ratio: f64) -> Pending<Value> {
        let size = json!({"viewport": {"width": width, "height": height}, "devicePixelRatio": pixel_ratio});
        self.command_all_tabs("browsingContext.setViewport", size)
    }

    /// Blocks requests while the interceptor or an empty page needs that. The reply need not be awaited.
    pub(super) fn block_requests_if_needed(&self) -> Pending<()> {
        let (world, connection) = (self.owner.world.clone(), self.browser.connection.clone());
        let intercept = self.additions.intercept.clone();
        let changing = tokio::spawn(async move {
            let mut intercept = intercept.lock().await;
            let serves_empty_pages = world.look(|world| !world.channels_with_empty_pages.is_empty());
            let is_needed = world.settings().interceptor.is_some() || serves_empty_pages;
            if is_needed && intercept.is_none() {
                *intercept =
                    Some(connection.call("network.addIntercept", json!({"phases": ["beforeRequestSent"]})).await?);
            } else if let Some(added) = intercept.take_if(|_| !is_needed) {
                connection.call("network.removeIntercept", added).await?;
            }
            Ok(())
        });
        changing.map(|changed| changed.unwrap_or(Ok(()))).boxed()
    }

    async fn keep_bodies(&self) -> Reply<()> {
        let add = async || {
            let collector = json!({"dataTypes": ["request", "response"], "maxEncodedDataSize": LARGEST_BODY});
            let added = self.command_all_tabs("network.addDataCollector", collector).await?;
            self.undo_at_the_end("network.removeDataCollector", added);
            Ok(())
        };
        self.additions.collector.get_or_try_init(add).await.copied()
    }

    async fn emulate(&self, old: &Emulation, new: &Emulation) -> Reply<()> {
        let mut replies = Vec::new();
        if let (Some(size), true) = (new.viewport, new.viewport != old.viewport || new.device != old.device) {
            replies.push(self.size_all_tabs(size, new.device.as_ref().map_or(1.0, Device::pixel_ratio)));
        }
        if let (Some(tag), true) = (&new.language, new.language != old.language) {
            replies.push(self.command_all_tabs("emulation.setLocaleOverride", json!({"locale": tag})));
        }
        if let (Some(zone), true) = (&new.time_zone, new.time_zone != old.time_zone) {
            replies.push(self.command_all_tabs("emulation.setTimezoneOverride", json!({"timezone": zone})));
        }
        if let (Some(Location { latitude, longitude }), true) = (new.location, new.location != old.location) {
            let place = json!({"coordinates": {"latitude": latitude, "longitude": longitude}});
            replies.push(self.command_all_tabs("emulation.setGeolocationOverride", place));
        }
        try_join_all(replies).await?;
        if new.color_scheme != old.color_scheme {
            self.set_dark_mode(new.color_scheme == Some(ColorScheme::Dark)).await?;
        }
        let frames = self.owner.world.look(|world| Vec::from_iter(world.frames.values().cloned()));
        if new.permissions != old.permissions {
            for frame in &frames {
                let replies = permissions::set_for(&self.owner, &self.browser.connection, &frame.url).await;
                replies.into_iter().collect::<Reply<Vec<_>>>()?;
            }
        }
        if new.clock_offset_ms != old.clock_offset_ms {
            let set = format!("{HOOKS_OBJECT}?.setClock({})", new.clock_offset_ms);
            // Scripts run in the order in which they were added, so the latest wins.
            let script = json!({"functionDeclaration": format!("() => {set}")});
            let added = self.command_all_tabs("script.addPreloadScript", script).await?;
            self.undo_at_the_end("script.removePreloadScript", added);
            let realms = frames.iter().filter_map(|frame| frame.page_realm().ok());
            join_all(realms.map(|realm| self.evaluate(&realm, set.clone()))).await;
        }
        Ok(())
    }
}

#[async_trait]
impl Settings for UserContext {
    async fn apply_settings(&self, old: &BrowserSettings) -> Reply<()> {
        let new = self.owner.world.settings();
        if new.interceptor.is_some() || new.history.is_some() {
            self.keep_bodies().await?;
        }
        if new.interceptor.is_some() {
            self.block_requests_if_needed().await?;
        }
        if new.skips_caches != old.skips_caches {
            // This holds for the whole browser, since BiDi cannot set it for tabs that are yet to open.
            let behavior = |skips| json!({"cacheBehavior": if skips { "bypass" } else { "default" }});
            self.command("network.setCacheBehavior", behavior(new.skips_caches)).await?;
            self.undo_at_the_end("network.setCacheBehavior", behavior(false));
        }
        if new.is_offline != old.is_offline {
            let conditions = new.is_offline.then(|| json!({"type": "offline"}));
            self.command_all_tabs("emulation.setNetworkConditions", json!({"networkConditions": conditions})).await?;
        }
        self.emulate(&old.emulation, &new.emulation).await
    }
}
