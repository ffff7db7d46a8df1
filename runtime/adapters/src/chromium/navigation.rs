//! Loading pages, and knowing when what an action set off has ended.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams, StopLoadingParams,
};
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, TerminateExecutionParams};
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::time::timeout;
use yam_driver::{Fault, Quiet, Result};
use yam_formats::run::FailureClass;

use super::protocol::connection::Error;
use super::protocol::world::{Frame, Navigation, Request, World};
use super::session::BrowserSession;

/// How long a page must go unchanged to count as settled.
const QUIET_SPAN_MS: u64 = 60;
/// How long an idle page may take to answer before it counts as frozen.
const PULSE: Duration = Duration::from_millis(500);

fn failed(message: String) -> Fault {
    Fault::Failed(FailureClass::Navigation, message)
}

impl BrowserSession {
    fn main_frame(&self) -> Frame {
        self.world.look(|world| world.frames.get(self.tab_id()).cloned()).unwrap_or_default()
    }

    /// Gives the status of the page, or 0 where nothing was loaded.
    pub(crate) async fn navigate(&mut self, url: &str) -> Result<u16> {
        self.frames.clear();
        let before = self.main_frame().arrivals;
        let status_before = self.world.change(|world| std::mem::take(&mut world.frame(self.tab_id()).status));
        let loaded = match self.connection.ask(&self.tab_session()?, NavigateParams::new(url)).await {
            Err(Error::Refused(why)) => return Err(failed(format!("cannot open {url}: {why}"))),
            other => other?,
        };
        let status = self.main_frame().status;
        let stay = || self.world.change(|world| world.frame(self.tab_id()).status = status_before);
        match loaded.error_text.filter(|error| !error.is_empty()).as_deref() {
            _ if loaded.is_download == Some(true) => Err(failed(format!("{url} is a download, not a page"))),
            Some("net::ERR_ABORTED") if status == 204 => Ok(status),
            Some("net::ERR_CONNECTION_REFUSED") => Err(Fault::Unreachable(format!("nothing answers at {url}"))),
            // An error with no body is shown as the browser's own page.
            Some(_) if status >= 400 => Ok(status),
            Some(error) => Err(failed(format!("cannot open {url}: {error}"))),
            None if loaded.loader_id.is_none() => {
                stay();
                Ok(0)
            }
            None => self.arrival_after(before).await,
        }
    }

    pub(crate) async fn step_through_history(&mut self, step: isize) -> Result<()> {
        let session = self.tab_session()?;
        let history = self.connection.ask(&session, GetNavigationHistoryParams::default()).await?;
        let entry =
            (history.current_index as usize).checked_add_signed(step).and_then(|index| history.entries.get(index));
        let direction = if step < 0 { "back" } else { "forward" };
        let entry = entry
            .filter(|entry| entry.url != "about:blank")
            .ok_or(failed(format!("there is no page to go {direction} to")))?;
        let before = self.main_frame().arrivals;
        self.connection.ask(&session, NavigateToHistoryEntryParams::new(entry.id)).await?;
        self.frames.clear();
        self.arrival_after(before).await.map(drop)
    }

    pub(crate) async fn refresh(&mut self) -> Result<u16> {
        let before = self.main_frame().arrivals;
        self.connection.ask(&self.tab_session()?, ReloadParams::default()).await?;
        self.frames.clear();
        self.arrival_after(before).await
    }

    /// The status of the tab's page, once any load that is under way has been answered.
    pub(crate) async fn page_status(&self) -> Result<u16> {
        // The reply to a call comes after the events of a load that has been asked for.
        match self.call_in::<IgnoredAny>(self.tab_id(), "page", ()).await {
            _ if self.is_navigating() => Err(Fault::Stale),
            Err(fault) if self.main_frame().unreachable.is_none() => Err(fault),
            _ => Ok(self.main_frame().status),
        }
    }

    /// Waits until the page that the last input asked for has been answered.
    pub(crate) async fn await_answer(&self) {
        let Some(frame) = self.world.look(|world| world.frames.get(self.frame_id()).cloned()) else { return };
        self.ask_after_input::<IgnoredAny>(&frame, "viewport", Value::Null).await;
        self.world.until(|world| (!self.is_navigating_in(world)).then_some(())).await;
    }

    /// Waits for the next page, and for any that it redirects to as it loads. Gives the first one's status.
    async fn arrival_after(&self, before: u64) -> Result<u16> {
        let has_arrived = |world: &World| match self.live_tab_session(world) {
            Ok(_) => {
                world.frames.get(self.tab_id()).filter(|frame| frame.arrivals > before).map(|frame| Ok(frame.status))
            }
            Err(fault) => Some(Err(fault)),
        };
        let status = self.world.until(has_arrived).await?;
        loop {
            match self.look::<()>("arrived", ()).await {
                Err(Fault::Stale) => tokio::task::yield_now().await,
                Err(Fault::Failed(FailureClass::Navigation, _)) if status >= 400 => return Ok(status),
                loaded => return loaded.map(|()| status),
            }
        }
    }

    pub(crate) async fn become_quiet(&self, quiet: Quiet, limit: Duration) {
        let is_awaited = |request: &Request| {
            let is_wanted = request.is_write() || (quiet >= Quiet::Requests && request.sent_at >= self.last_action.0);
            is_wanted && matches!(request.kind.as_str(), "XHR" | "Fetch") && request.sent_at.elapsed() < limit
        };
        let is_busy = |world: &World| !world.is_gone && world.requests.values().any(is_awaited);
        loop {
            // The reply to a call comes after the events of all that the action has set off so far.
            let looked = match quiet {
                Quiet::Page => self.look::<IgnoredAny>("quiet", [QUIET_SPAN_MS, 10 * QUIET_SPAN_MS]).await,
                Quiet::Requests => self.look("nextTask", ()).await,
                Quiet::Arrival | Quiet::Writes => self.look("page", ()).await,
            };
            if !matches!(looked, Err(Fault::Stale)) && !self.world.look(is_busy) {
                return;
            }
            self.world.until(|world| (!is_busy(world)).then_some(())).await;
            // The answer's body, and what the page makes of it, follow its headers.
            let _ = self
                .look::<IgnoredAny>(
                    "quiet",
                    [if quiet == Quiet::Writes { 0 } else { QUIET_SPAN_MS / 2 }, QUIET_SPAN_MS],
                )
                .await;
        }
    }

    /// Stops a load that hangs, or a script that never ends.
    pub(crate) async fn interrupt(&self) {
        let Ok(session) = self.tab_session() else { return };
        if self.is_navigating() {
            let _ = timeout(PULSE, self.connection.ask(&session, StopLoadingParams::default())).await;
            self.world.change(|world| world.frames.values_mut().for_each(|frame| frame.navigation = Navigation::Idle));
        }
        if timeout(PULSE, self.connection.ask(&session, EvaluateParams::new("0"))).await.is_err() {
            let _ = timeout(PULSE, self.connection.ask(&session, TerminateExecutionParams::default())).await;
        }
    }
}
