//! What a client is told of each tool.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

pub(crate) const ACTIONS: &str = "navigate back forward refresh click doubleClick rightClick hover hoverAndClick pressAndHold release dragTo \
    type clear press keyDown keyUp submit upload selectOption deselectOption deselectAll setChecked scrollIntoView scrollToTop scrollToBottom \
    sleep waitFor switchWindow closeOtherWindows switchFrame resizeWindow dialog read evaluate quit screenshot invoke";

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

/// Describes one tool. A property whose name ends in `?` is optional.
fn tool(name: &str, title: &str, reach: Reach, description: &str, properties: Value) -> Tool {
    let entries = || properties.as_object().into_iter().flatten();
    let required: Vec<&String> = entries().map(|(key, _)| key).filter(|key| !key.ends_with('?')).collect();
    let schema = |kind: &Value| if kind.is_string() { json!({"type": kind}) } else { kind.clone() };
    let properties: serde_json::Map<_, _> =
        entries().map(|(key, kind)| (key.trim_end_matches('?').to_owned(), schema(kind))).collect();
    let input =
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let hints = ToolAnnotations::new()
        .read_only(reach == Reach::Reads)
        .destructive(matches!(reach, Reach::Acts | Reach::Rewrites))
        .open_world(reach == Reach::Acts);
    Tool::new(name.to_owned(), description.to_owned(), rmcp::model::object(input))
        .with_title(title)
        .with_annotations(hints)
}

fn one_of(words: &str) -> Value {
    json!({"type": "string", "enum": words.split_whitespace().collect::<Vec<_>>()})
}

fn texts() -> Value {
    json!({"type": "array", "items": {"type": "string"}})
}

pub(crate) fn surface_tools() -> Vec<Tool> {
    use Reach::*;
    let intent = json!({"type": "string", "minLength": 1, "description": "Why, in a few words. Only calls with an intent are recorded for the flow."});
    let launch = json!({"type": "object", "properties": {"path": {"type": "string", "description": "The working folder"}, "args": texts(), "env": {"type": "object"}, "size": {"type": "array", "items": {"type": "integer"}}}});
    let request = json!({"type": "object", "required": ["method", "url"], "properties": {
        "method": one_of("GET POST PUT PATCH DELETE HEAD OPTIONS"), "url": {"type": "string"}, "name": {"type": "string"},
        "headers": {"type": "object"}, "query": {"type": "object"}, "json": {}, "form": {"type": "object"}, "body": {"type": "string"},
    }});
    vec![
        tool(
            "surface_targets",
            "List targets",
            Reads,
            "Probes which adapters work on this machine.",
            json!({"url?": "string", "adapter?": "string"}),
        ),
        tool(
            "surface_connect",
            "Open a session",
            Acts,
            "Opens a session: a browser at `url` (by default the project's base URL), an API (adapter http), a terminal program (adapter process, `app`), or a running Chromium (`attach`).",
            json!({"url?": "string", "app?": "string", "attach?": "string", "adapter?": {"type": "string", "description": "chromium (default), http or process"}, "headed?": "boolean", "launch?": launch, "intent?": "string"}),
        ),
        tool(
            "surface_snapshot",
            "Look at the page",
            Reads,
            "The page as an outline with a ref for each element. It is bounded, and says what it left out. `find` gives only what matches some text, with its row; `changes` only what differs from the last snapshot; `root` only one element's part.",
            json!({"session": "string", "find?": "string", "changes?": "boolean", "root?": "string", "interactiveOnly?": "boolean", "maxNodes?": {"type": "integer", "minimum": 1}, "nodes?": "boolean", "intent?": intent}),
        ),
        tool(
            "surface_act",
            "Act",
            Acts,
            "Waits until the element can take the action, does it once, and reports a new URL, dialog, tab, download or console error. `args`: navigate {url}; type {value}; press, keyDown, keyUp {key}; selectOption, deselectOption {label | value | values}; setChecked {checked}; upload {files}; sleep {ms}; waitFor {state} with a ref, else {text, url, title}, and {timeoutMs}; switchWindow {index | title | url}; switchFrame a ref or {name | url | index}, nothing for the top; resizeWindow {width, height}; evaluate {expression}; dialog {action: accept | dismiss, text} BEFORE the action that opens it. dragTo takes `ref2`. List values that must stay out of every record in `secrets`.",
            json!({"session": "string", "action": one_of(ACTIONS), "ref?": "string", "ref2?": "string", "args?": "object", "secrets?": texts(), "intent?": intent}),
        ),
        tool(
            "surface_read",
            "Read a value",
            Reads,
            "Reads an element's text, value or attribute (`name`), the title or the URL. For the other kinds, `name` names the flow's output. On an API, the last answer.",
            json!({"session": "string", "kind": one_of("text value attribute title url result"), "ref?": "string", "name?": "string", "intent?": intent}),
        ),
        tool(
            "surface_check",
            "Check",
            Reads,
            "Waits until a predicate {kind, value?, name?, negate?} holds. Kinds: visible hidden enabled disabled checked unchecked selected present absent text textContains value tag attribute css title titleContains url urlContains; location size box with `numbers`; status on an API; exitCode on a terminal. Subject page checks the page's text, and dialog the last dialog.",
            json!({"session": "string", "predicate": "object", "subject?": one_of("ref page dialog"), "ref?": "string", "intent?": intent}),
        ),
        tool(
            "surface_close",
            "Close a session",
            Keeps,
            "Ends the session and what it started, even while a call is stuck.",
            json!({"session": "string", "intent?": "string"}),
        ),
        tool("surface_sessions", "List sessions", Reads, "The open sessions.", json!({})),
        tool(
            "surface_capabilities",
            "Show capabilities",
            Reads,
            "What the session's adapter can do.",
            json!({"session": "string"}),
        ),
        tool(
            "surface_describe",
            "Describe an element",
            Reads,
            "One element in detail.",
            json!({"session": "string", "ref": "string", "snapshot?": "string", "intent?": "string"}),
        ),
        tool(
            "surface_events",
            "Show events",
            Reads,
            "The session's latest events, and the actions that succeeded.",
            json!({"session": "string"}),
        ),
        tool(
            "surface_control",
            "Hold a session",
            Keeps,
            "A hold keeps other Yam processes from acting on an attached browser.",
            json!({"session": "string", "action?": one_of("take release status"), "intent?": "string"}),
        ),
        tool(
            "surface_request",
            "Send a request",
            Acts,
            "Sends an HTTP request on an http session. Any status is a success; check it with surface_check.",
            json!({"session": "string", "request": request, "withSessionCookies?": "boolean", "secrets?": texts(), "intent?": intent}),
        ),
        tool(
            "surface_screenshot",
            "Take a screenshot",
            Reads,
            "A picture of the page with secrets covered, or a terminal's screen as text.",
            json!({"session": "string", "intent?": "string"}),
        ),
    ]
}

