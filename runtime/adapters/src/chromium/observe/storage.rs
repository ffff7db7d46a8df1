//! Reading and restoring cookies, web storage and IndexedDB.

use chromiumoxide::cdp::browser_protocol::network::{
    CookieParam, CookiePartitionKey, SetBypassServiceWorkerParams, TimeSinceEpoch,
};
use chromiumoxide::cdp::browser_protocol::page::ResetNavigationHistoryParams;
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use chromiumoxide::cdp::browser_protocol::{fetch, storage};
use serde::Deserialize;
use yam_driver::{Fault, Page, Result};
use yam_formats::run::storage::{Cookie, Item, Origin};

use crate::chromium::protocol::connection::BROWSER;
use crate::chromium::session::BrowserSession;

/// A larger database is a cache rather than a sign-in, and copying it into every session would take seconds.
pub(crate) const LARGEST_DATABASE: u32 = 16 << 20;

/// The protocol has an object where the file has two fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BrowserCookie {
    partition_key: Option<CookiePartitionKey>,
    #[serde(flatten)]
    cookie: Cookie,
}

impl From<BrowserCookie> for Cookie {
    fn from(BrowserCookie { partition_key, mut cookie }: BrowserCookie) -> Self {
        if let Some(key) = partition_key {
            cookie.partition_key = Some(key.top_level_site);
            cookie.has_cross_site_ancestor = Some(key.has_cross_site_ancestor);
        }
        cookie
    }
}

impl BrowserSession {
    pub(crate) async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct CookieList {
            cookies: Vec<BrowserCookie>,
        }
        let answer: CookieList = self
            .connection
            .ask_for(BROWSER, storage::GetCookiesParams { browser_context_id: self.context.clone() })
            .await?;
        Ok(answer.cookies.into_iter().map(Cookie::from).collect())
    }

    pub(crate) async fn write_cookies(&self, cookies: &[Cookie]) -> Result<()> {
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
            partition_key: cookie
                .partition_key
                .as_ref()
                .map(|site| CookiePartitionKey::new(site, cookie.has_cross_site_ancestor.unwrap_or(true))),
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
    pub(crate) async fn read_origins(&mut self, most_bytes: u32) -> Result<Vec<Origin>> {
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
            let read = self.read_origin(&current, most_bytes).await?;
            self.origins.insert(current, read);
        }
        if !others.is_empty() {
            let frames = std::mem::take(&mut self.frames);
            let tab = self.new_tab().await?;
            self.visited.push(tab.clone());
            let read = async {
                for origin in &others {
                    self.visit_empty_page_of(origin).await?;
                    let read = self.read_origin(origin, most_bytes).await?;
                    // Session storage belongs to a tab, so this one has none.
                    let session_storage = self.origins.remove(origin).unwrap_or_default().session_storage;
                    self.origins.insert(origin.clone(), Origin { session_storage, ..read });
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
        Ok(self.origins.values().filter(|origin| !origin.is_empty()).cloned().collect())
    }

    async fn read_origin(&self, origin: &str, most_bytes: u32) -> Result<Origin> {
        let [local_storage, session_storage]: [Vec<Item>; 2] = self.call_in(self.tab_id(), "storage", ()).await?;
        let databases = self.read_databases(most_bytes).await?;
        Ok(Origin {
            origin: origin.to_owned(),
            local_storage,
            session_storage,
            indexed_db: databases.kept,
            omitted_databases: databases.omitted,
        })
    }

    pub(crate) async fn write_origins(&mut self, origins: &[Origin]) -> Result<()> {
        for origin in origins {
            self.visit_empty_page_of(&origin.origin).await?;
            self.call::<()>("restore", [&origin.local_storage, &origin.session_storage]).await?;
            if !origin.indexed_db.is_empty() {
                self.write_databases(&origin.indexed_db).await?;
            }
            self.origins.insert(origin.origin.clone(), origin.clone());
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
        self.navigate(origin).await.map(drop)
    }
}
