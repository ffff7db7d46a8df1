//! The frames that a session has entered, and whether a frame can be seen.

use yam_driver::{Fault, Ref, Result};

use super::protocol::Error;
use super::session::{EnteredFrame, WebSession};
use super::world::Frame;

impl WebSession {
    pub(crate) async fn enter_frame(&mut self, element: Ref) -> Result<()> {
        let id = self.node_of(element).await?.frame.ok_or(Fault::NotYet("not a frame".to_owned()))?;
        // A frame that loads lazily does so only once it is in view.
        self.eval::<()>("scrollIntoView", [element]).await?;
        let name = self.eval("frameName", [element]).await?;
        if !self.world.look(|world| world.frames.contains_key(&id)) {
            return Err(Fault::NotYet("still empty".to_owned()));
        }
        self.frames.push(EnteredFrame { id, element, name });
        self.notice_error_page();
        Ok(())
    }

    /// Re-enters, by their names, the frames that the page has replaced. Until all are back, the session stays in the
    /// frames that have gone, so that nothing is looked for in the page around them.
    pub(crate) async fn follow_frames(&mut self) -> Result<()> {
        let has_gone = |entered: &EnteredFrame| !self.world.look(|world| world.frames.contains_key(&entered.id));
        let Some(depth) = self.frames.iter().position(has_gone) else { return Ok(()) };
        for index in depth..self.frames.len() {
            let parent = self.arrived(self.parent_of_entered(index)).await?;
            let found: Option<Ref> = self.eval_now(&parent, "frameNamed", [&self.frames[index].name]).await?;
            let Some(element) = found else { return Ok(()) };
            let Some(id) = self.node_in(&parent, element).await?.frame else { return Ok(()) };
            self.frames[index].id = id;
            self.frames[index].element = element;
        }
        Ok(())
    }

    /// The id of the frame that this chain of elements leads to from the current one. It scrolls nothing.
    pub(crate) async fn frame_at_end_of(&self, elements: &[Ref]) -> Result<String> {
        let mut id = self.frame_id().to_owned();
        for element in elements {
            let inner = self.node_in(&self.arrived(&id).await?, *element).await?.frame;
            id = inner.ok_or(Fault::NotYet("not a frame".to_owned()))?;
        }
        Ok(id)
    }

    pub(crate) fn parent_of_entered(&self, index: usize) -> &str {
        index.checked_sub(1).map_or(self.tab_id(), |outer| &self.frames[outer].id)
    }

    /// Whether the frame's element is visible in its parent frame, and so on up to the page.
    pub(crate) async fn is_frame_visible(&self, id: &str) -> Result<bool> {
        let mut id = id.to_owned();
        loop {
            let known = self.world.look(|world| {
                let frame = world.frames.get(&id)?;
                let parent_id = frame.parent.clone()?;
                Some((frame.element, world.frames.get(&parent_id)?.clone(), parent_id))
            });
            let Some((element, parent, parent_id)) = known else { return Ok(true) };
            let element = match element {
                Some(element) => element,
                None => self.element_of_frame(&id, &parent).await?,
            };
            if !self.eval_now::<bool>(&parent, "isVisible", [element]).await? {
                return Ok(false);
            }
            id = parent_id;
        }
    }

    pub(crate) async fn element_of_frame(&self, id: &str, parent: &Frame) -> Result<Ref> {
        // Any call gives the document its own range of handles.
        self.eval_now::<serde::de::IgnoredAny>(parent, "viewport", ()).await?;
        let element = self.protocol.owner_of_frame(&parent.script_realm()?, id).await.map_err(Error::stale_if_lost)?;
        self.world.change(|world| {
            if let Some(frame) = world.frames.get_mut(id) {
                frame.element = Some(element);
            }
        });
        Ok(element)
    }

    /// The visible text of the page and of each of its frames.
    pub(crate) async fn text_of_all_frames(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        let mut frames = self.world.look(|world| world.frames_of(self.tab_id()));
        frames.retain(|id| id != self.tab_id());
        self.find_closed_roots(self.tab_id()).await?;
        texts.extend(self.eval_in::<Vec<String>>(self.tab_id(), "pageText", ()).await?);
        for id in &frames {
            // A frame that failed to load, has just gone or is between two pages shows no text.
            let has_a_page = self.world.look(|world| world.frames.get(id).is_some_and(|frame| !frame.is_navigating()));
            if has_a_page && self.find_closed_roots(id).await.is_ok() {
                texts.extend(self.eval_in::<Vec<String>>(id, "pageText", ()).await.unwrap_or_default());
            }
        }
        if self.is_navigating() { Err(Fault::Stale) } else { Ok(texts) }
    }
}
