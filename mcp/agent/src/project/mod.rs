//! The `yam_*` tools: the command line's operations, on one database that lives as long as the server.

mod reading;
mod running;

use parking_lot::MutexGuard;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Deserialize;
use serde_json::{Value, json};
use yam_formats::run::checkpoint::Values;
use yam_formats::{Exit, Problem, shell_word as word};
use yam_operations::{OUTSIDE, ProposeRequest, Redact, Workspace, probe_adapters};

use crate::server::{Caller, Server};

/// The most items of a list that an answer holds.
const MOST_LISTED: usize = 200;

/// The arguments of all the tools. Each tool's schema says which are its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Given {
    write: bool,
    flows: Vec<String>,
    stories: Vec<String>,
    inputs: Values,
    rebind: bool,
    apply: bool,
    use_model: bool,
    gateway: Option<String>,
    id: Option<String>,
    run_id: Option<String>,
    trajectory: Option<String>,
    name: Option<String>,
    proposal: String,
    approved: Value,
    sha256: String,
}

type ProjectAnswer = Result<(Value, Exit), Problem>;

fn bad_arguments(why: impl std::fmt::Display) -> Problem {
    Problem::usage("INVALID_ARGUMENT", why.to_string(), "see the tool's input schema")
}

impl Server {
    /// The project's workspace, brought up to date with the disk.
    pub(crate) fn workspace(&self) -> Result<MutexGuard<'_, Workspace>, Problem> {
        let workspace = self
            .workspace
            .as_ref()
            .ok_or_else(|| Problem::usage("no-project", "there is no project", "start the server in one"))?;
        let mut workspace = workspace.lock();
        workspace.compiler.sync();
        Ok(workspace)
    }

    pub(crate) async fn project_tool(
        &self,
        name: &str,
        given: Value,
        unknown: Option<String>,
        caller: &Caller,
    ) -> Result<CallToolResult, ErrorData> {
        let parsed = unknown.map_or(Ok(()), |key| Err(bad_arguments(format!("there is no argument `{key}`"))));
        let parsed = parsed.and_then(|()| serde_json::from_value::<Given>(given).map_err(bad_arguments));
        let receipt = self.workspace().map(|workspace| {
            let command = command_line(name, parsed.as_ref().unwrap_or(&Given::default()));
            json!({"command": command, "hashes": workspace.compiler.hashes()})
        });
        let late = || {
            Err(Problem::new(
                Exit::FAILED,
                "TIMEOUT",
                "the call was stopped before it ended",
                "call yam_results to see how far it got",
            ))
        };
        let outcome = match parsed {
            Ok(given) => caller.finish(self.operate(name, given, caller)).await.unwrap_or_else(late),
            Err(problem) => Err(problem),
        };
        let (is_error, (mut answer, exit)) = match outcome {
            Err(problem) if problem.code == OUTSIDE => return Err(ErrorData::invalid_params(problem.message, None)),
            Err(mut problem) => {
                problem.redact(&self.secrets, &[]);
                (true, (json!({"ok": false, "error": problem}), problem.exit))
            }
            Ok(answered) => (false, answered),
        };
        // Only these tools' answers are redacted. The others quote the project's files, and an edit based on a redacted
        // quote would damage the file.
        if ["yam_run", "yam_record", "yam_heal", "yam_verify", "yam_results"].contains(&name) {
            self.secrets.redact_names(&mut answer);
        }
        for list in ["steps", "stories", "diagnostics", "bindings", "results"] {
            if let Some(items) =
                answer.get_mut(list).and_then(Value::as_array_mut).filter(|items| items.len() > MOST_LISTED)
            {
                let omitted = items.len() - MOST_LISTED;
                // Failed items go first, so that they survive when the list is cut.
                items.sort_by_key(|item| item["status"] != "failed");
                items.truncate(MOST_LISTED);
                answer["omitted"][list] = omitted.into();
            }
        }
        answer["exitCode"] = json!(exit);
        answer["receipt"] = receipt.unwrap_or_default();
        let content = vec![ContentBlock::text(answer.to_string())];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) })
    }

    async fn operate(&self, name: &str, given: Given, caller: &Caller) -> ProjectAnswer {
        let verdict = |ok: bool, bad: Exit| if ok { Exit::SUCCESS } else { bad };
        match name {
            "yam_doctor" => {
                let adapters = probe_adapters().await;
                let checks = self.workspace()?.doctor(adapters);
                let ok = checks.iter().all(|check| check.ok);
                Ok((json!({"ok": ok, "checks": checks}), verdict(ok, Exit::FAILED)))
            }
            "yam_compile" => reading::compile(&*self.workspace()?, given.write),
            "yam_lint" => Ok(reading::lint(&*self.workspace()?)),
            "yam_bindings" => reading::bindings(&*self.workspace()?, given.id.as_deref()),
            "yam_results" => reading::results(&*self.workspace()?, given.run_id.as_deref()),
            "yam_run" => self.run(given, caller).await,
            "yam_record" => self.record(given, caller).await,
            "yam_heal" => self.heal(given, caller).await,
            "yam_verify" => self.verify(given, caller).await,
            "yam_propose" => {
                let mut workspace = self.workspace()?;
                let own = self
                    .trajectory
                    .as_ref()
                    .filter(|trajectory| trajectory.calls() > 0)
                    .map(|trajectory| trajectory.path.clone());
                let nothing = || {
                    Problem::usage(
                        "empty-trajectory",
                        "no call has been recorded",
                        "give each call that belongs in the flow an `intent`",
                    )
                };
                let trajectory =
                    given.trajectory.map_or_else(|| own.ok_or_else(nothing), |path| workspace.contained(&path))?;
                let request = ProposeRequest {
                    trajectory,
                    name: given.name,
                    out: "proposals".to_owned(),
                    app: "proposed".to_owned(),
                };
                Ok((json!(workspace.propose(&request)?), Exit::SUCCESS))
            }
            "yam_review" => self
                .workspace()?
                .review(&given.proposal)
                .map(|review| (json!(review), verdict(review.ok, Exit::COMPILE_ERRORS))),
            _ if given.approved != true => {
                let next = "call yam_review, show the user its diff, and pass `approved: true` with its sha256 once they agree";
                Err(Problem::new(
                    Exit::REFUSED,
                    "UNAUTHORIZED",
                    "a proposal is applied only with the user's approval",
                    next,
                ))
            }
            _ => Ok((self.workspace()?.apply(&given.proposal, &given.sha256)?, Exit::SUCCESS)),
        }
    }
}

