//! Drives Chromium over the DevTools protocol, with a script in each page that looks and checks.
//!
//! Only chromiumoxide's protocol types are used. Its own client opens a port that other users can reach, leaves the
//! browser running when killed, and reports clicks on covered buttons as done.

mod bridge;
mod browser;
mod cdp;
mod context;
mod grid;
mod launch;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;
use yam_driver::{Adapter, Capabilities, Fault, Result, Surface};
use yam_formats::config::{self, Config};
use yam_formats::{Exit, Problem};

pub use self::bridge::Bridge;
use self::browser::Browser;
use self::context::open_session;
use self::grid::OnAGrid;
use self::launch::{Process, find_browser};
use crate::connect::grid::Grid;
use crate::connect::settings::{START_LIMIT, Settings};
use crate::connect::spares::Spares;
use crate::connect::transport;

pub(crate) const CAPABILITIES: Capabilities =
    Capabilities { browser: Some(config::Browser::Chromium), ..crate::web::CAPABILITIES };

struct Chromium {
    settings: Arc<Settings>,
    running: Mutex<Option<Running>>,
}

struct Running {
    browser: Browser,
    spares: Arc<Spares>,
    _process: Option<Process>,
}

pub(crate) fn adapter(config: &Config) -> std::result::Result<Arc<dyn Adapter>, Problem> {
    let settings = Arc::new(Settings::of(config, false));
    Ok(match &config.run.grid {
        Some(address) if settings.attach.is_none() => Arc::new(Grid::new(address, Box::new(OnAGrid(settings)))?),
        _ => Arc::new(Chromium { settings, running: Mutex::default() }),
    })
}

/// Checks that a browser can be started, by starting one.
pub(crate) async fn probe() -> std::result::Result<String, Problem> {
    let path = find_browser(true)?;
    let adapter = adapter(&Config::default())?;
    adapter.start().await?;
    adapter.stop().await;
    Ok(format!("{} starts", path.display()))
}

impl Chromium {
    /// The running browser. One that has died is replaced, so that later flows go on.
    async fn ensure<'a>(&self, running: &'a mut Option<Running>) -> std::result::Result<&'a mut Running, Problem> {
        let alive = running.take().filter(|running| !running.browser.connection.is_closed());
        Ok(running.insert(match alive {
            Some(alive) => alive,
            None => self.connect().await?,
        }))
    }

    async fn connect(&self) -> std::result::Result<Running, Problem> {
        let unreachable = |why: String| {
            let message =
                format!("cannot attach to {}: {why}", self.settings.attach.as_deref().unwrap_or("the browser"));
            Problem::new(
                Exit::FAILED,
                "no-browser",
                message,
                "start the browser with --remote-debugging-port, or remove `app.attach`",
            )
        };
        let (transport, process) = match &self.settings.attach {
            Some(address) => {
                let connected = tokio::time::timeout(START_LIMIT, transport::debugging_port(address)).await;
                (connected.unwrap_or(Err("it did not answer".to_owned())).map_err(unreachable)?, None)
            }
            None => {
                let (process, socket) = Process::start(self.settings.headless)?;
                (transport::pipe(socket).map_err(|_| process.failure())?, Some(process))
            }
        };
        match Browser::over(transport, self.settings.clone()).await {
            Some(mut browser) => {
                let spares = Arc::default();
                if self.isolates() {
                    browser.spares = Arc::downgrade(&spares);
                }
                Ok(Running { browser, spares, _process: process })
            }
            None => {
                Err(process.map_or_else(|| unreachable("it did not answer".to_owned()), |process| process.failure()))
            }
        }
    }
}

#[async_trait]
impl Adapter for Chromium {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        self.ensure(&mut *self.running.lock().await).await.map(drop)
    }

    async fn open(&self, another_follows: bool) -> Result<Box<dyn Surface>> {
        let mut guard = self.running.lock().await;
        let running = self.ensure(&mut guard).await.map_err(|problem| Fault::Closed(problem.message))?;
        let browser = running.browser.clone();
        let spares = running.spares.clone();
        drop(guard);
        let session = match spares.take().await {
            Some(spare) => spare,
            None => open_session(browser).await?,
        };
        session.expect_successor(another_follows);
        Ok(Box::new(session))
    }

    /// False for an attached browser, whose sessions all share the cookies of the person who runs it.
    fn isolates(&self) -> bool {
        self.settings.attach.is_none()
    }

    async fn stop(&self) {
        self.running.lock().await.take();
    }
}
