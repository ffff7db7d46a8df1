//! An application that does what its script says: a row of buttons, which a click may change later. With
//! tokio's clock paused, tests of waiting and retrying take milliseconds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::{
    Act, Acted, Activity, Adapter, Call, Capabilities, Fault, Located, Node, Page, Picture, Probe, Reading, Ref,
    Response, Result, Screen, State, Surface, Task, TaskKind, Tree, Trigger, Unfinished,
};
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use yam_formats::Problem;
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::run::FailureClass;

const URL: &str = "http://app.test/";

/// What becomes of one attempt at a click.
#[derive(Clone, Copy, Debug)]
pub enum Glitch {
    Covered,
    Replaced,
    /// The click arrives, but the page never says so.
    Unreported,
    /// The click arrives, and the page then stops answering.
    Hangs,
}

/// What a click sets off: a request that is open for a while, and the buttons that show from each moment on.
#[derive(Clone, Default)]
pub struct Effect {
    pub request_ms: u64,
    pub views: Vec<(u64, &'static [&'static str])>,
}

#[derive(Default)]
struct AppState {
    /// The sets of buttons in order, each with the moment from which it shows.
    views: Vec<(Instant, &'static [&'static str])>,
    effects: Vec<(&'static str, Effect)>,
    glitches: VecDeque<Glitch>,
    /// When the last click's request was sent, and when it ends.
    request: Option<(Instant, Instant)>,
    clicked: Vec<&'static str>,
}

impl AppState {
    /// The buttons that show now. Those of another view have other handles.
    fn buttons(&self) -> Vec<(Ref, &'static str)> {
        let view = self.views.iter().rposition(|(from, _)| *from <= Instant::now()).unwrap_or_default();
        let names = self.views[view].1.iter().enumerate();
        names.map(|(place, name)| (Ref((100 * view + place + 2) as u64), *name)).collect()
    }

    fn name_of(&self, element: Ref) -> Result<&'static str> {
        self.buttons().into_iter().find(|(handle, _)| *handle == element).map(|(_, name)| name).ok_or(Fault::Stale)
    }

    fn open_request(&self) -> Option<Task> {
        let (sent, ends) = self.request?;
        let name = "POST /save".to_owned();
        let task =
            Task { kind: TaskKind::Request, cause: Trigger::LastAction, age: sent.elapsed(), is_foreign: false, name };
        (Instant::now() < ends).then_some(task)
    }

    fn click(&mut self, name: &'static str) {
        self.clicked.push(name);
        let effect = self.effects.iter().find(|(button, _)| *button == name).map(|(_, effect)| effect.clone());
        let Effect { request_ms, views } = effect.unwrap_or_default();
        let after = |ms| Instant::now() + Duration::from_millis(ms);
        self.request = Some((Instant::now(), after(request_ms)));
        self.views.extend(views.into_iter().map(|(ms, buttons)| (after(ms), buttons)));
    }
}

/// The scripted application. All its sessions share one state, as they would share one server.
#[derive(Clone, Default)]
pub struct App {
    world: Arc<Mutex<AppState>>,
}

impl App {
    pub fn showing(buttons: &'static [&'static str]) -> Self {
        let app = Self::default();
        app.show(buttons);
        app
    }

    pub fn show(&self, buttons: &'static [&'static str]) {
        self.world.lock().views.push((Instant::now(), buttons));
    }

    pub fn on_click(self, button: &'static str, effect: Effect) -> Self {
        self.world.lock().effects.push((button, effect));
        self
    }

    /// Sets what becomes of the next attempts at a click, one entry for each.
    pub fn with_glitches(self, glitches: &[Glitch]) -> Self {
        self.world.lock().glitches.extend(glitches);
        self
    }

    /// The buttons that clicks have reached, in order.
    pub fn clicked(&self) -> Vec<&'static str> {
        self.world.lock().clicked.clone()
    }
}

fn unsupported<T>() -> Result<T> {
    Err(Fault::Unsupported("the scripted application has only buttons".to_owned()))
}

#[async_trait]
impl Adapter for App {
    fn capabilities(&self) -> Capabilities {
        Capabilities { kind: "fake", has_screen: true, can_be_restored: true, ..Capabilities::default() }
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        Ok(Box::new(self.clone()))
    }

    async fn stop(&self) {}
}

#[async_trait]
impl Surface for App {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn request(&mut self, _: &Call) -> Result<Response> {
        unsupported()
    }

    async fn changed(&mut self) {
        sleep(Duration::from_millis(100)).await;
    }

    async fn activity(&mut self) -> Result<Activity> {
        Ok(Activity { tasks: self.world.lock().open_request().into_iter().collect(), ..Activity::default() })
    }

    fn screen(&mut self) -> Result<&mut dyn Screen> {
        Ok(self)
    }
}

#[async_trait]
impl Screen for App {
    async fn page(&mut self) -> Result<Page> {
        Ok(Page { url: URL.to_owned(), ..Page::default() })
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        let names: Vec<&str> = self.world.lock().buttons().into_iter().map(|(_, name)| name).collect();
        Ok(vec![names.join(" ")])
    }

    async fn locate(&mut self, _: &[Candidate]) -> Result<Located> {
        let unfinished = self.world.lock().open_request().map(|_| Unfinished::Other);
        Ok(Located { url: URL.to_owned(), matches: Vec::new(), may_be_leaving: false, unfinished })
    }

    async fn tree(&mut self, _: Option<Ref>) -> Result<Tree> {
        let states = 1 << State::Shown as u32 | 1 << State::Block as u32;
        let mut nodes = vec![Node { handle: Some(Ref(1)), tag: "body".to_owned(), states, ..Node::default() }];
        for (handle, name) in self.world.lock().buttons() {
            nodes.push(Node {
                handle: Some(handle),
                parent: Some(0),
                tag: "button".to_owned(),
                role: "button".to_owned(),
                name: name.to_owned(),
                text: name.to_owned(),
                states,
                ..Node::default()
            });
        }
        Ok(Tree::new(URL.to_owned(), nodes))
    }

    async fn read(&mut self, element: Ref, _: &Probe) -> Result<Reading> {
        let text = vec![self.world.lock().name_of(element)?.to_owned()];
        Ok(Reading { text, visible: true, ..Reading::default() })
    }

    async fn act(&mut self, act: &Act) -> Result<Acted> {
        let Act::Click(crate::Click { target, .. }) = act else { return unsupported() };
        let name = self.world.lock().name_of(*target)?;
        let glitch = self.world.lock().glitches.pop_front();
        match glitch {
            Some(Glitch::Covered) => return Err(Fault::NotYet("covered by a veil".to_owned())),
            Some(Glitch::Replaced) => return Err(Fault::Stale),
            _ => self.world.lock().click(name),
        }
        match glitch {
            Some(Glitch::Unreported) => Err(Fault::Failed(FailureClass::Unknown, "it was never reported".to_owned())),
            Some(Glitch::Hangs) => std::future::pending().await,
            _ => Ok(Acted::Done),
        }
    }

    async fn picture(&mut self, _: Option<Ref>, _: &[String]) -> Result<Picture> {
        unsupported()
    }
}
