//! Loading pages, and the history.

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
    ResetNavigationHistoryParams, StopLoadingParams,
};

use super::BrowserContext;
use crate::web::protocol::{Departure, Navigation, Reply};

#[async_trait]
impl Navigation for BrowserContext {
    async fn navigate(&self, channel: &str, url: &str) -> Reply<Departure> {
        let answer = self.connection.ask(channel, NavigateParams::new(url)).await?;
        if answer.is_download == Some(true) {
            return Ok(Departure::Download);
        }
        Ok(match answer.error_text.unwrap_or_default().as_str() {
            "" if answer.loader_id.is_none() => Departure::SameDocument,
            "" => Departure::Loading,
            "net::ERR_CONNECTION_REFUSED" => Departure::Refused,
            "net::ERR_INVALID_AUTH_CREDENTIALS" => Departure::Unauthorized,
            error if error.starts_with("net::ERR_CERT_") => Departure::Untrusted(error.to_owned()),
            error => Departure::Failed(error.to_owned()),
        })
    }

    async fn reload(&self, channel: &str) -> Reply<()> {
        self.connection.order(channel, ReloadParams::default()).await
    }

    async fn step_through_history(&self, channel: &str, step: isize) -> Reply<bool> {
        let history = self.connection.ask(channel, GetNavigationHistoryParams::default()).await?;
        let index = (history.current_index as usize).checked_add_signed(step);
        let entry = index.and_then(|index| history.entries.get(index));
        let Some(entry) = entry.filter(|entry| entry.url != "about:blank") else { return Ok(false) };
        self.connection.order(channel, NavigateToHistoryEntryParams::new(entry.id)).await?;
        Ok(true)
    }

    fn forget_history(&self, channel: &str) {
        self.connection.tell(channel, ResetNavigationHistoryParams::default());
    }

    async fn stop_loading(&self, channel: &str) -> Reply<()> {
        self.connection.order(channel, StopLoadingParams::default()).await
    }
}
