//! A whole run: its flows side by side, and its summary.

pub(crate) mod flow;
pub(crate) mod host;
pub(crate) mod inputs;
pub(crate) mod live;
pub(crate) mod prepare;
pub(crate) mod rows;
pub(crate) mod schedule;
pub(crate) mod session;
pub(crate) mod story;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use yam_driver::Adapter;
use yam_formats::bindings::Store;
use yam_formats::bindings::recording::{BindingUse, Decision};
use yam_formats::config::Config;
use yam_formats::config::data::{Data, Environment};
use yam_formats::config::request::Request;
use yam_formats::plan::step::Step;
use yam_formats::plan::{Plan, Story};
use yam_formats::run::checkpoint::{Flow, Values};
use yam_formats::run::storage::Storage;
use yam_formats::run::{Behavior, FlowSummary, Invoker, Status, StepResult, Summary, Totals};
use yam_formats::{Exit, Problem, SCHEMA_VERSION, Time, canonical};

use self::host::Host;
use self::inputs::Inputs;
use self::schedule::run_flows;
use crate::allowances::{Allowances, Unapproved};
use crate::log::journal::Journal;
use crate::resolve::entries::{Entries, Recorded};
use crate::resolve::heal::RepairAttempt;
use crate::resolve::record::Gateway;
use crate::resolve::withholding::Withheld;
use crate::resume::{Checkpoints, Resume};
use crate::secrets::{Redact, Secrets};

/// All that a run reads of a project. The configuration has the command's options laid over it.
#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    pub plan: Arc<Plan>,
    pub bindings: Store,
    pub data: Data,
    pub requests: BTreeMap<String, Request>,
    /// The variables that the programs which Yam starts for the project get.
    pub child_environment: Environment,
    /// An element with no binding is looked for by its phrase, as in a proposal that someone has edited.
    pub is_draft: bool,
    /// What may be done with the values that an agent supplies. `None` where only a person supplies any.
    pub allowances: Option<Allowances>,
    pub unapproved: Unapproved,
}

impl Project {
    pub fn stories(&self) -> HashMap<&str, &Story> {
        self.plan.stories.iter().map(|story| (story.name.as_str(), &**story)).collect()
    }
}

pub struct Run {
    pub id: String,
    pub directory: PathBuf,
    pub behavior: Behavior,
    pub invoker: Invoker,
    pub flows: Vec<Flow>,
    pub inputs: Inputs,
    /// The names of the inputs that its caller gave.
    pub supplied: Vec<String>,
    /// What every session starts with.
    pub storage: Option<Storage>,
    pub resume: Option<Resume>,
}

pub enum Event<'a> {
    /// The number of steps is a forecast: stories that others run add to it.
    Started {
        flows: usize,
        steps: usize,
    },
    StepStarted(&'a Story, &'a Step),
    /// While recording, how the step in flight came by an element.
    Bound(BindingUse, &'a Decision),
    /// A new entry that a step has passed through.
    Kept(&'a Recorded),
    StepEnded(&'a StepResult),
    FlowEnded(&'a str, &'a FlowSummary),
}

#[derive(Clone)]
pub struct Hooks {
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
    /// Takes effect between steps, and while a step is only waiting.
    pub stop: CancellationToken,
    /// Makes the run a recording.
    pub gateway: Option<Arc<dyn Gateway>>,
    /// The recording makes again the entries that exist.
    pub rebinds: bool,
    /// Is asked for an element that healing cannot find.
    pub regrounder: Option<Arc<dyn Gateway>>,
    /// How often a flow that fails is run again from its start.
    pub retries: u32,
    /// No flow starts after one has failed.
    pub fails_fast: bool,
    pub host: Option<Arc<dyn Host>>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            progress: Arc::new(|_| ()),
            stop: CancellationToken::new(),
            gateway: None,
            rebinds: false,
            regrounder: None,
            retries: 0,
            fails_fast: false,
            host: None,
        }
    }
}

