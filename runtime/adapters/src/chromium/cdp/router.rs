//! Hands each new tab and frame to the session that owns it, and each event to that session's world.

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::emulation::SetFocusEmulationEnabledParams;
use chromiumoxide::cdp::browser_protocol::page;
use chromiumoxide::cdp::browser_protocol::target::{
    DetachFromTargetParams, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use chromiumoxide::cdp::js_protocol::{debugger, runtime};
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use yam_driver::BrowserSettings;
use yam_formats::emulation::Emulation;

use super::emulation::metrics;
use super::events::{WORLD_NAME, decode};
use super::overrides::Changes;
use super::{footprint, history, interception};
use crate::connect::connection::{Connection, Event, Listener};
use crate::web::events::{self, BrowserEvent, TargetKind};
use crate::web::protocol::Error;
use crate::web::scripts::{HOOKS, PAGE_SCRIPT};
use crate::web::world::SharedWorld;

#[derive(Default)]
pub(crate) struct Router(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    /// Each session's world, by browser context, or by a tab's own id where a session shares its context with a person.
    owners: HashMap<String, Arc<SharedWorld>>,
    sessions: HashMap<String, Arc<SharedWorld>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
    browser_context_id: Option<String>,
    opener_id: Option<String>,
    parent_frame_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Detached {
    session_id: String,
}

/// The kinds of target that a page can start. The browser pauses them all, so a kind left out here would never run.
const STARTED_BY_PAGES: [&str; 4] = ["iframe", "worker", "worklet", "shared_storage_worklet"];

/// Pauses each new target of these kinds until it has been set up, so that its first script is already watched.
pub(crate) fn auto_attach(kinds: &[&str]) -> SetAutoAttachParams {
    let entry = |kind: &&str| FilterEntry { exclude: None, r#type: Some((*kind).to_owned()) };
    let filter = TargetFilter::new(kinds.iter().map(entry).collect::<Vec<_>>());
    SetAutoAttachParams { flatten: Some(true), filter: Some(filter), ..SetAutoAttachParams::new(true, true) }
}

impl Router {
    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.lock()
    }

    pub(crate) fn claim(&self, owner: &str, world: &Arc<SharedWorld>) {
        self.routes().owners.insert(owner.to_owned(), world.clone());
    }

    pub(crate) fn release(&self, world: &Arc<SharedWorld>) {
        self.routes().owners.retain(|_, other| !Arc::ptr_eq(other, world));
    }

    fn attached(
        &self,
        connection: &Connection,
        parent: &str,
        Attached { session_id: session, target_info: target }: Attached,
    ) {
        let mut routes = self.routes();
        let claims = [target.browser_context_id.as_ref(), Some(&target.target_id), target.opener_id.as_ref()];
        let owner =
            routes.sessions.get(parent).or_else(|| claims.into_iter().flatten().find_map(|id| routes.owners.get(id)));
        let kind = match target.kind.as_str() {
            "page" => Some(TargetKind::Tab),
            "iframe" => Some(TargetKind::Frame),
            "worker" => Some(TargetKind::StartingWorker),
            "shared_worker" | "service_worker" => Some(TargetKind::BackgroundWorker),
            _ => None,
        };
        let Some((world, kind)) = owner.cloned().zip(kind) else {
            connection.tell(&session, runtime::RunIfWaitingForDebuggerParams::default());
            return connection.tell(parent, DetachFromTargetParams { session_id: Some(session.into()) });
        };
        routes.sessions.insert(session.clone(), world.clone());
        if target.kind == "service_worker" || target.opener_id.is_some() {
            world.footprint.lock().note_lasting("a service worker or a popup");
        }
        if target.opener_id.is_some() {
            routes.owners.insert(target.target_id.clone(), world.clone());
        }
        let attached = events::Attached {
            kind,
            id: target.target_id,
            url: target.url,
            parent_channel: parent.to_owned(),
            parent_frame: target.parent_frame_id,
        };
        world.change(|world| world.apply(&session, BrowserEvent::Attached(attached)));
        set_up(connection, &session, kind, &world);
    }

    fn detached(&self, connection: &Connection, session: &str) {
        connection.abandon(session, &Error::Detached);
        if let Some(world) = self.routes().sessions.remove(session) {
            world.change(|world| world.apply(session, BrowserEvent::Detached));
        }
    }
}

/// Prepares a new target while it is still paused, so that Yam's scripts run before its own.
fn set_up(connection: &Connection, session: &str, kind: TargetKind, world: &SharedWorld) {
    connection.tell(session, history::network_events(false));
    match kind {
        TargetKind::Tab | TargetKind::Frame => {
            connection.tell(session, page::EnableParams::default());
            connection.tell(session, runtime::EnableParams::default());
            install_scripts(connection, session);
        }
        TargetKind::StartingWorker => {
            connection.tell(session, runtime::EnableParams::default());
            // A worker has no timers yet, so its hooks go in when it stops before its first script.
            let first_script = debugger::SetInstrumentationBreakpointInstrumentation::BeforeScriptExecution;
            connection.tell(session, debugger::EnableParams::default());
            connection.tell(session, debugger::SetInstrumentationBreakpointParams::new(first_script));
        }
        TargetKind::Worker | TargetKind::BackgroundWorker => {}
    }
    connection.tell(session, auto_attach(&STARTED_BY_PAGES));
    if kind == TargetKind::Tab {
        // A tab behind its popup would otherwise stop drawing, and input to it would stall.
        connection.tell(session, SetFocusEmulationEnabledParams::new(true));
        if let Some(size) = world.viewport {
            connection.tell(session, metrics(size, None));
        }
    }
    drop(Changes::to(connection, session, kind).between(&BrowserSettings::default(), &world.settings()));
    connection.tell(session, runtime::RunIfWaitingForDebuggerParams::default());
}

/// Puts the hooks into a worker that has stopped before its first script, and lets it go on.
fn install_hooks_in_worker(connection: &Connection, session: &str, world: &SharedWorld) {
    connection.tell(session, runtime::EvaluateParams::new(HOOKS));
    Changes::to(connection, session, TargetKind::Worker).emulate(&Emulation::default(), &world.settings().emulation);
    connection.tell(session, debugger::DisableParams::default());
    world.change(|world| world.apply(session, BrowserEvent::WorkerStarted));
}

fn install_scripts(connection: &Connection, session: &str) {
    let world_name = Some(WORLD_NAME.to_owned());
    let binding =
        runtime::AddBindingParams { name: "yamReport".to_owned(), execution_context_name: world_name.clone() };
    connection.tell(session, binding);
    for (source, world_name) in [(HOOKS, None), (PAGE_SCRIPT, world_name)] {
        let mut script = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        script.world_name = world_name;
        script.run_immediately = Some(true);
        connection.tell(session, script);
    }
}

/// Answers the events that hold the page up, and passes the others on.
fn deliver(world: &SharedWorld, connection: &Connection, event: &Event) {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Question {
        r#type: String,
        message: String,
        default_prompt: String,
    }
    footprint::note(&world.footprint, event);
    if let Some(history) = world.history() {
        history::note(&history, connection, event);
    }
    match event.method {
        "Page.javascriptDialogOpening" => {
            let dialog: Question = event.read().unwrap_or_default();
            if let Some(seen) = world.dialog_opened(&dialog.r#type, &dialog.message) {
                let prompt_text = seen.answer.and_then(|answer| answer.text).or(Some(dialog.default_prompt));
                connection
                    .tell(event.session, page::HandleJavaScriptDialogParams { accept: seen.accepted, prompt_text });
            }
        }
        "Debugger.paused" => install_hooks_in_worker(connection, event.session, world),
        "Fetch.requestPaused" => interception::request_paused(world, connection, event),
        "Fetch.authRequired" => interception::login_required(world, connection, event),
        _ => {
            let Some(decoded) = decode(event) else { return };
            if let BrowserEvent::Crashed = decoded {
                connection.abandon(event.session, &Error::Crashed);
            }
            world.change(|world| world.apply(event.session, decoded));
        }
    }
}

impl Listener for Router {
    fn hear(&self, connection: &Connection, event: &Event) {
        match event.method {
            "Target.attachedToTarget" => {
                if let Some(attached) = event.read() {
                    self.attached(connection, event.session, attached);
                }
            }
            "Target.detachedFromTarget" => {
                if let Some(Detached { session_id }) = event.read() {
                    self.detached(connection, &session_id);
                }
            }
            download if download.starts_with("Browser.") => {
                self.routes().owners.values().for_each(|world| deliver(world, connection, event))
            }
            _ => self
                .routes()
                .sessions
                .get(event.session)
                .into_iter()
                .for_each(|world| deliver(world, connection, event)),
        }
    }

    fn disconnected(&self) {
        self.routes().owners.values().for_each(|world| world.change(|world| world.is_gone = true));
    }
}
