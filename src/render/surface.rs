//! The short answers of `yam surface`, for a terminal or an agent's shell.

use serde_json::Value;
use yam_formats::plan::value::{items_of, text_of};
use yam_sessions::{Attachment, Reply, Tool};

use super::{err, out, paint, plain, shell_word};

/// The parts of an answer that get a line each, with what the line starts with.
const NEWS: [(&str, &str); 10] = [
    ("sessionId", "session"),
    ("newTabs", "new tab"),
    ("downloads", "download"),
    ("consoleErrors", "console error"),
    ("failedRequests", "failed request"),
    ("waitingFor", "still waiting for"),
    ("notes", "note"),
    ("notRecorded", "not recorded"),
    ("next", "next"),
    ("url", "url"),
];

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    items_of(value).iter().filter(|item| !item.is_null())
}

/// Text of several lines, none of which can move the cursor.
fn lines(text: &str) {
    if !text.is_empty() {
        out(text.lines().map(plain).collect::<Vec<_>>().join("\n"));
    }
}

pub(crate) fn surface_reply(tool: Tool, Reply { envelope, attachment }: &Reply) {
    if let Some(error) = &envelope.error {
        err(format!("{} {}", paint::bad(format!("{} {}:", envelope.status, error.code)), plain(&error.message)));
    }
    let Some(result) = &envelope.result else { return };
    match tool {
        Tool::Connect | Tool::Snapshot | Tool::Act | Tool::Read | Tool::Check => page_news(result),
        Tool::Logs => logs(result),
        Tool::Screenshot => match attachment {
            Some(Attachment::Text(screen)) if text_of(&result["path"]).ends_with(".txt") => lines(screen),
            _ => lines(&text_of(&result["path"])),
        },
        Tool::Request => lines(&format!("{}\n{}", result["response"]["status"], text_of(&result["response"]["body"]))),
        Tool::Sessions => {
            for session in items(&result["sessions"]) {
                lines(
                    ["sessionId", "adapter", "status", "openedBy", "controller"]
                        .map(|key| text_of(&session[key]))
                        .join("  ")
                        .trim_end(),
                );
            }
        }
        Tool::Trajectory => {
            for step in items(&result["steps"]) {
                lines(&format!(
                    "{}  {}{}",
                    step["step"],
                    text_of(&step["text"]),
                    if step["failed"] == true { " (failed)" } else { "" }
                ));
            }
            next_step(&result["path"]);
        }
        Tool::Close => next_step(&result["trajectory"]),
        Tool::Targets | Tool::Capabilities | Tool::Describe | Tool::Watch | Tool::Events | Tool::Control => {
            lines(&result.to_string())
        }
    }
}

fn next_step(trajectory: &Value) {
    if let Some(path) = trajectory.as_str() {
        out(format!(
            "To make a flow of it: {}",
            paint::command(format!("yam trajectory compile {}", shell_word(path)))
        ));
    }
}

fn page_news(result: &Value) {
    for own in items(&result["results"]).chain([result]) {
        lines(&text_of(&own["value"]));
        for (key, start) in NEWS {
            items(&own[key]).for_each(|item| out(format!("{start}: {}", plain(&text_of(item)))));
        }
    }
    if let Some(dialog) = result.get("dialog") {
        let answer = if dialog["accepted"] == true { "accepted" } else { "dismissed" };
        out(format!("{} {answer}: {}", text_of(&dialog["type"]), plain(&text_of(&dialog["message"]))));
    }
    for key in ["text", "page", "changes"] {
        lines(&text_of(&result[key]));
    }
    if let Some(gone) = result["gone"].as_str() {
        out(format!("gone: {}", plain(gone)));
    }
}

fn logs(result: &Value) {
    for message in items(&result["console"]) {
        lines(&format!("{}: {}", text_of(&message["level"]), text_of(&message["text"]).replace('\n', "\n  ")));
        items(&message["stack"]).for_each(|call| out(format!("  at {}", plain(&text_of(call)))));
    }
    for request in items(&result["network"]) {
        let ending = ["status", "failure"].map(|key| text_of(&request[key])).join(" ");
        let ending = if ending.trim().is_empty() { "open" } else { ending.trim() };
        out(plain(&format!("{} {} {ending}", text_of(&request["method"]), text_of(&request["url"]))));
        for (key, start) in [("requestBody", "sent"), ("responseBody", "answer")] {
            items(&request[key]).for_each(|body| out(format!("  {start}: {}", plain(&text_of(body)))));
        }
    }
    for (kind, count) in result["omitted"].as_object().into_iter().flatten() {
        out(format!("({count} older {kind} entries left out; narrow them with --find)"));
    }
}
