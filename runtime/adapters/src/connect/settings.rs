//! What the configuration asks of any browser.

use std::time::Duration;

use yam_formats::config::Config;
use yam_formats::config::access::Proxy;

use crate::web::session::Attributes;

pub(crate) const START_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Settings {
    pub headless: bool,
    /// A context is wiped for the next session, where that is safe.
    pub starts_warm: bool,
    /// The address of a browser that is already running.
    pub attach: Option<String>,
    pub viewport: Option<[u32; 2]>,
    pub proxy: Option<Proxy>,
    pub ignores_certificate_errors: bool,
    pub attributes: Attributes,
}

impl Settings {
    /// The settings that the configuration asks for. A lent browser keeps its own viewport, unless the configuration
    /// names one.
    pub(crate) fn of(config: &Config, is_lent: bool) -> Self {
        let attach = if is_lent { None } else { config.app.attach.cdp_url.clone() };
        Self {
            headless: config.run.headless || is_lent,
            viewport: (attach.is_none() && !is_lent || config.run.viewport.is_some()).then(|| config.run.viewport()),
            attach,
            starts_warm: config.run.warm,
            proxy: config.app.proxy.clone(),
            ignores_certificate_errors: config.app.ignore_https_errors,
            attributes: Attributes::of(config),
        }
    }
}
