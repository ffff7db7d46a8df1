//! WebDriver BiDi: its events, and its ways of writing values.

mod documents;
mod interception;
pub(super) mod network;
pub(super) mod permissions;
pub(super) mod router;
pub(super) mod scripts;
pub(super) mod values;

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::Value;

use crate::connect::connection::{BROWSER, Connection, RawCommand};
use crate::web::events::BrowserEvent;
use crate::web::protocol::Pending;
use crate::web::world::SharedWorld;

pub(super) trait Bidi {
    /// Sends the command now. The reply need not be awaited.
    fn call(&self, method: &'static str, parameters: Value) -> Pending<Value>;
}

impl Bidi for Connection {
    fn call(&self, method: &'static str, parameters: Value) -> Pending<Value> {
        self.ask_for(BROWSER, RawCommand(method, parameters)).boxed()
    }
}

/// What the events of one user context go to. Each of its tabs and frames is a channel, under its own id.
#[derive(Clone)]
pub(super) struct Owner {
    pub user_context: String,
    pub world: Arc<SharedWorld>,
    pub notes: Arc<Mutex<Notes>>,
}

/// What later events and commands need to know of earlier events.
#[derive(Default)]
pub(super) struct Notes {
    /// The id of each frame's latest load.
    pub loads: HashMap<String, String>,
    /// The latest load that turned out to be a download.
    pub download: String,
    /// The first request for each style sheet, image and font, by its address.
    pub files: HashMap<String, String>,
    /// The requests whose end the interceptor wants to hear of, by its ids for them.
    watched: HashMap<String, interception::Watched>,
}

impl Owner {
    fn apply(&self, channel: &str, event: BrowserEvent) {
        self.world.change(|world| world.apply(channel, event));
    }
}
