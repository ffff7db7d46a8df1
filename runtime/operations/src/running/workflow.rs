//! `yam workflow run` and `yam tool serve`: a story called for its outputs.

use std::sync::Arc;

use yam_driver::Adapter;
use yam_executor::{Hooks, Project, flow_of};
use yam_formats::Problem;
use yam_formats::run::Behavior;

use crate::running::options::SessionOptions;
use crate::running::replay::{Resumption, RunAnswer, perform};
use crate::running::testbed::Testbed;

#[derive(Clone, Debug, Default)]
pub struct WorkflowRequest {
    pub story: String,
    pub session: SessionOptions,
    pub resume: Option<Resumption>,
}

pub async fn workflow(mut project: Project, request: &WorkflowRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    request.session.apply(&mut project.config)?;
    let flows = flow_of(project.callable(&request.story)?);
    let run = match &request.resume {
        Some(resume) => resume.prepare(&project, &request.session)?,
        None => request.session.prepare(&project, Behavior::Workflow, flows.clone())?,
    };
    if run.flows != flows || run.behavior == Behavior::Test {
        let message = format!("that run was not the workflow \"{}\"", request.story);
        return Err(Problem::usage("cannot-resume", message, "resume it with the command that started it"));
    }
    let testbed = Testbed::start(&mut project).await?;
    perform(&project, testbed, &run, None, hooks).await
}

/// Starts the application and the adapter, and keeps them for as long as `serve` takes.
pub async fn keep_warm(
    mut project: Project,
    serve: impl AsyncFnOnce(Project, Arc<dyn Adapter>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let testbed = Testbed::start(&mut project).await?;
    let served = serve(project, testbed.adapter.clone()).await;
    testbed.adapter.stop().await;
    served
}
