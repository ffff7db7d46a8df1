//! Sessions that are being got ready for the flows to come.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use yam_driver::{Result, Screen};

use crate::web::session::WebSession;

const LONGEST_ANSWER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Spares(Mutex<VecDeque<AbortOnDropHandle<Result<WebSession>>>>);

impl Spares {
    pub(crate) fn prepare(&self, opening: impl Future<Output = Result<WebSession>> + Send + 'static) {
        self.0.lock().push_back(AbortOnDropHandle::new(tokio::spawn(opening)));
    }

    /// Returns once the sessions have been dropped, with the browsers that only they hold.
    pub(crate) async fn clear(&self) {
        let all = std::mem::take(&mut *self.0.lock());
        for spare in all {
            spare.abort();
            let _ = spare.await;
        }
    }

    pub(crate) async fn take(&self) -> Option<WebSession> {
        let oldest = self.0.lock().pop_front()?;
        let has_waited = oldest.is_finished();
        let mut session = oldest.await.ok()?.ok()?;
        // Its tab may have crashed or frozen meanwhile.
        (!has_waited || matches!(timeout(LONGEST_ANSWER, session.page()).await, Ok(Ok(_)))).then_some(session)
    }
}
