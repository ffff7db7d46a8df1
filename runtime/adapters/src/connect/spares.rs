//! Sessions that are being got ready for the flows to come.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;
use yam_driver::{Result, Screen};

use crate::web::session::WebSession;

#[derive(Default)]
pub(crate) struct Spares(Mutex<VecDeque<AbortOnDropHandle<Result<WebSession>>>>);

impl Spares {
    pub(crate) fn prepare(&self, opening: impl Future<Output = Result<WebSession>> + Send + 'static) {
        self.0.lock().push_back(AbortOnDropHandle::new(tokio::spawn(opening)));
    }

    pub(crate) async fn take(&self) -> Option<WebSession> {
        let oldest = self.0.lock().pop_front()?;
        let has_waited = oldest.is_finished();
        let mut session = oldest.await.ok()?.ok()?;
        // Its tab may have crashed meanwhile.
        (!has_waited || session.page().await.is_ok()).then_some(session)
    }
}
