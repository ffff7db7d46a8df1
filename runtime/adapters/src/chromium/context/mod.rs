//! One of Chromium's browser contexts, as a [`Protocol`]. Each file answers for one part of it.

mod elements;
mod files;
mod input;
mod navigation;
mod scripts;
mod settings;
mod storage;
mod tabs;
mod wipe;

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide::cdp::browser_protocol::target::{CreateBrowserContextParams, DisposeBrowserContextParams};
use yam_driver::{Capabilities, Fault, Result};
use yam_formats::emulation::Permission;

use super::browser::Browser;
use super::cdp::router::Router;
use crate::connect::connection::{BROWSER, Connection};
use crate::web::protocol::Protocol;
use crate::web::session::WebSession;
use crate::web::world::SharedWorld;

#[derive(Clone)]
struct BrowserContext {
    browser: Browser,
    connection: Connection,
    world: Arc<SharedWorld>,
    /// `None` in an attached browser, whose default context is used.
    own: Option<Arc<OwnContext>>,
    /// The blank tab that a wipe has left.
    warm_tab: Arc<parking_lot::Mutex<Option<String>>>,
    /// The session was opened beside another, which has the Grid's lease and the attached browser's own context.
    is_additional: bool,
    _routes: Arc<Routes>,
}

impl Protocol for BrowserContext {
    fn capabilities(&self) -> Capabilities {
        super::CAPABILITIES
    }
}

/// A context that Yam has made. Dropping it disposes of it, with its tabs.
struct OwnContext {
    connection: Connection,
    id: BrowserContextId,
}

impl Drop for OwnContext {
    fn drop(&mut self) {
        self.connection.tell(BROWSER, DisposeBrowserContextParams::new(self.id.clone()));
    }
}

/// New tabs and workers go to the world until this is dropped.
struct Routes(Arc<Router>, Arc<SharedWorld>);

impl Drop for Routes {
    fn drop(&mut self) {
        self.0.release(&self.1);
    }
}

pub(super) async fn open_session(browser: Browser) -> Result<WebSession> {
    open(browser, false).await
}

async fn open(browser: Browser, is_additional: bool) -> Result<WebSession> {
    if browser.settings.attach.is_some() && browser.settings.proxy.is_some() {
        return Err(Fault::Unsupported(
            "a browser that is attached to keeps its own proxy; remove `app.proxy`".to_owned(),
        ));
    }
    let has_its_own = browser.settings.attach.is_none() || is_additional;
    let own = if has_its_own { Some(create_context(&browser).await?) } else { None };
    start_session(browser, own, None, is_additional).await
}

async fn create_context(browser: &Browser) -> Result<Arc<OwnContext>> {
    let mut create = CreateBrowserContextParams::builder().dispose_on_detach(true).build();
    if let Some(proxy) = &browser.settings.proxy {
        create.proxy_server = Some(proxy.server.clone());
        // The browser would otherwise reach this machine directly.
        create.proxy_bypass_list = Some(format!("<-loopback>,{}", proxy.bypass.as_deref().unwrap_or_default()));
    }
    let id = browser.connection.ask(BROWSER, create).await?.browser_context_id;
    Ok(Arc::new(OwnContext { connection: browser.connection.clone(), id }))
}

async fn start_session(
    browser: Browser,
    own: Option<Arc<OwnContext>>,
    warm_tab: Option<String>,
    is_additional: bool,
) -> Result<WebSession> {
    let world = Arc::new(SharedWorld::new(browser.settings.viewport));
    let attributes = browser.settings.attributes.clone();
    let context = BrowserContext {
        connection: browser.connection.clone(),
        world: world.clone(),
        own,
        warm_tab: Arc::new(warm_tab.into()),
        is_additional,
        _routes: Arc::new(Routes(browser.router.clone(), world.clone())),
        browser,
    };
    if let Some(id) = context.id() {
        context.browser.router.claim(id.inner(), &world);
        // A desktop browser lets a click copy, and a headless one has to be told to.
        drop(context.set_permission(Permission::ClipboardWrite, true));
    }
    WebSession::open(Box::new(context), world, attributes).await
}

impl BrowserContext {
    fn id(&self) -> Option<BrowserContextId> {
        self.own.as_ref().map(|own| own.id.clone())
    }

    /// The session that follows this one: in this context if it can be wiped, and otherwise in a new one.
    async fn successor(self, may_be_wiped: bool) -> Result<WebSession> {
        let warm_tab = if may_be_wiped && self.browser.settings.starts_warm { self.wipe().await } else { None };
        let browser = self.browser.clone();
        let own = self.own.clone();
        drop(self);
        if warm_tab.is_some() {
            return start_session(browser, own, warm_tab, false).await;
        }
        drop(own);
        open_session(browser).await
    }
}
