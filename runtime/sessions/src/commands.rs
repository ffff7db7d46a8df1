//! The tools, and the arguments that each takes.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;
use yam_formats::calls::{self, Act, Arguments, BadCall, Check, Read, rename, schema_of};
use yam_formats::config::Browser;
use yam_formats::config::request::Request;
use yam_formats::spelled;

type Object = Map<String, Value>;

spelled! {
    Tool {
        Targets = "targets", Connect = "connect", Snapshot = "snapshot", Act = "act", Read = "read", Check = "check",
        Logs = "logs", Screenshot = "screenshot", Request = "request", Close = "close", Sessions = "sessions",
        Capabilities = "capabilities", Describe = "describe", Events = "events", Control = "control",
        Trajectory = "trajectory", Watch = "watch",
    }
}

impl Tool {
    /// An agent is offered all but the explorer's own.
    pub fn is_for_agents(self) -> bool {
        self != Self::Watch
    }
}

pub fn schema_of_tool(tool: Tool) -> Arc<Object> {
    match tool {
        Tool::Targets => schema_of::<Targets>(),
        Tool::Connect => schema_of::<Connect>(),
        Tool::Sessions => schema_of::<Nothing>(),
        Tool::Snapshot => schema_of::<To<Snapshot>>(),
        Tool::Act => schema_of::<To<Acts>>(),
        Tool::Read => schema_of::<To<About<Read>>>(),
        Tool::Check => schema_of::<To<About<Check>>>(),
        Tool::Logs => schema_of::<To<Logs>>(),
        Tool::Screenshot => schema_of::<To<Screenshot>>(),
        Tool::Request => schema_of::<To<SendRequest>>(),
        Tool::Close | Tool::Capabilities | Tool::Events => schema_of::<To<Nothing>>(),
        Tool::Describe => schema_of::<To<Describe>>(),
        Tool::Control => schema_of::<To<Control>>(),
        Tool::Trajectory => schema_of::<To<Trajectory>>(),
        Tool::Watch => schema_of::<To<Watch>>(),
    }
}

/// A command that a session's own task carries out.
pub(crate) enum Command {
    Snapshot(Snapshot),
    Act(Box<Acts>),
    Read(About<Read>),
    Check(About<Check>),
    Logs(Logs),
    Screenshot(Screenshot),
    Request(Box<SendRequest>),
    Describe(Describe),
    Watch(Watch),
    StartOver,
}

impl Command {
    pub(crate) fn changes_things(&self) -> bool {
        matches!(self, Self::Act(_) | Self::Request(_) | Self::Watch(Watch { reveal: Some(_) }))
    }
}

/// The arguments of a command, with the session that it goes to.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct To<T> {
    /// Needed only while several are open.
    pub session: Option<String>,
    #[serde(flatten)]
    pub command: T,
}

