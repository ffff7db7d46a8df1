//! One of Firefox's user contexts, as a [`Protocol`]. Each file answers for one part of it.

mod dark_mode;
mod elements;
mod files;
mod input;
mod keys;
mod navigation;
mod scripts;
mod settings;
mod storage;
mod tabs;

use std::sync::{Arc, Weak};

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;
use yam_driver::{Capabilities, Result};
use yam_formats::config::access::Proxy;
use yam_formats::plan::value::text_of;

use super::bidi::scripts::preloads;
use super::bidi::{Bidi, Owner};
use super::browser::Browser;
use super::stock::Stock;
use crate::web::protocol::{Pending, Protocol, Reply};
use crate::web::session::WebSession;
use crate::web::world::SharedWorld;

const EVENTS: [&str; 15] = [
    "browsingContext.contextCreated",
    "browsingContext.contextDestroyed",
    "browsingContext.downloadEnd",
    "browsingContext.downloadWillBegin",
    "browsingContext.load",
    "browsingContext.navigationCommitted",
    "browsingContext.navigationFailed",
    "browsingContext.navigationStarted",
    "browsingContext.userPromptClosed",
    "browsingContext.userPromptOpened",
    "input.fileDialogOpened",
    "log.entryAdded",
    "network",
    "script.message",
    "script.realmDestroyed",
];

struct UserContext {
    browser: Arc<Browser>,
    owner: Arc<Owner>,
    /// Where the browser goes back to, if Yam has started it.
    stock: Option<Weak<Stock>>,
    /// The session was opened beside another, which has the browser.
    is_additional: bool,
    /// The commands that take back what the session has added to the browser, or `None` once they have been sent.
    undoing: Mutex<Option<Vec<(&'static str, Value)>>>,
    additions: settings::Additions,
    hands: Mutex<input::Hands>,
    /// The folder that the browser saves the next download in.
    landing: Mutex<Option<tempfile::TempDir>>,
}

impl Protocol for UserContext {
    fn capabilities(&self) -> Capabilities {
        super::CAPABILITIES
    }
}

pub(super) async fn open_session(browser: Arc<Browser>, stock: Option<Weak<Stock>>) -> Result<WebSession> {
    open(browser, stock, false).await
}

async fn open(browser: Arc<Browser>, stock: Option<Weak<Stock>>, is_additional: bool) -> Result<WebSession> {
    let settings = browser.settings.clone();
    let mut create = json!({"acceptInsecureCerts": settings.ignores_certificate_errors});
    if let Some(proxy) = &settings.proxy {
        create["proxy"] = proxy_of(proxy);
    }
    let user_context = text_of(&browser.connection.call("browser.createUserContext", create).await?["userContext"]);
    let world = Arc::new(SharedWorld::new(settings.viewport));
    let undoing = vec![("browser.removeUserContext", json!({"userContext": user_context}))];
    let owner = Arc::new(Owner { user_context, world: world.clone(), notes: Arc::default() });
    browser.router.claim(&owner);
    let context = UserContext {
        browser,
        owner,
        stock,
        is_additional,
        undoing: Some(undoing).into(),
        additions: settings::Additions::default(),
        hands: Mutex::default(),
        landing: Mutex::default(),
    };
    context.set_up().await?;
    WebSession::open(Box::new(context), world, settings.attributes.clone()).await
}

fn proxy_of(proxy: &Proxy) -> Value {
    let server = Url::parse(&proxy.server).ok().filter(Url::has_host);
    let address = server.as_ref().map_or(proxy.server.clone(), |server| {
        format!("{}:{}", server.host_str().unwrap_or_default(), server.port_or_known_default().unwrap_or(1080))
    });
    let bypassed = proxy.bypass.iter().flat_map(|hosts| hosts.split(','));
    let direct: Vec<&str> = bypassed.map(|host| host.trim().trim_start_matches('*')).collect();
    match server.as_ref().and_then(|server| server.scheme().strip_prefix("socks")) {
        Some(version) => {
            let version = if version == "4" { 4 } else { 5 };
            json!({"proxyType": "manual", "socksProxy": address, "socksVersion": version, "noProxy": direct})
        }
        None => json!({"proxyType": "manual", "httpProxy": address, "sslProxy": address, "noProxy": direct}),
    }
}

impl UserContext {
    fn command(&self, method: &'static str, parameters: Value) -> Pending<Value> {
        self.browser.connection.call(method, parameters)
    }

    /// Sends a command that is to hold for all of the session's tabs.
    fn command_all_tabs(&self, method: &'static str, mut parameters: Value) -> Pending<Value> {
        parameters["userContexts"] = json!([self.owner.user_context]);
        self.command(method, parameters)
    }

    fn undo_at_the_end(&self, method: &'static str, parameters: Value) {
        self.undoing.lock().iter_mut().for_each(|undoing| undoing.push((method, parameters.clone())));
    }

    async fn set_up(&self) -> Reply<()> {
        let subscribed = self.command_all_tabs("session.subscribe", json!({"events": EVENTS}));
        let scripts = preloads(&self.owner.user_context).map(|script| self.command("script.addPreloadScript", script));
        let scripts = try_join_all(scripts);
        // Otherwise Firefox would ask a person for the password.
        let logins = self.command("network.addIntercept", json!({"phases": ["authRequired"]}));
        if let Some(size) = self.browser.settings.viewport {
            drop(self.size_all_tabs(size, 1.0));
        }
        drop(self.refuse_downloads());
        self.undo_at_the_end("session.unsubscribe", json!({"subscriptions": [subscribed.await?["subscription"]]}));
        for added in scripts.await? {
            self.undo_at_the_end("script.removePreloadScript", added);
        }
        self.undo_at_the_end("network.removeIntercept", logins.await?);
        Ok(())
    }

    /// Removes the user context with its tabs, and all that the session has added to the browser.
    fn remove(&self) -> Vec<Pending<Value>> {
        self.browser.router.release(&self.owner);
        let Some(undoing) = self.undoing.lock().take() else { return Vec::new() };
        let intercept = self.additions.intercept.try_lock().ok().and_then(|mut added| added.take());
        let unblocking = intercept.map(|added| ("network.removeIntercept", added));
        let lighting = self.additions.dark_mode.lock().take().map(|added| ("webExtension.uninstall", added));
        undoing
            .into_iter()
            .chain(unblocking)
            .chain(lighting)
            .rev()
            .map(|(method, parameters)| self.command(method, parameters))
            .collect()
    }
}

impl Drop for UserContext {
    fn drop(&mut self) {
        self.remove();
    }
}
