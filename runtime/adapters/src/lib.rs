//! The applications that Yam can drive. An adapter is one folder here, and one line in [`adapter`].

mod chromium;
mod environment;
mod http;

use std::sync::Arc;

use yam_formats::Problem;
use yam_formats::config::{AdapterName, Browser, Config};
use yam_surface::Adapter;

pub use chromium::find_browser;
pub use environment::scrubbed;

/// The adapter that the configuration names. Nothing is started yet.
pub fn adapter(config: &Config) -> Result<Arc<dyn Adapter>, Problem> {
    let refuse = |what: String| {
        Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive {what}"),
            "set `adapter` to `chromium` or `http` in yam.config.yaml",
        ))
    };
    match (config.adapter, config.run.browser) {
        (AdapterName::Chromium | AdapterName::Playwright, None | Some(Browser::Chromium)) => {
            Ok(Arc::new(chromium::Chromium::new(config)))
        }
        (AdapterName::Chromium | AdapterName::Playwright, Some(other)) => Err(Problem::usage(
            "no-adapter",
            format!("Yam cannot drive {other}"),
            "remove `run.browser` from yam.config.yaml to use Chromium",
        )),
        (AdapterName::Http, _) => Ok(Arc::new(http::Http)),
        (other, _) => refuse(format!("the `{other}` adapter's applications")),
    }
}
