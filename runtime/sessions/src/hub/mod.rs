//! All the sessions of a process. Each call is read here, and handed to its session.

mod connect;
mod shared;
mod targets;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yam_executor::Secrets;
use yam_formats::calls::{self, Arguments};
use yam_formats::trajectory::WITHHELD;
use yam_formats::{Exit, Problem, near};

use self::shared::SharedThings;
use crate::answer::{Answer, Code, Refusal, Reply};
use crate::caller::{Caller, Recording};
use crate::commands::{self, Command, Nothing, Tool, TrajectoryAction};
use crate::session::Handle;

/// Sessions work on threads of their own, so that a large page holds up neither the others nor the protocol.
const THREADS: usize = 4;

pub struct Sessions {
    hub: Arc<Hub>,
    runtime: Option<Runtime>,
}

pub(crate) struct Hub {
    open: Mutex<BTreeMap<String, Arc<Handle>>>,
    shared: SharedThings,
    /// A session that has had no call for this long is closed.
    idle_limit: Option<Duration>,
    runtime: tokio::runtime::Handle,
    tasks: TaskTracker,
    ending: CancellationToken,
}

impl Sessions {
    pub fn start(idle_limit: Option<Duration>) -> Result<Self, Problem> {
        let runtime =
            Builder::new_multi_thread().worker_threads(THREADS).thread_stack_size(8 << 20).enable_all().build();
        let runtime = runtime
            .map_err(|error| Problem::new(Exit::FAILED, "system", format!("cannot start: {error}"), "try again"))?;
        let hub = Hub {
            open: Mutex::default(),
            shared: SharedThings::default(),
            idle_limit,
            runtime: runtime.handle().clone(),
            tasks: TaskTracker::new(),
            ending: CancellationToken::new(),
        };
        Ok(Self { hub: Arc::new(hub), runtime: Some(runtime) })
    }

    /// Makes the call once. `stop` ends it between steps, and leaves its session usable.
    pub async fn call(&self, caller: Caller, tool: Tool, given: Value, stop: CancellationToken) -> Reply {
        self.hub.call(caller, tool, given, stop).await.unwrap_or_else(Reply::from)
    }

    /// Whether any session is open, or is being opened.
    pub fn is_busy(&self) -> bool {
        !self.hub.tasks.is_empty()
    }

    /// Closes every session, and ends all that they started.
    pub async fn end(&self) {
        self.hub.ending.cancel();
        self.hub.tasks.close();
        self.hub.tasks.wait().await;
        self.hub.shared.end().await;
    }
}

