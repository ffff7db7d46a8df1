//! Copies a tab's documents for a trace, with the files that the browser already has for them.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::value::RawValue;
use yam_driver::{PageCopy, Ref, Result};
use yam_formats::run::trace::Place;

use crate::web::session::WebSession;
use crate::web::world::Frame;

const MOST_FRAMES: usize = 12;
const MOST_NEW_FILES: usize = 200;

/// What `page/copy.js` answers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Copied {
    document: Box<RawValue>,
    target_node: Option<usize>,
    frames: Vec<(Ref, usize)>,
    new_sheets: Vec<(String, String)>,
    addresses: Vec<String>,
}

impl WebSession {
    pub(crate) async fn copy_page(
        &self,
        element: Option<Ref>,
        secrets: &[String],
        known_files: &HashSet<String>,
    ) -> Result<PageCopy> {
        let mut copy = PageCopy::default();
        let mut pending = vec![(self.tab_id().to_owned(), None)];
        while copy.documents.len() < MOST_FRAMES
            && let Some((id, holder)) = pending.pop()
        {
            let Some(frame) = self.world.look(|world| world.frames.get(&id).cloned()) else { continue };
            let copied: Copied = match self.eval_now(&frame, "copy", (element, secrets)).await {
                Ok(copied) => copied,
                Err(fault) if holder.is_none() => return Err(fault),
                // A frame that has just gone, or failed to load, stays empty.
                Err(_) => continue,
            };
            let place = |node: usize| Place { frame: copy.documents.len(), node };
            copy.element = copy.element.or(copied.target_node.map(place));
            let holders: HashMap<Ref, usize> = copied.frames.into_iter().collect();
            for (child, element) in self.frames_in(&id, &frame).await {
                pending.extend(holders.get(&element).map(|node| (child, Some(place(*node)))));
            }
            copy.documents.push((copied.document.get().to_owned(), holder));
            copy.files.extend(copied.new_sheets.into_iter().map(|(address, text)| (address, text.into_bytes())));
            let new = copied.addresses.into_iter().filter(|address| !known_files.contains(address));
            let reading = new.take(MOST_NEW_FILES).map(|address| self.loaded_file(&id, &frame, address));
            copy.files.extend(join_all(reading).await.into_iter().flatten());
        }
        Ok(copy)
    }

    /// The id of each frame that is directly in this one, with its element.
    async fn frames_in(&self, id: &str, frame: &Frame) -> Vec<(String, Ref)> {
        let children: Vec<(String, Option<Ref>)> = self.world.look(|world| {
            let own = world.frames.iter().filter(|(_, child)| child.parent.as_deref() == Some(id));
            own.take(MOST_FRAMES).map(|(id, child)| (id.clone(), child.element)).collect()
        });
        let mut found = Vec::new();
        for (child, known) in children {
            let element = if known.is_some() { known } else { self.element_of_frame(&child, frame).await.ok() };
            found.extend(element.map(|element| (child, element)));
        }
        found
    }

    /// Nothing for a file that is still loading, so that a later copy asks again.
    async fn loaded_file(&self, id: &str, frame: &Frame, address: String) -> Option<(String, Vec<u8>)> {
        if self.world.look(|world| world.requests.values().any(|request| request.url == address)) {
            return None;
        }
        let bytes = match self.protocol.loaded_file(&frame.channel, id, &address).await {
            Some(bytes) => bytes,
            None => self.eval_now::<String>(frame, "sheetAt", [&address]).await.ok()?.into_bytes(),
        };
        Some((address, bytes))
    }
}
