//! Cookies, and the empty pages that other storage is read and written in.

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::network::{
    CookieParam, CookiePartitionKey, SetBypassServiceWorkerParams, TimeSinceEpoch,
};
use chromiumoxide::cdp::browser_protocol::{fetch, storage};
use serde::Deserialize;
use yam_formats::run::storage::Cookie;

use super::BrowserContext;
use crate::chromium::cdp::overrides::pause_requests;
use crate::connect::connection::BROWSER;
use crate::web::protocol::{Error, Pending, Reply, Storage};

/// A cookie as the protocol has it, with one object where a storage file has two fields.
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

#[async_trait]
impl Storage for BrowserContext {
    async fn cookies(&self) -> Reply<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct CookieList {
            cookies: Vec<BrowserCookie>,
        }
        let answer: CookieList =
            self.connection.ask_for(BROWSER, storage::GetCookiesParams { browser_context_id: self.id() }).await?;
        Ok(answer.cookies.into_iter().map(Cookie::from).collect())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Reply<()> {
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
        let set =
            storage::SetCookiesParams { cookies: cookies.iter().map(param).collect(), browser_context_id: self.id() };
        self.connection.ask(BROWSER, set).await?;
        Ok(())
    }

    async fn clear_cookies(&self) -> Reply<()> {
        if self.own.is_none() {
            return Err(Error::Refused("these are the cookies of the person whose browser this is".to_owned()));
        }
        self.connection.order(BROWSER, storage::ClearCookiesParams { browser_context_id: self.id() }).await
    }

    fn serve_empty_pages(&self, channel: &str, is_on: bool) -> Pending<()> {
        self.world.change(|world| {
            let channels = &mut world.channels_with_empty_pages;
            if is_on { channels.insert(channel.to_owned()) } else { channels.remove(channel) }
        });
        let settings = self.world.settings();
        self.connection.tell(channel, SetBypassServiceWorkerParams::new(is_on || settings.skips_caches));
        if settings.interceptor.is_some() {
            self.connection.order(channel, pause_requests())
        } else if is_on {
            self.connection.order(channel, fetch::EnableParams::default())
        } else {
            self.connection.order(channel, fetch::DisableParams::default())
        }
    }
}
