//! Keeps a session's [`World`] in step with the browser's events.

use std::collections::VecDeque;

use chromiumoxide::cdp::browser_protocol::fetch::FulfillRequestParams;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;
use yam_driver::{Gesture, Incident};
use yam_formats::plan::value::text_of;
use yam_formats::shortened;

use super::connection::{Connection, Error, Event};
use super::world::{Download, Navigation, Report, Request, SharedWorld, World, is_same_site};
use crate::chromium::script::WORLD_NAME;

/// How many console errors and failed requests are kept for a failure to show.
const EVIDENCE_KEPT: usize = 20;
/// Streams and abandoned requests never end, so the oldest make way.
const REQUESTS_KEPT: usize = 1000;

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
    message: String,
    default_prompt: String,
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

impl SharedWorld {
    pub(crate) fn hear(&self, connection: &Connection, event: &Event) {
        let session = event.session;
        let handle: fn(&mut World, &str, Fields) = match event.method {
            "Page.javascriptDialogOpening" if self.look(|world| world.is_driven_by_hand) => {
                |world, _, event| world.open_dialog = event.kind
            }
            "Page.javascriptDialogClosed" => |world, session, event| {
                let kind = std::mem::take(&mut world.open_dialog);
                let answered = Gesture::Answered {
                    accepted: event.result,
                    text: if kind == "prompt" { Some(event.user_input) } else { None },
                };
                world
                    .gestures
                    .extend(matches!(kind.as_str(), "confirm" | "prompt").then(|| (session.to_owned(), answered)));
            },
            "Page.javascriptDialogOpening" => return self.answer_dialog(connection, event),
            // Requests are paused only to give an origin an empty page, whose storage can then be read or written.
            "Fetch.requestPaused" => {
                let id = event.read::<Fields>().unwrap_or_default().request_id;
                return connection.tell(
                    session,
                    FulfillRequestParams { body: Some(String::new().into()), ..FulfillRequestParams::new(id, 200) },
                );
            }
            "Inspector.targetCrashed" => {
                connection.abandon(session, &Error::Crashed);
                |world, session, _| world.tabs.iter_mut().for_each(|tab| tab.has_crashed |= tab.session == session)
            }
            "Runtime.executionContextCreated" => context_created,
            "Runtime.executionContextDestroyed" => |world, _, event| {
                for frame in world.frames.values_mut() {
                    frame.script.take_if(|(id, _)| *id == event.execution_context_unique_id);
                    frame.context.take_if(|(id, _)| *id == event.execution_context_unique_id);
                }
            },
            "Runtime.executionContextsCleared" => |world, session, _| world.forget_contexts(session),
            "Runtime.bindingCalled" => page_script_reported,
            "Runtime.consoleAPICalled" => |world, _, event| {
                if matches!(event.kind.as_str(), "error" | "assert") {
                    keep(&mut world.console_errors, &event.args.iter().map(described).collect::<Vec<_>>().join(" "));
                }
            },
            "Runtime.exceptionThrown" => |world, _, event| {
                let thrown = exception(&event.exception_details);
                keep(&mut world.console_errors, &format!("Uncaught {thrown}"));
                keep_incident(world, "", Incident::Exception(shortened(&thrown, 2000)));
            },
            "Page.frameRequestedNavigation" => |world, _, event| {
                if event.disposition == "currentTab" && !world.frame(&event.frame_id).is_navigating() {
                    world.frame(&event.frame_id).navigation = Navigation::Requested(Instant::now());
                }
            },
            "Page.frameStartedNavigating" => |world, session, event| {
                // A page that leaves by itself has asked to first.
                let is_unasked = world.frame(&event.frame_id).navigation == Navigation::Idle
                    && event.navigation_type != "sameDocument";
                let has_a_page = world.frame(&event.frame_id).url.starts_with("http");
                if world.is_driven_by_hand && is_unasked && has_a_page && world.tab(&event.frame_id).is_some() {
                    world.gestures.push_back((session.to_owned(), Gesture::Went { url: event.url.clone() }));
                }
                if !event.navigation_type.ends_with("ameDocument") {
                    world.frame(&event.frame_id).navigation = Navigation::Started(event.url);
                }
            },
            "Page.frameAttached" => |world, _, event| world.frame(&event.frame_id).parent = event.parent_frame_id,
            "Page.frameNavigated" => navigated,
            "Page.loadEventFired" => |world, session, _| {
                for frame in world.frames.values_mut().filter(|frame| frame.session == session) {
                    frame.has_loaded = true;
                }
            },
            "Page.navigatedWithinDocument" => |world, _, event| {
                let frame = world.frame(&event.frame_id);
                (frame.url, frame.arrivals) = (event.url, frame.arrivals + 1);
                if let Navigation::Requested(_) = frame.navigation {
                    frame.navigation = Navigation::Idle;
                }
            },
            "Page.frameStoppedLoading" => |world, _, event| stop_navigating(world, &event.frame_id),
            "Page.frameDetached" => |world, _, event| {
                if event.reason != "swap" {
                    world.remove_frame(&event.frame_id);
                }
            },
            "Page.fileChooserOpened" => {
                |world, session, event| world.chooser = Some((session.to_owned(), event.backend_node_id))
            }
            "Input.dragIntercepted" => |world, _, event| world.drag = serde_json::from_value(event.data).ok(),
            "Network.requestWillBeSent" => request_sent,
            "Network.webSocketFrameSent" => |world, _, _| world.writes += 1,
            "Network.responseReceived" => response_received,
            "Network.loadingFinished" => |world, _, event| drop(end_request(world, &event.request_id)),
            "Network.loadingFailed" => request_failed,
            "Browser.downloadWillBegin" => |world, _, event| {
                if let Some(frame) = world.frames.get_mut(&event.frame_id) {
                    frame.navigation = Navigation::Idle;
                }
                if world.frames.contains_key(&event.frame_id) || world.tab(&event.frame_id).is_some() {
                    world.downloads.push(Download { id: event.guid, name: event.suggested_filename, outcome: None });
                }
            },
            "Browser.downloadProgress" => |world, _, event| {
                for download in world
                    .downloads
                    .iter_mut()
                    .filter(|download| download.id == event.guid && event.state != "inProgress")
                {
                    download.outcome = Some(event.state == "completed");
                }
            },
            _ => return,
        };
        if let Some(fields) = event.read() {
            self.change(|world| handle(world, session, fields));
        }
    }

