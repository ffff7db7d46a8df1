//! The tools that replay flows.

use serde_json::json;
use yam_formats::run::{Invoker, Summary};
use yam_formats::{Exit, Problem, shortened};
use yam_operations::{HealRequest, Project, ProjectError, RunRequest, Selection, SessionOptions, contained};
use yam_transport::hooks;

use super::arguments::{Heal, Inputs, Run, Verify};
use super::{ProjectAnswer, reading};
use crate::server::{Call, Server};

/// The most of a heal's diff that an answer holds. The whole diff is in `.yam/heal`.
const LONGEST_DIFF: usize = 20_000;

impl Server {
    /// The compiled project, if the flows are in it. Compiling also brings the plan on disk up to date.
    pub(super) fn compiled(&self, flows: &[String]) -> Result<Project, Problem> {
        let workspace = self.workspace()?;
        flows.iter().try_for_each(|flow| workspace.contained(flow).map(drop))?;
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

    /// Puts the project under the rules for agents.
    pub(super) fn for_agent(
        &self,
        project: &mut Project,
        inputs: &Inputs,
        call: &Call,
    ) -> Result<SessionOptions, Problem> {
        project.child_environment.clone_from(&self.setup.child_environment);
        project.allowances = Some(self.options.limits.allowances);
        let invoker = Some(Invoker::agent(call.client.clone()));
        Ok(SessionOptions { inputs: inputs.values()?, invoker, is_guarded: true, ..self.options.session.clone() })
    }

    async fn replay(
        &self,
        mut project: Project,
        selection: Selection,
        inputs: &Inputs,
        call: &Call,
    ) -> Result<(serde_json::Value, Summary), Problem> {
        let request =
            RunRequest { session: self.for_agent(&mut project, inputs, call)?, selection, ..RunRequest::default() };
        let ran = yam_operations::run(project, &request, &hooks(&call.context, call.stop.clone())).await?;
        let summary = ran.summary;
        let answer = json!({
            "ok": summary.exit_code == Exit::SUCCESS, "runId": summary.run_id, "directory": ran.directory, "totals": summary.totals,
            "outputs": summary.outputs, "steps": reading::steps_in(&self.setup.folder.join(&ran.directory)),
        });
        Ok((answer, summary))
    }

    pub(super) async fn run(&self, asked: Run, call: &Call) -> ProjectAnswer {
        let (answer, summary) =
            self.replay(self.compiled(&asked.flows)?, asked.selection(), &asked.inputs, call).await?;
        Ok((answer, summary.exit_code))
    }

    pub(super) async fn verify(&self, asked: Verify, call: &Call) -> ProjectAnswer {
        let (project, selection, review) =
            self.workspace()?.with_proposal(&asked.proposal, self.options.limits.allowances)?;
        let sha256 = review.sha256;
        let (mut answer, summary) = self.replay(project, selection, &asked.inputs, call).await?;
        self.workspace()?.note_verification(&sha256, &summary)?;
        answer["sha256"] = sha256.into();
        Ok((answer, summary.exit_code))
    }

    pub(super) async fn heal(&self, asked: Heal, call: &Call) -> ProjectAnswer {
        let mut project = self.compiled(&[])?;
        for path in
            asked.run_id.iter().flat_map(|run| [run.clone(), format!("{}/{run}", project.config.run.output_dir)])
        {
            contained(&project.root, &path)?;
        }
        let session = self.for_agent(&mut project, &asked.inputs, call)?;
        let request = HealRequest { session, run: asked.run_id, apply: asked.apply, use_model: Some(asked.use_model) };
        let mut answer = yam_operations::heal(project, &request, &hooks(&call.context, call.stop.clone())).await?;
        self.compiled(&[])?;
        // The changed bindings are left out, because the diff says the same in far fewer words.
        answer.report.changed.clear();
        answer.report.diff = shortened(&answer.report.diff, LONGEST_DIFF);
        Ok((json!(answer.report), answer.exit))
    }
}
