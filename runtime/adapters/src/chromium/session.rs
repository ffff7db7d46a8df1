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
use yam_driver::{
    Act, Activity, Call, Cookies, Dialogs, Evidence, Fault, Gesture, Incident, Located, Page, PageState, Picture,
    Probe, Prompt, Quiet, Reading, Ref, Response, Result, Setup, Surface, Sweep, Task, Tree,
};
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::run::storage::{Origin, Storage};

use super::Browser;
use super::frames::EnteredFrame;
use super::input::pointer::Mouse;
use super::observe::picture::Framing;
use super::protocol::connection::{BROWSER, Connection};
use super::protocol::world::{Navigation, SharedWorld, World};
use crate::http::{Jar, exchange};

pub(crate) struct BrowserSession {
    pub browser: Browser,
    pub connection: Connection,
    pub world: Arc<SharedWorld>,
    /// `None` in an attached browser, whose own context is used.
    pub context: Option<BrowserContextId>,
    /// The tabs that the session has been in, the current one last.
    pub visited: Vec<String>,
    /// The frames that it has entered, outermost first.
    pub frames: Vec<EnteredFrame>,
    pub mouse: Mouse,
    /// The modifier keys that are held down, as the protocol's bits.
    pub modifiers: i64,
    /// Tells one action's reports from another's.
    pub last_token: u64,
    /// When the last action began, and how far what it set off is known to have ended.
    pub last_action: (Instant, Option<Quiet>),
    /// When the page was last given a key, a press or a script.
    pub last_input: Instant,
    /// When the last action that the page can react to began.
    pub last_input_began: Instant,
    /// How many loads had ended when the page was last given time to draw.
    pub loads_drawn: u64,
    /// What the action in flight has yet to see, for when its time runs out.
    pub waiting_for: Option<&'static str>,
    /// Each origin's storage, as last read.
    pub origins: BTreeMap<String, Origin>,
    /// For named requests.
    jar: Jar,
}

