//! Starts what a run needs: the project's adapter, and the application under test.

use std::sync::Arc;

use yam_driver::{Adapter, Capabilities};
use yam_executor::{Hooks, Project, Run, RunOutcome, Secrets, execute};
use yam_formats::Problem;
use yam_formats::config::Config;

use crate::application::start::Application;

/// The project's adapter, not started yet.
pub fn adapter_for(project: &Project) -> Result<Arc<dyn Adapter>, Problem> {
    yam_adapters::adapter(&project.root, &project.config, &project.child_environment)
}

/// What the configured adapter can do. One that Yam does not have can do nothing.
pub(crate) fn capabilities_of(config: &Config) -> Capabilities {
    yam_adapters::configured(config).map(|(_, capabilities)| capabilities).unwrap_or_default()
}

/// The application and the adapter, both running. Dropping it ends what it started.
pub(crate) struct Testbed {
    pub adapter: Arc<dyn Adapter>,
    application: Arc<Application>,
    /// It outlasts the run, and its lender stops it.
    is_lent: bool,
}

impl Testbed {
    /// Starts both. Sets the project's base URL if the application's port is only now known.
    pub(crate) async fn start(project: &mut Project) -> Result<Self, Problem> {
        // The project's secrets are noted first, since the application may print them before any run has begun.
        Secrets::of_process().add_project(project);
        let adapter = adapter_for(project)?;
        let (started, application) = tokio::join!(
            adapter.start(),
            Application::start(&project.root, &mut project.config.app, &project.child_environment)
        );
        started?;
        Ok(Self::of(adapter, application?))
    }

    pub(crate) fn of(adapter: Arc<dyn Adapter>, application: Application) -> Self {
        Self { adapter, application: Arc::new(application), is_lent: false }
    }

    pub(crate) fn lend(&self) -> Self {
        Self { adapter: self.adapter.clone(), application: self.application.clone(), is_lent: true }
    }

    /// Performs the run, and then stops the adapter and the application.
    pub(crate) async fn execute(self, project: &Project, run: &Run, hooks: &Hooks) -> Result<RunOutcome, Problem> {
        let outcome = execute(&Arc::new(project.clone()), &*self.adapter, run, hooks).await;
        if !self.is_lent {
            self.adapter.stop().await;
        }
        outcome
    }
}
