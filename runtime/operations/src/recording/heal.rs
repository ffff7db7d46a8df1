//! `yam heal`: replays the flows that lost an element, and proposes or writes the repairs that their stories bear out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use yam_executor::{Event, Flow, Hooks, Project, RepairAttempt, Run, is_supporting};
use yam_formats::bindings::healing::{Outcome, Repair, Report, Totals};
use yam_formats::bindings::{By, Candidate};
use yam_formats::disk::Keep;
use yam_formats::run::directory::PastRun;
use yam_formats::run::{Behavior, FailureClass, Status, StepResult};
use yam_formats::{Exit, Problem, Time, disk};
use yam_recorder::Anthropic;

use crate::project::change;
use crate::project::change::Change;
use crate::recording::store;
use crate::recording::store::Store;
use crate::running::options::SessionOptions;
use crate::running::testbed::Testbed;

/// The folder of the latest proposal, and of the results and pictures of its replay.
pub const HEAL_FOLDER: &str = ".yam/heal";

#[derive(Clone, Debug, Default)]
pub struct HealRequest {
    pub session: SessionOptions,
    /// The run to heal. `None` means the last.
    pub run: Option<String>,
    pub apply: bool,
    /// Overrides `heal.useModel`.
    pub use_model: Option<bool>,
}

pub struct HealAnswer {
    pub report: Report,
    pub exit: Exit,
    /// The steps of the replay that failed.
    pub troubles: Vec<StepResult>,
}

pub async fn heal(mut project: Project, request: &HealRequest, hooks: &Hooks) -> Result<HealAnswer, Problem> {
    let session = SessionOptions { is_guarded: true, ..request.session.clone() };
    session.apply(&mut project.config)?;
    let past = PastRun::open(&project.root, &project.config.run.output_dir, request.run.as_deref())?;
    let is_about_an_element = |result: &StepResult| {
        result.status == Status::Healed
            || result.failure.as_ref().is_some_and(|failure| failure.class == FailureClass::Locator)
    };
    let (lost, unbound): (Vec<_>, Vec<_>) =
        past.results().filter(is_about_an_element).partition(StepResult::lost_its_element);
    lost.iter().try_for_each(|result| ensure_unchanged(&project, &past, result))?;
    let flows = flows_to_replay(&project, &past, &lost);
    let folder = project.root.join(HEAL_FOLDER);
    let uses_model = request.use_model.unwrap_or(project.config.heal.use_model) && !flows.is_empty();
    let model = uses_model.then(|| Anthropic::new(&project, &crate::environment()).map(Arc::new)).transpose()?;
    let run = (!flows.is_empty()).then(|| session.prepare(&project, Behavior::Test, flows)).transpose()?;
    let _ = std::fs::remove_dir_all(&folder);
    let mut replay = Replay::default();
    if let Some(run) = run {
        let hooks = Hooks { regrounder: model.clone().map(|model| model as _), ..hooks.clone() };
        replay = Replay::of(&mut project, Run { directory: folder.clone(), ..run }, &hooks).await?;
    }
    let still_found = past.results().filter(|result| result.status == Status::Passed && result.matched.is_some());
    let still_found: BTreeSet<String> = still_found.filter_map(|result| result.element).collect();
    replay.repair_attempts.iter_mut().filter(|it| still_found.contains(&it.repair.id)).for_each(keep_the_old_name);
    let changes = settle(&project, &replay.repair_attempts, request.apply)?;
    let results = replay.results(&lost, &unbound);
    let count = |outcome| results.iter().filter(|repair| repair.outcome == outcome).count();
    let repaired = count(Outcome::Repaired);
    let regrounded = count(Outcome::Regrounded);
    let usage = model.map(|model| model.usage()).unwrap_or_default();
    let report = Report {
        at: Time::now(),
        run_id: past.id,
        bindings_dir: project.config.bindings.dir.clone(),
        inputs: lost.iter().chain(&unbound).map(|result| &result.element).collect::<BTreeSet<_>>().len(),
        totals: Totals { repaired, regrounded, unrepaired: results.len() - repaired - regrounded },
        results,
        diff: changes.values().map(Change::diff).collect(),
        applied: request.apply && !changes.is_empty(),
        changed: changes.into_iter().map(|(id, change)| (id, change.after)).collect(),
        used_model: usage.calls + usage.cache_hits > 0,
    };
    disk::replace(&folder.join("bindings.diff"), &report.diff, Keep::Shared)?;
    disk::replace(&folder.join("report.md"), report.markdown(HEAL_FOLDER), Keep::Shared)?;
    let exit = match report.totals.unrepaired {
        _ if usage.was_unreachable => Exit::MODEL_UNREACHABLE,
        0 => Exit::SUCCESS,
        _ => Exit::UNREPAIRED,
    };
    Ok(HealAnswer { report, exit, troubles: replay.failures })
}

/// Refuses a step whose text has changed since the run, since it may now mean another element.
fn ensure_unchanged(project: &Project, past: &PastRun, result: &StepResult) -> Result<(), Problem> {
    let story = project.plan.stories.iter().find(|story| story.name == result.story);
    if story.is_some_and(|story| story.steps.iter().any(|step| step.text == result.text)) {
        return Ok(());
    }
    let message = format!(
        "the flow has changed since run {}: \"{}\" no longer has the step `{}`",
        past.id, result.story, result.text
    );
    Err(Problem::usage("stale-run", message, "run `yam run` again, and heal that run"))
}

