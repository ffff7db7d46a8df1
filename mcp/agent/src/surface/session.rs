//! One session: what it remembers, and the record of its calls.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use yam_driver::{Adapter, Capabilities, DialogSeen, Response, Tree};
use yam_executor::Session;
use yam_formats::Time;
use yam_formats::config::AdapterName;
use yam_formats::trajectory::{CallKind, Line, Opening};

use super::hold::Hold;
use super::refs::Refs;
use crate::envelope::{Refusal, ToolResult, new_id};
use crate::server::{Caller, Server};
use crate::withholding::withhold_secrets;

const MOST_REMEMBERED: usize = 100;

pub(crate) struct AgentSession {
    pub(super) id: String,
    pub(super) state: tokio::sync::Mutex<SessionState>,
    opening: Opening,
    can: Capabilities,
    target_id: Option<String>,
    created_at: Time,
    hold: Mutex<Hold>,
    history: Mutex<History>,
    /// Held while an action is in flight, so that there is only one at a time.
    turn: tokio::sync::Mutex<()>,
    closing: CancellationToken,
}

/// The part of a session that calls change. One call has it at a time.
pub(super) struct SessionState {
    pub session: Session,
    adapter: Arc<dyn Adapter>,
    pub capabilities: Capabilities,
    pub refs: Refs,
    /// The page at the last snapshot.
    pub last_tree: Tree,
    /// The trees of recent snapshots that showed an element which has gone since. They are kept to name such elements.
    pub earlier_trees: Vec<Tree>,
    pub last_dialog: Option<DialogSeen>,
    pub last_response: Option<Response>,
    pub generation: u64,
}

#[derive(Default)]
struct History {
    events: VecDeque<Value>,
    steps: VecDeque<Line>,
    count: u64,
    is_on_record: bool,
    /// How many actions without an intent have been made since the last recorded call.
    unrecorded: u32,
}

impl SessionState {
    pub(super) fn new(session: Session, adapter: Arc<dyn Adapter>) -> Self {
        Self {
            session,
            capabilities: adapter.capabilities(),
            adapter,
            refs: Refs::default(),
            last_tree: Tree::default(),
            earlier_trees: Vec::new(),
            last_dialog: None,
            last_response: None,
            generation: 0,
        }
    }

    pub(super) fn adapter(&self) -> AdapterName {
        self.session.project().config.adapter
    }

    pub(super) fn limit(&self) -> Duration {
        self.session.step_limit()
    }
}

impl AgentSession {
    pub(super) fn new(state: SessionState, opening: Opening, target_id: Option<String>, hold: Hold) -> Self {
        let session = Self {
            id: new_id("s"),
            can: state.capabilities,
            state: state.into(),
            opening,
            target_id,
            created_at: Time::now(),
            hold: hold.into(),
            history: Mutex::default(),
            turn: Default::default(),
            closing: CancellationToken::new(),
        };
        session.event("session.created", "connect", json!({}));
        session
    }

    pub(super) fn hold(&self) -> MutexGuard<'_, Hold> {
        self.hold.lock()
    }

    fn remembered(&self) -> MutexGuard<'_, History> {
        self.history.lock()
    }

    fn event(&self, kind: &str, operation: &str, data: Value) {
        let mut history = self.remembered();
        history.count += 1;
        let event = json!({"eventId": format!("evt_{}", history.count), "timestamp": Time::now(), "sessionId": self.id, "kind": kind, "operationName": operation, "data": data});
        keep(&mut history.events, event);
    }

    pub(super) fn history(&self) -> Value {
        let history = self.remembered();
        json!({"events": history.events, "steps": history.steps})
    }

    pub(super) fn capabilities(&self) -> Value {
        let Capabilities { is_browser, has_screen, can_be_restored, .. } = self.can;
        let flags = json!({
            "dialogs": is_browser, "frames": is_browser, "windows": is_browser, "upload": is_browser, "drag": is_browser,
            "webmcp": is_browser, "screenshot": has_screen, "restore": can_be_restored,
            "trace": false, "pick": false, "observe": false,
        });
        json!({"adapter": self.opening.adapter, "kind": self.can.kind, "capabilities": flags})
    }

    pub(super) fn listed(&self) -> Value {
        let held = self.hold().status();
        let last = self.remembered().events.back().map(|event| event["timestamp"].clone());
        let mut listed = json!({
            "sessionId": self.id, "adapter": self.opening.adapter, "kind": self.can.kind, "status": if self.turn.try_lock().is_ok() { "ready" } else { "busy" },
            "mode": if self.target_id.is_some() || self.can.runs_a_program { "attach" } else { "launch" }, "targetId": self.target_id,
            "createdAt": self.created_at, "lastActivity": last, "controller": held["holder"], "controlledSince": held["since"],
        });
        if let Some(fields) = listed.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        listed
    }

    pub(super) fn control(&self, action: &str, holder: &str) -> ToolResult {
        let (changed, event) = match action {
            "status" => return Ok(self.hold().status()),
            "take" => (self.hold().take(holder), "lease.acquired"),
            "release" => (self.hold().release(), "lease.released"),
            other => return Err(Refusal::invalid(format!("`{other}` is not take, release or status"))),
        };
        self.event(if changed.is_ok() { event } else { "lease.refused" }, "control", json!({"holder": holder}));
        changed.map(|()| self.hold().status())
    }

    /// Runs the job, and ends it at once if the session is closed.
    pub(super) async fn until_closed(&self, caller: &Caller, job: impl Future<Output = ToolResult>) -> ToolResult {
        match self.closing.run_until_cancelled(caller.finish(job)).await {
            Some(Some(answer)) => answer,
            Some(None) => {
                Err(Refusal::failed("TIMEOUT", "the call ran out of time or was cancelled, and may have happened"))
            }
            None => Err(Refusal::failed("SESSION_CLOSED", "the session was closed during the call")),
        }
    }

    pub(super) async fn close(&self) {
        self.closing.cancel();
        let mut state = self.state.lock().await;
        state.session.close().await;
        state.adapter.stop().await;
        let _ = self.hold().release();
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(MOST_REMEMBERED));
}