pub(crate) fn trajectory_tool() -> Tool {
    tool(
        "surface_trajectory",
        "Show the trajectory",
        Reach::Reads,
        "The trajectory's path, and how many calls it holds.",
        json!({}),
    )
}

pub(crate) fn project_tools() -> Vec<Tool> {
    use Reach::*;
    vec![
        tool("yam_doctor", "Check the set-up", Reads, "Says what is ready, and how to mend what is not.", json!({})),
        tool(
            "yam_compile",
            "Compile",
            Keeps,
            "Compiles the flows. With `write`, saves .yam/plan.json.",
            json!({"write?": "boolean"}),
        ),
        tool("yam_lint", "Lint", Reads, "The project's errors and warnings, with fixes.", json!({})),
        tool(
            "yam_run",
            "Run flows",
            Acts,
            "Replays flows against the application.",
            json!({"flows?": texts(), "stories?": texts(), "inputs?": "object"}),
        ),
        tool(
            "yam_record",
            "Record bindings",
            Acts,
            "Binds the phrases of written flows by really performing them.",
            json!({"flows?": texts(), "stories?": texts(), "inputs?": "object", "rebind?": "boolean", "gateway?": one_of("local anthropic fake")}),
        ),
        tool(
            "yam_heal",
            "Heal bindings",
            Acts,
            "Replays the flows of a run that could not find an element, and proposes repairs with their scores and a diff. With `apply`, writes those whose stories then pass.",
            json!({"runId?": "string", "apply?": "boolean", "useModel?": "boolean", "inputs?": "object"}),
        ),
        tool("yam_bindings", "List bindings", Reads, "The bound elements, or one by its id.", json!({"id?": "string"})),
        tool(
            "yam_results",
            "Show results",
            Reads,
            "A run's summary and steps; by default the last run's.",
            json!({"runId?": "string"}),
        ),
        tool(
            "yam_propose",
            "Propose a flow",
            Keeps,
            "Drafts a flow from the calls that had an intent. Writes only under proposals/.",
            json!({"trajectory?": "string", "name?": "string"}),
        ),
        tool(
            "yam_review",
            "Review a proposal",
            Reads,
            "The diff that applying it would make, and the sha256 to approve. Show the diff to the user.",
            json!({"proposal": "string"}),
        ),
        tool(
            "yam_verify",
            "Verify a proposal",
            Acts,
            "Replays it in a fresh session. Its steps really happen again.",
            json!({"proposal": "string", "inputs?": "object"}),
        ),
        tool(
            "yam_apply",
            "Apply a proposal",
            Rewrites,
            "Moves it into the project. Pass `approved: true` only after the user has approved the diff with this sha256.",
            json!({"proposal": "string", "approved": "boolean", "sha256": "string"}),
        ),
    ]
}
