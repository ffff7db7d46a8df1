//! Loading pages, and the history.

use async_trait::async_trait;
use serde_json::json;
use yam_formats::plan::value::text_of;

use super::UserContext;
use crate::web::protocol::{Departure, Error, Navigation, Reply};

/// Firefox has no codes for these, only the names of its own errors.
fn departure_after(error: &str) -> Departure {
    let name = error.trim_start_matches("Error: ").to_owned();
    if name.contains("NS_ERROR_CONNECTION_REFUSED") {
        Departure::Refused
    } else if ["SEC_ERROR", "SSL_ERROR_BAD_CERT", "PKIX_ERROR", "certificate"].iter().any(|sign| name.contains(sign)) {
        Departure::Untrusted(name)
    } else {
        Departure::Failed(name)
    }
}

#[async_trait]
impl Navigation for UserContext {
    async fn navigate(&self, channel: &str, url: &str) -> Reply<Departure> {
        let load = match self.command("browsingContext.navigate", json!({"context": channel, "url": url})).await {
            Ok(answer) => text_of(&answer["navigation"]),
            Err(Error::Refused(why)) => return Ok(departure_after(&why)),
            Err(error) => return Err(error),
        };
        let notes = self.owner.notes.lock();
        let has_a_fragment = url.contains('#');
        Ok(if notes.download == load {
            Departure::Download
        } else if has_a_fragment && notes.loads.get(channel) != Some(&load) {
            Departure::SameDocument
        } else {
            Departure::Loading
        })
    }

    async fn reload(&self, channel: &str) -> Reply<()> {
        match self.command("browsingContext.reload", json!({"context": channel})).await {
            // The error page tells why.
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn step_through_history(&self, channel: &str, step: isize) -> Reply<bool> {
        match self.command("browsingContext.traverseHistory", json!({"context": channel, "delta": step})).await {
            Err(Error::Refused(why)) if why.starts_with("no such history entry") => return Ok(false),
            stepped => stepped?,
        };
        // BiDi cannot list the history, so the blank page at its start is recognised only on arrival.
        let tree = self.command("browsingContext.getTree", json!({"root": channel, "maxDepth": 0})).await?;
        Ok(tree["contexts"][0]["url"] != "about:blank")
    }

    /// BiDi has no command for it. What is to be forgotten ends in a blank page, where going back stops.
    fn forget_history(&self, _channel: &str) {}

    async fn stop_loading(&self, channel: &str) -> Reply<()> {
        self.evaluate_in_sandbox(channel, "window.stop()").await.map(drop)
    }
}