    fn answer_dialog(&self, connection: &Connection, event: &Event) {
        let dialog: Fields = event.read().unwrap_or_default();
        let seen = self.dialogs.opened(&dialog.kind, &dialog.message);
        let prompt_text = seen.answer.and_then(|answer| answer.text).or(Some(dialog.default_prompt));
        connection.tell(event.session, HandleJavaScriptDialogParams { accept: seen.accepted, prompt_text });
        self.change(|_| ());
    }
}

fn keep(evidence: &mut VecDeque<String>, line: &str) {
    if evidence.len() == EVIDENCE_KEPT {
        evidence.pop_front();
    }
    evidence.push_back(shortened(line, 2000));
}

fn keep_incident(world: &mut World, frame: &str, incident: Incident) {
    let entry = (frame.to_owned(), incident);
    // An error page fails a step, so nothing may crowd it out.
    let has_room = world.incidents.len() < EVIDENCE_KEPT || matches!(entry.1, Incident::ErrorPage { .. });
    if has_room && !world.incidents.contains(&entry) {
        world.incidents.push_back(entry);
    }
}

fn page_script_reported(world: &mut World, session: &str, event: Fields) {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Message {
        Report(Report),
        LargePage { elements: u64 },
        Gesture(Gesture),
    }
    match serde_json::from_str(&event.payload) {
        Ok(Message::Report(report)) => world.reports.push(report),
        Ok(Message::LargePage { elements }) => world.large_page = Some(elements),
        Ok(Message::Gesture(gesture)) => world.gestures.push_back((session.to_owned(), gesture)),
        Err(_) => {}
    }
}

fn described(object: &Value) -> String {
    text_of(object.get("value").unwrap_or(&object["description"]))
}

/// What a script threw, without its stack.
pub(crate) fn exception(details: &Value) -> String {
    let thrown = details.get("exception").map_or_else(|| text_of(&details["text"]), described);
    thrown.split("\n    at ").next().unwrap_or_default().to_owned()
}