impl<T: Arguments> Arguments for To<T> {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        // The answer of `connect` calls it `sessionId`. Some hosts add one of their own, which looks different.
        if given.get("sessionId").and_then(Value::as_str).is_some_and(|id| id.starts_with("s_")) {
            rename(given, "sessionId", "session")?;
        }
        // Any call may say why it is made, though only some are recorded.
        if schema_of::<T>()["properties"].get("intent").is_none() {
            given.remove("intent");
        }
        T::respell(given)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct About<T> {
    #[serde(rename = "ref")]
    pub element: Option<String>,
    /// Why, in a few words. Only calls with an intent go into the flow.
    pub intent: Option<String>,
    #[serde(flatten)]
    pub call: T,
}

impl<T: Arguments> Arguments for About<T> {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        T::respell(given)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Targets {
    pub url: Option<String>,
    pub adapter: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Connect {
    pub url: Option<String>,
    /// A terminal program.
    pub app: Option<String>,
    /// The debugging address of a browser that runs on this machine.
    pub attach: Option<String>,
    /// chromium (default), http or process
    pub adapter: Option<String>,
    pub browser: Option<Browser>,
    pub headed: bool,
    pub launch: Launch,
}

impl Arguments for Connect {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        given.remove("intent");
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Launch {
    /// The working folder.
    pub path: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Columns and rows.
    pub size: Option<[NonZeroU32; 2]>,
    pub timeout_ms: Option<u32>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    /// Only what has this text, with its row.
    pub find: Option<String>,
    /// Only what differs from the last snapshot.
    pub changes: Option<bool>,
    /// Only what is in this ref.
    pub root: Option<String>,
    pub interactive_only: Option<bool>,
    pub max_nodes: Option<NonZeroUsize>,
    /// Adds each line as an object, with its box.
    pub nodes: Option<bool>,
    #[serde(skip_serializing)]
    pub intent: Option<String>,
}

impl Arguments for Snapshot {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        given.retain(|name, value| name != "maxNodes" || *value != 0);
        ["ref", "target"].into_iter().try_for_each(|other| rename(given, other, "root"))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Acts {
    #[serde(flatten)]
    pub single: Act,
    /// Several actions, done in order until one fails. The call's `intent` holds for all.
    pub actions: Vec<Act>,
    /// Values that must stay out of every answer and record.
    pub secrets: Vec<String>,
    /// False leaves what changed out of the answer.
    pub changes: Option<bool>,
    /// A repeated call with the same key gets the first one's answer, and does nothing.
    pub idempotency_key: Option<String>,
}

impl Arguments for Acts {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        if let Some(actions) = given.get_mut("actions") {
            *actions = actions.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(actions.take());
            for action in actions.as_array_mut().into_iter().flatten() {
                if action.is_string() {
                    *action = serde_json::json!({"sentence": action});
                }
                action.as_object_mut().map_or(Ok(()), Act::respell)?;
            }
        }
        Act::respell(given)
    }
}

spelled! {
    LogKind { Console = "console", Network = "network" }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Logs {
    /// Without it, both.
    pub kind: Option<LogKind>,
    /// Only the entries that have this text.
    pub find: Option<String>,
    /// Shows the bodies of all requests, and not only of those that failed.
    #[serde(default)]
    pub bodies: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Screenshot {
    /// Only this element.
    #[serde(rename = "ref")]
    pub element: Option<String>,
    pub full_page: bool,
    /// Draws each control's ref on it, without the `e`.
    pub refs: bool,
}

impl Arguments for Screenshot {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        given.remove("element");
        rename(given, "target", "ref")
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SendRequest {
    pub request: Request,
    /// In a browser's session, sends its cookies along.
    #[serde(default)]
    pub with_session_cookies: bool,
    /// Values that must stay out of every answer and record.
    #[serde(default)]
    pub secrets: Vec<String>,
    /// Why, in a few words. Only calls with an intent go into the flow.
    pub intent: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Describe {
    #[serde(rename = "ref")]
    pub element: String,
}

impl Arguments for Describe {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        // A ref means the same in every snapshot.
        given.remove("snapshot");
        rename(given, "target", "ref")
    }
}

spelled! {
    ControlAction { Take = "take", Release = "release", Status = "status" }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Control {
    pub action: Option<ControlAction>,
    /// Overrides another holder. Only the shell may.
    #[serde(default)]
    pub force: bool,
}

spelled! {
    TrajectoryAction { Show = "show", Start = "start", Drop = "drop" }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Trajectory {
    pub action: Option<TrajectoryAction>,
    /// The step to drop. Without it, the last.
    pub step: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Watch {
    /// A ref to scroll to first.
    pub reveal: Option<String>,
}

impl Arguments for Watch {}
impl Arguments for Nothing {}
impl Arguments for Targets {}
impl Arguments for Logs {}
impl Arguments for SendRequest {}
impl Arguments for Control {}
impl Arguments for Trajectory {}

/// Reads the arguments of a command for a session, and gives the session's id apart.
pub(crate) fn parse<T: Arguments>(given: Value) -> Result<(Option<String>, T), BadCall> {
    calls::parse(given).map(|To { session, command }| (session, command))
}
