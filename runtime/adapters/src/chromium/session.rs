//! One browser context, as a [`Surface`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::browser::{
    BrowserContextId, PermissionDescriptor, PermissionSetting, SetPermissionParams,
};
use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateBrowserContextParams, CreateTargetParams,
    DisposeBrowserContextParams,
};
use serde_json::Value;
use tokio::time::{Instant, timeout};
use yam_formats::binding::{Candidate, Platform};
use yam_formats::storage::{Origin, Storage};
use yam_surface::{
    Act, Call, Cookies, Dialogs, Evidence, Fault, Footing, Gesture, Located, Page, Picture, Probe, Prompt, Quiet,
    Reading, Ref, Response, Result, Surface, Tree,
};

use super::Browser;
use super::connection::{BROWSER, Connection};
use super::picture::Framing;
use super::pointer::Mouse;
use super::world::{Navigation, SharedWorld, World};
use crate::http::{Jar, exchange};

pub(super) struct Session {
    pub browser: Browser,
    pub connection: Connection,
    pub world: Arc<SharedWorld>,
    /// `None` in an attached browser, whose own context is used.
    pub context: Option<BrowserContextId>,
    /// The tabs that the session has been in, the current one last.
    pub visited: Vec<String>,
    /// The frames that it has entered, outermost first, each with its element.
    pub frames: Vec<(String, Ref)>,
    pub mouse: Mouse,
    /// The modifier keys that are held down, as the protocol's bits.
    pub modifiers: i64,
    /// Tells one action's reports from another's.
    pub last_token: u64,
    /// When the last action began, and how far what it set off is known to have ended.
    pub last_action: (Instant, Option<Quiet>),
    /// When the page was last given a key, a press or a script.
    pub last_input: Instant,
    /// What the action in flight has yet to see, for when its time runs out.
    pub waiting_for: Option<&'static str>,
    /// Each origin's storage, as last read.
    pub origins: BTreeMap<String, Origin>,
    /// For named requests.
    jar: Jar,
}

impl Session {
    pub(super) async fn open(browser: Browser) -> Result<Self> {
        let (connection, world) = (browser.connection.clone(), Arc::new(SharedWorld::new(browser.settings.viewport)));
        let mut context = None;
        if browser.settings.attach.is_none() {
            let created =
                connection.ask(BROWSER, CreateBrowserContextParams::builder().dispose_on_detach(true).build()).await?;
            browser.router.claim(created.browser_context_id.inner(), &world);
            // A desktop browser lets a click copy, and a headless one has to be told to.
            let copying = PermissionDescriptor::new("clipboard-write");
            let allowed = SetPermissionParams::new(copying, PermissionSetting::Granted);
            let browser_context_id = Some(created.browser_context_id.clone());
            connection.tell(BROWSER, SetPermissionParams { browser_context_id, ..allowed });
            context = Some(created.browser_context_id);
        }
        let mut session = Self {
            browser,
            connection,
            world,
            context,
            visited: Vec::new(),
            frames: Vec::new(),
            mouse: Mouse::default(),
            modifiers: 0,
            last_token: 0,
            last_action: (Instant::now(), Some(Quiet::Page)),
            last_input: Instant::now(),
            waiting_for: None,
            origins: BTreeMap::new(),
            jar: Jar::default(),
        };
        session.visited = vec![session.new_tab().await?];
        Ok(session)
    }

    pub(super) async fn new_tab(&self) -> Result<String> {
        let create =
            CreateTargetParams { browser_context_id: self.context.clone(), ..CreateTargetParams::new("about:blank") };
        let tab = self.connection.ask(BROWSER, create).await?.target_id;
        if self.context.is_none() {
            self.browser.router.claim(tab.inner(), &self.world);
            self.connection.ask(BROWSER, AttachToTargetParams { target_id: tab.clone(), flatten: Some(true) }).await?;
        }
        let tab = tab.inner().clone();
        // A page that loaded before the tab is set up would go unheard.
        let is_set_up = |world: &World| world.frames.get(&tab).is_some_and(|frame| frame.script.is_some());
        let is_lost =
            |world: &World| world.is_gone || world.tab(&tab).is_some_and(|tab| tab.has_crashed || tab.is_closed);
        self.world.until(|world| (is_set_up(world) || is_lost(world)).then_some(())).await;
        if let Some(size) = self.world.viewport.filter(|_| !self.browser.settings.headless && self.context.is_some()) {
            // A window that cannot be resized only shows less of the page.
            let _ = self.fit_window(&tab, size).await;
        }
        Ok(tab)
    }

