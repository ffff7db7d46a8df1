//! A whole run, from its first flow to its summary.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use yam_driver::Adapter;
use yam_formats::run::checkpoint::Values;
use yam_formats::run::{Behavior, Status, StepResult, Summary, Totals};
use yam_formats::{Exit, Problem, SCHEMA_VERSION, Time, canonical};

use super::schedule::run_flows;
use super::state::{Run, RunState, is_supporting};
use crate::bindings::entries::Recorded;
use crate::bindings::repairs::RepairAttempt;
use crate::bindings::withholding::Withheld;
use crate::hooks::Hooks;
use crate::log::journal::Journal;
use crate::project::Project;
use crate::secrets::Redact;
use crate::shared::Shared;
use crate::traffic::Har;

pub struct RunOutcome {
    pub summary: Summary,
    /// The outputs as in the summary, but with secrets left in. They are for the caller alone.
    pub outputs: BTreeMap<String, Value>,
    /// The steps that failed or healed.
    pub troubles: Vec<StepResult>,
    /// New entries that a step has passed through.
    pub recorded: Vec<Recorded>,
    pub repair_attempts: Vec<RepairAttempt>,
    /// What must be taken out of the entries that were written while the run went on.
    pub withheld: Withheld,
    /// Why the record of a workflow or tool call that passed could not be written to its end.
    pub unrecorded: Option<Problem>,
}

impl RunOutcome {
    /// The outputs of the one story that a workflow or tool call runs, by their own names. Empty if it did not pass.
    pub fn own_outputs(&self, outputs: &Values) -> Values {
        if !matches!(self.summary.exit_code, Exit::SUCCESS | Exit::HEALED) {
            return Values::new();
        }
        let own = |(name, value): (&String, &Value)| Some((name.rsplit_once('.')?.1.to_owned(), value.clone()));
        outputs.iter().filter_map(own).collect()
    }
}

/// The future is boxed so that the executor is compiled once, here, and not again in each crate that awaits it.
pub fn execute<'a>(
    project: &'a Arc<Project>,
    adapter: &'a dyn Adapter,
    run: &'a Run,
    hooks: &'a Hooks,
) -> BoxFuture<'a, Result<RunOutcome, Problem>> {
    Box::pin(run_and_sum_up(project, adapter, run, hooks))
}

async fn run_and_sum_up(
    project: &Arc<Project>,
    adapter: &dyn Adapter,
    run: &Run,
    hooks: &Hooks,
) -> Result<RunOutcome, Problem> {
    run.ensure_possible(project, adapter.capabilities())?;
    let har = project.config.run.har.as_ref().map(|path| Har::read(&project.root, path)).transpose()?;
    let started_at = Time::now();
    let secrets = run.inputs.secrets.clone();
    let journal = Journal::create(&run.directory, &run.id, run.audit_needed(&project.config), secrets.clone())?;
    let mut shared = Shared::new(project.clone(), hooks.clone(), secrets, journal);
    shared.supplied.clone_from(&run.supplied);
    shared.secret_use = run.inputs.secret_use.clone();
    shared.access = run.inputs.access.clone().for_the_application_of(project).into();
    shared.har = har.map(Arc::new);
    let checkpoints = run.create_checkpoints(project)?.map(Arc::new);
    let state = RunState { shared: Arc::new(shared), run, adapter, checkpoints, troubles: Mutex::default() };
    let ends = run_flows(&state).await;
    let RunState { shared, troubles, .. } = state;
    let mut totals = Totals::default();
    let mut outputs = BTreeMap::new();
    for (name, end) in &ends {
        totals += end.totals;
        if !is_supporting(name) || run.behavior == Behavior::Test {
            outputs.extend(end.outputs.clone());
        }
    }
    let stopped = ends.iter().any(|(_, end)| end.was_stopped);
    let exit_code = match ends.iter().map(|(_, end)| end.status).max() {
        _ if ends.iter().any(|(_, end)| end.could_not_resume) => Exit::CANNOT_RESUME,
        Some(Status::Aborted) => Exit::ABORTED,
        Some(Status::Failed) => Exit::FAILED,
        _ if stopped => Exit::FAILED,
        Some(Status::Healed) => Exit::HEALED,
        _ => Exit::SUCCESS,
    };
    let mut summary = Summary {
        schema_version: SCHEMA_VERSION.to_owned(),
        run_id: run.id.clone(),
        behavior: run.behavior,
        invoker: run.invoker.clone(),
        started_at,
        ended_at: Time::now(),
        exit_code,
        stopped,
        plan_hash: project.plan.hash().to_owned(),
        bindings_hash: canonical::hash(&project.bindings),
        config_hash: canonical::hash(&project.config),
        flows: ends.iter().map(|(name, end)| (name.clone(), end.summary())).collect(),
        totals,
        inputs: run.inputs.names(),
        outputs: outputs.clone(),
    };
    summary.redact(&shared.secrets, &[]);
    shared.journal.redact_again(|result| shared.redact_result(result));
    shared.traces.redact_again();
    // A workflow that passed is not failed for its record, or its caller would do the finished job again.
    let has_done_its_job = run.behavior != Behavior::Test && matches!(exit_code, Exit::SUCCESS | Exit::HEALED);
    let unrecorded = match shared.journal.finish(&summary) {
        Err(problem) if !has_done_its_job => return Err(problem),
        finished => finished.err(),
    };
    let mut repair_attempts = shared.repairs.take();
    for RepairAttempt { repair, replacement, .. } in &mut repair_attempts {
        if let Some(Recorded { entry, phrase, .. }) = replacement {
            shared.withheld.remove_from_finished(entry, phrase);
        }
        let phrase = repair.phrase.clone();
        repair.redact(&shared.secrets, phrase.as_deref().as_slice());
    }
    // A later step may have shown that something in an earlier result is a secret.
    let mut troubles = troubles.into_inner();
    troubles.iter_mut().for_each(|result| shared.redact_result(result));
    Ok(RunOutcome {
        summary,
        outputs,
        repair_attempts,
        troubles,
        recorded: shared.entries.take_recorded(),
        withheld: shared.withheld.clone(),
        unrecorded,
    })
}
