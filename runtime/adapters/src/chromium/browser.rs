//! A running Chromium, whether it was launched, attached to or leased.

use std::sync::{Arc, Weak};

use super::cdp::router::{Router, auto_attach};
use crate::connect::connection::{BROWSER, Connection, Dialect};
use crate::connect::lease::Lease;
use crate::connect::settings::{START_LIMIT, Settings};
use crate::connect::spares::Spares;
use crate::connect::transport::Transport;

#[derive(Clone)]
pub(super) struct Browser {
    pub connection: Connection,
    pub router: Arc<Router>,
    pub settings: Arc<Settings>,
    /// The Grid session, if the browser runs on a Grid's node and so has another disk.
    pub lease: Option<Arc<Lease>>,
    /// Only a browser that Yam has started has any.
    pub spares: Weak<Spares>,
}

impl Browser {
    /// Connects to a browser over the transport. Gives `None` if the browser does not answer.
    pub(super) async fn over(transport: Transport, settings: Arc<Settings>) -> Option<Self> {
        let router = Arc::new(Router::default());
        let connection = Connection::open(transport, Dialect::DevTools, router.clone());
        tokio::time::timeout(
            START_LIMIT,
            connection.ask(BROWSER, auto_attach(&["page", "shared_worker", "service_worker"])),
        )
        .await
        .ok()?
        .ok()?;
        Some(Self { connection, router, settings, lease: None, spares: Weak::new() })
    }
}
