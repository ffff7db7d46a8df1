//! Changing the settings of a context that is open.

use async_trait::async_trait;
use futures_util::future::join_all;
use yam_driver::BrowserSettings;

use super::BrowserContext;
use crate::chromium::cdp::overrides::send_changes;
use crate::web::events::TargetKind;
use crate::web::protocol::{Reply, Settings};

#[async_trait]
impl Settings for BrowserContext {
    async fn apply_settings(&self, old: &BrowserSettings) -> Reply<()> {
        let new = self.world.settings();
        let mut of_tabs = Vec::new();
        let mut of_frames = Vec::new();
        for (channel, kind) in self.world.look(|world| world.channels.clone()) {
            let replies = join_all(send_changes(&self.connection, (&channel, kind), old, &new));
            match kind {
                TargetKind::Tab => of_tabs.push(replies),
                TargetKind::Frame => of_frames.push(replies),
                // A worker that is busy or asleep does not answer.
                TargetKind::Worker | TargetKind::BackgroundWorker => {}
            }
        }
        join_all(of_frames).await;
        // Tabs in one process share some settings, which only the first of them may then change.
        let outcomes = join_all(of_tabs).await.into_iter().map(|replies| replies.into_iter().collect());
        outcomes.reduce(Reply::or).unwrap_or(Ok(()))
    }
}
