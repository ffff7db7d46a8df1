//! What the browser's events have said about one session: its tabs, frames, navigations and requests.

mod reducer;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;
use yam_driver::{BrowserSettings, DialogSeen, Dialogs, Fault, Gesture, History, Incident, Ref};
use yam_formats::config::request::Method;

use super::events::{RequestKind, TargetKind};
use super::footprint::Footprint;
use super::protocol::{Context, Node, Realm};

/// How long a requested navigation may take to start. The browser never starts some, such as a `mailto:` link's.
const UNSTARTED_NAVIGATION: Duration = Duration::from_secs(1);

pub(crate) struct SharedWorld {
    state: watch::Sender<World>,
    settings: Mutex<BrowserSettings>,
    pub footprint: Mutex<Footprint>,
    pub dialogs: Dialogs,
    /// The size of new tabs. `None` leaves a person's own window as it is.
    pub viewport: Option<[u32; 2]>,
}

impl SharedWorld {
    pub(crate) fn new(viewport: Option<[u32; 2]>) -> Self {
        Self {
            state: watch::Sender::default(),
            settings: Mutex::default(),
            footprint: Mutex::default(),
            dialogs: Dialogs::default(),
            viewport,
        }
    }

    pub(crate) fn settings(&self) -> BrowserSettings {
        self.settings.lock().clone()
    }

    pub(crate) fn history(&self) -> Option<History> {
        self.settings.lock().history.clone()
    }

    /// Sets what new tabs, frames and workers start with, and gives what that was before.
    pub(crate) fn replace_settings(&self, settings: BrowserSettings) -> BrowserSettings {
        std::mem::replace(&mut self.settings.lock(), settings)
    }

    pub(crate) fn look<T>(&self, look: impl FnOnce(&World) -> T) -> T {
        look(&self.state.borrow())
    }

    pub(crate) fn change<T: Default>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let mut outcome = T::default();
        self.state.send_modify(|world| outcome = change(world));
        outcome
    }

    /// How to answer a dialog that has just opened. `None` leaves it to the person who is using the application.
    pub(crate) fn dialog_opened(&self, kind: &str, message: &str) -> Option<DialogSeen> {
        if self.look(|world| world.is_driven_by_hand) {
            self.change(|world| world.open_dialog = kind.to_owned());
            return None;
        }
        let seen = self.dialogs.opened(kind, message);
        // Wakes the waiters, since they look at the dialogs too.
        self.change(|_| ());
        Some(seen)
    }

    /// Waits until `look` finds something. It looks again on every event, and now and then for what merely expires.
    pub(crate) async fn until<T>(&self, look: impl Fn(&World) -> Option<T>) -> T {
        let mut changes = self.state.subscribe();
        loop {
            if let Some(found) = look(&changes.borrow_and_update()) {
                return found;
            }
            let _ = tokio::time::timeout(UNSTARTED_NAVIGATION / 10, changes.changed()).await;
        }
    }
}

#[derive(Default)]
pub(crate) struct World {
    /// All tabs in the order in which they opened, including closed ones.
    pub tabs: Vec<Tab>,
    pub frames: HashMap<String, Frame>,
    /// Each channel's tab.
    pub tab_of: HashMap<String, String>,
    /// What each channel leads to.
    pub channels: BTreeMap<String, TargetKind>,
    /// The channels whose requests are all answered with nothing, so that an origin's storage can be reached.
    pub channels_with_empty_pages: BTreeSet<String>,
    pub requests: HashMap<String, Request>,
    /// The requests and sockets of the current page on which more may come.
    pub open_streams: BTreeSet<String>,
    /// Rises whenever a script or a frame has finished loading.
    pub loads_ended: u64,
    /// The incidents, each with the frame that it happened in.
    pub incidents: VecDeque<(String, Incident)>,
    /// How many elements the page has, if a look at a very large one is in flight.
    pub large_page: Option<u64>,
    pub reports: Vec<GuardReport>,
    /// What the page has begun to drag.
    pub drag: Option<Value>,
    /// The input whose file chooser opened.
    pub chooser: Option<Node>,
    pub downloads: Vec<Download>,
    pub console_errors: VecDeque<String>,
    pub failed_requests: VecDeque<String>,
    /// Origins that have been open since their storage was last read.
    pub unread_origins: BTreeSet<String>,
    pub documents: u64,
    /// How many requests that change something, and messages on a WebSocket, have been sent.
    pub writes: u64,
    /// The loads whose document is the answer to a POST.
    pub posted_loads: BTreeSet<String>,
    /// What a person has done, each with the channel that it was done in.
    pub gestures: VecDeque<(String, Gesture)>,
    /// A person is using the application, so dialogs are theirs to answer.
    pub is_driven_by_hand: bool,
    /// The kind of the dialog that is waiting for the person's answer.
    pub open_dialog: String,
    /// Another session is expected after this one.
    pub has_a_successor: bool,
    pub has_a_hidden_worker: bool,
    pub is_gone: bool,
}

