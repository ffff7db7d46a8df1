//! A [`WebSession`] as a [`Surface`] with every capability.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::timeout;
use yam_driver::{
    Act, Acted, Activity, BrowserSettings, Call, Configurable, Cookies, Dialogs, Documents, Extent, FailureEvidence,
    Fault, Feature, Gesture, Incident, Lists, Located, Monitor, Page, PageCopy, PageState, Person, Picture, Probe,
    Prompt, Quiet, Reading, Ref, Response, Result, Screen, Setup, Store, Surface, Sweep, Tabs, Task, Tree, Violation,
};
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::run::storage::Storage;

use super::observe::picture::Paint;
use super::protocol::Error;
use super::session::WebSession;
use super::world::Navigation;
use crate::http::{Jar, exchange};

#[async_trait]
impl Surface for WebSession {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn request(&mut self, call: &Call) -> Result<Response> {
        let shared = if call.cookies == Cookies::Browser { self.protocol.cookies().await? } else { Vec::new() };
        exchange(call, &mut self.jar, &Jar::of(&shared)).await
    }

    async fn changed(&mut self) {
        /// The shortest pause between two looks, so that a page which never stops changing is not searched without a
        /// break.
        const LEAST_PAUSE: Duration = Duration::from_millis(8);
        let _ =
            tokio::join!(timeout(LEAST_PAUSE * 20, self.eval::<bool>("changed", ())), tokio::time::sleep(LEAST_PAUSE));
    }

    async fn settle(&mut self, quiet: Quiet, limit: Duration) {
        if self.last_action.quiet >= Some(quiet) {
            return;
        }
        if quiet == Quiet::Arrival {
            let _ = timeout(limit, self.await_answer()).await;
        } else {
            let _ = timeout(limit, self.become_quiet(quiet, limit)).await;
        }
        self.last_action.quiet = Some(quiet);
    }

    async fn activity(&mut self) -> Result<Activity> {
        self.current_activity().await
    }

    async fn is_dormant_for(&mut self, span: Duration) -> bool {
        self.stays_dormant(span).await
    }

    async fn close(&mut self) {
        self.protocol.close(&self.open_tabs(), self.is_midway()).await;
    }

    async fn open_another(&mut self) -> Result<Box<dyn Surface>> {
        Ok(Box::new(self.protocol.open_another_session().await?))
    }

    fn screen(&mut self) -> Result<&mut dyn Screen> {
        Ok(self)
    }

    fn person(&mut self) -> Result<&mut dyn Person> {
        Ok(self)
    }

    fn lists(&mut self) -> Option<&mut dyn Lists> {
        Some(self)
    }

    fn documents(&mut self) -> Option<&mut dyn Documents> {
        Some(self)
    }

    fn tabs(&mut self) -> Option<&mut dyn Tabs> {
        Some(self)
    }

    fn store(&mut self) -> Option<&mut dyn Store> {
        Some(self)
    }

    fn monitor(&mut self) -> Option<&mut dyn Monitor> {
        Some(self)
    }

    fn configurable(&mut self) -> Option<&mut dyn Configurable> {
        Some(self)
    }

    fn dialogs(&self) -> Option<Dialogs> {
        Some(self.world.dialogs.clone())
    }
}

#[async_trait]
impl Screen for WebSession {
    async fn page(&mut self) -> Result<Page> {
        let page = self.eval_in(self.tab_id(), "page", ()).await;
        if self.is_navigating() { Err(Fault::Stale) } else { page }
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        self.text_of_all_frames().await
    }

    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located> {
        self.follow_frames().await?;
        let located: Located = self.eval_settled("locate", [candidates]).await?;
        let has_missed = !candidates.is_empty() && located.matches.iter().all(|matches| matches.count == 0);
        if has_missed && self.find_closed_roots(self.frame_id()).await? {
            return self.eval_settled("locate", [candidates]).await;
        }
        Ok(located)
    }

    async fn tree(&mut self, root: Option<Ref>) -> Result<Tree> {
        self.follow_frames().await?;
        self.find_closed_roots(self.frame_id()).await?;
        self.eval_settled("tree", (root, &self.attributes)).await
    }

    async fn drawn_tree(&mut self) -> Result<Tree> {
        self.drawn_tree_in(&[], None).await
    }

    async fn drawn_tree_in(&mut self, frames: &[Ref], most_alike: Option<usize>) -> Result<Tree> {
        self.follow_frames().await?;
        let frame = self.frame_at_end_of(frames).await?;
        self.find_closed_roots(&frame).await?;
        let tree = self.eval_in(&frame, "drawnTree", (&self.attributes, most_alike)).await;
        if self.is_navigating() { Err(Fault::Stale) } else { tree }
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading> {
        self.eval_settled("read", (element, probe)).await
    }

    async fn read_all(&mut self, elements: &[Ref], probe: &Probe) -> Result<Vec<Reading>> {
        self.eval_settled("readAll", (elements, probe)).await
    }

    async fn picture(&mut self, of: Option<Ref>, secrets: &[String]) -> Result<Picture> {
        self.screenshot(of.map_or(Extent::View, Extent::Element), Paint::Nothing, secrets).await
    }

    async fn picture_marking(&mut self, element: Ref, secrets: &[String]) -> Result<Picture> {
        self.eval::<()>("reveal", [element]).await?;
        self.screenshot(Extent::View, Paint::Outline(element), secrets).await
    }

    async fn picture_with_numbers(
        &mut self,
        of: Extent,
        numbers: &[(Ref, u64)],
        secrets: &[String],
    ) -> Result<Picture> {
        self.screenshot(of, Paint::Numbers(numbers), secrets).await
    }

    async fn act(&mut self, act: &Act) -> Result<Acted> {
        self.try_once(act).await
    }
}

#[async_trait]
impl Lists for WebSession {
    async fn partly_drawn(&mut self, root: Option<Ref>, with_columns: bool) -> Result<Vec<Ref>> {
        self.eval_settled("partlyDrawn", (root, with_columns)).await
    }

