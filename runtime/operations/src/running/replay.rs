//! `yam run`.

use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use yam_executor::{Event, Flow, Hooks, Project, Resume, Run};
use yam_formats::disk::Keep;
use yam_formats::run::checkpoint::Values;
use yam_formats::run::directory::{LAST_RUN_PATH, PastRun};
use yam_formats::run::manifest::{ENDED_FILE, EndedFlow, MANIFEST_FILE, Manifest, Shard};
use yam_formats::run::{Behavior, LastRun, StepResult, Summary};
use yam_formats::{Problem, SCHEMA_VERSION, Time, canonical, disk};
use yam_report::{JUNIT_FILE, PAGE_FILE, Scope};

use crate::application::start::Application;
use crate::playwright::Playwright;
use crate::running::options::SessionOptions;
use crate::running::selection::Selection;
use crate::running::sharding;
use crate::running::testbed::{Testbed, adapter_for};

#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    pub session: SessionOptions,
    pub selection: Selection,
    pub last_failed: bool,
    pub shard: Option<Shard>,
    pub workers: Option<NonZeroUsize>,
    /// Looks again for an element that its binding no longer finds.
    pub heal: bool,
    pub trace: bool,
    pub retries: Option<u32>,
    pub fail_fast: bool,
    /// Runs inside Playwright Test, which is given these further options.
    pub playwright: Option<Vec<String>>,
    /// The run to resume, which replaces the selection.
    pub resume: Option<Resumption>,
}

#[derive(Clone, Debug)]
pub struct Resumption {
    pub run_id: String,
    /// The id of the step to go on from.
    pub from: Option<String>,
}

impl Resumption {
    pub(crate) fn prepare(&self, project: &Project, session: &SessionOptions) -> Result<Run, Problem> {
        // A summary shows the run as its folder.
        let id = Path::new(&self.run_id).file_name().and_then(|name| name.to_str()).unwrap_or(&self.run_id);
        let resume = Resume::open(project, id, self.from.as_deref())?;
        session.named(Run::resuming(project, resume, session.inputs.clone(), &crate::environment())?)
    }
}

pub struct RunAnswer {
    pub root: PathBuf,
    pub summary: Summary,
    /// The run's directory, relative to the project if it lies inside.
    pub directory: String,
    /// The steps that failed or healed.
    pub troubles: Vec<StepResult>,
    /// A workflow's outputs, with secrets left in.
    pub outputs: Values,
    /// Why the record of a workflow that passed could not be written to its end.
    pub unrecorded: Option<Problem>,
}

impl RunRequest {
    fn flows(&self, project: &Project) -> Result<Vec<Flow>, Problem> {
        if !self.last_failed {
            return self.selection.resolve(project);
        }
        let is_narrowed = self.selection != Selection::default();
        sharding::last_failed(project, is_narrowed.then(|| self.selection.resolve(project)).transpose()?)
    }

    /// The options that Playwright must carry out itself when it is the host.
    fn options_for_playwright(&self) -> Vec<String> {
        let numbers =
            [self.workers.map(|it| format!("--workers={it}")), self.retries.map(|it| format!("--retries={it}"))];
        let flags = [(self.session.headed, "--headed"), (self.trace, "--trace=on"), (self.fail_fast, "-x")];
        let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned());
        numbers.into_iter().flatten().chain(flags).chain(self.playwright.iter().flatten().cloned()).collect()
    }
}

