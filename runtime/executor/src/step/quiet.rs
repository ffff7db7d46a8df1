//! The waits for a quiet page that steps make.

use std::time::Duration;

use tokio::time::Instant;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::shortened;

use super::session::Session;
use crate::Failed;
use crate::attempt::quiet::{Awaited, QuietWait, note_open};
use crate::attempt::{Memo, Retry};

impl Session {
    /// Waits for a quiet page inside an attempt. After `limit` it goes on, whatever is still open.
    pub(super) async fn wait_for_quiet(&mut self, awaited: Awaited, limit: Duration) -> Result<QuietWait, Retry> {
        QuietWait::new(awaited, limit, &self.stop).finish(self.surface()?).await
    }

    /// As [`wait_for_quiet`](Self::wait_for_quiet), outside an attempt.
    pub(super) async fn pause_for_quiet(
        &mut self,
        awaited: Awaited,
        limit: Duration,
        memo: &mut Memo,
    ) -> Result<QuietWait, Failed> {
        let started = Instant::now();
        match self.wait_for_quiet(awaited, limit).await {
            Ok(wait) => Ok(wait),
            Err(reason) => Err(self.give_up(reason, memo, started.elapsed()).await),
        }
    }

    /// Fails if the page is still busy with the last action once `limit` is up.
    pub(super) async fn require_quiet(&mut self, limit: Duration, memo: &mut Memo) -> Result<(), Failed> {
        self.pause_for_quiet(Awaited::Everything, limit, memo).await?.conclude(memo)
    }

    /// Holds back the first input to a page while its scripts are on their way.
    pub(crate) async fn await_scripts(&mut self, limit: Duration, memo: &mut Memo) -> Result<(), Retry> {
        let scripts = self.surface()?.documents().map(|it| it.scripts_before_first_input()).unwrap_or_default();
        if let Some(script) = scripts.iter().find(|script| script.is_awaited(limit)) {
            memo.has_awaited_scripts = true;
            let message = format!("the page is still loading {}; no input was sent", shortened(&script.name, 200));
            return Err(Retry::Again(Failure::new(FailureClass::Timeout, message)));
        }
        note_open(&scripts, memo);
        if std::mem::take(&mut memo.has_awaited_scripts) {
            // A script that has just come has yet to run, and may ask for more.
            self.surface()?.activity().await?;
            return Err(Retry::Afresh);
        }
        Ok(())
    }
}
