//! A running Chromium, whether it was launched, attached to or leased.

use std::sync::{Arc, Weak};
use std::time::Duration;

use yam_formats::config::Config;
use yam_formats::config::access::Proxy;

use super::cdp::connection::{BROWSER, Connection};
use super::cdp::router::{Router, auto_attach};
use super::cdp::transport::Transport;
use super::connect::lease::Lease;
use super::spares::Spares;
use crate::web::session::Attributes;

pub(super) const START_LIMIT: Duration = Duration::from_secs(30);

pub(super) struct Settings {
    pub headless: bool,
    /// A context is wiped for the next session, where that is safe.
    pub starts_warm: bool,
    /// The address of a browser that is already running.
    pub attach: Option<String>,
    pub viewport: Option<[u32; 2]>,
    pub proxy: Option<Proxy>,
    pub attributes: Attributes,
}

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

impl Settings {
    /// The settings that the configuration asks for. A lent browser keeps its own viewport, unless the configuration
    /// names one.
    pub(super) fn of(config: &Config, is_lent: bool) -> Self {
        let attach = if is_lent { None } else { config.app.attach.cdp_url.clone() };
        Self {
            headless: config.run.headless || is_lent,
            viewport: (attach.is_none() && !is_lent || config.run.viewport.is_some()).then(|| config.run.viewport()),
            attach,
            starts_warm: config.run.warm,
            proxy: config.app.proxy.clone(),
            attributes: Attributes::of(config),
        }
    }
}

impl Browser {
    /// Connects to a browser over the transport. Gives `None` if the browser does not answer.
    pub(super) async fn over(transport: Transport, settings: Arc<Settings>) -> Option<Self> {
        let router = Arc::new(Router::default());
        let connection = Connection::open(transport, router.clone());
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
