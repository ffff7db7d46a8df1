//! Which tab and frame a session is in.

use std::time::Duration;

use yam_driver::{Fault, Result, Window};
use yam_formats::run::FailureClass;

use super::protocol::Error;
use super::session::WebSession;
use super::world::{Frame, World};

/// How long a new tab may be blank before its first page starts to load. One that is blank for longer is meant to be.
const BLANK_AT_FIRST: Duration = Duration::from_secs(1);
/// How long after a click a tab that it opens is still expected.
const SLOWEST_OPENING: Duration = Duration::from_secs(2);

impl WebSession {
    pub(crate) async fn new_tab(&self) -> Result<String> {
        let tab = self.protocol.open_tab().await?;
        // A page that loaded before the tab is set up would go unheard.
        let is_set_up = |world: &World| world.frames.get(&tab).is_some_and(|frame| frame.script.is_some());
        let is_lost =
            |world: &World| world.is_gone || world.tab(&tab).is_some_and(|tab| tab.has_crashed || tab.is_closed);
        self.world.until(|world| (is_set_up(world) || is_lost(world)).then_some(())).await;
        if let Some(size) = self.world.viewport {
            self.protocol.fit_window(&tab, size).await;
        }
        Ok(tab)
    }

    pub(crate) fn tab_id(&self) -> &str {
        self.visited.last().map_or("", String::as_str)
    }

    pub(crate) fn frame_id(&self) -> &str {
        self.frames.last().map_or(self.tab_id(), |entered| &entered.id)
    }

    pub(crate) fn has_a_page(&self) -> bool {
        self.world.look(|world| world.frames.get(self.tab_id()).is_some_and(|frame| frame.arrivals > 0))
    }

    pub(crate) fn tab_channel(&self) -> Result<String> {
        self.world.look(|world| self.live_tab_channel(world))
    }

    pub(crate) fn live_tab_channel(&self, world: &World) -> Result<String> {
        match world.tab(self.tab_id()) {
            _ if world.is_gone => Err(Error::BrowserGone.into()),
            Some(tab) if tab.has_crashed => Err(Error::Crashed.into()),
            Some(tab) if !tab.is_closed => Ok(tab.channel.clone()),
            _ if self.visited.len() > 1 => Err(Fault::Failed(
                FailureClass::Navigation,
                "this tab has closed; add `Switch back to the main tab`".to_owned(),
            )),
            _ => Err(Fault::Closed("the tab was closed".to_owned())),
        }
    }

    /// Whether the tab is on its way to another page. A tab that has died is not, since it will never arrive.
    pub(crate) fn is_navigating(&self) -> bool {
        self.world.look(|world| self.is_navigating_in(world))
    }

    pub(crate) fn is_navigating_in(&self, world: &World) -> bool {
        let is_leaving = |id: &&str| world.frames.get(*id).is_some_and(Frame::is_navigating);
        self.live_tab_channel(world).is_ok() && [self.tab_id(), self.frame_id()].iter().any(is_leaving)
    }

    /// Waits until the frame has a document that is not about to be replaced.
    pub(crate) async fn arrived(&self, id: &str) -> Result<Frame> {
        let look = |world: &World| {
            self.live_tab_channel(world)?;
            let Some(frame) = world.frames.get(id) else {
                return Err(Fault::NotYet(
                    "in a frame that has gone and not come back; add `Switch back to the main page`".to_owned(),
                ));
            };
            let is_leaving = frame.is_navigating() || world.frames.get(self.tab_id()).is_some_and(Frame::is_navigating);
            match &frame.unreachable {
                Some(url) if !is_leaving => {
                    Err(Fault::Failed(FailureClass::Navigation, format!("{url} could not be loaded")))
                }
                _ => Ok((!is_leaving && frame.script.is_some()).then(|| frame.clone())),
            }
        };
        self.world.until(|world| look(world).transpose()).await
    }

    pub(crate) fn open_tabs(&self) -> Vec<String> {
        self.world.look(|world| world.tabs.iter().filter(|tab| !tab.is_closed).map(|tab| tab.id.clone()).collect())
    }

    pub(crate) fn switch_tab(&mut self, window: &Window) -> Result<()> {
        let open = self.open_tabs();
        let main = self.world.look(|world| world.tabs.first().map(|tab| tab.id.clone()));
        let unvisited = open.iter().rfind(|id| !self.visited.contains(id));
        let chosen = match window {
            Window::Main => open.first(),
            Window::Index(index) => open.get(*index),
            // Going back to a tab that was new before is right only if the last action has not opened another.
            Window::New if self.last_input.elapsed() <= SLOWEST_OPENING => unvisited,
            Window::New => unvisited.or(open.iter().rfind(|id| Some(*id) != main.as_ref())),
        };
        let id = chosen.ok_or(Fault::NotYet("not open".to_owned()))?.clone();
        let is_starting = self.world.look(|world| {
            let is_blank = world.frames.get(&id).is_none_or(|frame| matches!(frame.url.as_str(), "" | "about:blank"));
            is_blank
                && *window != Window::Main
                && world.tab(&id).is_some_and(|tab| tab.opened_at.elapsed() < BLANK_AT_FIRST)
        });
        if is_starting {
            return Err(Fault::NotYet("still blank".to_owned()));
        }
        self.visited.retain(|other| *other != id);
        self.visited.push(id);
        self.frames.clear();
        self.notice_error_page();
        self.protocol.bring_to_front(&self.tab_channel()?);
        Ok(())
    }

    pub(crate) async fn close_other_tabs(&mut self) -> Result<()> {
        for other in self.open_tabs().into_iter().filter(|id| id != self.tab_id()) {
            self.close_tab(&other).await;
        }
        Ok(())
    }

    pub(crate) async fn close_current_tab(&mut self) -> Result<()> {
        let current = self.tab_id().to_owned();
        let open = self.open_tabs();
        let place_of = |id: &String| open.iter().position(|other| other == id && *id != current);
        let Some(before) = self.visited.iter().rev().chain(&open).find_map(place_of) else {
            return Err(Fault::Refused("this is the only tab, so it cannot be closed".to_owned()));
        };
        self.switch_tab(&Window::Index(before))?;
        self.close_tab(&current).await;
        Ok(())
    }

    async fn close_tab(&self, id: &str) {
        // The error is ignored, since the tab may just have closed by itself.
        let _ = self.protocol.close_tab(id).await;
        self.world.until(|world| (world.is_gone || world.tab(id).is_none_or(|tab| tab.is_closed)).then_some(())).await;
    }

    pub(crate) async fn resize(&self, size: [u32; 2]) -> Result<()> {
        self.protocol.set_viewport(&self.tab_channel()?, size).await?;
        // Media queries and resize handlers take effect with the next frame.
        self.eval("nextFrame", ()).await.or(Ok(()))
    }
}
