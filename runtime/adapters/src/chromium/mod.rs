//! Drives Chromium over the DevTools protocol, with a script in each page that looks and checks.
//!
//! Only chromiumoxide's protocol types are used. Its own client opens a port that other users can reach, leaves the
//! browser running when killed, and reports clicks on covered buttons as done.

mod bridge;
mod browser;
mod cdp;
mod context;
mod grid;
mod installed;
mod launch;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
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
use self::launch::Process;
use crate::connect::grid::Grid;
use crate::connect::profile::ensure_display;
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
    let (_, _, path) = launch(&Arc::new(Settings::of(&Config::default(), false))).await?;
    Ok(format!("{} starts", path.display()))
}

/// Starts the first installed browser that will start. If none does, the first one's fault is told.
async fn launch(settings: &Arc<Settings>) -> std::result::Result<(Browser, Process, PathBuf), Problem> {
    ensure_display(settings.headless)?;
    let start = async |path: PathBuf| {
        let (process, socket) = Process::start(&path, settings.headless)?;
        let transport = transport::pipe(socket).map_err(|_| process.failure())?;
        let browser = Browser::over(transport, settings.clone()).await.ok_or_else(|| process.failure())?;
        Ok::<_, Problem>((browser, process, path))
    };
    let mut paths = installed::browsers(settings.headless)?.into_iter();
    let first_fault = match start(paths.next().unwrap_or_default()).await {
        Err(fault) => fault,
        started => return started,
    };
    for path in paths {
        if let Ok(started) = start(path).await {
            return Ok(started);
        }
    }
    Err(first_fault)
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
        let spares = Arc::default();
        let Some(address) = &self.settings.attach else {
            let (browser, process, _) = launch(&self.settings).await?;
            let browser = Browser { spares: Arc::downgrade(&spares), ..browser };
            return Ok(Running { browser, spares, _process: Some(process) });
        };
        // The rest of the address may hold a token.
        let origin =
            url::Url::parse(address).map_or("the browser".to_owned(), |url| url.origin().ascii_serialization());
        let unreachable = |why: String| {
            let next = "start the browser with --remote-debugging-port, or remove `app.attach`";
            Problem::new(Exit::FAILED, "no-browser", format!("cannot attach to {origin}: {why}"), next)
        };
        let silent = || unreachable("it did not answer".to_owned());
        let connected = tokio::time::timeout(START_LIMIT, transport::debugging_port(address)).await;
        let transport = connected.map_err(|_| silent())?.map_err(unreachable)?;
        let browser = Browser::over(transport, self.settings.clone()).await.ok_or_else(silent)?;
        Ok(Running { browser, spares, _process: None })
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