pub(crate) struct Tab {
    /// The tab's id, which is also that of its main frame.
    pub id: String,
    pub channel: String,
    pub opened_at: Instant,
    pub is_closed: bool,
    pub has_crashed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub channel: String,
    pub url: String,
    /// The isolated world that runs the page script.
    pub script: Option<Context>,
    /// The number of the frame's document, unique within the session.
    pub document: u64,
    /// The frame around it, and its own element there once that has been looked up.
    pub parent: Option<String>,
    pub element: Option<Ref>,
    /// A person could not see the frame. This is set only on the copy that a call is made with.
    pub is_hidden: bool,
    /// The document whose closed shadow roots have been looked for.
    pub searched_document: u64,
    pub has_loaded: bool,
    /// The site's own scripts that it asked for after it had loaded.
    pub late_scripts: u32,
    pub has_had_input: bool,
    /// The page's own world.
    pub context: Option<Context>,
    pub navigation: Navigation,
    /// Rises with every navigation that ends, within the document or not.
    pub arrivals: u64,
    /// The load that brought its document.
    pub loader: String,
    /// The HTTP status of its latest load.
    pub status: u16,
    /// The address that it failed to load, if it shows the browser's error page.
    pub unreachable: Option<String>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Navigation {
    #[default]
    Idle,
    Requested(Instant),
    /// The load of this address has begun.
    Started(String),
}

impl Frame {
    pub(crate) fn script_realm(&self) -> Result<Realm, Fault> {
        Ok(Realm { channel: self.channel.clone(), context: Some(self.script.clone().ok_or(Fault::Stale)?) })
    }

    pub(crate) fn page_realm(&self) -> Result<Realm, Fault> {
        Ok(Realm { channel: self.channel.clone(), context: Some(self.context.clone().ok_or(Fault::Stale)?) })
    }

    pub(crate) fn is_navigating(&self) -> bool {
        match &self.navigation {
            Navigation::Idle => false,
            Navigation::Requested(at) => at.elapsed() < UNSTARTED_NAVIGATION,
            Navigation::Started(_) => true,
        }
    }
}

pub(crate) struct Request {
    pub method: String,
    pub url: String,
    pub frame: String,
    pub kind: RequestKind,
    pub sent_at: Instant,
}

/// Whether two addresses are of one site, as `example.com` and `api.example.com` are. One with no host, such as a
/// blank frame's, is of any site.
pub(crate) fn is_same_site(first: &str, second: &str) -> bool {
    let site_of = |address: &str| {
        let url = url::Url::parse(address).ok()?;
        let host = url.host_str()?;
        Some(url.domain().and_then(psl::domain_str).unwrap_or(host).to_owned())
    };
    site_of(first).zip(site_of(second)).is_none_or(|(first, second)| first == second)
}

impl Request {
    pub(crate) fn is_write(&self) -> bool {
        !Method::parse(&self.method).is_some_and(Method::only_reads)
    }
}

/// What the page script's guard made of some input.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct GuardReport {
    /// The token of the action that sent the input, or 0 if none had announced it.
    pub token: u64,
    pub verdict: GuardOutcome,
    /// The input went to a link or a form.
    #[serde(default, rename = "mayNavigate")]
    pub may_navigate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum GuardOutcome {
    Hit,
    Miss,
    /// The input began on the element and then went elsewhere.
    Interrupted,
}

#[derive(Clone)]
pub(crate) struct Download {
    pub id: String,
    pub name: String,
    pub has_ended: bool,
    /// Its file in the browser's folder for downloads, once it is complete.
    pub file: Option<String>,
}

impl World {
    pub(crate) fn frame(&mut self, id: &str) -> &mut Frame {
        self.frames.entry(id.to_owned()).or_default()
    }

    pub(crate) fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().rfind(|tab| tab.id == id)
    }

    /// The channels of the page's own workers.
    pub(crate) fn workers(&self) -> impl Iterator<Item = &String> {
        self.channels.iter().filter(|(_, kind)| **kind == TargetKind::Worker).map(|(channel, _)| channel)
    }

    /// The frames of a tab that the page script runs in.
    pub(crate) fn frames_of(&self, tab: &str) -> Vec<String> {
        let is_in_tab =
            |frame: &Frame| frame.script.is_some() && self.tab_of.get(&frame.channel).is_some_and(|other| other == tab);
        self.frames.iter().filter(|(_, frame)| is_in_tab(frame)).map(|(id, _)| id.clone()).collect()
    }
}
