//! What a browser must be able to do. Each method is one plain request, with no waiting or retrying of its own.
//!
//! A *channel* is where the requests for a frame or a worker go. Several frames may share one.
//!
//! A reply must come after all the events that the browser sent before it. So once a call has been answered, the
//! [`World`](super::world::World) knows of every request and navigation that the page had begun by then.

use std::path::Path;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yam_driver::{BrowserSettings, Button, Capabilities, Fault, Ref, Result};
use yam_formats::run::FailureClass;
use yam_formats::run::storage::Cookie;

use super::keys::{Key, Modifiers};
use super::session::WebSession;
use super::world::Frame;
use crate::connect::lease::Lease;

/// One isolated session in a browser.
pub(crate) trait Protocol:
    Tabs + Navigation + Scripts + Elements + Input + Files + Storage + Settings + Send + Sync
{
    fn capabilities(&self) -> Capabilities;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Error {
    /// The browser answered with this error.
    Refused(String),
    /// A script threw this.
    Threw(String),
    /// The document went away before it answered.
    DocumentGone,
    /// The tab or frame went away before it answered.
    Detached,
    Crashed,
    BrowserGone,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(message) => Self::Failed(FailureClass::Unknown, format!("the browser refused: {message}")),
            Error::Threw(thrown) => {
                Self::Failed(FailureClass::Unknown, format!("the page could not be read: {thrown}"))
            }
            Error::DocumentGone => Self::Stale,
            Error::Detached => Self::Failed(FailureClass::Infrastructure, "the tab was closed".to_owned()),
            Error::Crashed => Self::Closed("the tab crashed".to_owned()),
            Error::BrowserGone => Self::Closed("the browser has gone: it crashed, or was closed".to_owned()),
        }
    }
}

impl Error {
    /// The fault for a request that only reads: if its frame has gone, it can be made again.
    pub(crate) fn stale_if_lost(self) -> Fault {
        if self == Self::Detached { Fault::Stale } else { self.into() }
    }
}

pub(crate) type Reply<T> = std::result::Result<T, Error>;

/// The reply to a request that has been sent already, so that several can be on their way together.
pub(crate) type Pending<T> = BoxFuture<'static, Reply<T>>;

#[async_trait]
pub(crate) trait Tabs {
    /// Opens a blank tab, and gives the id of its main frame.
    async fn open_tab(&self) -> Reply<String>;

    fn close_tab(&self, tab: &str) -> Pending<()>;

    fn bring_to_front(&self, channel: &str);

    async fn set_viewport(&self, channel: &str, size: [u32; 2]) -> Reply<()>;

    /// Makes a visible window large enough to show the whole viewport.
    async fn fit_window(&self, tab: &str, size: [u32; 2]);

    /// The view, or the part of the page in `[x, y, width, height]`, as a PNG.
    async fn screenshot(&self, channel: &str, area: Option<[f64; 4]>, is_beyond_the_view: bool) -> Reply<Vec<u8>>;

    /// Opens another isolated session in the same browser.
    async fn open_another_session(&self) -> Result<WebSession>;

    /// Ends the session, whose open tabs these are. It `is_midway` if a key or a button is still down.
    async fn close(&self, tabs: &[String], is_midway: bool);

    /// Why the browser has gone, where that is known.
    fn loss(&self) -> Option<String>;
}

/// How the browser has taken a new address.
pub(crate) enum Departure {
    Loading,
    /// Only the fragment differs, so nothing loads.
    SameDocument,
    Download,
    /// No connection could be made.
    Refused,
    /// The server's certificate cannot be verified, for this reason.
    Untrusted(String),
    /// The server wants a name and a password, and has not been given the right ones.
    Unauthorized,
    /// The load failed, for this reason. The server may still have answered, with an error or with no content.
    Failed(String),
}

#[async_trait]
pub(crate) trait Navigation {
    /// Starts loading the address. Returns once the server has answered, and before the page has loaded.
    async fn navigate(&self, channel: &str, url: &str) -> Reply<Departure>;

    async fn reload(&self, channel: &str) -> Reply<()>;

    /// Goes back for -1 and forward for 1. False if there is no page there.
    async fn step_through_history(&self, channel: &str, step: isize) -> Reply<bool>;

    fn forget_history(&self, channel: &str);

    async fn stop_loading(&self, channel: &str) -> Reply<()>;
}

/// Where scripts run: one world of a document, or a worker.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Realm {
    pub channel: String,
    /// `None` means the channel's default context: a worker's, or that of a tab's page.
    pub context: Option<Context>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Context {
    pub id: String,
    /// A second id, for a protocol that needs one.
    pub number: i64,
}

/// Runs scripts. Their promises are awaited, and their results come back as JSON.
#[async_trait]
pub(crate) trait Scripts {
    fn evaluate(&self, realm: &Realm, expression: String) -> Pending<Value>;

    fn call(&self, realm: &Realm, function: String, argument: String) -> Pending<Value>;

