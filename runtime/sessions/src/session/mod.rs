//! One session as its callers see it. Its own task carries out their commands, one at a time.

mod events;
mod hold;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{OwnedMutexGuard, mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use yam_driver::Capabilities;
use yam_executor::Secrets;
use yam_formats::Time;
use yam_formats::config::AdapterName;

use self::events::Events;
pub(crate) use self::hold::Hold;
use crate::answer::{Answer, Code, Refusal, Reply, Status};
use crate::caller::Caller;
use crate::commands::{Command, Control, ControlAction, Tool};
use crate::live::{Call, Live};
use crate::trajectory::Trajectory;

pub(crate) struct Handle {
    pub id: String,
    pub opened_by: String,
    pub trajectory: Option<Arc<Trajectory>>,
    adapter: AdapterName,
    can: Capabilities,
    created_at: Time,
    secrets: Secrets,
    hold: Mutex<Hold>,
    events: Mutex<Events>,
    jobs: mpsc::UnboundedSender<Job>,
    /// Held while an action is in flight. A second is refused, since it was chosen for a page that is changing.
    turn: Arc<tokio::sync::Mutex<()>>,
    closing: CancellationToken,
    ended: CancellationToken,
}

pub(crate) struct Job {
    tool: Tool,
    command: Command,
    call: Call,
    turn: Option<OwnedMutexGuard<()>>,
    reply: oneshot::Sender<Reply>,
}

impl Handle {
    pub(crate) fn new(
        id: String,
        opening: &Call,
        live: &Live,
        hold: Hold,
    ) -> (Arc<Self>, mpsc::UnboundedReceiver<Job>) {
        let (jobs, queue) = mpsc::unbounded_channel();
        let handle = Self {
            events: Mutex::new(Events::new(&id)),
            id,
            opened_by: opening.caller.name.clone(),
            trajectory: live.recorder.trajectory.clone(),
            adapter: live.session.project().config.adapter,
            can: live.can,
            created_at: Time::now(),
            secrets: live.session.secrets().clone(),
            hold: hold.into(),
            jobs,
            turn: Arc::default(),
            closing: opening.closing.clone(),
            ended: CancellationToken::new(),
        };
        (Arc::new(handle), queue)
    }

    /// Carries out commands until the session is closed, or has been left idle for too long.
    pub(crate) async fn serve(
        &self,
        live: &mut Live,
        mut queue: mpsc::UnboundedReceiver<Job>,
        idle_limit: Option<Duration>,
    ) {
        loop {
            let next = tokio::time::timeout(idle_limit.unwrap_or(Duration::MAX), queue.recv());
            let Some(Ok(Some(job))) = self.closing.run_until_cancelled(next).await else { return };
            let clock = Instant::now();
            let (answer, attachment) = live.carry_out(job.command, &job.call).await;
            let status = answer.as_ref().map_or_else(|refusal| refusal.status, |_| Status::Succeeded);
            let mut events = self.events.lock();
            if job.tool.is_for_agents() {
                events.add(&format!("operation.{status}"), job.tool.as_str(), json!({}));
            }
            events.add_steps(live.recorder.take_actions());
            drop(job.turn);
            let _ = job.reply.send(Reply { attachment, ..Reply::of(answer, clock.elapsed(), &self.secrets) });
        }
    }

    pub(crate) async fn carry_out(
        &self,
        tool: Tool,
        command: Command,
        caller: Caller,
        stop: CancellationToken,
    ) -> Answer<Reply> {
        let mut turn = None;
        if command.changes_things() {
            self.ensure_free_for(&caller)?;
            let in_flight = |_| {
                Refusal::refused(
                    Code::ControlBusy,
                    "another action is in flight; wait for its answer, or give both as `actions`",
                )
            };
            turn = Some(self.turn.clone().try_lock_owned().map_err(in_flight)?);
            self.events.lock().add("operation.dispatched", tool.as_str(), json!({"caller": caller.name}));
        }
        let (reply, replied) = oneshot::channel();
        let call = Call { caller, stop, closing: self.closing.clone() };
        let _ = self.jobs.send(Job { tool, command, call, turn, reply });
        replied
            .await
            .map_err(|_| Refusal::failed(Code::SessionClosed, "the session was closed before the call was made"))
    }

