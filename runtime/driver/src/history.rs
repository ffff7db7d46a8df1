//! The latest of what a session's pages have logged and requested.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use yam_formats::{Time, shortened};

#[derive(Clone, Debug)]
pub struct ConsoleMessage {
    pub at: Time,
    /// `error`, `warning`, `info`, `log` or `debug`.
    pub level: String,
    pub text: String,
    /// The calls that led to it, innermost first.
    pub stack: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct LoggedRequest {
    /// The adapter's id. The hops of a redirect share one.
    pub id: String,
    pub at: Time,
    pub method: String,
    pub url: String,
    /// It is a page's load or a script's call, and not for an image or the like.
    pub is_call: bool,
    /// It loads a page or a frame.
    pub is_load: bool,
    pub content_type: Option<String>,
    pub body: Option<String>,
    pub status: Option<u16>,
    pub response_body: Option<String>,
    /// Why it ended without its answer.
    pub failure: Option<String>,
    pub ended_at: Option<Time>,
}

/// Its clones share one history, which an adapter writes as things happen.
#[derive(Clone, Default)]
pub struct History(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    console: VecDeque<ConsoleMessage>,
    calls: VecDeque<LoggedRequest>,
    /// Kept apart, so that a page with many images does not crowd its calls out.
    other_requests: VecDeque<LoggedRequest>,
    has_forgotten_requests: bool,
    /// How many more than usual are kept of each kind.
    extra_room: usize,
}

/// Says whether the oldest item had to go.
fn keep<T>(latest: &mut VecDeque<T>, item: T, extra_room: usize) -> bool {
    latest.push_back(item);
    latest.len() > History::MOST_KEPT + extra_room && latest.pop_front().is_some()
}

impl History {
    /// How many of each kind are kept.
    pub const MOST_KEPT: usize = 500;
    /// In characters. A longer body is cut.
    pub const LONGEST_BODY: usize = 32_000;
    const LONGEST_MESSAGE: usize = 4000;

    pub fn keeping(most: usize) -> Self {
        Self(Arc::new(Mutex::new(Entries { extra_room: most.saturating_sub(Self::MOST_KEPT), ..Entries::default() })))
    }

    pub fn note_message(&self, message: ConsoleMessage) {
        let text = shortened(&message.text, Self::LONGEST_MESSAGE);
        let entries = &mut *self.0.lock();
        keep(&mut entries.console, ConsoleMessage { text, ..message }, entries.extra_room);
    }

    pub fn note_request(&self, request: LoggedRequest) {
        let entries = &mut *self.0.lock();
        let list = if request.is_call { &mut entries.calls } else { &mut entries.other_requests };
        entries.has_forgotten_requests |= keep(list, request, entries.extra_room);
    }

    /// Changes the latest request with that id, if it is still kept.
    pub fn amend<T>(&self, id: &str, change: impl FnOnce(&mut LoggedRequest) -> T) -> Option<T> {
        let entries = &mut *self.0.lock();
        entries.other_requests.iter_mut().chain(&mut entries.calls).rfind(|request| request.id == id).map(change)
    }

    /// Oldest first.
    pub fn console(&self) -> Vec<ConsoleMessage> {
        self.0.lock().console.iter().cloned().collect()
    }

    /// Oldest first.
    pub fn requests(&self) -> Vec<LoggedRequest> {
        let entries = self.0.lock();
        let mut requests: Vec<_> = entries.calls.iter().chain(&entries.other_requests).cloned().collect();
        requests.sort_by_key(|request| request.at);
        requests
    }

    pub fn has_forgotten_requests(&self) -> bool {
        self.0.lock().has_forgotten_requests
    }
}
