//! `yam record`: binds the phrases of written flows by really performing them.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use yam_executor::{ElementPicker, Event, HarRecorder, Hooks, Project, Redact, Run, Secrets};
use yam_formats::bindings::recording::{Decision, GatewayInfo, Report};
use yam_formats::config::{Config, Environment};
use yam_formats::disk::Keep;
use yam_formats::run::{Behavior, FailureClass, StepResult};
use yam_formats::{Exit, Problem, canonical, disk, spelled};
use yam_recorder::{Anthropic, Asking, Fake, Human, Local, Question, Reporter};

use crate::recording::store::Store;
use crate::running::options::SessionOptions;
use crate::running::replay::{self, Hosting};
use crate::running::selection::Selection;
use crate::running::testbed::Testbed;

/// Holds the latest recording's results and screenshots.
const SCRATCH: &str = ".yam/record";

spelled! {
    #[derive(Default)]
    GatewayName { #[default] Local = "local", Anthropic = "anthropic", Human = "human", Fake = "fake" }
}

#[derive(Clone, Debug, Default)]
pub struct RecordRequest {
    pub gateway: GatewayName,
    pub session: SessionOptions,
    pub selection: Selection,
    pub rebind: bool,
    pub force_production: bool,
    /// Where to write all that the server answers, from the project.
    pub har_path: Option<String>,
    /// The options for Playwright Test, if that is to be the host.
    pub playwright: Option<Vec<String>>,
    /// Where the local gateway sends the phrases that it would otherwise refuse.
    pub questions: Option<tokio::sync::mpsc::Sender<Question>>,
}

pub struct RecordAnswer {
    pub report: Report,
    pub exit: Exit,
    /// The steps that failed.
    pub troubles: Vec<StepResult>,
    /// The page that shows the new bindings, if there are any, and how many of them were inferred.
    pub review: Option<(String, usize)>,
}

/// A picker among the `hooks` takes the place of the local gateway.
pub async fn record(mut project: Project, request: &RecordRequest, hooks: &Hooks) -> Result<RecordAnswer, Problem> {
    request.session.apply(&mut project.config)?;
    ensure_not_production(&project.config, request.force_production)?;
    project.config.run.audit = false;
    project.config.run.checkpoints = false;
    project.config.heal.on_fail = false;
    let har_recorder = request.har_path.as_ref().map(|_| Arc::<HarRecorder>::default());
    if har_recorder.is_some() {
        project.config.run.har = None;
    }
    let flows = request.selection.resolve(&project)?;
    let run =
        Run { directory: project.root.join(SCRATCH), ..request.session.prepare(&project, Behavior::Test, flows)? };
    let name = request.gateway;
    let settings = project.config.record.clone();
    let model = (name == GatewayName::Anthropic)
        .then(|| Anthropic::new(&project, &crate::environment()).map(Arc::new))
        .transpose()?;
    let gateway: Arc<dyn ElementPicker> = match (name, &model) {
        (_, Some(model)) => model.clone(),
        (GatewayName::Human, _) => Arc::new(Human { deadline: settings.decision_deadline_ms.duration() }),
        (GatewayName::Fake, _) => Arc::new(Fake::open(&project.root, settings.answers.as_deref())?),
        _ => match request.questions.clone() {
            Some(questions) => Arc::new(Asking { questions, deadline: settings.decision_deadline_ms.duration() }),
            None => hooks.picker.clone().unwrap_or_else(|| Arc::new(Local)),
        },
    };
    project.config.run.headless &= name != GatewayName::Human;
    // A recording must see how a page sets itself up at its slowest.
    project.config.run.warm = false;
    let reporter = Arc::new(Reporter::default());
    let saver = Arc::new(Saver { store: Store::of(&project), written: Mutex::new(Ok(BTreeSet::new())) });
    let progress = {
        let reporter = reporter.clone();
        let saver = saver.clone();
        let outer = hooks.clone();
        Arc::new(move |event: Event| {
            reporter.hear(&event);
            saver.hear(&event, &outer);
            (outer.progress)(event);
        })
    };
    let hooks = Hooks {
        picker: Some(gateway),
        rebinds: request.rebind,
        progress,
        har_recorder,
        writes_missing_baselines: true,
        updates_baselines: request.session.updates_baselines,
        ..hooks.clone()
    };
    let (testbed, hooks) = match &request.playwright {
        Some(given) => {
            // A second attempt would record from a page that the first has changed.
            let own = ["--workers=1", "--retries=0"].into_iter().chain(request.session.headed.then_some("--headed"));
            let options = own.map(str::to_owned).chain(given.iter().cloned()).collect();
            let hosting = Hosting { options, is_selective: !given.is_empty() };
            hosting.start(&mut project, &run, &hooks).await.map(|(testbed, hooks, _)| (testbed, hooks))?
        }
        None => (Testbed::start(&mut project).await?, hooks),
    };
    replay::clear(&run.directory);
    let outcome = testbed.execute(&project, &run, &hooks).await?;
    saver.store.withhold(&outcome.recorded, &outcome.withheld)?;
    let written = saver.written.lock().clone()?;
    let (model_name, usage) =
        model.map_or(("none".to_owned(), Default::default()), |model| (settings.model, model.usage()));
    let info = GatewayInfo { name: name.to_string(), model: model_name, real: name != GatewayName::Fake };
    let mut report = reporter.report(info, &usage, &outcome, written.into_iter().collect());
    let phrases: Vec<&str> = outcome.recorded.iter().map(|recorded| recorded.phrase.as_str()).collect();
    report.redact(&Secrets::of_process(), &phrases);
    disk::replace(&project.root.join("record-report.json"), canonical::file_text(&report), Keep::Shared)?;
    // An archive of half a recording would replace a whole one.
    if let (Some(path), Some(recorder), true) = (&request.har_path, &hooks.har_recorder, report.complete) {
        let archive = recorder.archive(project.config.app.base_url.as_deref(), &Secrets::of_process())?;
        disk::replace(&project.root.join(path), format!("{archive:#}\n"), Keep::Shared)?;
    }
    let review = write_review(&project, reporter.bound(), &phrases)?;
    let mut failures = outcome.troubles.iter().filter_map(|result| result.failure.as_ref());
    let exit = if usage.was_unreachable {
        Exit::MODEL_UNREACHABLE
    } else if failures.any(|failure| failure.class == FailureClass::Locator) {
        Exit::UNBOUND
    } else if report.complete {
        Exit::SUCCESS
    } else {
        Exit::RECORDING_FAILED
    };
    Ok(RecordAnswer { report, exit, troubles: outcome.troubles, review })
}

pub(crate) fn ensure_not_production(config: &Config, is_forced: bool) -> Result<(), Problem> {
    if config.environment != Environment::Production || is_forced {
        return Ok(());
    }
    let message = "recording really performs each step, and this is production";
    Err(Problem::new(
        Exit::REFUSED,
        "production",
        message,
        "record against a test endpoint, or pass --force-production",
    ))
}

fn write_review(
    project: &Project,
    mut bound: Vec<Decision>,
    phrases: &[&str],
) -> Result<Option<(String, usize)>, Problem> {
    if bound.is_empty() {
        return Ok(None);
    }
    // A later step may have shown that a text is a secret.
    for why in bound.iter_mut().flat_map(|decision| &mut decision.why) {
        *why = Secrets::of_process().prose(why, phrases);
    }
    let path = format!("{SCRATCH}/review.html");
    yam_report::write_review(&bound, &project.root.join(&path))?;
    Ok(Some((path, bound.iter().filter(|decision| decision.inferred_from.is_some()).count())))
}

/// Writes each entry as soon as a step has passed through it, so that no way of ending a recording loses it.
struct Saver {
    store: Store,
    /// The ids of the files that have changed, or why the recording has to end.
    written: Mutex<Result<BTreeSet<String>, Problem>>,
}

impl Saver {
    fn hear(&self, event: &Event, hooks: &Hooks) {
        let mut written = self.written.lock();
        if let (Event::Kept(recorded), Ok(ids)) = (event, &mut *written) {
            match self.store.save(recorded) {
                Ok(has_changed) => ids.extend(has_changed.then(|| recorded.id.clone())),
                Err(problem) => {
                    *written = Err(problem);
                    hooks.stop.cancel();
                }
            }
        }
    }
}
