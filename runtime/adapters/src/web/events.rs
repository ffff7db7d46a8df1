//! What a browser reports of its own accord, in no protocol's words. Frames and requests go by the protocol's ids.

use serde_json::Value;

use super::protocol::{Context, Node};

pub(crate) enum BrowserEvent {
    /// The channel is new.
    Attached(Attached),
    WorkerStarted,
    /// A page has a worker whose requests the browser does not tell of.
    HiddenWorkerStarted,
    Detached,
    Crashed,

    ContextCreated {
        frame: String,
        context: Context,
        is_page_script: bool,
    },
    ContextDestroyed {
        id: String,
    },
    /// All script contexts of the channel have gone.
    ContextsCleared,
    /// The page script has called `yamReport` with this JSON.
    Reported(String),
    ConsoleError(String),
    Exception(String),

    /// The page has asked to go somewhere in this very frame.
    NavigationRequested {
        frame: String,
    },
    NavigationStarted {
        frame: String,
        url: String,
        kind: NavigationKind,
    },
    Navigated(NewDocument),
    NavigatedWithinDocument {
        frame: String,
        url: String,
    },
    /// The load event of the channel's documents.
    Loaded,
    StoppedLoading {
        frame: String,
    },
    FrameAttached {
        frame: String,
        parent: Option<String>,
    },
    FrameRemoved {
        frame: String,
    },

    /// A redirect is sent under the id of its first request.
    RequestSent(SentRequest),
    /// The headers of a response have come.
    Answered {
        request: String,
        frame: String,
        kind: RequestKind,
        status: u16,
    },
    RequestFinished {
        request: String,
    },
    /// A request has ended without its answer. One that was cancelled has no error.
    RequestFailed {
        request: String,
        error: Option<String>,
    },
    SocketOpened {
        id: String,
    },
    SocketMessageSent,

    /// A person has answered the dialog.
    DialogClosed {
        accepted: bool,
        text: String,
    },
    ChooserOpened(Node),
    /// The page has begun a drag. The value is the dragged data, in the form that the protocol takes back.
    DragStarted(Value),
    DownloadStarted {
        frame: String,
        id: String,
        name: String,
    },
    DownloadEnded {
        id: String,
        /// Its file in the browser's folder for downloads, or `None` if it broke off.
        file: Option<String>,
    },
}

pub(crate) struct Attached {
    pub kind: TargetKind,
    /// The id of the target's frame, or of the worker.
    pub id: String,
    pub url: String,
    pub parent_channel: String,
    pub parent_frame: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TargetKind {
    Tab,
    Frame,
    /// A page's own worker, before its first script. No script of Yam's may run in it yet.
    StartingWorker,
    /// A page's own worker, with the hooks in it.
    Worker,
    /// A shared worker or a service worker. It gets the session's settings, and what it does is not followed.
    BackgroundWorker,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NavigationKind {
    OtherDocument,
    SameDocument,
    /// Back or forward, within the document.
    SameDocumentInHistory,
}

pub(crate) struct NewDocument {
    pub frame: String,
    pub parent: Option<String>,
    pub url: String,
    pub origin: String,
    /// The id of the load, which is also that of its request.
    pub loader: String,
    /// The address that could not be loaded, if this is the browser's error page.
    pub unreachable: Option<String>,
}

pub(crate) struct SentRequest {
    pub id: String,
    pub frame: String,
    pub method: String,
    pub url: String,
    pub kind: RequestKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RequestKind {
    Document,
    Script,
    /// A worker's own script, whose end the page is never told of.
    WorkerScript,
    Stylesheet,
    /// A request that a script has sent.
    Fetch,
    Other,
}

impl TargetKind {
    pub(crate) fn has_a_document(self) -> bool {
        matches!(self, Self::Tab | Self::Frame)
    }
}

impl RequestKind {
    /// Whether it is a script or a style sheet, which the browser reads to its end by itself.
    pub(crate) fn is_asset(self) -> bool {
        matches!(self, Self::Script | Self::WorkerScript | Self::Stylesheet)
    }
}