    async fn start_sweep(&mut self, only_partly_drawn: bool, root: Option<Ref>) -> Result<usize> {
        let views = self.eval_settled("startSweep", (only_partly_drawn, root)).await?;
        if views > 0 {
            self.announce_action(true);
        }
        Ok(views)
    }

    async fn sweep_on(&mut self) -> Result<Sweep> {
        self.announce_action(false);
        self.eval_settled("sweepOn", ()).await
    }
}

#[async_trait]
impl Documents for WebSession {
    async fn status(&mut self) -> Result<Option<u16>> {
        Ok(Some(self.page_status().await?).filter(|status| *status != 0))
    }

    fn page_state(&self) -> Option<PageState> {
        let has_more_tabs = self.open_tabs().len() > 1;
        self.world.look(|world| {
            Some(PageState {
                document: world.frames.get(self.tab_id())?.loader.clone(),
                writes: world.writes,
                was_posted: world.posted_loads.contains(&world.frames.get(self.tab_id())?.loader),
                is_midway: has_more_tabs || self.is_midway(),
            })
        })
    }

    fn scripts_before_first_input(&self) -> Vec<Task> {
        self.scripts_on_their_way()
    }

    fn leave_frames(&mut self) {
        self.frames.clear();
    }

    async fn setup(&mut self) -> Result<Setup> {
        self.follow_frames().await?;
        self.current_setup().await
    }

    async fn still_picture(&mut self, of: Option<Ref>, ignored: &[Ref], secrets: &[String]) -> Result<Picture> {
        self.follow_frames().await?;
        self.arrived(self.frame_id()).await?;
        self.still_screenshot(of, ignored, secrets).await
    }

    async fn copy(&mut self, element: Option<Ref>, secrets: &[String], known: &HashSet<String>) -> Result<PageCopy> {
        self.copy_page(element, secrets, known).await
    }

    async fn violations(&mut self, axe: &str, of: Option<Ref>) -> Result<Vec<Violation>> {
        self.follow_frames().await?;
        self.arrived(self.frame_id()).await?;
        for frame in self.frames_of_the_tab() {
            if !self.eval_now::<bool>(&frame, "readyAxe", ()).await? {
                let loaded = self.protocol.evaluate(&frame.script_realm()?, format!("{axe}\n;0")).await;
                loaded.map_err(Error::stale_if_lost)?;
                self.eval_now::<bool>(&frame, "readyAxe", ()).await?;
            }
        }
        self.eval_settled("violations", [of]).await
    }
}

#[async_trait]
impl Tabs for WebSession {
    fn addresses(&self) -> Vec<String> {
        let url = |id: &String| self.world.look(|world| world.frames.get(id).map(|frame| frame.url.clone()));
        self.open_tabs().iter().map(|id| url(id).unwrap_or_default()).collect()
    }

    async fn titles(&mut self) -> Vec<String> {
        let mut titles = Vec::new();
        for id in self.open_tabs() {
            let page = timeout(Duration::from_secs(2), self.eval_in::<Page>(&id, "page", ())).await;
            titles.push(page.ok().and_then(Result::ok).unwrap_or_default().title);
        }
        titles
    }
}

#[async_trait]
impl Store for WebSession {
    async fn read(&mut self, largest_database: u32) -> Result<Storage> {
        Ok(Storage {
            cookies: self.protocol.cookies().await?,
            origins: self.read_origins(largest_database).await?,
            request_cookies: self.jar.cookies(),
        })
    }

    async fn restore(&mut self, storage: &Storage) -> Result<()> {
        self.jar = Jar::of(&storage.request_cookies);
        self.protocol.set_cookies(&storage.cookies).await?;
        self.write_origins(&storage.origins).await
    }
}

#[async_trait]
impl Monitor for WebSession {
    fn take_incidents(&mut self) -> Vec<Incident> {
        self.incidents_since_last_call()
    }

    fn take_evidence(&mut self) -> FailureEvidence {
        self.world.change(|world| FailureEvidence {
            url: world.frames.get(self.tab_id()).map(|frame| frame.unreachable.as_ref().unwrap_or(&frame.url).clone()),
            console_errors: world.console_errors.drain(..).collect(),
            failed_requests: world.failed_requests.drain(..).collect(),
            downloads: world.downloads.drain(..).map(|download| download.name).collect(),
            loss: self.protocol.loss(),
        })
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

    async fn recover(&mut self) -> Result<()> {
        self.waiting_for = None;
        self.interrupt().await
    }
}

#[async_trait]
impl Configurable for WebSession {
    async fn configure(&mut self, settings: BrowserSettings) -> Result<()> {
        for feature in Feature::needed_for(&settings.emulation) {
            self.protocol.capabilities().require(feature)?;
        }
        let old = self.world.replace_settings(settings);
        self.protocol.apply_settings(&old).await?;
        if self.world.settings().emulation != old.emulation && self.has_a_page() {
            // Media queries and resize handlers take effect with the next frame.
            let _ = self.eval::<()>("nextFrame", ()).await;
        }
        Ok(())
    }
}

#[async_trait]
impl Person for WebSession {
    async fn attend(&mut self, prompt: &Prompt) -> Result<Gesture> {
        self.await_gesture(prompt).await
    }
}