impl BrowserSession {
    pub(crate) async fn open(browser: Browser) -> Result<Self> {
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
            last_input_began: Instant::now(),
            loads_drawn: 0,
            waiting_for: None,
            origins: BTreeMap::new(),
            jar: Jar::default(),
        };
        session.visited = vec![session.new_tab().await?];
        Ok(session)
    }

    pub(crate) async fn new_tab(&self) -> Result<String> {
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
        if let Some(size) = self.world.viewport
            && !self.browser.settings.headless
            && self.context.is_some()
        {
            // A window that cannot be resized only shows less of the page.
            let _ = self.fit_window(&tab, size).await;
        }
        Ok(tab)
    }

    async fn perform(&mut self, act: &Act) -> Result<Value> {
        match act {
            Act::Navigate(url) => return Ok(self.navigate(url).await?.into()),
            Act::Back => self.step_through_history(-1).await?,
            Act::Forward => self.step_through_history(1).await?,
            Act::Refresh => return Ok(self.refresh().await?.into()),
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
            Act::Reveal(target) => self.call("reveal", [target]).await?,
            Act::RevealText(text) => self.call("revealText", [text]).await?,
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
impl Surface for BrowserSession {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn page(&mut self) -> Result<Page> {
        let page = self.call_in(self.tab_id(), "page", ()).await;
        if self.is_navigating() { Err(Fault::Stale) } else { page }
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        self.text_of_all_frames().await
    }

    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located> {
        self.follow_frames().await?;
        let located: Located = self.look("locate", [candidates]).await?;
        let has_missed = !candidates.is_empty() && located.matches.iter().all(|matches| matches.count == 0);
        if has_missed && self.find_closed_roots(self.frame_id()).await? {
            return self.look("locate", [candidates]).await;
        }
        Ok(located)
    }

    async fn tree(&mut self, root: Option<Ref>) -> Result<Tree> {
        self.follow_frames().await?;
        self.find_closed_roots(self.frame_id()).await?;
        self.look("tree", (root, &self.browser.settings.attributes)).await
    }

    async fn tree_truncated(&mut self, most_alike: usize) -> Result<Tree> {
        self.follow_frames().await?;
        self.find_closed_roots(self.frame_id()).await?;
        self.look("tree", ((), &self.browser.settings.attributes, most_alike)).await
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading> {
        self.look("read", (element, probe)).await
    }

    async fn read_all(&mut self, elements: &[Ref], probe: &Probe) -> Result<Vec<Reading>> {
        self.look("readAll", (elements, probe)).await
    }

    async fn partly_drawn_lists(&mut self, root: Option<Ref>) -> Result<Vec<Ref>> {
        self.look("partlyDrawn", [root]).await
    }

    async fn start_sweep(&mut self, only_partly_drawn: bool) -> Result<usize> {
        let views = self.look("startSweep", [only_partly_drawn]).await?;
        if views > 0 {
            self.announce_action(true);
        }
        Ok(views)
    }

    async fn sweep_on(&mut self) -> Result<Sweep> {
        self.announce_action(false);
        self.look("sweepOn", ()).await
    }

    async fn act(&mut self, act: &Act) -> Result<Value> {
        self.follow_frames().await?;
        let began = Instant::now();
        let before = std::mem::replace(&mut self.last_action, (began, None));
        self.last_token += 1;
        let documents = self.world.change(|world| {
            world.reports.clear();
            let document = |id: &str| Some((id.to_owned(), world.frames.get(id)?.loader.clone()));
            [self.tab_id(), self.frame_id()].into_iter().filter_map(document).collect::<Vec<_>>()
        });
        self.announce_action(act.is_input());
        let outcome = self.perform(act).await;
        self.waiting_for = None;
        if matches!(outcome, Err(Fault::NotYet(_) | Fault::Stale)) {
            self.last_action = before;
            return outcome;
        }
        if !matches!(act, Act::SwitchWindow(_)) {
            self.last_input = Instant::now();
        }
        if act.is_input() {
            self.note_input(began, &documents);
        }
        let may_navigate = self.world.look(|world| world.reports.iter().any(|report| report.may_navigate));
        if !may_navigate && !matches!(act, Act::Submit(_)) {
            self.last_action.1 = Some(Quiet::Arrival);
        }
        outcome
    }

    async fn activity(&mut self) -> Result<Activity> {
        self.current_activity().await
    }

    fn scripts_before_first_input(&self) -> Vec<Task> {
        self.scripts_on_their_way()
    }

    async fn setup(&mut self) -> Result<Setup> {
        self.follow_frames().await?;
        self.current_setup().await
    }

    async fn status(&mut self) -> Result<Option<u16>> {
        Ok(Some(self.page_status().await?).filter(|status| *status != 0))
    }

    fn incidents(&mut self) -> Vec<Incident> {
        self.take_incidents()
    }

    async fn changed(&mut self) {
        /// Keeps a page that changes all the time from being searched all the time.
        const LEAST_PAUSE: Duration = Duration::from_millis(8);
        let _ =
            tokio::join!(timeout(LEAST_PAUSE * 20, self.call::<bool>("changed", ())), tokio::time::sleep(LEAST_PAUSE));
    }

    async fn settle(&mut self, quiet: Quiet, limit: Duration) {
        if self.last_action.1 >= Some(quiet) {
            return;
        }
        if quiet == Quiet::Arrival {
            let _ = timeout(limit, self.await_answer()).await;
        } else {
            let _ = timeout(limit, self.become_quiet(quiet, limit)).await;
        }
        self.last_action.1 = Some(quiet);
    }

    fn busy_with(&self) -> Option<String> {
        let loading = self.world.look(|world| {
            [self.frame_id(), self.tab_id()].into_iter().find_map(|id| match &world.frames.get(id)?.navigation {
                Navigation::Started(url) => Some(format!("the server has not answered for {url}")),
                _ => None,
            })
        });
        let is_large =
            |elements| format!("the page has {elements} elements, and reading them takes longer than the step may");
        let large_page = self.world.look(|world| world.large_page).map(is_large);
        loading.or(self.waiting_for.map(str::to_owned)).or(large_page)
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
        self.storage_up_to(super::observe::storage::LARGEST_DATABASE).await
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

    fn page_state(&self) -> Option<PageState> {
        let has_more_tabs = self.open_tabs().len() > 1;
        self.world.look(|world| {
            Some(PageState {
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

impl Drop for BrowserSession {
    fn drop(&mut self) {
        self.browser.router.release(&self.world);
        if let Some(context) = self.context.take() {
            self.connection.tell(BROWSER, DisposeBrowserContextParams::new(context));
        }
    }
}
