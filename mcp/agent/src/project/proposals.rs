//! The tools that propose a flow, show what it would change, and get a person's approval for that.

use rmcp::model::{
    CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use serde_json::json;
use yam_formats::{Exit, Problem, shell_word, shortened};
use yam_operations::{ProposeRequest, WrittenProposal};

use super::arguments::{Apply, Propose, Review};
use super::{Given, ProjectAnswer, bad_arguments};
use crate::server::{Call, Server};

const LONGEST_DIFF: usize = 30_000;
const QUESTION: &str = "approval";

pub(super) enum Approval {
    Given(Apply),
    /// The host is to ask the person, and then to make the call again.
    ToAsk(CallToolResponse),
}

fn unapproved(why: &str, next: String) -> Problem {
    Problem::new(Exit::REFUSED, "UNAUTHORIZED", why, next)
}

impl Server {
    pub(super) fn propose(&self, asked: Propose) -> ProjectAnswer {
        let Propose { name, session, trajectory, flow, replaces } = asked;
        if let Some(flow) = flow {
            if session.is_some() || trajectory.is_some() {
                return Err(bad_arguments("a written `flow` has no `session` or `trajectory`"));
            }
            let proposal = self.workspace()?.propose_written(&WrittenProposal { flow, name, replaces })?;
            return self.review(&Review { proposal, full: false });
        }
        if replaces.is_some() {
            return Err(bad_arguments("`replaces` needs the new text as `flow`"));
        }
        let mut workspace = self.workspace()?;
        let nothing = || {
            Problem::usage(
                "empty-trajectory",
                "no call has been recorded",
                "give each call that belongs in the flow an `intent`",
            )
        };
        let trajectory = match trajectory {
            Some(path) => workspace.contained(&path)?,
            None => self.options.trajectory.clone().filter(|path| path.exists()).ok_or_else(nothing)?,
        };
        let request =
            ProposeRequest { trajectory, session, name, out: "proposals".to_owned(), app: "proposed".to_owned() };
        Ok((json!(workspace.propose(&request)?), Exit::SUCCESS))
    }

    pub(super) fn review(&self, asked: &Review) -> ProjectAnswer {
        let review = self.workspace()?.review(&asked.proposal)?;
        let answer = json!({
            "diff": shortened(if asked.full { &review.diff } else { &review.short_diff }, LONGEST_DIFF),
            "elements": review.elements, "diagnostics": review.diagnostics, "files": review.files, "ok": review.ok,
            "proposal": review.proposal, "sha256": review.sha256, "story": review.story, "verified": review.verdict(),
        });
        Ok((answer, if review.ok { Exit::SUCCESS } else { Exit::COMPILE_ERRORS }))
    }

    /// A host that can ask the person is made to, whatever the agent says. With any other, the agent's word counts.
    pub(super) async fn approval(&self, given: &mut Given, call: &Call) -> Result<Approval, Problem> {
        let apply: Apply = given.read()?;
        let elicitation = call.context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        if !elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
            let next =
                "call yam_review, show the user its diff, and pass `approved: true` with its sha256 once they agree";
            return if apply.approved {
                Ok(Approval::Given(apply))
            } else {
                Err(unapproved("a proposal is applied only with the user's approval", next.to_owned()))
            };
        }
        let answer: Option<ElicitResult> = match &call.responses {
            Some((responses, sha256)) if *sha256 == apply.sha256 => {
                responses.get(QUESTION).and_then(|it| serde_json::from_value(it.clone()).ok())
            }
            _ if call.context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) => {
                let questions =
                    [(QUESTION.to_owned(), InputRequest::Elicitation(ElicitRequest::new(self.question(&apply)?)))];
                return Ok(Approval::ToAsk(CallToolResponse::InputRequired(InputRequiredResult::new(
                    Some(questions.into()),
                    Some(apply.sha256),
                ))));
            }
            _ => call
                .stop
                .run_until_cancelled(call.context.peer.create_elicitation(self.question(&apply)?))
                .await
                .and_then(Result::ok),
        };
        let is_approved = |answer: ElicitResult| {
            answer.action == ElicitationAction::Accept && answer.content.is_some_and(|content| content["apply"] == true)
        };
        if answer.is_some_and(is_approved) {
            return Ok(Approval::Given(apply));
        }
        let next = format!(
            "ask them what to change; they can also run `yam proposal review {}` themselves",
            shell_word(&apply.proposal)
        );
        Err(unapproved("the user did not approve the proposal", next))
    }

    /// The person is shown only what the hash stands for, so that their approval cannot be of something else.
    fn question(&self, apply: &Apply) -> Result<ElicitRequestParams, Problem> {
        let review = self.workspace()?.review(&apply.proposal)?;
        review.ensure_it_can_be_applied(&apply.sha256)?;
        if review.short_diff.chars().count() > LONGEST_DIFF {
            let next = format!("ask the user to run `yam proposal review {}`", shell_word(&review.proposal));
            return Err(unapproved("this proposal is too long to be shown in a question", next));
        }
        let message =
            format!("Apply \"{}\" to the project? {}\n\n{}", review.story, review.verdict(), review.short_diff);
        let schema = json!({"type": "object", "properties": {"apply": {"type": "boolean", "title": "Apply it"}}, "required": ["apply"]});
        serde_json::from_value(json!({"mode": "form", "message": message, "requestedSchema": schema}))
            .map_err(bad_arguments)
    }
}
