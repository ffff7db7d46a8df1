//! A running Firefox, whether it was launched, joined or leased, and its one BiDi session.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;
use yam_formats::{Exit, Problem};

use super::bidi::Bidi;
use super::bidi::router::Router;
use super::launch::{Process, ensure_new_enough};
use crate::connect::connection::{Connection, Dialect};
use crate::connect::lease::Lease;
pub(super) use crate::connect::settings::{START_LIMIT, Settings};
use crate::connect::transport::{self, Transport};
use crate::web::protocol::{Error, Reply};

pub(super) struct Browser {
    pub connection: Connection,
    pub router: Arc<Router>,
    pub settings: Arc<Settings>,
    /// The Grid session, if the browser runs on a Grid's node and so has another disk.
    pub lease: Option<Arc<Lease>>,
    /// The tab that was last given the focus.
    pub front_tab: Mutex<String>,
    /// Why Yam has given the browser up.
    pub loss: OnceLock<String>,
    pub has_yams_preferences: bool,
    process: Mutex<Option<Process>>,
    /// Yam has made the session, and so has to end it.
    owns_the_session: bool,
}

/// Yam answers dialogs itself.
pub(super) fn session_capabilities() -> Value {
    json!({"unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "ignore"}})
}

impl Browser {
    pub(super) fn over(transport: Transport, settings: Arc<Settings>, lease: Option<Arc<Lease>>) -> Self {
        let router = Arc::new(Router::default());
        Self {
            connection: Connection::open(transport, Dialect::Bidi, router.clone()),
            router,
            settings,
            lease,
            front_tab: Mutex::default(),
            loss: OnceLock::new(),
            has_yams_preferences: true,
            process: Mutex::default(),
            owns_the_session: false,
        }
    }

    pub(super) async fn launch(settings: Arc<Settings>) -> Result<Self, Problem> {
        let mut process = Process::start(settings.headless)?;
        let connecting = async {
            let transport = transport::running_browser(process.socket().await?).await.ok()?;
            let mut browser = Self::over(transport, settings, None);
            let version = browser.take_the_session().await.ok()?;
            Some((browser, version))
        };
        let Ok(Some((browser, version))) = timeout(START_LIMIT, connecting).await else {
            return Err(process.failure().await);
        };
        ensure_new_enough(&version)?;
        Ok(Self { process: Some(process).into(), ..browser })
    }

    /// An address that ends in a session's id joins that session. Any other gets a new one.
    pub(super) async fn join(address: &str, settings: Arc<Settings>) -> Result<Self, Problem> {
        let unreachable = |why: String| {
            let next =
                "start Firefox with --remote-debugging-port, and give its address as ws://127.0.0.1:PORT/session";
            Problem::new(Exit::FAILED, "no-browser", format!("cannot join the running Firefox: {why}"), next)
        };
        let mut socket = Url::parse(address).map_err(|error| unreachable(error.to_string()))?;
        if socket.path() == "/" {
            socket.set_path("/session");
        }
        let needs_a_session = socket.path().ends_with("/session");
        let joining = async {
            let transport = transport::running_browser(socket).await.map_err(unreachable)?;
            let mut browser = Self { has_yams_preferences: false, ..Self::over(transport, settings, None) };
            if needs_a_session {
                let version = browser.take_the_session().await.map_err(|error| match error {
                    Error::Refused(why) => unreachable(why),
                    _ => unreachable("it hung up".to_owned()),
                })?;
                if let Err(too_old) = ensure_new_enough(&version) {
                    browser.leave().await;
                    return Err(too_old);
                }
            }
            Ok(browser)
        };
        timeout(START_LIMIT, joining).await.unwrap_or_else(|_| Err(unreachable("it did not answer".to_owned())))
    }

    /// Firefox allows one session, so nobody else can use its port from then on. Gives the browser's version.
    async fn take_the_session(&mut self) -> Reply<String> {
        let asked = json!({"capabilities": {"alwaysMatch": session_capabilities()}});
        let session = self.connection.call("session.new", asked).await?;
        self.owns_the_session = true;
        Ok(session["capabilities"]["browserVersion"].as_str().unwrap_or_default().to_owned())
    }

    /// Frees a joined browser's session for the next program.
    pub(super) async fn leave(&self) {
        if self.owns_the_session {
            let _ = timeout(Duration::from_secs(5), self.connection.call("session.end", json!({}))).await;
        }
    }

    /// Ends the browser if Yam has started it, and says whether it has.
    pub(super) fn give_up(&self, why: &str) -> bool {
        self.process.lock().take().inspect(|_| drop(self.loss.set(why.to_owned()))).is_some()
    }
}
