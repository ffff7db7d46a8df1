//! Gets Yam's scripts into each document.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Bidi;
use crate::connect::connection::Connection;
use crate::web::scripts::{HOOKS, PAGE_SCRIPT};

/// The name of the isolated world that the page script runs in.
pub(in crate::firefox) const SANDBOX: &str = "yam";
/// The expression that gives the number which a world got as its scripts started.
pub(in crate::firefox) const OWN_NUMBER: &str = "globalThis[Symbol.for('yam.document')]";
pub(super) const NEWS_CHANNEL: &str = "news";

/// Each world's sandbox, or `None` for the page's own, and the function that starts Yam's scripts in it.
static STARTERS: LazyLock<[(Option<&str>, String); 2]> = LazyLock::new(|| {
    let starter = |preload, script| {
        format!("(tell, report) => {{\n{preload}library.start(tell, report, () => {{\n{script}}});\n}}")
    };
    [
        (None, starter(include_str!("../bundles/page_world.js"), HOOKS)),
        (Some(SANDBOX), starter(include_str!("../bundles/sandbox.js"), PAGE_SCRIPT)),
    ]
});

fn channels() -> Value {
    json!([NEWS_CHANNEL, "reports"].map(|name| json!({"type": "channel", "value": {"channel": name}})))
}

/// The parameters of the commands that start the scripts in every new document of a user context.
pub(in crate::firefox) fn preloads(user_context: &str) -> impl Iterator<Item = Value> {
    STARTERS.iter().map(move |(sandbox, function)| {
        json!({"functionDeclaration": function, "arguments": channels(), "sandbox": sandbox, "userContexts": [user_context]})
    })
}

/// Starts the scripts in a frame's document. Where they are running, they only announce themselves again.
pub(super) fn start_in(connection: &Connection, frame: &str) {
    for (sandbox, function) in &*STARTERS {
        let target = json!({"context": frame, "sandbox": sandbox});
        let call =
            json!({"functionDeclaration": function, "arguments": channels(), "target": target, "awaitPromise": false});
        drop(connection.call("script.callFunction", call));
    }
}
