//! The `surface_*` tools, which are the commands of `yam-sessions`.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use yam_sessions::{Attachment, Caller, Code, Reply, Sessions, Setup, Status, Tool, broker};

/// The process that holds the sessions.
pub(crate) enum Holder {
    This(Sessions),
    Broker {
        /// The names of the callers that have used it.
        callers: parking_lot::Mutex<std::collections::BTreeSet<String>>,
    },
}

impl Holder {
    pub(crate) async fn call(&self, caller: Caller, tool: Tool, given: Value, stop: CancellationToken) -> Reply {
        match self {
            Self::This(sessions) => sessions.call(caller, tool, given, stop).await,
            Self::Broker { callers } => {
                callers.lock().insert(caller.name.clone());
                broker::call(caller, tool, given, stop).await
            }
        }
    }

    /// Shared sessions stay open for others, but the holds of this server's clients end with it.
    pub(crate) async fn end(&self, setup: &Arc<Setup>) {
        let names = match self {
            Self::This(sessions) => return sessions.end().await,
            Self::Broker { callers } => callers.lock().clone(),
        };
        for name in names {
            let call = |tool, given| {
                broker::call(Caller { name: name.clone(), setup: setup.clone() }, tool, given, CancellationToken::new())
            };
            let listed = call(Tool::Sessions, Value::Null).await.envelope.result.unwrap_or_default();
            for session in
                listed["sessions"].as_array().into_iter().flatten().filter(|session| session["controller"] == name)
            {
                call(Tool::Control, json!({"session": session["sessionId"], "action": "release"})).await;
            }
        }
    }
}

pub(crate) fn result_of(tool: Tool, Reply { envelope, attachment }: Reply) -> Result<CallToolResult, ErrorData> {
    let text = match (&envelope.error, &envelope.result) {
        (Some(error), _) if error.code == Code::OutsideProject => {
            return Err(ErrorData::invalid_params(error.message.clone(), None));
        }
        (None, Some(bare)) if tool == Tool::Trajectory => bare.to_string(),
        _ => serde_json::to_string(&envelope).unwrap_or_default(),
    };
    let attached = attachment.map(|attachment| match attachment {
        Attachment::Png(data) => ContentBlock::image(data, "image/png"),
        Attachment::Text(text) => ContentBlock::text(text),
    });
    let content = [ContentBlock::text(text)].into_iter().chain(attached).collect();
    Ok(if envelope.status == Status::Succeeded {
        CallToolResult::success(content)
    } else {
        CallToolResult::error(content)
    })
}
