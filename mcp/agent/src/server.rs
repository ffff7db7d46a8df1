//! The protocol: each call gets its deadline and goes to its tool.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, Implementation,
    ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yam_executor::Secrets;
use yam_formats::trajectory::WITHHELD;
use yam_formats::{Problem, collapsed};
use yam_operations::{Application, Workspace};

use crate::options::Options;
use crate::surface::AgentSession;
use crate::trajectory::TrajectoryWriter;
use crate::{catalogue, guides};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);
/// How long a call that was told to stop has to get to the end of its step.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

pub(crate) struct Server {
    pub options: Options,
    /// The project's folder, with its links resolved once at the start.
    pub root: PathBuf,
    pub workspace: Option<Mutex<Workspace>>,
    pub trajectory: Option<TrajectoryWriter>,
    pub sessions: Mutex<BTreeMap<String, Arc<AgentSession>>>,
    pub secrets: Secrets,
    /// What the project serves or starts, with its address, from the first session that needs it.
    pub application: tokio::sync::Mutex<Option<(Application, Option<String>)>>,
    tools: Vec<Tool>,
    calls: TaskTracker,
    stop: CancellationToken,
}

/// What a tool knows of the call that it serves.
pub(crate) struct Caller {
    pub client: String,
    /// Cancelled by the client, by the deadline, or when the server ends.
    pub stop: CancellationToken,
    pub context: RequestContext<RoleServer>,
}

impl Caller {
    pub(crate) fn holder(&self) -> String {
        format!("{} (MCP)", self.client)
    }

    /// Runs the job to its end. Gives `None` if it was told to stop and did not within [`TIME_TO_STOP`].
    pub(crate) async fn finish<T>(&self, job: impl Future<Output = T>) -> Option<T> {
        let given_up = async {
            self.stop.cancelled().await;
            tokio::time::sleep(TIME_TO_STOP).await;
        };
        tokio::select! {
            outcome = job => Some(outcome),
            () = given_up => None,
        }
    }
}

/// Serves until standard input closes or `stop` is cancelled, and then ends all that it started.
pub async fn serve(options: Options, stop: CancellationToken) -> Result<(), Problem> {
    let workspace = options.project.as_deref().map(Workspace::open).transpose()?;
    let root = workspace
        .as_ref()
        .map_or_else(|| PathBuf::from(".").canonicalize().unwrap_or_default(), |workspace| workspace.root().to_owned());
    let mut tools = catalogue::surface_tools();
    tools.extend(options.trajectory.as_ref().map(|_| catalogue::trajectory_tool()));
    tools.extend(workspace.iter().flat_map(|_| catalogue::project_tools()));
    let secrets = Secrets::of_process().marked(WITHHELD);
    let server = Arc::new(Server {
        trajectory: options.trajectory.clone().map(|path| TrajectoryWriter::new(path, secrets.clone())),
        workspace: workspace.map(Mutex::new),
        sessions: Mutex::default(),
        secrets,
        application: Default::default(),
        calls: TaskTracker::new(),
        stop: stop.clone(),
        options,
        root,
        tools,
    });
    // The protocol library lets calls run on after its input has ended, so the end is watched for here.
    let (mut feed, input) = tokio::io::duplex(1 << 16);
    let ended = stop.clone();
    tokio::spawn(async move {
        let _ = (tokio::io::copy(&mut tokio::io::stdin(), &mut feed).await, feed.shutdown().await);
        tokio::time::sleep(Duration::from_secs(2)).await;
        ended.cancel();
    });
    if let Ok(running) = server.clone().serve_with_ct((input, tokio::io::stdout()), stop.child_token()).await {
        let _ = running.waiting().await;
    }
    stop.cancel();
    server.close_all().await;
    server.calls.close();
    server.calls.wait().await;
    server.application.lock().await.take();
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts().build())
            .with_server_info(Implementation::new("yam", env!("CARGO_PKG_VERSION")))
            .with_instructions(guides::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.as_ref();
        let given = Value::from(request.arguments.unwrap_or_default());
        let tool = self
            .tools
            .iter()
            .find(|tool| tool.name == name)
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool named `{name}`"), None))?;
        let client = context
            .client_info()
            .map(|client| collapsed(&client.name.replace(char::is_control, "")))
            .filter(|name| !name.is_empty());
        let caller = Caller { client: client.unwrap_or("an agent".to_owned()), stop: self.stop.child_token(), context };
        let deadline = std::env::var("YAM_MCP_TIMEOUT_MS")
            .ok()
            .and_then(|millis| millis.parse().ok())
            .map_or(DEFAULT_DEADLINE, Duration::from_millis);
        let watch = async {
            let _ = tokio::time::timeout(deadline, caller.context.ct.cancelled()).await;
            caller.stop.cancel();
            std::future::pending().await
        };
        let unknown = given
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key)
            .find(|key| tool.input_schema["properties"].get(key).is_none())
            .cloned();
        let call = async {
            let result = match name.strip_prefix("surface_") {
                Some(name) => self.surface_tool(name, given, unknown, &caller).await,
                None => self.project_tool(name, given, unknown, &caller).await,
            };
            if let Some(trajectory) = &self.trajectory {
                trajectory.redact_again();
            }
            result
        };
        tokio::select! {
            result = self.calls.track_future(Box::pin(call)) => result.map(Into::into),
            never = watch => never,
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(guides::resources()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        guides::resource(&request.uri).map(Into::into)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(guides::prompts()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        guides::prompt(&request.name, &request.arguments.unwrap_or_default().into()).map(Into::into)
    }
}
