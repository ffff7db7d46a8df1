//! `yam record`: binds the phrases of written flows by really performing them.

use std::sync::Arc;

use yam_executor::{Hooks, Project, Run};
use yam_formats::config::Environment;
use yam_formats::disk::{self, Keep};
use yam_formats::recording::{GatewayInfo, Report};
use yam_formats::run::{Behavior, FailureClass, StepResult};
use yam_formats::{Exit, Problem, canonical};
use yam_recorder::{Local, Reporter};

use crate::selection::Selection;
use crate::session::{SessionOptions, Stage};
use crate::{run, store};

/// Holds the latest recording's results and screenshots.
const SCRATCH: &str = ".yam/record";

#[derive(Clone, Debug, Default)]
pub struct RecordRequest {
    pub session: SessionOptions,
    pub selection: Selection,
    pub rebind: bool,
    pub force_production: bool,
}

pub struct RecordAnswer {
    pub report: Report,
    pub exit: Exit,
    /// The steps that failed.
    pub troubles: Vec<StepResult>,
}

pub async fn record(mut project: Project, request: &RecordRequest, hooks: &Hooks) -> Result<RecordAnswer, Problem> {
    request.session.apply(&mut project.config)?;
    if project.config.environment == Environment::Production && !request.force_production {
        let message = "recording really performs each step, and this is production";
        return Err(Problem::new(
            Exit::REFUSED,
            "production",
            message,
            "record against a test endpoint, or pass --force-production",
        ));
    }
    (project.config.run.audit, project.config.run.checkpoints, project.config.heal.on_fail) = (false, false, false);
    let flows = request.selection.resolve(&project)?;
    let run =
        Run { directory: project.root.join(SCRATCH), ..request.session.prepare(&project, Behavior::Test, flows)? };
    let reporter = Arc::new(Reporter::default());
    let (listener, progress) = (reporter.clone(), hooks.progress.clone());
    let hooks = Hooks {
        gateway: Some(Arc::new(Local { rebind: request.rebind })),
        stop: hooks.stop.clone(),
        progress: Arc::new(move |event| {
            listener.hear(&event);
            progress(event);
        }),
    };
    let stage = Stage::set(&mut project).await?;
    run::clear(&run.directory);
    let outcome = stage.play(&project, &run, &hooks).await?;
    let written = store::save(&project, &outcome.recorded)?;
    let report = reporter.report(
        GatewayInfo { name: "local".to_owned(), model: "none".to_owned(), real: true },
        &outcome,
        written,
    );
    disk::replace(&project.root.join("record-report.json"), canonical::file_text(&report), Keep::Shared)?;
    let exit = match outcome
        .troubles
        .iter()
        .filter_map(|result| result.failure.as_ref())
        .any(|failure| failure.class == FailureClass::Locator)
    {
        true => Exit::UNBOUND,
        false if report.complete => Exit::SUCCESS,
        false => Exit::RECORDING_FAILED,
    };
    Ok(RecordAnswer { report, exit, troubles: outcome.troubles })
}
