//! The applications that Yam can drive. An adapter is one folder here, and one line in [`adapter`].

mod chromium;
mod environment;
mod http;
mod terminal;
mod web;

use std::path::Path;
use std::sync::Arc;

use yam_driver::Adapter;
use yam_formats::Problem;
use yam_formats::config::data::Environment;
use yam_formats::config::{AdapterName, Browser, Config};

pub use chromium::{Bridge, find_browser};
pub use environment::scrubbed;
pub use terminal::terminal_trouble;

/// The adapter that the configuration names. Nothing is started yet.
pub fn adapter(root: &Path, config: &Config, environment: &Environment) -> Result<Arc<dyn Adapter>, Problem> {
    let refuse = |what: String| {
        Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive {what}"),
            "set `adapter` to `chromium`, `http` or `process` in yam.config.yaml",
        ))
    };
    match (config.adapter, config.run.browser) {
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
