//! The commands that take one tab, frame or worker from some [`BrowserSettings`] to others.

use chromiumoxide::cdp::browser_protocol::{fetch, network, security};
use serde_json::json;
use yam_driver::BrowserSettings;

use super::connection::{Connection, RawCommand};
use crate::web::events::TargetKind;
use crate::web::protocol::Pending;

pub(crate) fn pause_requests() -> fetch::EnableParams {
    fetch::EnableParams { patterns: None, handle_auth_requests: Some(true) }
}

/// Sends only what differs, so that a session with no settings pays nothing.
pub(crate) fn send_changes(
    connection: &Connection,
    (session, kind): (&str, TargetKind),
    old: &BrowserSettings,
    new: &BrowserSettings,
) -> Vec<Pending<()>> {
    let mut sent = Vec::new();
    // A page's own worker has its requests paused by the page.
    if new.interceptor.is_some() && old.interceptor.is_none() && kind != TargetKind::Worker {
        sent.push(connection.order(session, pause_requests()));
    }
    if new.skips_caches != old.skips_caches {
        sent.push(connection.order(session, network::SetCacheDisabledParams::new(new.skips_caches)));
        sent.push(connection.order(session, network::SetBypassServiceWorkerParams::new(new.skips_caches)));
    }
    if new.is_offline != old.is_offline {
        let state = json!({"offline": new.is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        sent.push(connection.order(session, RawCommand("Network.emulateNetworkConditions", state)));
    }
    if new.ignores_certificate_errors != old.ignores_certificate_errors && kind == TargetKind::Tab {
        let ignore = security::SetIgnoreCertificateErrorsParams::new(new.ignores_certificate_errors);
        sent.push(connection.order(session, ignore));
    }
    sent
}
