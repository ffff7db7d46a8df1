//! Reads DevTools events as [`BrowserEvent`]s.

use serde::Deserialize;
use serde_json::Value;
use yam_formats::plan::value::text_of;

use crate::connect::connection::Event;
use crate::web::events::{BrowserEvent, NavigationKind, NewDocument, RequestKind, SentRequest};
use crate::web::protocol::{Context, Node};

/// The name of the isolated world that the page script runs in.
pub(crate) const WORLD_NAME: &str = "yam";

/// The fields that Yam reads, of all the events that it hears.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    frame_id: String,
    parent_frame_id: Option<String>,
    loader_id: String,
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    payload: String,
    error_text: String,
    canceled: bool,
    result: bool,
    user_input: String,
    guid: String,
    suggested_filename: String,
    state: String,
    backend_node_id: i64,
    execution_context_unique_id: String,
    frame: Inner,
    context: Inner,
    request: Inner,
    response: Inner,
    exception_details: Value,
    args: Vec<Value>,
    data: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inner {
    id: Value,
    parent_id: Option<String>,
    unique_id: String,
    name: String,
    url: String,
    url_fragment: String,
    loader_id: String,
    security_origin: String,
    unreachable_url: Option<String>,
    method: String,
    status: u16,
    aux_data: Value,
}

/// Translates an event, or gives `None` if Yam has no use for it. Most are of no use, so the method is checked before
/// the fields are read.
pub(crate) fn decode(event: &Event) -> Option<BrowserEvent> {
    let fields = || event.read::<Fields>();
    Some(match event.method {
        "Inspector.targetCrashed" => BrowserEvent::Crashed,
        "Runtime.executionContextCreated" => context_created(fields()?.context)?,
        "Runtime.executionContextDestroyed" => {
            BrowserEvent::ContextDestroyed { id: fields()?.execution_context_unique_id }
        }
        "Runtime.executionContextsCleared" => BrowserEvent::ContextsCleared,
        "Runtime.bindingCalled" => BrowserEvent::Reported(fields()?.payload),
        "Runtime.consoleAPICalled" => {
            let call = fields().filter(|call| matches!(call.kind.as_str(), "error" | "assert"))?;
            BrowserEvent::ConsoleError(call.args.iter().map(described).collect::<Vec<_>>().join(" "))
        }
        "Runtime.exceptionThrown" => BrowserEvent::Exception(exception(&fields()?.exception_details)),

        "Page.frameRequestedNavigation" => {
            BrowserEvent::NavigationRequested { frame: fields().filter(|it| it.disposition == "currentTab")?.frame_id }
        }
        "Page.frameStartedNavigating" => navigation_started(fields()?),
        "Page.frameNavigated" => navigated(fields()?.frame),
        "Page.navigatedWithinDocument" => {
            let Fields { frame_id, url, .. } = fields()?;
            BrowserEvent::NavigatedWithinDocument { frame: frame_id, url }
        }
        "Page.loadEventFired" => BrowserEvent::Loaded,
        "Page.frameStoppedLoading" => BrowserEvent::StoppedLoading { frame: fields()?.frame_id },
        "Page.frameAttached" => {
            let Fields { frame_id, parent_frame_id, .. } = fields()?;
            BrowserEvent::FrameAttached { frame: frame_id, parent: parent_frame_id }
        }
        // A swapped frame has only moved to another process, so it does not count as removed.
        "Page.frameDetached" => {
            BrowserEvent::FrameRemoved { frame: fields().filter(|it| it.reason != "swap")?.frame_id }
        }

        "Network.requestWillBeSent" => {
            let sent = fields()?;
            let kind = request_kind(&sent);
            let Inner { method, url, .. } = sent.request;
            BrowserEvent::RequestSent(SentRequest { id: sent.request_id, frame: sent.frame_id, method, url, kind })
        }
        "Network.responseReceived" => {
            let answer = fields()?;
            let kind = request_kind(&answer);
            BrowserEvent::Answered {
                request: answer.request_id,
                frame: answer.frame_id,
                kind,
                status: answer.response.status,
            }
        }
        "Network.webSocketCreated" => BrowserEvent::SocketOpened { id: fields()?.request_id },
        "Network.loadingFinished" | "Network.webSocketClosed" => {
            BrowserEvent::RequestFinished { request: fields()?.request_id }
        }
        "Network.loadingFailed" => {
            let Fields { request_id, canceled, error_text, .. } = fields()?;
            BrowserEvent::RequestFailed { request: request_id, error: if canceled { None } else { Some(error_text) } }
        }
        "Network.webSocketFrameSent" => BrowserEvent::SocketMessageSent,

        "Page.javascriptDialogClosed" => {
            let Fields { result, user_input, .. } = fields()?;
            BrowserEvent::DialogClosed { accepted: result, text: user_input }
        }
        "Page.fileChooserOpened" => {
            let id = fields()?.backend_node_id.into();
            BrowserEvent::ChooserOpened(Node { channel: event.session.to_owned(), id, frame: None })
        }
        "Input.dragIntercepted" => BrowserEvent::DragStarted(fields()?.data),
        "Browser.downloadWillBegin" => {
            let Fields { frame_id, guid, suggested_filename, .. } = fields()?;
            BrowserEvent::DownloadStarted { frame: frame_id, id: guid, name: suggested_filename }
        }
        "Browser.downloadProgress" => {
            let Fields { guid, state, .. } = fields().filter(|it| it.state != "inProgress")?;
            BrowserEvent::DownloadEnded { file: (state == "completed").then(|| guid.clone()), id: guid }
        }
        _ => return None,
    })
}

