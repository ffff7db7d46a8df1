//! A console message for a session's history. Both protocols write a stack in the same way.

use serde_json::Value;
use yam_driver::ConsoleMessage;
use yam_formats::plan::value::text_of;
use yam_formats::{Time, shortened};

const DEEPEST_STACK: usize = 8;

pub(crate) fn message(level: &str, text: String, stack_trace: &Value) -> ConsoleMessage {
    let frames = stack_trace["callFrames"].as_array().into_iter().flatten();
    // The hooks and a flow's own scripts have no address.
    let stack = frames.filter(|frame| frame["url"] != "").take(DEEPEST_STACK).map(|frame| {
        let [line, column] = ["lineNumber", "columnNumber"].map(|key| frame[key].as_u64().unwrap_or_default() + 1);
        let place = format!("{}:{line}:{column}", shortened(&text_of(&frame["url"]), 300));
        format!("{} {place}", text_of(&frame["functionName"])).trim_start().to_owned()
    });
    ConsoleMessage { at: Time::now(), level: level.to_owned(), text, stack: stack.collect() }
}
