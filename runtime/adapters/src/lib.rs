//! The applications that Yam can drive. An adapter is one folder here, and a line in `ADAPTERS`, `probe` and `adapter`.
//! No other crate of the runtime branches on its name.

mod browsers;
mod chromium;
mod connect;
mod environment;
mod firefox;
mod http;
mod terminal;
mod web;

use std::path::Path;
use std::sync::Arc;

use yam_driver::{Adapter, Capabilities};
use yam_formats::Problem;
use yam_formats::config::data::Environment;
use yam_formats::config::{AdapterName, Config};

pub use browsers::{attach_to, browser_named_in};
pub use chromium::Bridge;
pub use environment::scrubbed;

/// The adapters that Yam has. The first that can do a job is the default for it.
pub const ADAPTERS: [(AdapterName, Capabilities); 4] = [
    (AdapterName::Chromium, chromium::CAPABILITIES),
    (AdapterName::Bidi, firefox::CAPABILITIES),
    (AdapterName::Http, http::CAPABILITIES),
    (AdapterName::Process, terminal::CAPABILITIES),
];

/// The adapter that a name stands for, if Yam has it.
pub fn named(name: AdapterName) -> Option<(AdapterName, Capabilities)> {
    let own = if name == AdapterName::Playwright { AdapterName::Chromium } else { name };
    ADAPTERS.into_iter().find(|(other, _)| *other == own)
}

/// The adapter that the configuration asks for, by its `adapter` and its browser.
pub fn configured(config: &Config) -> Option<(AdapterName, Capabilities)> {
    let own = named(config.adapter)?;
    let browser = own.1.browser.map(|_| browsers::usual_browser(config));
    ADAPTERS.into_iter().find(|(_, can)| browser.is_some() && can.browser == browser).or(Some(own))
}

/// Tries whether the adapter works on this machine, and says what it found.
pub async fn probe(name: AdapterName) -> Result<String, Problem> {
    match name {
        AdapterName::Chromium => chromium::probe().await,
        AdapterName::Bidi => firefox::probe().await,
        AdapterName::Process => terminal::probe(),
        _ => Ok("needs nothing".to_owned()),
    }
}

/// The adapter that the configuration names. Nothing is started yet.
pub fn adapter(root: &Path, config: &Config, environment: &Environment) -> Result<Arc<dyn Adapter>, Problem> {
    match config.adapter {
        AdapterName::Chromium | AdapterName::Playwright | AdapterName::Bidi => browsers::adapter(config),
        AdapterName::Http => Ok(Arc::new(http::Http)),
        AdapterName::Process => Ok(Arc::new(terminal::Terminal::new(root, &config.app, environment)?)),
        other => Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive the `{other}` adapter's applications"),
            "set `adapter` to `chromium`, `http` or `process` in yam.config.yaml",
        )),
    }
}
