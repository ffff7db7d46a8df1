//! Wipes a context for the next session. Its tab stays, since a live renderer keeps an application's compiled code and
//! loads it several times as fast.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{ResetPermissionsParams, SetDownloadBehaviorBehavior};
use chromiumoxide::cdp::browser_protocol::emulation::SetScriptExecutionDisabledParams;
use chromiumoxide::cdp::browser_protocol::network::ClearBrowserCacheParams;
use chromiumoxide::cdp::browser_protocol::page::{self, GetNavigationHistoryParams};
use chromiumoxide::cdp::browser_protocol::storage::{ClearCookiesParams, ClearDataForOriginParams};
use chromiumoxide::cdp::browser_protocol::target::DetachFromTargetParams;
use futures_util::future::try_join_all;

use super::BrowserContext;
use crate::connect::connection::BROWSER;
use crate::web::protocol::{Error, Navigation, Realm, Reply, Scripts, Storage};
use crate::web::world::World;

/// A page that takes longer to leave is stuck, or has left a worker running.
const LIMIT: Duration = Duration::from_secs(1);
/// The browser has no command for a tab's session storage. Local storage goes too, in order with the page's own writes.
const EMPTY_STORAGE: &str = "sessionStorage.clear(); localStorage.clear()";
const BLANK: &str = "about:blank";

impl BrowserContext {
    /// Gives the id of the blank tab that is left, or `None` if the context may not be as good as new.
    pub(super) async fn wipe(&self) -> Option<String> {
        let wiped = tokio::time::timeout(LIMIT, self.try_to_wipe()).await;
        let wiped = wiped.unwrap_or_else(|_| Err(Error::Refused("a page or a worker that does not end".to_owned())));
        wiped.inspect_err(|why| tracing::debug!("the next session gets a new context: {why:?}")).ok()
    }

    async fn try_to_wipe(&self) -> Reply<String> {
        let (tab, channel) = self.only_tab()?;
        // As when a context is disposed of, no handler of the page gets a last word.
        self.connection.order(&channel, SetScriptExecutionDisabledParams::new(true)).await?;
        self.stop_loading(&channel).await?;
        let page = Realm { channel: channel.clone(), context: None };
        let mut origins = self.world.footprint.lock().origins.clone();
        if origins.remove(self.world.footprint.lock().page_origin()) {
            self.evaluate(&page, EMPTY_STORAGE.to_owned()).await?;
        }
        self.ensure_nothing_lasts()?;
        // This drops Yam's own scripts, which the pages to come have no use for.
        self.connection.tell(&channel, page::DisableParams::default());
        self.connection.tell(&channel, page::EnableParams::default());
        for origin in &origins {
            self.serve_empty_pages(&channel, true).await?;
            self.load(&tab, &channel, origin).await?;
            self.evaluate(&page, EMPTY_STORAGE.to_owned()).await?;
        }
        self.load(&tab, &channel, BLANK).await?;
        // A worker could still write to storage.
        self.world.until(|world| (world.channels.len() == 1).then_some(())).await;
        self.empty_stores(&page).await?;
        self.empty_history(&channel).await?;
        self.ensure_nothing_lasts()?;
        self.only_tab()?;
        // Mocks, emulation and Yam's own scripts all belong to the channel, and end with it.
        self.connection.order(BROWSER, DetachFromTargetParams { session_id: Some(channel.into()) }).await?;
        Ok(tab)
    }

    /// The id and the channel of the one tab that the session has had.
    fn only_tab(&self) -> Reply<(String, String)> {
        self.world.look(|world| match &world.tabs[..] {
            [tab] if !tab.is_closed && !tab.has_crashed => Ok((tab.id.clone(), tab.channel.clone())),
            _ => Err(Error::Refused("another tab".to_owned())),
        })
    }

    fn ensure_nothing_lasts(&self) -> Reply<()> {
        self.world.footprint.lock().leftover().map_or(Ok(()), |what| Err(Error::Refused(what.to_owned())))
    }

    async fn load(&self, tab: &str, channel: &str, url: &str) -> Reply<()> {
        let loader = |world: &World| world.frames.get(tab).map(|frame| frame.loader.clone());
        let before = self.world.look(loader);
        self.navigate(channel, url).await?;
        self.world.until(|world| (loader(world) != before).then_some(())).await;
        Ok(())
    }

    async fn empty_stores(&self, page: &Realm) -> Reply<()> {
        let channel = &page.channel;
        let renamed = self.evaluate(page, "name = ''".to_owned());
        let mut orders = vec![
            self.connection.order(BROWSER, ClearCookiesParams { browser_context_id: self.id() }),
            self.connection.order(BROWSER, ResetPermissionsParams { browser_context_id: self.id() }),
            self.download_behavior(SetDownloadBehaviorBehavior::Default, None),
        ];
        {
            let footprint = self.world.footprint.lock();
            let clear = |origin: &String| self.connection.order(channel, ClearDataForOriginParams::new(origin, "all"));
            orders.extend(footprint.origins.iter().map(clear));
            if footprint.must_empty_cache {
                orders.push(self.connection.order(channel, ClearBrowserCacheParams::default()));
            }
        }
        try_join_all(orders).await?;
        renamed.await.map(drop)
    }

    /// The browser may hear of the blank page later than Yam does, and would then keep the page before it.
    async fn empty_history(&self, channel: &str) -> Reply<()> {
        loop {
            self.forget_history(channel);
            let history = self.connection.ask(channel, GetNavigationHistoryParams::default()).await?;
            if matches!(&history.entries[..], [only] if only.url == BLANK) {
                return Ok(());
            }
        }
    }
}