    /// Calls a function as if a person had set it off, with the values and then the element as its arguments.
    async fn call_as_user(
        &self,
        realm: &Realm,
        function: String,
        values: Vec<Value>,
        element: Option<Node>,
    ) -> Reply<Value>;

    async fn compiles(&self, channel: &str, source: String) -> Reply<bool>;

    /// Ends the script that is running, or else the browser.
    async fn terminate(&self, channel: &str) -> Reply<()>;

    /// Where a script can take apart the values that the page has stored.
    fn realm_for_data(&self, frame: &Frame) -> Result<Realm> {
        frame.script_realm()
    }
}

/// An element as the protocol knows it.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub channel: String,
    pub id: Value,
    /// The frame that it holds, if it is an `iframe`.
    pub frame: Option<String>,
}

/// What the page script cannot find out by itself. `script` is its realm.
#[async_trait]
pub(crate) trait Elements {
    async fn node_of(&self, script: &Realm, element: Ref) -> Reply<Node>;

    /// The element that holds the frame, in the document around it.
    async fn owner_of_frame(&self, script: &Realm, frame: &str) -> Reply<Ref>;

    /// Gives the page script the closed shadow roots that it does not know, and says how many there were.
    async fn adopt_closed_roots(&self, script: &Realm) -> Reply<usize>;

    /// How many event listeners the document and all its elements have.
    async fn count_listeners(&self, page: &Realm) -> Reply<usize>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(crate) enum InputEvent {
    Mouse(MouseEvent),
    /// A finger goes down at the point, or is lifted.
    Touch(Option<Point>),
    /// A key goes down or up. `held` includes the key itself while it is down.
    Key {
        key: Key,
        is_down: bool,
        held: Modifiers,
    },
    /// Text that no key types.
    Text(String),
    /// A new line, without what the Enter key does besides.
    LineBreak,
}

pub(crate) struct MouseEvent {
    pub change: MouseChange,
    pub at: Point,
    /// The button that is down after this event.
    pub held: Option<Button>,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy)]
pub(crate) enum MouseChange {
    Move,
    /// A button goes down. The number counts its click: 2 in the second half of a double click.
    Press(Button, u8),
    Release(Button, u8),
}

#[derive(Clone, Copy)]
pub(crate) enum DragPhase {
    Enter,
    Over,
    Drop,
    Cancel,
}

pub(crate) enum Dragged<'a> {
    /// What the page began to drag, as the protocol reported it.
    FromThePage(&'a Value),
    Files(&'a [String]),
}

#[async_trait]
pub(crate) trait Input {
    /// Sends the events together and in order. The reply comes when the page has had them all.
    fn send(&self, channel: &str, events: Vec<InputEvent>) -> Pending<()>;

    /// Whether the mouse reaches every frame through its tab's channel, in the tab's coordinates.
    fn points_through_tabs(&self) -> bool {
        false
    }

    /// While on, an HTML drag is reported as an event, and the browser leaves the rest of it to [`drag`](Self::drag).
    fn intercept_drags(&self, channel: &str, is_on: bool) -> Pending<()>;

    async fn drag(&self, channel: &str, phase: DragPhase, at: Point, dragged: &Dragged, held: Modifiers) -> Reply<()>;
}

/// Uploads and downloads. The browser may run on another machine, with another disk.
#[async_trait]
pub(crate) trait Files {
    /// The Grid's session, if the browser is on another machine.
    fn lease(&self) -> Option<&Lease>;

    async fn set_files(&self, input: &Node, paths: Vec<String>) -> Reply<()>;

    /// While on, a file chooser is reported as an event and does not open.
    fn intercept_choosers(&self, channel: &str, is_on: bool) -> Pending<()>;

    /// Has downloads saved. Gives the browser's folder for them, which may stand in for `folder`.
    async fn save_downloads(&self, folder: &Path) -> Result<String>;

    fn stop_saving_downloads(&self);

    /// A style sheet, an image or a font that the frame has loaded, if the browser still has it. No request is sent.
    async fn loaded_file(&self, channel: &str, frame: &str, address: &str) -> Option<Vec<u8>>;

    /// Reads a file on the browser's machine, as base64. `script` is the realm of any page script.
    async fn fetch(&self, script: &Realm, path: &Path) -> Reply<Value>;
}

#[async_trait]
pub(crate) trait Storage {
    async fn cookies(&self) -> Reply<Vec<Cookie>>;

    async fn set_cookies(&self, cookies: &[Cookie]) -> Reply<()>;

    async fn clear_cookies(&self) -> Reply<()>;

    /// While on, every request of the tab is answered with nothing and never leaves the browser.
    fn serve_empty_pages(&self, channel: &str, is_on: bool) -> Pending<()>;
}

#[async_trait]
pub(crate) trait Settings {
    /// Takes all of the session's channels from the old settings to those that the world now has.
    async fn apply_settings(&self, old: &BrowserSettings) -> Reply<()>;
}
