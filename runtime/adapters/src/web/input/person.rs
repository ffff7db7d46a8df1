//! Waits on a person at a visible browser.

use yam_driver::{Fault, Gesture, Prompt, Result, Window};

use crate::web::protocol::Context;
use crate::web::session::WebSession;
use crate::web::world::World;

enum PersonEvent {
    Gesture(Gesture),
    /// The person has gone on in the open tab at this place.
    Tab(usize),
    /// The tab has a new document, which has yet to be shown the prompt.
    Document,
}

impl WebSession {
    pub(crate) async fn await_gesture(&mut self, prompt: &Prompt) -> Result<Gesture> {
        let is_picking = matches!(prompt, Prompt::Pick { .. });
        self.world.change(|world| {
            world.is_driven_by_hand = !is_picking;
            if is_picking {
                world.gestures.clear();
            }
        });
        loop {
            let mut shown_to = None;
            if self.world.look(|world| world.gestures.is_empty())
                && let Ok(frame) = self.arrived(self.frame_id()).await
            {
                match self.eval_now::<()>(&frame, "attend", [prompt]).await {
                    Ok(()) => shown_to = frame.script,
                    Err(Fault::Stale) => tokio::task::yield_now().await,
                    Err(_) => return Ok(Gesture::Done),
                }
            }
            match self.world.until(|world| self.event(world, &shown_to, is_picking)).await {
                PersonEvent::Document => {}
                PersonEvent::Gesture(gesture) => {
                    self.world.change(|world| drop(world.gestures.pop_front()));
                    return Ok(gesture);
                }
                PersonEvent::Tab(index) => {
                    self.switch_tab(&Window::Index(index))?;
                    return Ok(Gesture::Switched { is_main: index == 0 });
                }
            }
        }
    }

    fn event(&self, world: &World, shown_to: &Option<Context>, is_picking: bool) -> Option<PersonEvent> {
        let open = || world.tabs.iter().filter(|tab| !tab.is_closed && !tab.has_crashed && !world.is_gone);
        // While picking, the session stays in its tab.
        let other =
            |id: &String| if is_picking || id == self.tab_id() { None } else { open().position(|tab| tab.id == *id) };
        if let Some((channel, gesture)) = world.gestures.front() {
            return Some(
                world
                    .tab_of
                    .get(channel)
                    .and_then(other)
                    .map_or_else(|| PersonEvent::Gesture(gesture.clone()), PersonEvent::Tab),
            );
        }
        if open().all(|tab| tab.id != self.tab_id()) {
            return Some(
                open()
                    .next()
                    .and_then(|main| other(&main.id))
                    .map_or(PersonEvent::Gesture(Gesture::Done), PersonEvent::Tab),
            );
        }
        let frame = world.frames.get(self.frame_id())?;
        let is_new = frame.script.is_some()
            && frame.script != *shown_to
            && !frame.is_navigating()
            && frame.unreachable.is_none();
        let opened = open().find(|tab| !self.visited.contains(&tab.id)).and_then(|tab| other(&tab.id));
        opened.map(PersonEvent::Tab).or(is_new.then_some(PersonEvent::Document))
    }
}
