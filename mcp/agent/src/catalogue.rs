//! What a client is told of each tool. The schemas come from the arguments' types.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool as ListedTool, ToolAnnotations};
use yam_formats::calls::ActionName;
use yam_formats::shortened;
use yam_sessions::{Tool, schema_of_tool};

use crate::project::ProjectTool;

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Reads,
    /// Changes only Yam's own state, or adds files.
    Keeps,
    /// Changes the project's files.
    Rewrites,
    /// Can change the application.
    Acts,
}

const ACT: &str = "Waits until the element can take the action, and does it once. The answer has the new `page`, or its \
`changes`, with refs, and any dialog, tab, download or error, so you seldom need a snapshot. Give several as `actions`, as for \
a whole form. `args` by action:
navigate {url}
type {value, submit?}; with no ref, at the focus
press, keyDown, keyUp {key}, such as Enter or Control+A
click {button?, modifiers?, at?}; doubleClick, rightClick, hover {at?}. `at` is [x, y] from the element's top left corner
dragTo: onto `ref2`, or {path: [[x, y], …]} from the element's corner
selectOption, deselectOption {value | values}, by label
setChecked {checked}
selectText {text?, until?}; without them, all of it
upload {files}
waitFor {state} with a ref, else {text | url | title, state?: hidden}; {timeoutMs?}
sleep {ms}
dialog {action: accept | dismiss, text?}, BEFORE the action that opens it
switchWindow {index | title | url}; resizeWindow {width, height}
read {kind, name?}; evaluate {expression}, which may be a function of the element
mock {url: a pattern with *, method?, and status, body | fail | ms}; unmock {url?}
emulate {device, language, timeZone, colorScheme, clock}
Anything else is a `sentence` (see yam://docs/language), such as `Go offline` or `The page should contain \"Saved\"`.";

fn listed(
    name: String,
    schema: Arc<JsonObject>,
    (title, reach, description): (&str, Reach, &'static str),
) -> ListedTool {
    let hints = ToolAnnotations::new()
        .read_only(reach == Reach::Reads)
        .destructive(matches!(reach, Reach::Acts | Reach::Rewrites))
        .open_world(reach == Reach::Acts);
    ListedTool::new(name, description, schema).with_title(title).with_annotations(hints)
}

pub(crate) fn surface_tool(tool: Tool) -> ListedTool {
    use Reach::*;
    let about = match tool {
        Tool::Targets => ("List targets", Reads, "Probes which adapters work on this machine."),
        Tool::Connect => (
            "Open a session",
            Acts,
            "Opens a session and shows its page: a browser at `url` (by default the project's base URL), an API (adapter \
             http), a terminal program (`app`), or a running Chromium (`attach`).",
        ),
        Tool::Snapshot => (
            "Look at the page",
            Reads,
            "The page and its frames as an outline, with a ref for each element. It is bounded, and says what it left out.",
        ),
        Tool::Act => ("Act", Acts, ACT),
        Tool::Read => (
            "Read a value",
            Reads,
            "Reads an element's whole text, value or attribute, the title or the URL. On an API, the last answer.",
        ),
        Tool::Check => (
            "Check",
            Reads,
            "Waits until the predicate holds of `ref`, or of the `subject`: the page, the last dialog, or the response to \
             surface_request.",
        ),
        Tool::Logs => (
            "Show logs",
            Reads,
            "The console's messages with their stacks, and the page's requests with their status, bodies and the reason for \
             a failure.",
        ),
        Tool::Screenshot => {
            ("Take a screenshot", Reads, "A picture with secrets covered, or a terminal's screen as text.")
        }
        Tool::Request => {
            ("Send a request", Acts, "Sends an HTTP request. Any status is a success; check it with surface_check.")
        }
        Tool::Close => ("Close a session", Keeps, "Ends the session and what it started, even while a call is stuck."),
        Tool::Sessions => ("List sessions", Reads, "The open sessions."),
        Tool::Capabilities => ("Show capabilities", Reads, "What the session's adapter can do."),
        Tool::Describe => ("Describe an element", Reads, "One element in detail."),
        Tool::Events => ("Show events", Reads, "The session's latest events, and the actions that succeeded."),
        Tool::Control => {
            ("Hold a session", Keeps, "A hold keeps other callers from acting on a session or an attached browser.")
        }
        Tool::Watch => ("Watch", Reads, "The page for the explorer."),
        Tool::Trajectory => (
            "Show or edit the trajectory",
            Keeps,
            "Lists the steps that a draft would have. `drop` takes one out; `start` begins a new draft at the open page.",
        ),
    };
    listed(format!("surface_{tool}"), schema_of_tool(tool), about)
}

pub(crate) fn project_tool(tool: ProjectTool) -> ListedTool {
    use Reach::*;
    let about = match tool {
        ProjectTool::Doctor => ("Check the set-up", Reads, "Says what is ready, and how to mend what is not."),
        ProjectTool::Compile => ("Compile", Keeps, "Compiles the flows, and lists the stories."),
        ProjectTool::Lint => ("Lint", Reads, "The project's errors and warnings, with fixes."),
        ProjectTool::Run => ("Run flows", Acts, "Replays flows against the application."),
        ProjectTool::Record => (
            "Record bindings",
            Acts,
            "Binds the phrases of written flows by really performing them. At a phrase that it cannot bind, it pauses with \
             the page open: call it again with the ref as `answer`, and nothing is done twice.",
        ),
        ProjectTool::Heal => (
            "Heal bindings",
            Acts,
            "Replays the flows of a run that could not find an element, and proposes repairs with their scores and a diff.",
        ),
        ProjectTool::Bindings => ("List bindings", Reads, "The bound elements, or one by its id."),
        ProjectTool::Results => ("Show results", Reads, "A run's summary and steps; by default the last run's."),
        ProjectTool::Propose => (
            "Propose a flow",
            Keeps,
            "Drafts a flow from the latest session's calls that had an intent, or proposes a `flow` that you wrote. Writes \
             only under proposals/.",
        ),
        ProjectTool::Review => (
            "Review a proposal",
            Reads,
            "The diff that applying it would make, and the sha256 to approve. Show the diff to the user.",
        ),
        ProjectTool::Verify => {
            ("Verify a proposal", Acts, "Replays it in a fresh session. Its steps really happen again.")
        }
        ProjectTool::Apply => {
            ("Apply a proposal", Rewrites, "Moves it into the project. Where the host can, it asks the user itself.")
        }
    };
    listed(format!("yam_{tool}"), tool.schema(), about)
}

/// Models that know Playwright's server call its tools by habit.
pub(crate) fn no_such_tool(name: &str) -> String {
    let advice = match (name.strip_prefix("browser_").or(name.strip_prefix("surface_")), name.starts_with("yam_")) {
        (Some(word), _) if let Some(action) = ActionName::read(word) => {
            format!("call surface_act with `action: \"{action}\"`")
        }
        (Some("fill_form"), _) => "call surface_act with `actions`".to_owned(),
        (Some("take_screenshot"), _) => "call surface_screenshot".to_owned(),
        (Some("console_messages" | "network_requests"), _) => "call surface_logs".to_owned(),
        (Some(word), _) if Tool::parse(word).is_some_and(Tool::is_for_agents) => format!("call surface_{word}"),
        (_, true) => "the yam_ tools are offered when the server is started with a project".to_owned(),
        _ => "list the tools".to_owned(),
    };
    format!("there is no tool named `{}`; {advice}", shortened(name, 60))
}