    pub(crate) fn ensure_free_for(&self, caller: &Caller) -> Answer<()> {
        self.hold.lock().ensure_free_for(&caller.name)
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closing.is_cancelled() || self.jobs.is_closed()
    }

    /// Ends the session even while a call is stuck. Only the shell may close one that someone else holds.
    pub(crate) async fn close(&self, caller: &Caller) -> Answer {
        if caller.setup.limits.is_some() {
            self.ensure_free_for(caller)?;
        }
        self.closing.cancel();
        let _ = tokio::time::timeout(Live::TIME_TO_CLOSE * 2, self.ended.cancelled()).await;
        Ok(match self.trajectory.as_ref().filter(|file| file.path.exists()) {
            Some(file) => json!({"closed": true, "trajectory": file.path.to_string_lossy()}),
            None => json!({"closed": true}),
        })
    }

    pub(crate) fn has_ended(&self) {
        self.hold.lock().let_go();
        self.ended.cancel();
    }

    pub(crate) fn control(&self, control: &Control, caller: &Caller) -> Answer {
        let mut hold = self.hold.lock();
        if control.force && caller.setup.limits.is_some() {
            return Err(Refusal::refused(
                Code::PermissionRequired,
                "only `yam surface control --force` overrides a holder",
            ));
        }
        let action = control.action.unwrap_or(ControlAction::Status);
        if control.force && action != ControlAction::Status {
            hold.let_go();
        }
        let (changed, event) = match action {
            ControlAction::Status => return Ok(hold.status_for(&caller.name)),
            ControlAction::Take => (hold.take(&caller.name), "lease.acquired"),
            ControlAction::Release => (hold.ensure_free_for(&caller.name).map(|()| hold.let_go()), "lease.released"),
        };
        self.events.lock().add(
            if changed.is_ok() { event } else { "lease.refused" },
            "control",
            json!({"holder": caller.name}),
        );
        changed.map(|()| hold.status_for(&caller.name))
    }

    pub(crate) fn events(&self) -> Reply {
        Reply::of(Ok(self.events.lock().listed()), Duration::ZERO, &self.secrets)
    }

    pub(crate) fn capabilities(&self) -> Value {
        let Capabilities { is_browser, has_screen, can_be_restored, .. } = self.can;
        let mut flags = json!({
            "dialogs": is_browser, "frames": is_browser, "windows": is_browser, "upload": is_browser, "drag": is_browser,
            "webmcp": is_browser, "screenshot": has_screen, "restore": can_be_restored,
            "trace": false, "pick": false, "observe": false,
        });
        for lack in self.can.lacks {
            flags[lack.feature.key()] = false.into();
        }
        let mut answer = json!({"adapter": self.adapter, "kind": self.can.kind, "capabilities": flags});
        if !self.can.lacks.is_empty() {
            answer["browser"] = json!(self.can.browser);
            answer["cannot"] = self.can.lacks.iter().map(|lack| lack.feature.ability()).collect();
        }
        answer
    }

    pub(crate) fn listed(&self) -> Value {
        let hold = self.hold.lock();
        let held = hold.status_for("");
        let mut listed = json!({
            "sessionId": self.id, "adapter": self.adapter, "kind": self.can.kind,
            "status": if self.turn.try_lock().is_ok() { "ready" } else { "busy" },
            "mode": if hold.target_id.is_some() || self.can.runs_a_program { "attach" } else { "launch" },
            "targetId": hold.target_id, "openedBy": self.opened_by, "createdAt": self.created_at,
            "lastActivity": self.events.lock().last_at, "controller": held["holder"], "controlledSince": held["since"],
        });
        if let Some(fields) = listed.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        listed
    }
}
