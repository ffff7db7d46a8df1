//! Reads the events about tabs, frames, their documents and their scripts as [`BrowserEvent`]s.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;
use yam_formats::plan::value::text_of;

use super::scripts::{self, NEWS_CHANNEL};
use super::{Bidi, Owner};
use crate::connect::connection::Connection;
use crate::web::console::message;
use crate::web::events::{Attached, BrowserEvent, NavigationKind, NewDocument, TargetKind};
use crate::web::protocol::{Context, Error, Node};
use crate::web::world::World;

/// What the scripts in `preload/` tell of, since BiDi does so late or not at all.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum News {
    PageScriptStarted(i64),
    HooksStarted(i64),
    Leaving,
    MovedTo(String),
    DragStarted,
    WorkerStarted,
    HiddenWorkerStarted,
    SocketOpened(String),
    SocketClosed(String),
    SocketMessageSent,
}

pub(super) fn attach(owner: &Owner, connection: &Connection, created: &Value) {
    let id = text_of(&created["context"]);
    let parent = created["parent"].as_str().map(str::to_owned);
    if parent.is_none() {
        // A tab's first, blank document may be older than the scripts that are meant for every document.
        scripts::start_in(connection, &id);
    }
    let attached = Attached {
        kind: if parent.is_some() { TargetKind::Frame } else { TargetKind::Tab },
        id: id.clone(),
        url: text_of(&created["url"]),
        parent_channel: parent.clone().unwrap_or_default(),
        parent_frame: parent,
    };
    owner.apply(&id, BrowserEvent::Attached(attached));
}

pub(super) fn forget_realm(owner: &Owner, realm: &str) {
    owner.apply("", BrowserEvent::ContextDestroyed { id: realm.to_owned() });
    // The channel of its workers, if it had any.
    owner.apply(realm, BrowserEvent::Detached);
}

pub(super) fn hear(owner: &Owner, connection: &Connection, id: &str, method: &str, event: &Value) {
    let text = |name: &str| text_of(&event[name]);
    let frame = id.to_owned();
    let decoded = match method {
        "browsingContext.contextDestroyed" => return detach(owner, connection, event),
        "browsingContext.navigationStarted" => {
            owner.notes.lock().loads.insert(frame.clone(), text("navigation"));
            BrowserEvent::NavigationStarted { frame, url: text("url"), kind: NavigationKind::OtherDocument }
        }
        "browsingContext.navigationCommitted" => {
            // A document that takes over its frame's first world starts no script of its own.
            if owner.world.look(|world| world.frames.get(id).is_some_and(|frame| frame.script.is_none())) {
                scripts::start_in(connection, id);
            }
            committed(frame, text("navigation"), text("url"))
        }
        "browsingContext.navigationFailed" => return stop_load(owner, id, &text("navigation")),
        "browsingContext.load" => BrowserEvent::Loaded,
        "browsingContext.userPromptOpened" => return answer_dialog(owner, connection, event),
        "browsingContext.userPromptClosed" => {
            let text = event["userText"].as_str().unwrap_or_default().to_owned();
            BrowserEvent::DialogClosed { accepted: event["accepted"] == true, text }
        }
        "browsingContext.downloadWillBegin" => {
            owner.notes.lock().download = text("navigation");
            BrowserEvent::DownloadStarted { frame, id: text("url"), name: text("suggestedFilename") }
        }
        "browsingContext.downloadEnd" => {
            BrowserEvent::DownloadEnded { id: text("url"), file: event["filepath"].as_str().map(str::to_owned) }
        }
        "input.fileDialogOpened" => {
            BrowserEvent::ChooserOpened(Node { channel: frame, id: event["element"]["sharedId"].clone(), frame: None })
        }
        "log.entryAdded" => return logged(owner, id, event),
        "script.message" if event["channel"] == NEWS_CHANNEL => {
            let Ok(news) = serde_json::from_str(&text_of(&event["data"]["value"])) else { return };
            return hear_news(owner, id, text_of(&event["source"]["realm"]), news);
        }
        "script.message" => BrowserEvent::Reported(text_of(&event["data"]["value"])),
        _ => return,
    };
    owner.apply(id, decoded);
}