    async fn perform(&mut self, act: &Act) -> Result<Value> {
        match act {
            Act::Navigate(url) => self.navigate(url).await?,
            Act::Back => self.step_through_history(-1).await?,
            Act::Forward => self.step_through_history(1).await?,
            Act::Refresh => self.refresh().await?,
            Act::Click { target, button, count } => self.click(*target, *button, *count).await?,
            Act::Download(target, folder) => return self.download(*target, folder).await,
            Act::Hover(target) => self.hover(*target).await?,
            Act::Hold(target) => self.hold(*target).await?,
            Act::Release(target) => self.release(*target).await?,
            Act::Drag(source, destination) => self.drag(*source, *destination).await?,
            Act::Type(target, text) => return self.type_into(*target, text).await,
            Act::Press(target, keys) => self.press(*target, keys).await?,
            Act::KeyDown(keys) => self.hold_keys(keys, true).await?,
            Act::KeyUp(keys) => self.hold_keys(keys, false).await?,
            Act::Submit(target) => self.call("submit", [target]).await?,
            Act::Upload(target, files) => self.upload(*target, files).await?,
            Act::Select { target, choice, selected } => return self.call("choose", (target, choice, selected)).await,
            Act::ScrollIntoView(target) => self.call("scrollIntoView", [target]).await?,
            Act::ScrollToTop | Act::ScrollToBottom => self.call("scrollPage", [*act == Act::ScrollToBottom]).await?,
            Act::SwitchWindow(window) => self.switch_tab(window)?,
            Act::CloseOtherWindows => self.close_other_tabs().await?,
            Act::EnterFrame(frame) => self.enter_frame(*frame).await?,
            Act::LeaveFrames => self.frames.clear(),
            Act::Resize(width, height) => self.resize([*width, *height]).await?,
            Act::Evaluate(script, element) => return self.evaluate(script, *element).await,
            Act::SiteTool(name, input) => return self.call_site_tool(name, input).await,
            Act::Quit => return Err(Fault::Unsupported("a browser has no application to quit".to_owned())),
        }
        Ok(Value::Null)
    }
}

#[async_trait]
impl Surface for Session {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn page(&mut self) -> Result<Page> {
        let page = self.call_in(self.tab_id(), "page", ()).await;
        if self.is_navigating() { Err(Fault::Stale) } else { page }
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        let mut texts: Vec<String> = self.call_in(self.tab_id(), "pageText", ()).await?;
        for id in self.world.look(|world| world.frames_of(self.tab_id())).iter().filter(|id| *id != self.tab_id()) {
            // A frame that failed to load, or has just gone, shows no text.
            texts.extend(self.call_in::<Vec<String>>(id, "pageText", ()).await.unwrap_or_default());
        }
        if self.is_navigating() { Err(Fault::Stale) } else { Ok(texts) }
    }

    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located> {
        self.look("locate", [candidates]).await
    }

    async fn tree(&mut self, root: Option<Ref>) -> Result<Tree> {
        self.look("tree", (root, &self.browser.settings.attributes)).await
    }

