//! Finds the closed shadow roots that a page's markup declares. The hooks announce those that its scripts attach.

use yam_driver::Result;

use crate::web::protocol::Error;
use crate::web::session::WebSession;

/// The most rounds of the search. Each finds the roots inside those of the round before.
const DEEPEST_NESTING: usize = 16;

impl WebSession {
    /// Searches the frame for closed roots, once for each document, and says whether it found any.
    pub(crate) async fn find_closed_roots(&self, id: &str) -> Result<bool> {
        let frame = self.arrived(id).await?;
        let document = frame.document;
        if frame.searched_document == document {
            return Ok(false);
        }
        let script = frame.script_realm()?;
        let mut has_found = false;
        for _ in 0..DEEPEST_NESTING {
            if self.protocol.adopt_closed_roots(&script).await.map_err(Error::stale_if_lost)? == 0 {
                break;
            }
            has_found = true;
        }
        self.world.change(|world| {
            if let Some(frame) = world.frames.get_mut(id) {
                frame.searched_document = document;
            }
        });
        Ok(has_found)
    }
}
