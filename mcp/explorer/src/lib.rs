//! The surface explorer: one local page that shows a session, and passes a person's choices on as its calls.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use yam_formats::{Exit, Problem};
use yam_operations::{ProposeRequest, Proposed, Workspace};
use yam_sessions::{Attachment, Caller, Holder, Reply, Setup, Tool};
use yam_transport::Http;

const NAME: &str = "the explorer";
const TOOLS: [Tool; 8] =
    [Tool::Sessions, Tool::Watch, Tool::Describe, Tool::Act, Tool::Check, Tool::Read, Tool::Trajectory, Tool::Control];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; frame-ancestors 'none'";

/// The page's files, which hold nothing of any session and so need no token.
const PATHS: [&str; 6] = ["/", "/explorer.css", "/main.js", "/calls.js", "/picture.js", "/choices.js"];
const FILES: [(&str, &str); 6] = [
    ("text/html; charset=utf-8", include_str!("page/index.html")),
    ("text/css", include_str!("page/explorer.css")),
    ("text/javascript", include_str!("page/main.js")),
    ("text/javascript", include_str!("page/calls.js")),
    ("text/javascript", include_str!("page/picture.js")),
    ("text/javascript", include_str!("page/choices.js")),
];

pub struct Options {
    pub setup: Setup,
    /// Uses the sessions of the background process, and opens one there only if it has none.
    pub is_shared: bool,
    /// The shared session to show first.
    pub session: Option<String>,
    /// The story's name, unless the person gives another.
    pub name: Option<String>,
}

struct Explorer {
    holder: Holder,
    setup: Arc<Setup>,
    start: Value,
    proposed: Mutex<Option<Proposed>>,
    stop: CancellationToken,
}

/// Serves until `stop` is cancelled, or the person has made a proposal. Gives that.
pub async fn serve(options: Options, http: Http, stop: CancellationToken) -> Result<Option<Proposed>, Problem> {
    let Options { setup, is_shared, session, name } = options;
    let holder = Holder::start(is_shared)?;
    let mut explorer = Explorer { holder, setup: setup.into(), start: Value::Null, proposed: Mutex::default(), stop };
    let opened = explorer.first_session(session).await;
    explorer.start = json!({"session": opened.as_ref().ok(), "isShared": is_shared, "name": name, "caller": NAME});
    let explorer = Arc::new(explorer);
    let served = match opened {
        Ok(_) => http.serve_routes(router(explorer.clone()), "/", &PATHS, &explorer.stop).await,
        Err(problem) => Err(problem),
    };
    explorer.holder.end(&explorer.setup).await;
    served.map(|()| explorer.proposed.lock().take())
}

fn router(explorer: Arc<Explorer>) -> Router {
    let mut router = Router::new();
    for (path, (kind, text)) in PATHS.into_iter().zip(FILES) {
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)];
        router = router.route(path, get(async move || (headers, text)));
    }
    router.route("/call", post(answer)).with_state(explorer)
}

#[derive(Deserialize)]
#[serde(tag = "want", rename_all = "camelCase")]
enum Request {
    Start,
    Tool { tool: Tool, arguments: Value },
    Propose { session: String, name: Option<String> },
    End,
}

async fn answer(State(explorer): State<Arc<Explorer>>, body: String) -> Response {
    let refused = |message: String| json!({"status": "refused", "error": {"message": message}});
    let answer = match serde_json::from_str(&body) {
        Ok(Request::Start) => json!({"result": explorer.start}),
        Ok(Request::Tool { tool, arguments }) if TOOLS.contains(&tool) => {
            // A page that is closed drops its request, and that must not cut an action short.
            let calling = tokio::spawn(async move { explorer.call(tool, arguments).await });
            calling.await.map_or_else(|error| refused(error.to_string()), shown)
        }
        Ok(Request::Tool { tool, .. }) => refused(format!("the explorer has no use for `{tool}`")),
        Ok(Request::Propose { session, name }) => explorer
            .propose(session, name)
            .await
            .map_or_else(|problem| refused(problem.message), |it| json!({"result": it})),
        Ok(Request::End) => {
            explorer.stop.cancel();
            json!({})
        }
        Err(error) => refused(error.to_string()),
    };
    ([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response()
}

fn shown(Reply { envelope, attachment }: Reply) -> Value {
    let mut shown = json!(envelope);
    match attachment {
        Some(Attachment::Png(data)) => shown["picture"] = data.into(),
        Some(Attachment::Text(text)) => shown["screen"] = text.into(),
        None => {}
    }
    shown
}

impl Explorer {
    async fn call(&self, tool: Tool, arguments: Value) -> Reply {
        let caller = Caller { name: NAME.to_owned(), setup: self.setup.clone() };
        self.holder.call(caller, tool, arguments, self.stop.child_token()).await
    }

    async fn result_of(&self, tool: Tool, arguments: Value) -> Result<Value, Problem> {
        let envelope = self.call(tool, arguments).await.envelope;
        match envelope.error {
            Some(error) => {
                Err(Problem::new(error.code.exit(), "no-session", error.message, "`yam doctor` says what is ready"))
            }
            None => Ok(envelope.result.unwrap_or_default()),
        }
    }

    async fn first_session(&self, named: Option<String>) -> Result<Value, Problem> {
        if let Some(session) = named {
            return self.result_of(Tool::Capabilities, json!({"session": session})).await.map(|_| session.into());
        }
        let listed = self.result_of(Tool::Sessions, Value::Null).await?;
        match listed["sessions"].as_array().and_then(|sessions| sessions.last()) {
            Some(open) => Ok(open["sessionId"].clone()),
            None => Ok(self.result_of(Tool::Connect, json!({})).await?["sessionId"].take()),
        }
    }

    async fn propose(&self, session: String, name: Option<String>) -> Result<Value, Problem> {
        let trajectory = self.result_of(Tool::Trajectory, json!({"session": session})).await?;
        if trajectory["steps"].as_array().is_none_or(Vec::is_empty) {
            return Err(Problem::new(Exit::FAILED, "no-steps", "the flow has no step yet", "add one"));
        }
        let request = ProposeRequest {
            trajectory: PathBuf::from(trajectory["path"].as_str().unwrap_or_default()),
            session: Some(session),
            name: name.filter(|name| !name.trim().is_empty()),
            out: "proposals".to_owned(),
            app: "proposed".to_owned(),
        };
        let proposed = Workspace::open(&self.setup.folder)?.propose(&request)?;
        let shown = json!(proposed);
        *self.proposed.lock() = Some(proposed);
        Ok(shown)
    }
}
