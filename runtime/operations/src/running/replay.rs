//! `yam run`.

use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use yam_executor::{Event, Flow, Hooks, Project, Resume, Run, RunOutcome};
use yam_formats::config::{Config, Tracing};
use yam_formats::disk::Keep;
use yam_formats::run::checkpoint::Values;
use yam_formats::run::directory::{LAST_RUN_PATH, PastRun};
use yam_formats::run::manifest::{ENDED_FILE, EndedFlow, MANIFEST_FILE, Manifest, Shard};
use yam_formats::run::{Behavior, LastRun, StepResult, Summary, trace};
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
    pub trace: Option<Tracing>,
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

impl RunAnswer {
    pub(crate) fn of(project: &Project, outcome: RunOutcome, directory: String) -> Self {
        Self {
            root: project.root.clone(),
            outputs: outcome.own_outputs(&outcome.outputs),
            summary: outcome.summary,
            directory,
            troubles: outcome.troubles,
            unrecorded: outcome.unrecorded,
        }
    }
}

impl RunRequest {
    pub(super) fn flows(&self, project: &Project) -> Result<Vec<Flow>, Problem> {
        if !self.last_failed {
            return self.selection.resolve(project);
        }
        let is_narrowed = self.selection != Selection::default();
        sharding::last_failed(project, is_narrowed.then(|| self.selection.resolve(project)).transpose()?)
    }

    /// A host does its own retries.
    pub(super) fn hooks(&self, given: &Hooks) -> Hooks {
        let hooks = Hooks { updates_baselines: self.session.updates_baselines, ..given.clone() };
        if self.playwright.is_some() {
            return hooks;
        }
        Hooks { retries: self.retries.unwrap_or_default(), fails_fast: self.fail_fast, ..hooks }
    }

    pub(super) fn configure(&self, config: &mut Config, hooks: &Hooks) -> Result<(), Problem> {
        self.session.apply(config)?;
        config.run.workers = self.workers.or(config.run.workers);
        config.run.trace = self.trace.unwrap_or(config.run.trace);
        config.heal.on_fail |= self.heal;
        // A checkpoint could not say which attempt it belongs to, nor what was done at a prompt.
        config.run.checkpoints &= hooks.retries == 0 && self.playwright.is_none() && hooks.debugger.is_none();
        Ok(())
    }

    pub(super) fn prepare(&self, project: &Project, selected: Vec<Flow>) -> Result<(Run, Manifest), Problem> {
        // A retry does a story's steps again, so in production it follows the rule for workflows.
        let is_guarded = self.session.is_guarded || self.retries.is_some_and(|retries| retries > 0);
        let session = SessionOptions { is_guarded, ..self.session.clone() };
        let selection_hash = canonical::hash(&selected);
        let run = match (&self.resume, self.shard) {
            (Some(resume), _) => resume.prepare(project, &session)?,
            (_, Some(shard)) => {
                session.prepare(project, Behavior::Test, sharding::shard_of(project, &selected, shard)?)?
            }
            _ => session.prepare(project, Behavior::Test, selected)?,
        };
        if run.behavior != Behavior::Test {
            return Err(Problem::usage(
                "cannot-resume",
                "that run was not a test",
                "resume it with `yam workflow run`",
            ));
        }
        let manifest = Manifest {
            schema_version: SCHEMA_VERSION.to_owned(),
            run_id: run.id.clone(),
            project: project.plan.project.clone(),
            started_at: Time::now(),
            plan_hash: project.plan.hash().to_owned(),
            selection_hash,
            shard: self.shard,
            flows: run.flows.clone(),
        };
        Ok((run, manifest))
    }

    /// The options that Playwright must carry out itself when it is the host.
    fn options_for_playwright(&self) -> Vec<String> {
        let numbers =
            [self.workers.map(|it| format!("--workers={it}")), self.retries.map(|it| format!("--retries={it}"))];
        let trace = match self.trace {
            Some(Tracing::Always) => "--trace=on",
            Some(Tracing::OnFailure) => "--trace=retain-on-failure",
            Some(Tracing::OnRetry) => "--trace=on-all-retries",
            Some(Tracing::Off) | None => "--trace=off",
        };
        let flags = [(self.session.headed, "--headed"), (self.trace.is_some(), trace), (self.fail_fast, "-x")];
        let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned());
        numbers.into_iter().flatten().chain(flags).chain(self.playwright.iter().flatten().cloned()).collect()
    }
}

pub async fn run(mut project: Project, request: &RunRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    let hooks = &request.hooks(hooks);
    request.configure(&mut project.config, hooks)?;
    let selected = if request.resume.is_some() { Vec::new() } else { request.flows(&project)? };
    let (run, mut manifest) = request.prepare(&project, selected)?;
    let Some(options) = &request.playwright else {
        let testbed = Testbed::start(&mut project).await?;
        return perform(&project, testbed, &run, Some(&manifest), hooks).await;
    };
    let hosting = Hosting { options: request.options_for_playwright(), is_selective: !options.is_empty() };
    let (testbed, hooks, shard) = hosting.start(&mut project, &run, hooks).await?;
    manifest.shard = manifest.shard.or(shard);
    perform(&project, testbed, &run, Some(&manifest), &hooks).await
}

/// A run inside the project's Playwright Test.
pub(crate) struct Hosting {
    pub options: Vec<String>,
    /// The options may leave flows out on purpose.
    pub is_selective: bool,
}

impl Hosting {
    /// Starts the application and Playwright. Gives the hooks with the host among them, and Playwright's shard.
    pub(crate) async fn start(
        self,
        project: &mut Project,
        run: &Run,
        hooks: &Hooks,
    ) -> Result<(Testbed, Hooks, Option<Shard>), Problem> {
        let application =
            Application::start(&project.root, &mut project.config.app, &project.child_environment).await?;
        let (host, hello) =
            Playwright::start(project, &run.flows, self.options, self.is_selective, hooks.stop.clone()).await?;
        let (base_url, shard) = hello.map(|hello| (hello.base_url, hello.shard)).unwrap_or_default();
        project.config.app.base_url = project.config.app.base_url.take().or(base_url);
        let hooks = Hooks { host: Some(Arc::new(host)), ..hooks.clone() };
        Ok((Testbed::of(adapter_for(project)?, application), hooks, shard))
    }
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
    Ok(RunAnswer::of(project, outcome, last.directory))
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
    for folder in ["screenshots", "downloads", trace::FOLDER] {
        let _ = std::fs::remove_dir_all(directory.join(folder));
    }
    for file in ["summary.json", "results.jsonl", MANIFEST_FILE, PAGE_FILE, JUNIT_FILE] {
        let _ = std::fs::remove_file(directory.join(file));
    }
}