fn context_created(world: &mut World, session: &str, Fields { context, .. }: Fields) {
    let Some(frame_id) = context.aux_data["frameId"].as_str() else { return };
    world.documents += 1;
    let serial = world.documents;
    let frame = world.frame(frame_id);
    if context.name == WORLD_NAME {
        (frame.session, frame.script) = (session.to_owned(), Some((context.unique_id, serial)));
        frame.script_context = context.id.as_i64().unwrap_or_default();
    } else if context.aux_data["isDefault"] == true {
        frame.context = Some((context.unique_id, context.id.as_i64().unwrap_or_default()));
    }
}

fn navigated(world: &mut World, _: &str, Fields { frame: new, .. }: Fields) {
    let id = text_of(&new.id);
    world.requests.retain(|_, request| request.frame != id || request.kind == "Document");
    if new.security_origin.starts_with("http") && world.tab(&id).is_some() {
        world.unread_origins.insert(new.security_origin);
    }
    let frame = world.frame(&id);
    (frame.url, frame.loader, frame.unreachable) = (new.url + &new.url_fragment, new.loader_id, new.unreachable_url);
    (frame.navigation, frame.arrivals) = (Navigation::Idle, frame.arrivals + 1);
    frame.parent = new.parent_id.or(frame.parent.take());
    frame.has_loaded = false;
    frame.has_had_input = false;
    frame.late_scripts = 0;
}

fn stop_navigating(world: &mut World, frame: &str) {
    if let Some(frame) = world.frames.get_mut(frame).filter(|frame| matches!(frame.navigation, Navigation::Started(_)))
    {
        frame.navigation = Navigation::Idle;
    }
}

fn request_sent(world: &mut World, _: &str, event: Fields) {
    if world.requests.len() >= REQUESTS_KEPT {
        let oldest = world.requests.iter().min_by_key(|(_, request)| request.sent_at).map(|(id, _)| id.clone());
        world.requests.remove(&oldest.unwrap_or_default());
    }
    let (method, url) = (event.request.method, shortened(&event.request.url, 2000));
    let starts_a_worker = event.loader_id.is_empty() && event.kind == "Script";
    let request =
        Request { method, url, frame: event.frame_id, kind: event.kind, sent_at: Instant::now(), starts_a_worker };
    if request.is_write() {
        world.writes += 1;
    }
    // A document's request has the id of its load, and keeps it when it is redirected.
    if request.is_write() && request.kind == "Document" {
        world.posted_loads.insert(event.request_id.clone());
    } else {
        world.posted_loads.remove(&event.request_id);
    }
    if let Some(frame) = world.frames.get_mut(&request.frame) {
        let is_late_script = frame.has_loaded && request.kind == "Script" && !starts_a_worker;
        frame.late_scripts += u32::from(is_late_script && is_same_site(&frame.url, &request.url));
    }
    world.requests.insert(event.request_id, request);
}

fn end_request(world: &mut World, id: &str) -> Option<Request> {
    let request = world.requests.remove(id)?;
    world.loads_ended += u64::from(matches!(request.kind.as_str(), "Script" | "Stylesheet" | "Document"));
    Some(request)
}

fn response_received(world: &mut World, _: &str, event: Fields) {
    let status = event.response.status;
    if event.kind == "Document" {
        world.frame(&event.frame_id).status = status;
    }
    let Some(request) = world.requests.get(&event.request_id) else { return };
    let (method, url) = (request.method.clone(), request.url.clone());
    // The browser reads these to their end. A script may never read a body, and then its request never finishes.
    if !matches!(request.kind.as_str(), "Script" | "Stylesheet") {
        end_request(world, &event.request_id);
    }
    if status < 400 || url.ends_with("/favicon.ico") {
        return;
    }
    keep(&mut world.failed_requests, &format!("{method} {url} answered {status}"));
    if status >= 500 && event.kind == "Document" {
        keep_incident(world, &event.frame_id, Incident::ErrorPage { url, status });
    } else if status >= 500 {
        keep_incident(world, &event.frame_id, Incident::ServerError { method, url, status });
    }
}

fn request_failed(world: &mut World, _: &str, event: Fields) {
    let Some(request) = end_request(world, &event.request_id) else { return };
    if !event.canceled {
        keep(&mut world.failed_requests, &format!("{} {} failed: {}", request.method, request.url, event.error_text));
    }
}