/// The command that does the same. The values of inputs are left out, since any may be a secret.
fn command_line(tool: &str, given: &Given) -> String {
    let flags = |flag: &str, values: &[String]| {
        values.iter().map(|value| format!(" --{flag} {}", word(value))).collect::<String>()
    };
    let inputs: String = given.inputs.keys().map(|name| format!(" --input {}=…", word(name))).collect();
    let choice = flags("flow", &given.flows) + &flags("story", &given.stories);
    let proposal = word(&given.proposal);
    match tool.trim_start_matches("yam_") {
        "run" => format!("yam run{choice}{inputs}"),
        "record" => format!(
            "yam record{}{}{}{inputs}",
            if choice.is_empty() { " --all" } else { &choice },
            if given.rebind { " --rebind" } else { "" },
            flags("gateway", given.gateway.as_slice())
        ),
        "heal" => format!(
            "yam heal{}{}{inputs}",
            flags("run", given.run_id.as_slice()),
            if given.apply { " --apply" } else { "" }
        ),
        "propose" => format!(
            "yam trajectory compile {}{}",
            given.trajectory.as_deref().map_or("<trajectory>".to_owned(), word),
            flags("name", given.name.as_slice())
        ),
        verb @ ("review" | "verify") => format!("yam proposal {verb} {proposal}{inputs}"),
        "apply" => format!("yam proposal apply {proposal} --approve {}", word(&given.sha256)),
        "bindings" => {
            given.id.as_deref().map_or("yam bindings list".to_owned(), |id| format!("yam bindings show {}", word(id)))
        }
        "results" => format!("cat runs/{}/results.jsonl", given.run_id.as_deref().map_or("<last>".to_owned(), word)),
        verb => format!("yam {verb}"),
    }
}