impl Server {
    /// Makes the call, and writes it to the trajectory if it has an intent, however it ends.
    pub(super) async fn recorded_call(
        &self,
        session: &AgentSession,
        kind: CallKind,
        mut given: Value,
        caller: &Caller,
    ) -> ToolResult {
        let mut take =
            |key: &str| given.as_object_mut().and_then(|fields| fields.remove(key)).filter(|value| !value.is_null());
        let intent = take("intent");
        let handle = take("ref");
        let secrets = take("secrets");
        let _ = take("session");
        if let Some(secrets) = &secrets {
            self.secrets.add_value(secrets);
        }
        let text = |name: &str, value: Option<Value>| match value {
            Some(Value::String(text)) if !text.trim().is_empty() => Ok(Some(text)),
            Some(_) => Err(Refusal::invalid(format!("`{name}` must be a text that is not empty"))),
            None => Ok(None),
        };
        let mut line = Line {
            intent: text("intent", intent)?,
            handle: text("ref", handle)?,
            session: Some(session.id.clone()),
            ..Line::new(kind, given)
        };
        let changes_things = matches!(kind, CallKind::Act | CallKind::Request);
        let operation = json!({"action": line.args["action"]});
        let job = async {
            super::predicate::ensure_understood(&line.args["predicate"])?;
            let in_flight = |_| {
                Refusal::refused("CONTROL_BUSY", "another action is in flight; wait for its answer")
                    .with_details(json!({"holder": caller.holder()}))
            };
            let _turn = changes_things
                .then(|| session.hold().ensure_free().and_then(|()| session.turn.try_lock().map_err(in_flight)))
                .transpose()?;
            if changes_things {
                session.event("operation.dispatched", kind.as_str(), operation.clone());
            }
            let mut state = session.state.lock().await;
            match kind {
                CallKind::Snapshot => state.snapshot(&mut line).await,
                CallKind::Request => state.request(&mut line, self).await,
                _ if !state.capabilities.has_screen => state.about_the_answer(&line),
                _ => state.call(&mut line, self, caller).await,
            }
        };
        let mut answer = session.until_closed(caller, job).await;
        let ending = answer
            .as_ref()
            .map_or_else(|refusal| if refusal.was_tried { "failed" } else { "refused" }, |_| "succeeded");
        session.event(&format!("operation.{ending}"), kind.as_str(), operation);
        match &answer {
            Ok(_) if kind == CallKind::Snapshot => {}
            Ok(result) => line.result = Some(result.clone()),
            Err(refusal) => line.error = Some(refusal.message.clone()),
        }
        withhold_secrets(&mut line, &self.secrets);
        let mut history = session.remembered();
        if kind == CallKind::Act && answer.is_ok() {
            let step = Line {
                seq: history.steps.back().map_or(1, |last| last.seq + 1),
                targets: Vec::new(),
                describe: None,
                ..line.clone()
            };
            keep(&mut history.steps, step);
        }
        let (Some(trajectory), Some(_)) = (&self.trajectory, &line.intent) else {
            history.unrecorded += u32::from(changes_things && ending != "refused");
            return answer;
        };
        line.opened = (!history.is_on_record).then(|| session.opening.clone());
        line.unrecorded = Some(history.unrecorded).filter(|count| *count > 0);
        match (trajectory.append(&line), &mut answer) {
            (Ok(()), _) => {
                history.is_on_record = true;
                history.unrecorded = 0;
            }
            (Err(problem), answer) => {
                history.unrecorded += u32::from(changes_things);
                if let Ok(result) = answer {
                    result["notRecorded"] = problem.message.as_str().into();
                }
            }
        }
        answer
    }
}
