//! Drives stock Firefox over WebDriver BiDi, with no driver program.
//!
//! Only one of a Firefox's tabs has the focus, and a page that loses it closes its menus. So sessions that run side by
//! side each get a Firefox of their own.

mod bidi;
mod browser;
mod context;
mod grid;
mod launch;
mod preferences;
mod stock;

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;
use yam_driver::{Adapter, Capabilities, Fault, Feature, Lack, Result, Surface};
use yam_formats::Problem;
use yam_formats::config::{self, Config};

use self::browser::{Browser, Settings};
use self::context::open_session;
use self::grid::OnAGrid;
pub(crate) use self::launch::is_firefox;
use self::stock::Stock;
use crate::connect::grid::Grid;

const IN_CHROMIUM: &str = "run this flow in Chromium";

pub(crate) const CAPABILITIES: Capabilities = Capabilities {
    browser: Some(config::Browser::Firefox),
    lacks: &[
        Lack {
            feature: Feature::Phones,
            next: "set a `viewport` to try a narrow screen, or run this flow in Chromium",
        },
        Lack { feature: Feature::RarePermissions, next: IN_CHROMIUM },
        Lack { feature: Feature::HtmlDrags, next: IN_CHROMIUM },
        Lack {
            feature: Feature::FileDrops,
            next: "use `Upload` with the zone's file input, or run this flow in Chromium",
        },
        Lack { feature: Feature::SiteTools, next: IN_CHROMIUM },
        Lack { feature: Feature::WorkerHooks, next: IN_CHROMIUM },
        Lack { feature: Feature::BackgroundRequests, next: IN_CHROMIUM },
    ],
    ..crate::web::CAPABILITIES
};

pub(crate) fn adapter(config: &Config) -> std::result::Result<Arc<dyn Adapter>, Problem> {
    let settings = Arc::new(Settings { viewport: Some(config.run.viewport()), ..Settings::of(config, false) });
    Ok(match (&config.app.attach.bidi_url, &config.run.grid) {
        (Some(address), _) => Arc::new(Joined { address: address.clone(), settings, browser: Mutex::default() }),
        (None, Some(address)) => Arc::new(Grid::new(address, Box::new(OnAGrid(settings)))?),
        (None, None) => Arc::new(Launched(Stock::new(settings))),
    })
}

/// Checks that Firefox can be started, by starting it.
pub(crate) async fn probe() -> std::result::Result<String, Problem> {
    Browser::launch(Arc::new(Settings::of(&Config::default(), false))).await?;
    Ok(format!("{} starts", launch::find_firefox()?.display()))
}

fn fault_of(problem: Problem) -> Fault {
    Fault::Closed(format!("{}; {}", problem.message, problem.next))
}

struct Launched(Arc<Stock>);

#[async_trait]
impl Adapter for Launched {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    /// A Firefox that does not start fails each of its flows by itself, so that those in another browser still run.
    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, another_follows: bool) -> Result<Box<dyn Surface>> {
        let session = self.0.session().await?;
        session.expect_successor(another_follows);
        Ok(Box::new(session))
    }

    fn time_to_open(&self) -> std::time::Duration {
        browser::START_LIMIT * 2
    }

    async fn stop(&self) {
        self.0.clear().await;
    }
}

/// A Firefox that someone else has started.
struct Joined {
    address: String,
    settings: Arc<Settings>,
    browser: Mutex<Option<Arc<Browser>>>,
}

#[async_trait]
impl Adapter for Joined {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        let mut joined = self.browser.lock().await;
        let browser = match joined.take().filter(|browser| !browser.connection.is_closed()) {
            Some(browser) => browser,
            None => Arc::new(Browser::join(&self.address, self.settings.clone()).await.map_err(fault_of)?),
        };
        Ok(Box::new(open_session(joined.insert(browser).clone(), None).await?))
    }

    fn isolates(&self) -> bool {
        false
    }

    async fn stop(&self) {
        if let Some(browser) = self.browser.lock().await.take() {
            browser.leave().await;
        }
    }
}
