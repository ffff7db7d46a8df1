//! One of Chromium's browser contexts, as a [`Protocol`]. Each file answers for one part of it.

mod elements;
mod files;
mod input;
mod navigation;
mod scripts;
mod settings;
mod storage;
mod tabs;

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide::cdp::browser_protocol::target::{CreateBrowserContextParams, DisposeBrowserContextParams};
use yam_driver::{Fault, Result};
use yam_formats::emulation::Permission;

use super::browser::Browser;
use super::cdp::connection::{BROWSER, Connection};
use crate::web::protocol::Protocol;
use crate::web::session::WebSession;
use crate::web::world::SharedWorld;

struct BrowserContext {
    browser: Browser,
    connection: Connection,
    world: Arc<SharedWorld>,
    /// The context's id, or `None` in an attached browser, whose default context is used.
    id: Option<BrowserContextId>,
    /// The session was opened beside another, which has the Grid's lease and the attached browser's own context.
    is_additional: bool,
}

impl Protocol for BrowserContext {}

pub(super) async fn open_session(browser: Browser) -> Result<WebSession> {
    open(browser, false).await
}

async fn open(browser: Browser, is_additional: bool) -> Result<WebSession> {
    let connection = browser.connection.clone();
    let world = Arc::new(SharedWorld::new(browser.settings.viewport));
    let mut id = None;
    if browser.settings.attach.is_some() && browser.settings.proxy.is_some() {
        return Err(Fault::Unsupported(
            "a browser that is attached to keeps its own proxy; remove `app.proxy`".to_owned(),
        ));
    }
    if browser.settings.attach.is_none() || is_additional {
        let mut create = CreateBrowserContextParams::builder().dispose_on_detach(true).build();
        if let Some(proxy) = &browser.settings.proxy {
            create.proxy_server = Some(proxy.server.clone());
            // The browser would otherwise reach this machine directly.
            create.proxy_bypass_list = Some(format!("<-loopback>,{}", proxy.bypass.as_deref().unwrap_or_default()));
        }
        let created = connection.ask(BROWSER, create).await?.browser_context_id;
        browser.router.claim(created.inner(), &world);
        id = Some(created);
    }
    let attributes = browser.settings.attributes.clone();
    let context = BrowserContext { browser, connection, world: world.clone(), id, is_additional };
    if context.id.is_some() {
        // A desktop browser lets a click copy, and a headless one has to be told to.
        drop(context.set_permission(Permission::ClipboardWrite, true));
    }
    WebSession::open(Box::new(context), world, attributes).await
}

impl Drop for BrowserContext {
    fn drop(&mut self) {
        self.browser.router.release(&self.world);
        if let Some(id) = self.id.take() {
            self.connection.tell(BROWSER, DisposeBrowserContextParams::new(id));
        }
    }
}
