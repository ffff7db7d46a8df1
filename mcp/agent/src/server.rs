//! The protocol: each call gets its deadline and goes to its tool.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, Implementation, InputResponses,
    ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yam_formats::Problem;
use yam_operations::{SessionOptions, Workspace, contained_environment, environment};
use yam_sessions::{Caller, Holder, Limits, Recording, Sessions, Setup, Tool, broker};
use yam_transport::Transport;

use crate::project::{OpenRecording, ProjectTool};
use crate::surface;
use crate::{catalogue, guides};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);

/// What the person who starts the server decides, and an agent cannot change.
pub struct Options {
    /// The project's folder. Without a project, only the surface tools are offered.
    pub project: Option<PathBuf>,
    pub trajectory: Option<PathBuf>,
    pub session: SessionOptions,
    pub limits: Limits,
    pub pass_env: Vec<String>,
    /// The sessions are those of the background process, which the shell and other servers can use too.
    pub is_shared: bool,
}

pub(crate) struct Server {
    pub options: Options,
    pub setup: Arc<Setup>,
    pub workspace: Option<Mutex<Workspace>>,
    /// The recording that is waiting for an answer.
    pub recording: tokio::sync::Mutex<Option<OpenRecording>>,
    pub tasks: TaskTracker,
    pub stop: CancellationToken,
    sessions: Holder,
}

/// What a tool knows of the call that it serves.
pub(crate) struct Call {
    pub client: String,
    /// Cancelled by the client, by the deadline, or when the server ends.
    pub stop: CancellationToken,
    pub context: RequestContext<RoleServer>,
    /// What the person has answered, if the call is made again for that, and the state that was sent with the question.
    pub responses: Option<(InputResponses, String)>,
}

/// Serves until the transport ends or `stop` is cancelled, and then ends all that it started.
pub async fn serve(options: Options, transport: Transport, stop: CancellationToken) -> Result<(), Problem> {
    let workspace = options.project.as_deref().map(Workspace::open).transpose()?;
    let here = || PathBuf::from(".").canonicalize().unwrap_or_default();
    let setup = Setup {
        folder: workspace.as_ref().map_or_else(here, |workspace| workspace.root().to_owned()),
        has_project: workspace.is_some(),
        recording: options.trajectory.clone().map_or(Recording::Nowhere, Recording::File),
        child_environment: contained_environment(&options.pass_env),
        limits: Some(options.limits.clone()),
        ..Setup::of(&options.session, environment())
    };
    let sessions = match transport {
        _ if options.is_shared => Holder::Broker { callers: Mutex::default() },
        // A client over HTTP can vanish without a word.
        Transport::Http(_) => Holder::This(Sessions::start(Some(broker::idle_limit()))?),
        Transport::Stdio => Holder::This(Sessions::start(None)?),
    };
    let server = Arc::new(Server {
        options,
        setup: setup.into(),
        workspace: workspace.map(Mutex::new),
        recording: Default::default(),
        tasks: TaskTracker::new(),
        stop: stop.clone(),
        sessions,
    });
    let served = yam_transport::serve(server.clone(), transport, &stop).await;
    server.sessions.end(&server.setup).await;
    server.tasks.close();
    server.tasks.wait().await;
    served
}

impl Server {
    async fn answer(&self, name: &str, given: Value, call: &Call) -> Result<CallToolResponse, ErrorData> {
        let project_tool = name.strip_prefix("yam_").and_then(ProjectTool::parse);
        match (name.strip_prefix("surface_").and_then(Tool::parse).filter(|tool| tool.is_for_agents()), project_tool) {
            (Some(tool), _) => {
                let caller = Caller { name: format!("{} (MCP)", call.client), setup: self.setup.clone() };
                surface::result_of(tool, self.sessions.call(caller, tool, given, call.stop.clone()).await)
                    .map(Into::into)
            }
            (_, Some(tool)) if self.workspace.is_some() => self.project_tool(tool, given, call).await,
            _ => Err(ErrorData::invalid_params(catalogue::no_such_tool(name), None)),
        }
    }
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
        let is_offered =
            |tool: &&Tool| tool.is_for_agents() && (**tool != Tool::Trajectory || self.options.trajectory.is_some());
        let mut tools: Vec<_> = Tool::ALL.iter().filter(is_offered).copied().map(catalogue::surface_tool).collect();
        if self.workspace.is_some() {
            tools.extend(ProjectTool::ALL.iter().copied().map(catalogue::project_tool));
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = Call {
            client: yam_transport::client_name(&context).unwrap_or("an agent".to_owned()),
            stop: self.stop.child_token(),
            context,
            responses: request.input_responses.zip(request.request_state),
        };
        let deadline = std::env::var("YAM_MCP_TIMEOUT_MS")
            .ok()
            .and_then(|millis| millis.parse().ok())
            .map_or(DEFAULT_DEADLINE, Duration::from_millis);
        let watch = async {
            let _ = tokio::time::timeout(deadline, call.context.ct.cancelled()).await;
            call.stop.cancel();
            std::future::pending().await
        };
        let answer = self.answer(&request.name, request.arguments.unwrap_or_default().into(), &call);
        tokio::select! {
            result = self.tasks.track_future(Box::pin(answer)) => result,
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