pub struct Outcome {
    pub summary: Summary,
    /// As in the summary, but with secrets left in, for the caller alone.
    pub outputs: BTreeMap<String, Value>,
    /// The steps that failed or healed.
    pub troubles: Vec<StepResult>,
    /// New entries that a step has passed through.
    pub recorded: Vec<Recorded>,
    pub repair_attempts: Vec<RepairAttempt>,
    /// For the entries that were written while the run went on.
    pub withheld: Withheld,
    /// Why the record of a workflow or tool call that passed could not be written to its end.
    pub unrecorded: Option<Problem>,
}

impl Outcome {
    /// Those of the one story that a workflow or tool call runs, by their own names. Nothing if it did not pass.
    pub fn own_outputs(&self, outputs: &Values) -> Values {
        let has_passed = matches!(self.summary.exit_code, Exit::SUCCESS | Exit::HEALED);
        let own = |(name, value): (&String, &Value)| Some((name.rsplit_once('.')?.1.to_owned(), value.clone()));
        outputs.iter().filter(|_| has_passed).filter_map(own).collect()
    }
}

/// What the flows of a run have in common.
pub(crate) struct Shared<'a> {
    pub project: &'a Project,
    pub run: &'a Run,
    pub hooks: &'a Hooks,
    pub adapter: &'a dyn Adapter,
    pub stories: HashMap<&'a str, &'a Story>,
    pub secrets: Secrets,
    pub withheld: Withheld,
    pub journal: Journal,
    pub checkpoints: Option<Checkpoints>,
    pub entries: Entries<'a>,
    pub troubles: Mutex<Vec<StepResult>>,
    pub repair_attempts: Mutex<Vec<RepairAttempt>>,
}

/// The name of the flow that runs `run.signIn`.
pub const SIGN_IN_FLOW: &str = "(sign-in)";

pub async fn execute(project: &Project, adapter: &dyn Adapter, run: &Run, hooks: &Hooks) -> Result<Outcome, Problem> {
    let started_at = Time::now();
    let secrets = run.inputs.secrets.clone();
    let shared = Shared {
        journal: Journal::create(run, &project.config, secrets.clone())?,
        checkpoints: Checkpoints::create(project, run)?,
        stories: project.stories(),
        entries: Entries::new(&project.bindings),
        withheld: Withheld::new(secrets.clone()),
        troubles: Mutex::default(),
        repair_attempts: Mutex::default(),
        project,
        run,
        hooks,
        adapter,
        secrets,
    };
    let ends = run_flows(&shared).await;
    let mut totals = Totals::default();
    let mut outputs = BTreeMap::new();
    for (name, end) in &ends {
        totals += end.totals;
        outputs
            .extend(end.outputs.clone().into_iter().filter(|_| name != SIGN_IN_FLOW || run.behavior == Behavior::Test));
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
    // A caller that heard of a failure would do the finished job again.
    let has_done_its_job = run.behavior != Behavior::Test && matches!(exit_code, Exit::SUCCESS | Exit::HEALED);
    let unrecorded = match shared.journal.finish(&summary) {
        Err(problem) if !has_done_its_job => return Err(problem),
        finished => finished.err(),
    };
    let mut repair_attempts = shared.take_repair_attempts();
    for RepairAttempt { repair, replacement, .. } in &mut repair_attempts {
        if let Some(Recorded { entry, phrase, .. }) = replacement {
            shared.withheld.remove_from_finished(entry, phrase);
        }
        let phrase = repair.phrase.clone();
        repair.redact(&shared.secrets, phrase.as_deref().as_slice());
    }
    // A later step may have shown that something in an earlier result is a secret.
    let mut troubles = std::mem::take(&mut *shared.troubles.lock());
    troubles.iter_mut().for_each(|result| shared.redact_result(result));
    Ok(Outcome {
        summary,
        outputs,
        repair_attempts,
        troubles,
        recorded: shared.entries.into_recorded(),
        withheld: shared.withheld,
        unrecorded,
    })
}
