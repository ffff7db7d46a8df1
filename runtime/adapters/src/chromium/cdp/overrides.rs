//! The commands that take one tab, frame or worker from some [`BrowserSettings`] to others.

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::{fetch, network, security};
use serde_json::json;
use yam_driver::BrowserSettings;

use super::history::network_events;
use crate::connect::connection::{Connection, RawCommand};
use crate::web::events::TargetKind;
use crate::web::protocol::Pending;

pub(crate) fn pause_requests() -> fetch::EnableParams {
    fetch::EnableParams { patterns: None, handle_auth_requests: Some(true) }
}

pub(crate) struct Changes<'a> {
    connection: &'a Connection,
    session: &'a str,
    pub(super) kind: TargetKind,
    replies: Vec<Pending<()>>,
}

impl<'a> Changes<'a> {
    pub(crate) fn to(connection: &'a Connection, session: &'a str, kind: TargetKind) -> Self {
        Self { connection, session, kind, replies: Vec::new() }
    }

    pub(super) fn send(&mut self, command: impl Command + 'static) {
        self.replies.push(self.connection.order(self.session, command));
    }

    /// Sends only what differs, so that a session with no settings pays nothing.
    pub(crate) fn between(mut self, old: &BrowserSettings, new: &BrowserSettings) -> Vec<Pending<()>> {
        // A page's own worker has its requests paused by the page.
        let is_own_worker = matches!(self.kind, TargetKind::StartingWorker | TargetKind::Worker);
        if new.interceptor.is_some() && old.interceptor.is_none() && !is_own_worker {
            self.send(pause_requests());
        }
        if new.history.is_some() != old.history.is_some() {
            self.send(network_events(new.history.is_some()));
            self.send(RawCommand(if new.history.is_some() { "Log.enable" } else { "Log.disable" }, json!({})));
        }
        if new.skips_caches != old.skips_caches {
            self.send(network::SetCacheDisabledParams::new(new.skips_caches));
            self.send(network::SetBypassServiceWorkerParams::new(new.skips_caches));
        }
        if new.is_offline != old.is_offline {
            let state =
                json!({"offline": new.is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
            self.send(RawCommand("Network.emulateNetworkConditions", state));
        }
        if new.ignores_certificate_errors != old.ignores_certificate_errors && self.kind == TargetKind::Tab {
            self.send(security::SetIgnoreCertificateErrorsParams::new(new.ignores_certificate_errors));
        }
        self.emulate(&old.emulation, &new.emulation);
        self.replies
    }
}