pub async fn run(mut project: Project, request: &RunRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    let hooks = &Hooks { updates_baselines: request.session.updates_baselines, ..hooks.clone() };
    let retries = request.retries.unwrap_or_default();
    // A retry does a story's steps again, so in production it follows the rule for workflows.
    let session = SessionOptions { is_guarded: request.session.is_guarded || retries > 0, ..request.session.clone() };
    session.apply(&mut project.config)?;
    let config = &mut project.config;
    config.run.workers = request.workers.or(config.run.workers);
    config.run.trace |= request.trace;
    config.heal.on_fail |= request.heal;
    // A checkpoint could not say which attempt it belongs to.
    config.run.checkpoints &= retries == 0 && request.playwright.is_none();
    let selected = if request.resume.is_some() { Vec::new() } else { request.flows(&project)? };
    let run = match (&request.resume, request.shard) {
        (Some(resume), _) => resume.prepare(&project, &session)?,
        (_, Some(shard)) => {
            session.prepare(&project, Behavior::Test, sharding::shard_of(&project, &selected, shard)?)?
        }
        _ => session.prepare(&project, Behavior::Test, selected.clone())?,
    };
    if run.behavior != Behavior::Test {
        return Err(Problem::usage("cannot-resume", "that run was not a test", "resume it with `yam workflow run`"));
    }
    let mut manifest = Manifest {
        schema_version: SCHEMA_VERSION.to_owned(),
        run_id: run.id.clone(),
        project: project.plan.project.clone(),
        started_at: Time::now(),
        plan_hash: project.plan.hash().to_owned(),
        selection_hash: canonical::hash(&selected),
        shard: request.shard,
        flows: run.flows.clone(),
    };
    let Some(options) = &request.playwright else {
        let testbed = Testbed::start(&mut project).await?;
        let hooks = Hooks { retries, fails_fast: request.fail_fast, ..hooks.clone() };
        return perform(&project, testbed, &run, Some(&manifest), &hooks).await;
    };
    let application = Application::start(&project.root, &mut project.config.app, &project.child_environment).await?;
    let started = Playwright::start(
        &project,
        &run.flows,
        request.options_for_playwright(),
        !options.is_empty(),
        hooks.stop.clone(),
    );
    let (host, hello) = started.await?;
    if let Some(hello) = hello {
        project.config.app.base_url = project.config.app.base_url.take().or(hello.base_url);
        manifest.shard = manifest.shard.or(hello.shard);
    }
    let testbed = Testbed { adapter: adapter_for(&project)?, _application: application };
    perform(&project, testbed, &run, Some(&manifest), &Hooks { host: Some(Arc::new(host)), ..hooks.clone() }).await
}

/// Performs the run. One with a `manifest` is a test, and gets reports.
pub(crate) async fn perform(
    project: &Project,
    testbed: Testbed,
    run: &Run,
    manifest: Option<&Manifest>,
    hooks: &Hooks,
) -> Result<RunAnswer, Problem> {
    clear(&run.directory);
    let directory = Path::new(&project.config.run.output_dir).join(&run.id).to_string_lossy().into_owned();
    let last = LastRun { run_id: run.id.clone(), directory };
    let point_to_it = || disk::replace(&project.root.join(LAST_RUN_PATH), canonical::file_text(&last), Keep::Shared);
    let hooks = manifest.map_or_else(|| Ok(hooks.clone()), |manifest| noting_flows(manifest, &run.directory, hooks))?;
    point_to_it()?;
    let outcome = testbed.execute(project, run, &hooks).await?;
    if manifest.is_some() {
        let past = PastRun::open(&project.root, "", Some(&last.directory))?;
        yam_report::write(&[past], Scope::OwnShard, &run.directory)?;
    }
    // An editor that watches the file reads the results now. The file says the same already, so a full disk may refuse.
    let _ = point_to_it();
    Ok(RunAnswer {
        root: project.root.clone(),
        outputs: outcome.own_outputs(&outcome.outputs),
        summary: outcome.summary,
        directory: last.directory,
        troubles: outcome.troubles,
        unrecorded: outcome.unrecorded,
    })
}

/// Writes down what the run sets out to do, and then each flow as it ends, for a report of a run that is killed.
fn noting_flows(manifest: &Manifest, directory: &Path, hooks: &Hooks) -> Result<Hooks, Problem> {
    disk::replace(&directory.join(MANIFEST_FILE), canonical::file_text(manifest), Keep::Shared)?;
    let path = directory.join(ENDED_FILE);
    let file = File::create(&path).map_err(|error| Problem::cannot_write(&path, &error))?;
    let progress = hooks.progress.clone();
    let progress = move |event: Event| {
        if let Event::FlowEnded(flow, summary) = event {
            let line = serde_json::to_string(&EndedFlow { flow: flow.to_owned(), summary: summary.clone() });
            // A line that is lost only makes its flow count as cut short.
            let _ = (&file).write_all((line.unwrap_or_default() + "\n").as_bytes());
        }
        progress(event);
    };
    Ok(Hooks { progress: Arc::new(progress), ..hooks.clone() })
}

/// Removes what an earlier run of the same name left, so that none of it is taken for this run's.
pub(crate) fn clear(directory: &Path) {
    for folder in ["screenshots", "downloads"] {
        let _ = std::fs::remove_dir_all(directory.join(folder));
    }
    for file in ["summary.json", "results.jsonl", MANIFEST_FILE, PAGE_FILE, JUNIT_FILE] {
        let _ = std::fs::remove_file(directory.join(file));
    }
}