fn described(object: &Value) -> String {
    text_of(object.get("value").unwrap_or(&object["description"]))
}

/// What a script threw, without its stack.
pub(crate) fn exception(details: &Value) -> String {
    let thrown = details.get("exception").map_or_else(|| text_of(&details["text"]), described);
    thrown.split("\n    at ").next().unwrap_or_default().to_owned()
}

/// The event for a new script context. Gives `None` for a worker's context, and for isolated worlds that are not Yam's.
fn context_created(created: Inner) -> Option<BrowserEvent> {
    let frame = created.aux_data["frameId"].as_str()?.to_owned();
    let is_page_script = created.name == WORLD_NAME;
    if !is_page_script && created.aux_data["isDefault"] != true {
        return None;
    }
    let context = Context { id: created.unique_id, number: created.id.as_i64().unwrap_or_default() };
    Some(BrowserEvent::ContextCreated { frame, context, is_page_script })
}

fn navigation_started(event: Fields) -> BrowserEvent {
    let kind = match event.navigation_type.as_str() {
        "sameDocument" => NavigationKind::SameDocument,
        "historySameDocument" => NavigationKind::SameDocumentInHistory,
        _ => NavigationKind::OtherDocument,
    };
    BrowserEvent::NavigationStarted { frame: event.frame_id, url: event.url, kind }
}

fn navigated(frame: Inner) -> BrowserEvent {
    BrowserEvent::Navigated(NewDocument {
        frame: text_of(&frame.id),
        parent: frame.parent_id,
        url: frame.url + &frame.url_fragment,
        origin: frame.security_origin,
        loader: frame.loader_id,
        unreachable: frame.unreachable_url,
    })
}

fn request_kind(event: &Fields) -> RequestKind {
    match event.kind.as_str() {
        "Document" => RequestKind::Document,
        "Script" if event.loader_id.is_empty() => RequestKind::WorkerScript,
        "Script" => RequestKind::Script,
        "Stylesheet" => RequestKind::Stylesheet,
        "XHR" | "Fetch" => RequestKind::Fetch,
        _ => RequestKind::Other,
    }
}