    async fn glimpse(&mut self, most_alike: usize) -> Result<Tree> {
        self.look("tree", ((), &self.browser.settings.attributes, most_alike)).await
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading> {
        self.look("read", (element, probe)).await
    }

    async fn act(&mut self, act: &Act) -> Result<Value> {
        let before = std::mem::replace(&mut self.last_action, (Instant::now(), None));
        self.last_token += 1;
        self.world.change(|world| world.reports.clear());
        let outcome = self.perform(act).await;
        self.waiting_for = None;
        if matches!(outcome, Err(Fault::NotYet(_) | Fault::Stale)) {
            self.last_action = before;
        } else if !matches!(act, Act::SwitchWindow(_)) {
            self.last_input = Instant::now();
        }
        outcome
    }

    async fn changed(&mut self) {
        /// Keeps a page that changes all the time from being searched all the time.
        const LEAST_PAUSE: Duration = Duration::from_millis(8);
        let _ =
            tokio::join!(timeout(LEAST_PAUSE * 20, self.call::<bool>("changed", ())), tokio::time::sleep(LEAST_PAUSE));
    }

    async fn settle(&mut self, quiet: Quiet, limit: Duration) {
        if quiet == Quiet::Timers {
            let _ = timeout(limit, self.outlast_timers(limit)).await;
            self.last_action.1 = self.last_action.1.max(Some(Quiet::Requests));
        } else if self.last_action.1 < Some(quiet) {
            let _ = timeout(limit, self.become_quiet(quiet, limit)).await;
            self.last_action.1 = Some(quiet);
        }
    }

    fn busy_with(&self) -> Option<String> {
        let loading = self.world.look(|world| {
            [self.frame_id(), self.tab_id()].into_iter().find_map(|id| match &world.frames.get(id)?.navigation {
                Navigation::Started(url) => Some(format!("the server has not answered for {url}")),
                _ => None,
            })
        });
        loading.or(self.waiting_for.map(str::to_owned))
    }

    async fn recover(&mut self) {
        self.waiting_for = None;
        self.interrupt().await;
    }

    fn dialogs(&self) -> &Dialogs {
        &self.world.dialogs
    }

    async fn picture(&mut self, of: Option<Ref>, secrets: &[String]) -> Result<Picture> {
        self.screenshot(of.map_or(Framing::View, Framing::Only), secrets).await
    }

    async fn picture_marking(&mut self, element: Ref, secrets: &[String]) -> Result<Picture> {
        self.screenshot(Framing::Marking(element), secrets).await
    }

    async fn attend(&mut self, prompt: &Prompt) -> Result<Gesture> {
        self.await_gesture(prompt).await
    }

    fn evidence(&mut self) -> Evidence {
        self.world.change(|world| Evidence {
            url: world.frames.get(self.tab_id()).map(|frame| frame.unreachable.as_ref().unwrap_or(&frame.url).clone()),
            console_errors: world.console_errors.drain(..).collect(),
            failed_requests: world.failed_requests.drain(..).collect(),
            downloads: world.downloads.drain(..).map(|download| download.name).collect(),
            loss: self.browser.lease.as_ref().and_then(|lease| lease.loss.get().cloned()),
        })
    }

    async fn storage(&mut self) -> Result<Storage> {
        self.storage_up_to(super::storage::LARGEST_DATABASE).await
    }

    async fn storage_up_to(&mut self, most_bytes: u32) -> Result<Storage> {
        Ok(Storage {
            cookies: self.read_cookies().await?,
            origins: self.read_origins(most_bytes).await?,
            request_cookies: self.jar.cookies(),
        })
    }

    async fn restore(&mut self, storage: &Storage) -> Result<()> {
        self.jar = Jar::of(&storage.request_cookies);
        self.write_cookies(&storage.cookies).await?;
        self.write_origins(&storage.origins).await
    }

    async fn request(&mut self, call: &Call) -> Result<Response> {
        let shared = if call.cookies == Cookies::Browser { self.read_cookies().await? } else { Vec::new() };
        exchange(call, &mut self.jar, &Jar::of(&shared)).await
    }

    fn tabs(&self) -> Vec<String> {
        let url = |id: &String| self.world.look(|world| world.frames.get(id).map(|frame| frame.url.clone()));
        self.open_tabs().iter().map(|id| url(id).unwrap_or_default()).collect()
    }

    async fn tab_titles(&mut self) -> Vec<String> {
        let mut titles = Vec::new();
        for id in self.open_tabs() {
            let page = timeout(Duration::from_secs(2), self.call_in::<Page>(&id, "page", ())).await;
            titles.push(page.ok().and_then(Result::ok).unwrap_or_default().title);
        }
        titles
    }

    fn footing(&self) -> Option<Footing> {
        let has_more_tabs = self.open_tabs().len() > 1;
        self.world.look(|world| {
            Some(Footing {
                document: world.frames.get(self.tab_id())?.loader.clone(),
                writes: world.writes,
                was_posted: world.posted_loads.contains(&world.frames.get(self.tab_id())?.loader),
                is_midway: has_more_tabs || self.modifiers != 0 || self.mouse.is_down(),
            })
        })
    }

    async fn close(&mut self) {
        if let Some(lease) = &self.browser.lease {
            return lease.give_back().await;
        }
        if self.context.is_none() {
            for tab in self.open_tabs() {
                let _ =
                    timeout(Duration::from_secs(2), self.connection.ask(BROWSER, CloseTargetParams::new(tab))).await;
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.browser.router.release(&self.world);
        if let Some(context) = self.context.take() {
            self.connection.tell(BROWSER, DisposeBrowserContextParams::new(context));
        }
    }
}
