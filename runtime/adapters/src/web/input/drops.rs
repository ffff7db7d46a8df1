//! Drops files on a zone that takes them and has no file input.

use yam_driver::{Fault, Feature, Ref, Result};
use yam_formats::run::FailureClass;

use crate::web::protocol::{DragPhase, Dragged};
use crate::web::session::WebSession;

impl WebSession {
    /// Drags the files over the element, and drops them if it takes them. Says whether it did.
    pub(crate) async fn drop_files(&mut self, element: Ref, paths: &[String]) -> Result<bool> {
        if !self.protocol.capabilities().has(Feature::FileDrops) {
            return Ok(false);
        }
        let (frame, point) = self.point_in_tab(element).await?;
        let data = Dragged::Files(paths);
        self.eval_now::<()>(&frame, "watchDrag", ()).await?;
        self.send_drag(DragPhase::Enter, point, &data).await?;
        // A page may put up its real zone only once a drag has come in.
        self.eval_now::<()>(&frame, "nextFrame", ()).await?;
        for _ in 0..2 {
            self.send_drag(DragPhase::Over, point, &data).await?;
        }
        if !self.eval_now::<bool>(&frame, "isDragTaken", ()).await? {
            self.send_drag(DragPhase::Cancel, point, &data).await?;
            return Ok(false);
        }
        self.send_drag(DragPhase::Drop, point, &data).await?;
        match self.eval_now::<bool>(&frame, "isDragTaken", ()).await {
            Ok(false) => {
                Err(Fault::Failed(FailureClass::Unknown, "the files were dropped, but nothing took them".to_owned()))
            }
            // An error here may only mean that the drop made the page leave.
            _ => Ok(true),
        }
    }
}
