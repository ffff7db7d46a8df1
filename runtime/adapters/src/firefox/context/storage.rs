//! Cookies, and the empty pages that other storage is read and written in.

use async_trait::async_trait;
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use yam_formats::plan::value::text_of;
use yam_formats::run::storage::Cookie;

use super::UserContext;
use crate::firefox::bidi::values::{bytes_of, text};
use crate::web::protocol::{Pending, Reply, Storage};

impl UserContext {
    fn partition(&self) -> Value {
        json!({"type": "storageKey", "userContext": self.owner.user_context})
    }
}

fn read(cookie: &Value) -> Cookie {
    let same_site = match cookie["sameSite"].as_str() {
        Some("strict") => Some("Strict"),
        Some("lax") => Some("Lax"),
        // Chromium refuses a cookie that is open to other sites and not secure.
        Some("none") if cookie["secure"] == true => Some("None"),
        _ => None,
    };
    Cookie {
        name: text_of(&cookie["name"]),
        value: String::from_utf8_lossy(&bytes_of(&cookie["value"]).unwrap_or_default()).into_owned(),
        domain: text_of(&cookie["domain"]),
        path: text_of(&cookie["path"]),
        expires: cookie["expiry"].as_f64().unwrap_or(-1.0),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: same_site.map(str::to_owned),
        partition_key: None,
        has_cross_site_ancestor: None,
    }
}

fn written(cookie: &Cookie) -> Value {
    json!({
        "name": cookie.name,
        "value": text(&cookie.value),
        "domain": cookie.domain,
        "path": cookie.path,
        "expiry": (cookie.expires > 0.0).then_some(cookie.expires as u64),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": cookie.same_site.as_ref().map(|policy| policy.to_lowercase()),
    })
}

#[async_trait]
impl Storage for UserContext {
    async fn cookies(&self) -> Reply<Vec<Cookie>> {
        let answer = self.command("storage.getCookies", json!({"partition": self.partition()})).await?;
        Ok(answer["cookies"].as_array().into_iter().flatten().map(read).collect())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Reply<()> {
        let set = |cookie: &Cookie| {
            let mut partition = self.partition();
            if let Some(site) = &cookie.partition_key {
                partition["sourceOrigin"] = site.as_str().into();
            }
            self.command("storage.setCookie", json!({"cookie": written(cookie), "partition": partition}))
        };
        try_join_all(cookies.iter().map(set)).await.map(drop)
    }

    async fn clear_cookies(&self) -> Reply<()> {
        self.command("storage.deleteCookies", json!({"partition": self.partition()})).await.map(drop)
    }

    fn serve_empty_pages(&self, channel: &str, is_on: bool) -> Pending<()> {
        self.owner.world.change(|world| {
            let channels = &mut world.channels_with_empty_pages;
            if is_on { channels.insert(channel.to_owned()) } else { channels.remove(channel) }
        });
        self.block_requests_if_needed()
    }
}
