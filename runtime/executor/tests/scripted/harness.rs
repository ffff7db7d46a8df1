//! Compiles a flow, and runs it against the scripted application.

use std::sync::Arc;

use tempfile::TempDir;
use yam_executor::{Flow, Hooks, Project, Resume, Run, RunOutcome, execute};
use yam_formats::run::{Behavior, Failure};
use yam_formats::{Exit, Problem};
use yam_queries::{Compiler, Strictness};

use yam_driver::fake::App;

pub(crate) struct Compiled {
    project: Arc<Project>,
    scenarios: Vec<String>,
    _folder: TempDir,
}

pub(crate) struct Ended(pub RunOutcome);

impl Compiled {
    /// `scenarios` are the stories of the flow that run, in order.
    pub(crate) fn new(flow: &str, scenarios: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("flows")).unwrap();
        std::fs::write(folder.path().join("flows/a.flow"), flow).unwrap();
        std::fs::write(folder.path().join("yam.config.yaml"), "run: {checkpoints: true}").unwrap();
        let compiler = Compiler::open(folder.path(), Default::default());
        assert_eq!(compiler.diagnostics(Strictness::Compile), []);
        let project = Project {
            root: folder.path().to_owned(),
            config: compiler.config().clone(),
            plan: compiler.plan(),
            // Elements are found by their phrases, so nothing has to be recorded.
            is_draft: true,
            ..Project::default()
        };
        Self {
            project: Arc::new(project),
            scenarios: scenarios.iter().map(|name| (*name).to_owned()).collect(),
            _folder: folder,
        }
    }

    /// One scenario, named A.
    pub(crate) fn steps(steps: &str) -> Self {
        Self::new(&format!("scenario: A\n{steps}"), &["A"])
    }

    pub(crate) async fn run(&self, app: &App) -> Ended {
        let flows = vec![Flow::new("flows/a.flow", self.scenarios.clone())];
        let run = Run::new(&self.project, Behavior::Test, flows, Default::default(), &Default::default()).unwrap();
        Ended(execute(&self.project, app, &run, &Hooks::default()).await.unwrap())
    }

    pub(crate) async fn resume(&self, app: &App, earlier: &Ended, from: Option<&str>) -> Result<Ended, Problem> {
        let resume = Resume::open(&self.project, &earlier.0.summary.run_id, from)?;
        let run = Run::resuming(&self.project, resume, Default::default(), &Default::default())?;
        Ok(Ended(execute(&self.project, app, &run, &Hooks::default()).await?))
    }
}

impl Ended {
    pub(crate) fn exit(&self) -> Exit {
        self.0.summary.exit_code
    }

    /// The run's first failure.
    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.0.troubles.iter().find_map(|result| result.failure.as_ref())
    }

    #[track_caller]
    pub(crate) fn assert_passed(&self) {
        assert_eq!((self.exit(), self.failure()), (Exit::SUCCESS, None));
    }

    #[track_caller]
    pub(crate) fn assert_failed_with(&self, text: &str) {
        let message = self.failure().map_or("no failure", |failure| &failure.message);
        assert!(self.exit() != Exit::SUCCESS && message.contains(text), "{message}");
    }
}
