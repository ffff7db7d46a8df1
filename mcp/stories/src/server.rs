//! The protocol, and one run for each call.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use yam_driver::Adapter;
use yam_executor::{Hooks, Project, Redact, Run, RunOutcome, Secrets, execute, flow_of};
use yam_formats::config::data::Environment;
use yam_formats::run::{Behavior, Invoker, Status};
use yam_formats::{Exit, Problem};
use yam_transport::Transport;

use crate::tools::{Catalogue, StoryTool, inputs_of};

/// Calls mostly wait for the application, so more run at once than there are cores.
const CALLS_AT_ONCE: u32 = 8;

struct Server {
    project: Arc<Project>,
    adapter: Arc<dyn Adapter>,
    catalogue: Catalogue,
    environment: Environment,
    turns: Semaphore,
    stop: CancellationToken,
}

/// Serves until standard input closes or `stop` is cancelled. Calls in flight then end between steps.
pub async fn serve(
    project: Project,
    adapter: Arc<dyn Adapter>,
    catalogue: Catalogue,
    environment: Environment,
    transport: Transport,
    stop: CancellationToken,
) -> Result<(), Problem> {
    let wanted = project.config.run.workers.map_or(CALLS_AT_ONCE, |workers| workers.get().min(1024) as u32);
    let at_once = if adapter.isolates() { wanted } else { 1 };
    let server = Arc::new(Server {
        project: Arc::new(project),
        adapter,
        catalogue,
        environment,
        turns: Semaphore::new(at_once as usize),
        stop: stop.clone(),
    });
    let served = yam_transport::serve(server.clone(), transport, &stop).await;
    let _ = server.turns.acquire_many(at_once).await;
    served
}

impl Server {
    async fn call(
        &self,
        tool: &StoryTool,
        arguments: JsonObject,
        client: String,
        hooks: &Hooks,
    ) -> Result<RunOutcome, Problem> {
        let arguments = tool.checked(arguments)?;
        let supplied = arguments.keys().cloned().collect();
        let is_taken = |(name, _): &(String, Value)| inputs_of(&self.project, &tool.story).any(|input| input == name);
        let given = arguments.into_iter().chain(self.catalogue.fixed.clone().into_iter().filter(is_taken)).collect();
        let flows = flow_of(self.project.callable(&tool.story)?);
        let run = Run {
            invoker: Invoker::agent(client),
            supplied,
            ..Run::new(&self.project, Behavior::Tool, flows, given, &self.environment)?
        };
        let _turn = self.turns.acquire().await;
        execute(&self.project, &*self.adapter, &run, hooks).await
    }
}

fn answer(outcome: Result<RunOutcome, Problem>) -> CallToolResult {
    let outcome = match outcome {
        Ok(outcome) => outcome,
        Err(mut problem) => {
            problem.redact(&Secrets::of_process(), &[]);
            let class = if problem.exit == Exit::USAGE { "data" } else { "infrastructure" };
            let failure =
                json!({"step": "", "class": class, "message": format!("{}; {}", problem.message, problem.next)});
            return CallToolResult::structured_error(
                json!({"outputs": {}, "status": "failed", "exitCode": problem.exit, "failure": failure}),
            );
        }
    };
    let summary = &outcome.summary;
    let status = match summary.exit_code {
        Exit::SUCCESS | Exit::HEALED => Status::Passed,
        Exit::ABORTED => Status::Aborted,
        _ => Status::Failed,
    };
    let mut body = json!({"runId": summary.run_id, "outputs": outcome.own_outputs(&summary.outputs), "status": status, "exitCode": summary.exit_code});
    if let Some((step, failure)) =
        outcome.troubles.iter().find_map(|result| Some((&result.text, result.failure.as_ref()?)))
    {
        body["failure"] = json!({"step": step, "class": failure.class, "message": failure.message});
    }
    if outcome.unrecorded.is_some() {
        body["warning"] = "the job is done, but its record could not be written to the end".into();
    }
    if status == Status::Passed { CallToolResult::structured(body) } else { CallToolResult::structured_error(body) }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("yam-tools", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.catalogue.tools.iter().map(StoryTool::listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.catalogue.tools.iter().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool named `{}`", request.name), None))?;
        let client = yam_transport::client_name(&context);
        let hooks = yam_transport::hooks(&context, self.stop.child_token());
        let mut call = std::pin::pin!(self.call(
            tool,
            request.arguments.unwrap_or_default(),
            client.unwrap_or("agent".to_owned()),
            &hooks
        ));
        let outcome = tokio::select! {
            outcome = &mut call => outcome,
            () = context.ct.cancelled() => {
                hooks.stop.cancel();
                call.await
            }
        };
        Ok(answer(outcome).into())
    }
}
