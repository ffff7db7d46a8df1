//! The applications that Yam can drive. An adapter is one folder here, and a line in `ADAPTERS`, `probe` and `adapter`.
//! No other crate of the runtime branches on its name.

mod chromium;
mod connect;
mod environment;
mod http;
mod terminal;
mod web;

use std::path::Path;
use std::sync::Arc;

use yam_driver::{Adapter, Capabilities};
use yam_formats::Problem;
use yam_formats::config::data::Environment;
use yam_formats::config::{AdapterName, Browser, Config};

pub use chromium::Bridge;
pub use environment::scrubbed;

/// The adapters that Yam has. The first that can do a job is the default for it.
pub const ADAPTERS: [(AdapterName, Capabilities); 3] = [
    (AdapterName::Chromium, web::CAPABILITIES),
    (AdapterName::Http, http::CAPABILITIES),
    (AdapterName::Process, terminal::CAPABILITIES),
];

/// The adapter that a name stands for, if Yam has it.
pub fn named(name: AdapterName) -> Option<(AdapterName, Capabilities)> {
    let own = if name == AdapterName::Playwright { AdapterName::Chromium } else { name };
    ADAPTERS.into_iter().find(|(other, _)| *other == own)
}

/// Tries whether the adapter works on this machine, and says what it found.
pub async fn probe(name: AdapterName) -> Result<String, Problem> {
    match name {
        AdapterName::Chromium => chromium::probe().await,
        AdapterName::Process => terminal::probe(),
        _ => Ok("needs nothing".to_owned()),
    }
}

/// The adapter that the configuration names. Nothing is started yet.
pub fn adapter(root: &Path, config: &Config, environment: &Environment) -> Result<Arc<dyn Adapter>, Problem> {
    let refuse = |what: String| {
        Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive {what}"),
            "set `adapter` to `chromium`, `http` or `process` in yam.config.yaml",
        ))
    };
    match (config.adapter, config.run.emulate.browser.or(config.run.browser)) {
        (AdapterName::Chromium | AdapterName::Playwright, None | Some(Browser::Chromium)) => chromium::adapter(config),
        (AdapterName::Chromium | AdapterName::Playwright, Some(other)) => Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive {other}"),
            "remove `run.browser` from yam.config.yaml to use Chromium",
        )),
        (AdapterName::Http, _) => Ok(Arc::new(http::Http)),
        (AdapterName::Process, _) => Ok(Arc::new(terminal::Terminal::new(root, &config.app, environment)?)),
        (other, _) => refuse(format!("the `{other}` adapter's applications")),
    }
}