impl Drop for Sessions {
    fn drop(&mut self) {
        // A runtime must not be waited for inside another.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Hub {
    fn sessions(&self) -> Vec<Arc<Handle>> {
        let mut open = self.open.lock();
        open.retain(|_, session| !session.is_closed());
        open.values().cloned().collect()
    }

    async fn call(
        self: &Arc<Self>,
        caller: Caller,
        tool: Tool,
        given: Value,
        stop: CancellationToken,
    ) -> Answer<Reply> {
        let clock = Instant::now();
        let plain = |answer: Answer| Reply::of(answer, clock.elapsed(), &Secrets::apart().marked(WITHHELD));
        let (session, command) = match tool {
            Tool::Targets => return Ok(plain(targets::list(calls::parse(given)?).await)),
            Tool::Connect => return self.connect(given, caller, stop).await,
            Tool::Sessions => {
                calls::parse::<Nothing>(given)?;
                let listed: Vec<Value> = self.sessions().iter().map(|session| session.listed()).collect();
                return Ok(plain(Ok(json!({"sessions": listed}))));
            }
            Tool::Trajectory => return self.trajectory(given, caller, stop).await.map(|shown| plain(Ok(shown))),
            Tool::Capabilities => return Ok(plain(Ok(self.addressed::<Nothing>(given, &caller)?.0.capabilities()))),
            Tool::Events => return Ok(self.addressed::<Nothing>(given, &caller)?.0.events()),
            Tool::Close => return Ok(plain(self.addressed::<Nothing>(given, &caller)?.0.close(&caller).await)),
            Tool::Control => {
                let (session, control) = self.addressed(given, &caller)?;
                return Ok(plain(session.control(&control, &caller)));
            }
            Tool::Snapshot => self.command(given, &caller, Command::Snapshot)?,
            Tool::Act => self.command(given, &caller, |acts| Command::Act(Box::new(acts)))?,
            Tool::Read => self.command(given, &caller, Command::Read)?,
            Tool::Check => self.command(given, &caller, Command::Check)?,
            Tool::Logs => self.command(given, &caller, Command::Logs)?,
            Tool::Screenshot => self.command(given, &caller, Command::Screenshot)?,
            Tool::Request => self.command(given, &caller, |request| Command::Request(Box::new(request)))?,
            Tool::Watch => self.command(given, &caller, Command::Watch)?,
            Tool::Describe => self.command(given, &caller, Command::Describe)?,
        };
        session.carry_out(tool, command, caller, stop).await
    }

    fn command<T: Arguments>(
        &self,
        given: Value,
        caller: &Caller,
        make: fn(T) -> Command,
    ) -> Answer<(Arc<Handle>, Command)> {
        self.addressed(given, caller).map(|(session, arguments)| (session, make(arguments)))
    }

    fn addressed<T: Arguments>(&self, given: Value, caller: &Caller) -> Answer<(Arc<Handle>, T)> {
        let (id, arguments) = commands::parse(given)?;
        Ok((self.session(id.as_deref(), caller)?, arguments))
    }

    /// Without an id, the only open session is meant. An agent never means one that someone else has opened.
    fn session(&self, id: Option<&str>, caller: &Caller) -> Answer<Arc<Handle>> {
        let mut sessions = self.sessions();
        sessions.retain(|session| match id {
            Some(id) => session.id == id,
            None => caller.setup.limits.is_none() || session.opened_by == caller.name,
        });
        let missing = |message: String| Err(Refusal::failed(Code::SessionNotFound, message));
        match (&sessions[..], id) {
            ([only], _) => Ok(only.clone()),
            ([], Some(id)) => {
                missing(format!("there is no session {id}; it was closed, or ended when it was left idle"))
            }
            ([], None) => missing("no session is open; connect first".to_owned()),
            (several, _) => {
                let ids = near::listed(several.iter().map(|session| session.id.as_str()), "or");
                Err(Refusal::invalid(format!("several sessions are open; say which `session`: {ids}")))
            }
        }
    }

    /// A caller with one file for all its sessions can see and edit that after they have closed.
    async fn trajectory(&self, given: Value, caller: Caller, stop: CancellationToken) -> Answer {
        let (id, asked): (_, commands::Trajectory) = commands::parse(given)?;
        let action = asked.action.unwrap_or(TrajectoryAction::Show);
        let (file, id) = match (self.session(id.as_deref(), &caller), &caller.setup.recording) {
            (Ok(session), _) => {
                if action != TrajectoryAction::Show {
                    session.ensure_free_for(&caller)?;
                }
                if action == TrajectoryAction::Start {
                    session.carry_out(Tool::Trajectory, Command::StartOver, caller, stop).await?;
                }
                (session.trajectory.clone(), Some(session.id.clone()))
            }
            (Err(_), Recording::File(path)) if action != TrajectoryAction::Start => {
                (Some(self.shared.trajectory(path)), id)
            }
            (Err(refusal), _) => return Err(refusal),
        };
        let file = file.ok_or_else(|| Refusal::invalid("this session records nothing; open one in a project"))?;
        if action == TrajectoryAction::Drop {
            file.drop_step(id.as_deref(), asked.step.filter(|step| *step > 0))?;
        }
        Ok(file.summary(id.as_deref()))
    }
}
