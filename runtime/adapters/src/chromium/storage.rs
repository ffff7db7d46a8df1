//! Reading and restoring cookies and web storage.

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, SetBypassServiceWorkerParams, TimeSinceEpoch};
use chromiumoxide::cdp::browser_protocol::page::ResetNavigationHistoryParams;
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use chromiumoxide::cdp::browser_protocol::{fetch, storage};
use serde::Deserialize;
use yam_formats::storage::{Cookie, Item, Origin};
use yam_surface::{Fault, Page, Result};

use super::connection::BROWSER;
use super::session::Session;

impl Session {
    pub(super) async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Answer {
            cookies: Vec<Cookie>,
        }
        let answer: Answer = self
            .connection
            .ask_for(BROWSER, storage::GetCookiesParams { browser_context_id: self.context.clone() })
            .await?;
        Ok(answer.cookies)
    }

    pub(super) async fn write_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        // The protocol refuses an empty list.
        if cookies.is_empty() {
            return Ok(());
        }
        let param = |cookie: &Cookie| CookieParam {
            domain: Some(cookie.domain.clone()),
            path: Some(cookie.path.clone()),
            secure: Some(cookie.secure),
            http_only: Some(cookie.http_only),
            same_site: cookie.same_site.as_ref().and_then(|policy| policy.parse().ok()),
            expires: (cookie.expires > 0.0).then(|| TimeSinceEpoch::new(cookie.expires)),
            ..CookieParam::new(&cookie.name, &cookie.value)
        };
        let set = storage::SetCookiesParams {
            cookies: cookies.iter().map(param).collect(),
            browser_context_id: self.context.clone(),
        };
        self.connection.ask(BROWSER, set).await?;
        Ok(())
    }

    /// The current page's storage is read from it. Other origins are visited in a tab of their own, but only those
    /// that have been open since they were last read.
    pub(super) async fn read_origins(&mut self) -> Result<Vec<Origin>> {
        let page: Page = self.call_in(self.tab_id(), "page", ()).await?;
        let current = url::Url::parse(&page.url)
            .ok()
            .map(|url| url.origin())
            .filter(url::Origin::is_tuple)
            .map(|o| o.ascii_serialization());
        let mut others =
            self.world.change(|world| std::mem::replace(&mut world.unread_origins, current.iter().cloned().collect()));
        if let Some(current) = current {
            others.remove(&current);
            self.read_origin(current).await?;
        }
        if !others.is_empty() {
            let frames = std::mem::take(&mut self.frames);
            let tab = self.new_tab().await?;
            self.visited.push(tab.clone());
            let read = async {
                for origin in &others {
                    self.visit_empty_page_of(origin).await?;
                    self.read_origin(origin.clone()).await?;
                }
                Ok::<_, Fault>(())
            };
            let read = read.await;
            (_, self.frames) = (self.visited.pop(), frames);
            self.connection.tell(BROWSER, CloseTargetParams::new(tab.clone()));
            self.world.change(|world| {
                world.tabs.retain(|other| other.id != tab);
                world.unread_origins.retain(|origin| !others.contains(origin));
            });
            read?;
        }
        Ok(self
            .origins
            .values()
            .filter(|origin| !origin.local_storage.is_empty() || !origin.session_storage.is_empty())
            .cloned()
            .collect())
    }

    async fn read_origin(&mut self, origin: String) -> Result<()> {
        let [local_storage, session_storage]: [Vec<Item>; 2] = self.call_in(self.tab_id(), "storage", ()).await?;
        self.origins.insert(origin.clone(), Origin { origin, local_storage, session_storage });
        Ok(())
    }

    pub(super) async fn write_origins(&mut self, origins: &[Origin]) -> Result<()> {
        for origin in origins {
            self.visit_empty_page_of(&origin.origin).await?;
            self.call::<()>("restore", [&origin.local_storage, &origin.session_storage]).await?;
        }
        if !origins.is_empty() {
            let session = self.tab_session()?;
            self.connection.tell(&session, fetch::DisableParams::default());
            self.connection.tell(&session, SetBypassServiceWorkerParams::new(false));
            self.navigate("about:blank").await?;
            self.connection.tell(&session, ResetNavigationHistoryParams::default());
        }
        Ok(())
    }

    /// No request leaves the browser: each is paused and answered with nothing.
    async fn visit_empty_page_of(&mut self, origin: &str) -> Result<()> {
        let session = self.tab_session()?;
        self.connection.tell(&session, SetBypassServiceWorkerParams::new(true));
        self.connection.ask(&session, fetch::EnableParams::default()).await?;
        self.navigate(origin).await
    }
}
