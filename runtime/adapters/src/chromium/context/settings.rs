//! Changing the settings of a context that is open.

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::browser::{PermissionDescriptor, PermissionSetting, SetPermissionParams};
use futures_util::future::join_all;
use yam_driver::BrowserSettings;
use yam_formats::emulation::Permission;

use super::BrowserContext;
use crate::chromium::cdp::overrides::Changes;
use crate::connect::connection::BROWSER;
use crate::web::events::TargetKind;
use crate::web::protocol::{Pending, Reply, Settings};

#[async_trait]
impl Settings for BrowserContext {
    async fn apply_settings(&self, old: &BrowserSettings) -> Reply<()> {
        let new = self.world.settings();
        for (permission, is_granted) in &new.emulation.permissions {
            if old.emulation.permissions.get(permission) != Some(is_granted) {
                self.set_permission(*permission, *is_granted).await?;
            }
        }
        let mut of_tabs = Vec::new();
        let mut of_frames = Vec::new();
        for (channel, kind) in self.world.look(|world| world.channels.clone()) {
            let replies = join_all(Changes::to(&self.connection, &channel, kind).between(old, &new));
            match kind {
                TargetKind::Tab => of_tabs.push(replies),
                TargetKind::Frame => of_frames.push(replies),
                // A worker that is busy or asleep does not answer.
                TargetKind::StartingWorker | TargetKind::Worker | TargetKind::BackgroundWorker => {}
            }
        }
        join_all(of_frames).await;
        // Tabs in one process share some settings, which only the first of them may then change.
        let outcomes = join_all(of_tabs).await.into_iter().map(|replies| replies.into_iter().collect());
        outcomes.reduce(Reply::or).unwrap_or(Ok(()))
    }
}

impl BrowserContext {
    pub(super) fn set_permission(&self, permission: Permission, is_granted: bool) -> Pending<()> {
        let setting = if is_granted { PermissionSetting::Granted } else { PermissionSetting::Denied };
        let set = SetPermissionParams::new(PermissionDescriptor::new(permission.as_str()), setting);
        self.connection.order(BROWSER, SetPermissionParams { browser_context_id: self.id(), ..set })
    }
}
