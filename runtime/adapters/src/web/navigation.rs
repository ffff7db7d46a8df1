//! Loading pages, and knowing when what an action set off has ended.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::time::timeout;
use yam_driver::{Fault, Quiet, Result};
use yam_formats::run::FailureClass;

use super::events::RequestKind;
use super::protocol::{Departure, Error, Realm};
use super::session::WebSession;
use super::world::{Frame, Navigation, Request, World};

/// How long a page must go unchanged to count as settled.
const QUIET_SPAN_MS: u64 = 60;
/// How long an idle page may take to answer before it counts as frozen.
const PULSE: Duration = Duration::from_millis(500);

fn failed(message: String) -> Fault {
    Fault::Failed(FailureClass::Navigation, message)
}

impl WebSession {
    fn main_frame(&self) -> Frame {
        self.world.look(|world| world.frames.get(self.tab_id()).cloned()).unwrap_or_default()
    }

    /// Loads the address, and gives the HTTP status of the page, or 0 where nothing was loaded.
    pub(crate) async fn navigate(&mut self, url: &str) -> Result<u16> {
        self.frames.clear();
        let before = self.main_frame().arrivals;
        let status_before = self.world.change(|world| std::mem::take(&mut world.frame(self.tab_id()).status));
        let departure = match self.protocol.navigate(&self.tab_channel()?, url).await {
            Err(Error::Refused(why)) => return Err(failed(format!("cannot open {url}: {why}"))),
            other => other?,
        };
        let status = self.main_frame().status;
        match departure {
            Departure::Loading => self.arrival_after(before).await,
            Departure::SameDocument => {
                self.world.change(|world| world.frame(self.tab_id()).status = status_before);
                Ok(0)
            }
            Departure::Download => Err(failed(format!("{url} is a download, not a page"))),
            Departure::Refused => Err(Fault::Unreachable(format!("nothing answers at {url}"))),
            Departure::Untrusted(why) => Err(failed(format!(
                "the certificate of {url} cannot be verified ({why}); `app.ignoreHttpsErrors: true` accepts it"
            ))),
            Departure::Unauthorized => Ok(401),
            // With no content the old page stays, and an error with no body is shown as the browser's own page.
            Departure::Failed(_) if status == 204 || status >= 400 => Ok(status),
            Departure::Failed(why) => Err(failed(format!("cannot open {url}: {why}"))),
        }
    }

    pub(crate) async fn step_through_history(&mut self, step: isize) -> Result<()> {
        let before = self.main_frame().arrivals;
        if !self.protocol.step_through_history(&self.tab_channel()?, step).await? {
            return Err(failed(format!("there is no page to go {} to", if step < 0 { "back" } else { "forward" })));
        }
        self.frames.clear();
        self.arrival_after(before).await.map(drop)
    }

    pub(crate) async fn refresh(&mut self) -> Result<u16> {
        let before = self.main_frame().arrivals;
        self.protocol.reload(&self.tab_channel()?).await?;
        self.frames.clear();
        self.arrival_after(before).await
    }

    /// The status of the tab's page, once any load that is under way has been answered.
    pub(crate) async fn page_status(&self) -> Result<u16> {
        // The reply to a call comes after the events of a load that has been asked for.
        match self.eval_in::<IgnoredAny>(self.tab_id(), "page", ()).await {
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
        let has_arrived = |world: &World| match self.live_tab_channel(world) {
            Ok(_) => {
                world.frames.get(self.tab_id()).filter(|frame| frame.arrivals > before).map(|frame| Ok(frame.status))
            }
            Err(fault) => Some(Err(fault)),
        };
        let status = self.world.until(has_arrived).await?;
        loop {
            match self.eval_settled::<()>("arrived", ()).await {
                Err(Fault::Stale) => tokio::task::yield_now().await,
                Err(Fault::Failed(FailureClass::Navigation, _)) if status >= 400 => return Ok(status),
                loaded => return loaded.map(|()| status),
            }
        }
    }

    pub(crate) async fn become_quiet(&self, quiet: Quiet, limit: Duration) {
        let is_awaited = |request: &Request| {
            let is_wanted =
                request.is_write() || (quiet >= Quiet::Requests && request.sent_at >= self.last_action.began);
            is_wanted && request.kind == RequestKind::Fetch && request.sent_at.elapsed() < limit
        };
        let is_busy = |world: &World| !world.is_gone && world.requests.values().any(is_awaited);
        loop {
            // The reply to a call comes after the events of all that the action has set off so far.
            let looked = match quiet {
                Quiet::Page => self.eval_settled::<IgnoredAny>("quiet", [QUIET_SPAN_MS, 10 * QUIET_SPAN_MS]).await,
                Quiet::Requests => self.eval_settled("nextTask", ()).await,
                Quiet::Arrival | Quiet::Writes => self.eval_settled("page", ()).await,
            };
            if !matches!(looked, Err(Fault::Stale)) && !self.world.look(is_busy) {
                return;
            }
            self.world.until(|world| (!is_busy(world)).then_some(())).await;
            // The answer's body, and what the page makes of it, follow its headers.
            let _ = self
                .eval_settled::<IgnoredAny>(
                    "quiet",
                    [if quiet == Quiet::Writes { 0 } else { QUIET_SPAN_MS / 2 }, QUIET_SPAN_MS],
                )
                .await;
        }
    }

    /// Stops a load that hangs, or a script that never ends.
    pub(crate) async fn interrupt(&self) -> Result<()> {
        let Ok(channel) = self.tab_channel() else { return Ok(()) };
        if self.is_navigating() {
            let _ = timeout(PULSE, self.protocol.stop_loading(&channel)).await;
            self.world.change(|world| world.frames.values_mut().for_each(|frame| frame.navigation = Navigation::Idle));
        }
        let page = Realm { channel, context: None };
        if timeout(PULSE, self.protocol.evaluate(&page, "0".to_owned())).await.is_ok() {
            return Ok(());
        }
        match timeout(PULSE, self.protocol.terminate(&page.channel)).await {
            Ok(Err(Error::BrowserGone)) => {
                Err(Fault::Closed("the browser does not answer, so it was ended".to_owned()))
            }
            _ => Ok(()),
        }
    }
}
