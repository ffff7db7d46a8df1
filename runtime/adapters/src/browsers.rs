//! Chooses the browser, and has the other one at hand for the profiles that name it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use yam_driver::{Adapter, Capabilities, Result, Surface};
use yam_formats::Problem;
use yam_formats::config::data::Environment;
use yam_formats::config::{AdapterName, Browser, Config};

use crate::{chromium, firefox};

/// The browser that environment variables ask for, if they do.
pub fn browser_named_in(variables: &Environment) -> Option<Browser> {
    let given = |name: &str| variables.get(name).filter(|value| !value.is_empty());
    let asks_for_firefox = given("YAM_BIDI_URL").is_some() || given("YAM_BROWSER").is_some_and(firefox::is_firefox);
    asks_for_firefox.then_some(Browser::Firefox)
}

/// The browser of the flows whose profile names none, and of the sign-in.
pub(crate) fn usual_browser(config: &Config) -> Browser {
    let implied = config.adapter == AdapterName::Bidi || config.app.attach.bidi_url.is_some();
    let profiles = &config.run.profiles;
    let is_the_only = !profiles.is_empty() && profiles.values().all(|it| it.browser == Some(Browser::Firefox));
    let unnamed = if implied || is_the_only { Browser::Firefox } else { Browser::Chromium };
    config.run.emulate.browser.or(config.run.browser).unwrap_or(unnamed)
}

/// Has the usual browser be the one that is running at this address.
pub fn attach_to(config: &mut Config, address: &str) {
    match usual_browser(config) {
        Browser::Firefox => config.app.attach.bidi_url = Some(address.to_owned()),
        _ => config.app.attach.cdp_url = Some(address.to_owned()),
    }
}

pub(crate) fn adapter(config: &Config) -> std::result::Result<Arc<dyn Adapter>, Problem> {
    let (chromium, firefox) = (chromium::adapter(config)?, firefox::adapter(config)?);
    match usual_browser(config) {
        Browser::Chromium => Ok(Arc::new(Browsers { usual: chromium, other: firefox })),
        Browser::Firefox => Ok(Arc::new(Browsers { usual: firefox, other: chromium })),
        Browser::Webkit => {
            Err(Problem::usage("no-adapter", "Yam cannot drive WebKit", "choose the browser `chromium` or `firefox`"))
        }
    }
}

/// It stands for the usual browser. The other is started only if a flow asks for it.
struct Browsers {
    usual: Arc<dyn Adapter>,
    other: Arc<dyn Adapter>,
}

#[async_trait]
impl Adapter for Browsers {
    fn capabilities(&self) -> Capabilities {
        self.usual.capabilities()
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        self.usual.start().await
    }

    async fn open(&self, another_follows: bool) -> Result<Box<dyn Surface>> {
        self.usual.open(another_follows).await
    }

    fn time_to_open(&self) -> Duration {
        self.usual.time_to_open()
    }

    fn isolates(&self) -> bool {
        self.usual.isolates()
    }

    fn in_browser(&self, browser: Browser) -> Option<&dyn Adapter> {
        (self.other.capabilities().browser == Some(browser)).then_some(&*self.other)
    }

    async fn stop(&self) {
        tokio::join!(self.usual.stop(), self.other.stop());
    }
}