/// The flows that lost an element. Each is replayed whole, since a step may need all that came before it, and the steps
/// after it may be broken too.
fn flows_to_replay(project: &Project, past: &PastRun, lost: &[StepResult]) -> Vec<Flow> {
    let mut names: BTreeSet<String> = lost.iter().map(|result| result.flow.clone()).collect();
    if names.extract_if(.., |flow| is_supporting(flow)).count() > 0 {
        names.extend(past.results().map(|result| result.flow).filter(|flow| !is_supporting(flow)));
    }
    let flow = |name: String| {
        let ran = past.summary.as_ref().and_then(|summary| summary.flows.get(&name)).map(|flow| flow.stories.clone());
        let listed = || {
            project
                .plan
                .runs
                .get(&name)
                .map(|listed| project.plan.expanded(listed).into_iter().map(str::to_owned).collect())
        };
        let profile =
            past.manifest.iter().flat_map(|it| &it.flows).find(|it| it.name == name).and_then(|it| it.profile.clone());
        Some(Flow { stories: ran.filter(|stories| !stories.is_empty()).or_else(listed)?, name, profile })
    };
    names.into_iter().filter_map(flow).collect()
}

#[derive(Default)]
struct Replay {
    repair_attempts: Vec<RepairAttempt>,
    failures: Vec<StepResult>,
    /// The steps that needed no healing this time, by story and text.
    passed: BTreeSet<(String, String)>,
}

impl Replay {
    async fn of(project: &mut Project, run: Run, hooks: &Hooks) -> Result<Self, Problem> {
        project.config.heal.on_fail = true;
        project.config.run.checkpoints = false;
        let passed = Arc::new(Mutex::new(BTreeSet::new()));
        let noted = passed.clone();
        let progress = hooks.progress.clone();
        let progress = Arc::new(move |event: Event| {
            if let Event::StepEnded(result @ StepResult { status: Status::Passed, element: Some(_), .. }) = event {
                noted.lock().insert((result.story.clone(), result.text.clone()));
            }
            progress(event);
        });
        let mut outcome =
            Testbed::start(project).await?.execute(project, &run, &Hooks { progress, ..hooks.clone() }).await?;
        outcome.troubles.retain(|result| result.failure.is_some());
        let passed = std::mem::take(&mut *passed.lock());
        Ok(Self { repair_attempts: outcome.repair_attempts, failures: outcome.troubles, passed })
    }

    /// What healing made of each element, and why it never came to the others.
    fn results(&self, lost: &[StepResult], unbound: &[StepResult]) -> Vec<Repair> {
        let mut results: Vec<Repair> = self.repair_attempts.iter().map(|attempt| attempt.repair.clone()).collect();
        let now = self
            .failures
            .iter()
            .filter(|result| result.failure.iter().any(|failure| failure.class == FailureClass::Locator));
        let unreached =
            lost.iter().filter(|result| !self.passed.contains(&(result.story.clone(), result.text.clone())));
        let said = |result: &StepResult| result.failure.as_ref().map(|failure| failure.message.clone());
        let failed = now.chain(unbound).map(|result| {
            (result, if result.lost_its_element() { Outcome::NotFound } else { Outcome::NoBinding }, said(result))
        });
        let why = || Some("the replay did not get as far as its step".to_owned());
        for (result, outcome, message) in failed.chain(unreached.map(|result| (result, Outcome::Unreachable, why()))) {
            if let Some(id) = result.element.as_ref().filter(|id| results.iter().all(|other| other.id != **id)) {
                results.push(Repair { message, ..Repair::new(id, None, outcome) });
            }
        }
        results
    }
}

/// Makes a repair keep the old name too. Another step still found the element by it, so the page has two states.
fn keep_the_old_name(attempt: &mut RepairAttempt) {
    let Some(new) = &mut attempt.replacement else { return };
    let states_it =
        |old: &&Candidate| old.by == By::Role && old.exact == Some(true) && !new.entry.candidates.contains(old);
    let kept: Vec<Candidate> = attempt.broken.candidates.iter().filter(states_it).cloned().collect();
    new.entry.candidates.extend(kept);
}

/// The changes that the verified repairs come to. They are made if `apply`.
fn settle(
    project: &Project,
    repair_attempts: &[RepairAttempt],
    apply: bool,
) -> Result<BTreeMap<String, Change>, Problem> {
    let _lock = store::lock(&project.root)?;
    let store = Store::of(project);
    let mut replacements = Vec::new();
    for (broken, new) in
        repair_attempts.iter().filter_map(|attempt| Some((&attempt.broken, attempt.replacement.clone()?)))
    {
        if !store.read(&new.id)?.entries.contains(broken) {
            let message = format!("{} was changed while healing ran, so no repair was written", store.path(&new.id));
            return Err(Problem::new(Exit::UNREPAIRED, "store-changed", message, "run `yam run` again"));
        }
        replacements.push(new);
    }
    let changes = store.changes(&replacements)?;
    if apply {
        change::make(&project.root, changes.values())?;
    }
    Ok(changes)
}
