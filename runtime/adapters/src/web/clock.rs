//! Moving the clock of a session's pages and workers.

use std::time::Duration;

use futures_util::future::join_all;
use yam_driver::{Feature, Result};

use super::protocol::{Error, Realm};
use super::scripts::HOOKS_OBJECT;
use super::session::WebSession;

impl WebSession {
    pub(super) async fn advance_clock(&self, by: Duration) -> Result<()> {
        self.arrived(self.frame_id()).await?;
        if self.world.look(|world| world.channels.values().any(|kind| !kind.has_a_document())) {
            self.protocol.capabilities().require(Feature::WorkerHooks)?;
        }
        let realms: Vec<Realm> = self.world.look(|world| {
            let of_workers = world.workers().map(|channel| Realm { channel: channel.clone(), context: None });
            world.frames.values().filter_map(|frame| frame.page_realm().ok()).chain(of_workers).collect()
        });
        let advance =
            |realm| self.protocol.evaluate(realm, format!("{HOOKS_OBJECT}?.advanceClock({})", by.as_millis()));
        for outcome in join_all(realms.iter().map(advance)).await {
            // A timer may well send its page elsewhere.
            if !matches!(outcome, Err(Error::DocumentGone | Error::Detached)) {
                outcome?;
            }
        }
        Ok(())
    }
}