/// One event stands for a frame and all the frames inside it.
fn detach(owner: &Owner, connection: &Connection, destroyed: &Value) {
    for inner in destroyed["children"].as_array().into_iter().flatten() {
        detach(owner, connection, inner);
    }
    let id = text_of(&destroyed["context"]);
    let frame = owner.world.look(|world| world.frames.get(&id).cloned()).unwrap_or_default();
    owner.notes.lock().loads.remove(&id);
    owner.apply(&id, BrowserEvent::Detached);
    owner.apply(&id, BrowserEvent::FrameRemoved { frame: id.clone() });
    for realm in [frame.script, frame.context].into_iter().flatten() {
        connection.abandon(&realm.id, &Error::Detached);
    }
}

/// Ends a load that brings no page, unless another has begun since.
pub(super) fn stop_load(owner: &Owner, frame: &str, load: &str) {
    if owner.notes.lock().loads.get(frame).is_some_and(|latest| latest == load) {
        owner.apply(frame, BrowserEvent::StoppedLoading { frame: frame.to_owned() });
    }
}

fn committed(frame: String, loader: String, url: String) -> BrowserEvent {
    let parsed = Url::parse(&url).ok();
    let own_page = parsed.as_ref().filter(|url| url.scheme() == "about");
    if own_page.is_some_and(|page| page.path().ends_with("crashed")) {
        return BrowserEvent::Crashed;
    }
    // Firefox's error pages have the address that failed in their query.
    let unreachable = own_page.and_then(|page| page.query_pairs().find(|(name, _)| name == "u"));
    BrowserEvent::Navigated(NewDocument {
        unreachable: unreachable.map(|(_, address)| address.into_owned()),
        origin: parsed.as_ref().map(|url| url.origin().ascii_serialization()).unwrap_or_default(),
        parent: None,
        frame,
        url,
        loader,
    })
}

fn answer_dialog(owner: &Owner, connection: &Connection, dialog: &Value) {
    let Some(seen) = owner.world.dialog_opened(&text_of(&dialog["type"]), &text_of(&dialog["message"])) else { return };
    let text = seen.answer.and_then(|answer| answer.text);
    let text = text.as_deref().or(dialog["defaultValue"].as_str()).unwrap_or_default();
    let answer = json!({"context": dialog["context"], "accept": seen.accepted, "userText": text});
    drop(connection.call("browsingContext.handleUserPrompt", answer));
}

fn logged(owner: &Owner, frame: &str, entry: &Value) {
    let text = text_of(&entry["text"]);
    let is_uncaught = entry["type"] == "javascript";
    if let Some(history) = owner.world.history() {
        let level = match entry["level"].as_str().unwrap_or_default() {
            "warn" => "warning",
            "info" if entry["method"] != "info" => "log",
            level => level,
        };
        let line = if is_uncaught { format!("Uncaught {text}") } else { text.clone() };
        history.note_message(message(level, line, &entry["stackTrace"]));
    }
    if entry["level"] == "error" {
        owner.apply(frame, if is_uncaught { BrowserEvent::Exception(text) } else { BrowserEvent::ConsoleError(text) });
    }
}

fn hear_news(owner: &Owner, id: &str, realm: String, news: News) {
    let frame = id.to_owned();
    let is_known = |world: &World| {
        world.frames.get(id).is_some_and(|it| it.script.iter().chain(&it.context).any(|known| known.id == realm))
    };
    let event = match news {
        News::PageScriptStarted(_) | News::HooksStarted(_) if owner.world.look(is_known) => return,
        News::PageScriptStarted(number) | News::HooksStarted(number) => BrowserEvent::ContextCreated {
            frame,
            context: Context { id: realm, number },
            is_page_script: matches!(news, News::PageScriptStarted(_)),
        },
        News::Leaving => BrowserEvent::NavigationRequested { frame },
        News::MovedTo(url) => BrowserEvent::NavigatedWithinDocument { frame, url },
        News::HiddenWorkerStarted => BrowserEvent::HiddenWorkerStarted,
        News::DragStarted => BrowserEvent::DragStarted(Value::Null),
        News::SocketOpened(id) => BrowserEvent::SocketOpened { id },
        News::SocketClosed(request) => BrowserEvent::RequestFinished { request },
        News::SocketMessageSent => BrowserEvent::SocketMessageSent,
        News::WorkerStarted => {
            // No script of Yam's can run in a worker, so one channel stands for all of a document's, until it goes.
            let kind = TargetKind::BackgroundWorker;
            let worker =
                Attached { kind, id: realm.clone(), url: String::new(), parent_channel: frame, parent_frame: None };
            return owner.apply(&realm, BrowserEvent::Attached(worker));
        }
    };
    owner.apply(id, event);
}
