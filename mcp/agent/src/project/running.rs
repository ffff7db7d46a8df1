//! The tools that replay or record flows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rmcp::model::ProgressNotificationParam;
use serde_json::json;
use yam_formats::run::Invoker;
use yam_formats::{Exit, Problem, shortened};
use yam_operations::{
    Event, GatewayName, HealRequest, Hooks, Project, ProjectError, RecordRequest, RunRequest, Selection,
    SessionOptions, contained, contained_environment,
};

use super::{Given, ProjectAnswer, bad_arguments, reading};
use crate::server::{Caller, Server};

/// The most of a heal's diff that an answer holds. The whole diff is in `.yam/heal`.
const LONGEST_DIFF: usize = 50_000;

fn hooks(caller: &Caller) -> Hooks {
    let token = caller.context.meta.get_progress_token();
    let peer = caller.context.peer.clone();
    let done = AtomicUsize::new(0);
    let total = AtomicUsize::new(0);
    let progress = move |event: Event| match (event, &token) {
        (Event::Started { steps, .. }, _) => total.store(steps, Ordering::Relaxed),
        (Event::StepEnded(result), Some(token)) => {
            let count = done.fetch_add(1, Ordering::Relaxed) + 1;
            let report = ProgressNotificationParam::new(token.clone(), count as f64);
            let report = report.with_total(total.load(Ordering::Relaxed).max(count) as f64).with_message(&result.text);
            let peer = peer.clone();
            tokio::spawn(async move { peer.notify_progress(report).await });
        }
        _ => {}
    };
    Hooks { progress: Arc::new(progress), stop: caller.stop.clone(), ..Hooks::default() }
}

impl Server {
    fn compiled(&self, given: &Given) -> Result<Project, Problem> {
        let workspace = self.workspace()?;
        given.flows.iter().try_for_each(|flow| workspace.contained(flow).map(drop))?;
        workspace.project(false).map_err(|refusal| match refusal {
            ProjectError::Problem(problem) => problem,
            ProjectError::Errors(compiled) => Problem::new(
                compiled.exit(),
                "compile-errors",
                "the project does not compile",
                "call yam_lint to see why",
            ),
        })
    }

    fn for_agent(&self, project: &mut Project, given: Given, caller: &Caller) -> (SessionOptions, Selection) {
        project.child_environment = contained_environment(&self.options.pass_env);
        project.allowances = Some(self.options.allowances);
        let invoker = Some(Invoker::agent(caller.client.clone()));
        let session =
            SessionOptions { inputs: given.inputs, invoker, is_guarded: true, ..self.options.session.clone() };
        (session, Selection { profiles: Vec::new(), flows: given.flows, stories: given.stories, tags: Vec::new() })
    }

    async fn replay(&self, mut project: Project, given: Given, caller: &Caller) -> ProjectAnswer {
        let (session, selection) = self.for_agent(&mut project, given, caller);
        let answer =
            yam_operations::run(project, &RunRequest { session, selection, ..RunRequest::default() }, &hooks(caller))
                .await?;
        let summary = &answer.summary;
        let steps = reading::steps_in(&self.root.join(&answer.directory));
        let ok = summary.exit_code == Exit::SUCCESS;
        Ok((
            json!({"ok": ok, "runId": summary.run_id, "directory": answer.directory, "totals": summary.totals, "outputs": summary.outputs, "steps": steps}),
            summary.exit_code,
        ))
    }

    pub(super) async fn run(&self, given: Given, caller: &Caller) -> ProjectAnswer {
        self.replay(self.compiled(&given)?, given, caller).await
    }

    pub(super) async fn verify(&self, given: Given, caller: &Caller) -> ProjectAnswer {
        let (project, review) = self.workspace()?.with_proposal(&given.proposal, self.options.allowances)?;
        let (mut answer, exit) = self.replay(project, Given { stories: vec![review.story], ..given }, caller).await?;
        answer["sha256"] = review.sha256.into();
        Ok((answer, exit))
    }

    pub(super) async fn heal(&self, given: Given, caller: &Caller) -> ProjectAnswer {
        let mut project = self.compiled(&given)?;
        let run = given.run_id.clone();
        let apply = given.apply;
        let use_model = Some(given.use_model);
        for path in run.iter().flat_map(|run| [run.clone(), format!("{}/{run}", project.config.run.output_dir)]) {
            contained(&project.root, &path)?;
        }
        let (session, _) = self.for_agent(&mut project, given, caller);
        let mut answer =
            yam_operations::heal(project, &HealRequest { session, run, apply, use_model }, &hooks(caller)).await?;
        self.compiled(&Given::default())?;
        // The changed bindings are left out, because the diff says the same in far fewer words.
        answer.report.changed.clear();
        answer.report.diff = shortened(&answer.report.diff, LONGEST_DIFF);
        Ok((json!(answer.report), answer.exit))
    }

    pub(super) async fn record(&self, given: Given, caller: &Caller) -> ProjectAnswer {
        let gateway = given.gateway.as_deref().map_or(Some(GatewayName::Local), GatewayName::parse);
        let gateway = gateway
            .filter(|name| *name != GatewayName::Human)
            .ok_or_else(|| bad_arguments("the gateways are `local`, `anthropic` and `fake`"))?;
        let mut project = self.compiled(&given)?;
        let rebind = given.rebind;
        let (session, selection) = self.for_agent(&mut project, given, caller);
        // The rule for agents takes the place of the rule for recording.
        let answer = yam_operations::record(
            project,
            &RecordRequest { har_path: None, gateway, session, selection, rebind, force_production: true },
            &hooks(caller),
        )
        .await?;
        self.compiled(&Given::default())?;
        Ok((json!(answer.report), answer.exit))
    }
}
