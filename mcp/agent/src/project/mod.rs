//! The `yam_*` tools: the command line's operations, on one database that lives as long as the server.

mod arguments;
mod proposals;
mod reading;
mod recording;
mod running;

use std::time::Duration;

use parking_lot::MutexGuard;
use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde_json::{Value, json};
use yam_formats::trajectory::WITHHELD;
use yam_formats::{Exit, Problem, calls};
use yam_operations::{OUTSIDE, Redact, Secrets, Workspace, probe_adapters};

pub(crate) use self::arguments::ProjectTool;
use self::arguments::{Nothing, Receipted};
use self::proposals::Approval;
pub(crate) use self::recording::OpenRecording;
use crate::server::{Call, Server};

/// The most that the lists of an answer take up, in bytes.
const LONGEST_LISTS: usize = 20_000;
/// How long a call that was told to stop has to get to the end of its step.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

type ProjectAnswer = Result<(Value, Exit), Problem>;

fn bad_arguments(why: impl std::fmt::Display) -> Problem {
    Problem::usage("INVALID_ARGUMENT", why.to_string(), "see the tool's input schema")
}

/// A call's arguments, not yet read, and the command that does the same once they have been.
struct Given {
    tool: ProjectTool,
    arguments: Value,
    command: String,
}

impl Given {
    fn read<T: Receipted>(&mut self) -> Result<T, Problem> {
        let read: T = calls::parse(self.arguments.clone()).map_err(bad_arguments)?;
        self.command = read.command(self.tool);
        Ok(read)
    }
}

impl Server {
    /// The project's workspace, brought up to date with the disk.
    fn workspace(&self) -> Result<MutexGuard<'_, Workspace>, Problem> {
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
        tool: ProjectTool,
        arguments: Value,
        call: &Call,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut given = Given { tool, arguments, command: format!("yam {tool}") };
        let hashes = self.workspace().map(|workspace| workspace.compiler.hashes()).unwrap_or_default();
        let given_up = async {
            call.stop.cancelled().await;
            tokio::time::sleep(TIME_TO_STOP).await;
            Err(Problem::new(
                Exit::FAILED,
                "TIMEOUT",
                "the call was stopped before it ended",
                "call yam_results to see how far it got",
            ))
        };
        let outcome = match tool {
            ProjectTool::Apply => match self.approval(&mut given, call).await {
                Ok(Approval::ToAsk(question)) => return Ok(question),
                Ok(Approval::Given(apply)) => self
                    .workspace()
                    .and_then(|mut it| it.apply(&apply.proposal, &apply.sha256))
                    .map(|it| (it, Exit::SUCCESS)),
                Err(problem) => Err(problem),
            },
            _ => tokio::select! {
                outcome = Box::pin(self.operate(&mut given, call)) => outcome,
                late = given_up => late,
            },
        };
        let secrets = Secrets::of_process().marked(WITHHELD);
        let performs = matches!(tool, ProjectTool::Run | ProjectTool::Record | ProjectTool::Heal | ProjectTool::Verify);
        let (mut answer, exit, is_error) = match outcome {
            Err(problem) if problem.code == OUTSIDE => return Err(ErrorData::invalid_params(problem.message, None)),
            Err(mut problem) => {
                problem.redact(&secrets, &[]);
                (json!({"ok": false, "error": problem}), problem.exit, true)
            }
            Ok((answer, exit)) => {
                let has_failed =
                    performs && ![Exit::SUCCESS, Exit::HEALED].contains(&exit) && answer.get("paused").is_none();
                (answer, exit, has_failed)
            }
        };
        // The other tools quote the project's files, and an edit based on a redacted quote would damage the file.
        if performs || tool == ProjectTool::Results {
            secrets.redact_names(&mut answer);
        }
        cut_long_lists(&mut answer);
        answer["exitCode"] = json!(exit);
        answer["receipt"] = json!({"command": given.command, "hashes": hashes});
        let content = vec![ContentBlock::text(answer.to_string())];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn operate(&self, given: &mut Given, call: &Call) -> ProjectAnswer {
        match given.tool {
            ProjectTool::Doctor => {
                given.read::<Nothing>()?;
                let adapters = probe_adapters().await;
                let checks = self.workspace()?.doctor(adapters);
                let ok = checks.iter().all(|check| check.ok);
                Ok((json!({"ok": ok, "checks": checks}), if ok { Exit::SUCCESS } else { Exit::FAILED }))
            }
            ProjectTool::Lint => given.read::<Nothing>().and_then(|_| Ok(reading::lint(&*self.workspace()?))),
            ProjectTool::Compile => reading::compile(&given.read()?, &*self.workspace()?),
            ProjectTool::Bindings => reading::bindings(&given.read()?, &*self.workspace()?),
            ProjectTool::Results => reading::results(&given.read()?, &*self.workspace()?),
            ProjectTool::Run => self.run(given.read()?, call).await,
            ProjectTool::Record => self.record(given.read()?, call).await,
            ProjectTool::Heal => self.heal(given.read()?, call).await,
            ProjectTool::Verify => self.verify(given.read()?, call).await,
            ProjectTool::Propose => self.propose(given.read()?),
            ProjectTool::Review | ProjectTool::Apply => self.review(&given.read()?),
        }
    }
}

/// Keeps the start of each list, and says how much is left out. What has failed goes first in a list that is cut.
fn cut_long_lists(answer: &mut Value) {
    let mut omitted = serde_json::Map::new();
    for (name, items) in
        answer.as_object_mut().into_iter().flatten().filter_map(|(name, value)| Some((name, value.as_array_mut()?)))
    {
        let fitting = |items: &[Value]| {
            let totals = items.iter().scan(0, |total, item| {
                *total += item.to_string().len();
                Some(*total)
            });
            totals.take_while(|total| *total <= LONGEST_LISTS).count().max(1)
        };
        if fitting(items) < items.len() {
            items.sort_by_key(|item| item["status"] != "failed");
            omitted.insert(name.clone(), items.drain(fitting(items)..).count().into());
        }
    }
    if !omitted.is_empty() {
        answer["omitted"] = omitted.into();
    }
}
