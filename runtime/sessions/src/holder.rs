//! Sessions for a server: its own, or those of the background process.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use yam_formats::Problem;

use crate::{Caller, Reply, Sessions, Setup, Tool, broker};

/// The process that holds the sessions.
pub enum Holder {
    This(Sessions),
    Broker {
        /// The names of the callers that have used it.
        callers: Mutex<BTreeSet<String>>,
    },
}

impl Holder {
    pub fn start(is_shared: bool) -> Result<Self, Problem> {
        Ok(if is_shared { Self::Broker { callers: Mutex::default() } } else { Self::This(Sessions::start(None)?) })
    }

    pub async fn call(&self, caller: Caller, tool: Tool, given: Value, stop: CancellationToken) -> Reply {
        match self {
            Self::This(sessions) => sessions.call(caller, tool, given, stop).await,
            Self::Broker { callers } => {
                callers.lock().insert(caller.name.clone());
                broker::call(caller, tool, given, stop).await
            }
        }
    }

    /// Shared sessions stay open for others, but the holds of this server's clients end with it.
    pub async fn end(&self, setup: &Arc<Setup>) {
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
