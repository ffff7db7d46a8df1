//! What sessions share: browsers, the applications that projects start, and trajectory files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use url::Url;
use yam_driver::Adapter;
use yam_executor::Project;
use yam_formats::{Problem, canonical};
use yam_operations::Application;

use crate::trajectory::Trajectory;

#[derive(Default)]
pub(super) struct SharedThings {
    /// By the hash of the configuration that each was made from.
    browsers: Mutex<HashMap<String, Weak<Lent>>>,
    /// By their projects' folders, each with its address.
    applications: tokio::sync::Mutex<HashMap<PathBuf, (Application, Option<String>)>>,
    trajectories: Mutex<HashMap<PathBuf, Weak<Trajectory>>>,
}

/// An adapter that the last of its sessions stops.
pub(crate) struct Lent(pub Arc<dyn Adapter>);

impl Lent {
    pub(crate) async fn give_back(self: Arc<Self>) {
        if let Some(Self(adapter)) = Arc::into_inner(self) {
            adapter.stop().await;
        }
    }
}

impl SharedThings {
    /// Sessions with the same settings get the same browser, each in a context of its own.
    pub(super) fn adapter(&self, project: &Project) -> Result<Arc<Lent>, Problem> {
        let own = Arc::new(Lent(yam_operations::adapter_for(project)?));
        if !own.0.capabilities().is_browser || !own.0.isolates() {
            return Ok(own);
        }
        let mut browsers = self.browsers.lock();
        browsers.retain(|_, lent| lent.strong_count() > 0);
        let known = browsers.entry(canonical::hash(&project.config)).or_default();
        Ok(known.upgrade().unwrap_or_else(|| {
            *known = Arc::downgrade(&own);
            own
        }))
    }

    /// Serves or starts the project's application, unless the session is for some other address.
    pub(super) async fn provide(&self, project: &mut Project, url: Option<&str>) -> Result<(), Problem> {
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let app = &mut project.config.app;
        let is_elsewhere =
            url.and_then(origin).is_some_and(|wanted| app.base_url.as_deref().and_then(origin) != Some(wanted));
        let mut running = self.applications.lock().await;
        if !running.contains_key(&project.root) && !is_elsewhere && (app.serve.is_some() || !app.start.is_empty()) {
            let application = Application::start(&project.root, app, &project.child_environment).await?;
            running.insert(project.root.clone(), (application, app.base_url.clone()));
        }
        if app.serve.is_some()
            && let Some((_, address)) = running.get(&project.root)
        {
            app.base_url.clone_from(address);
        }
        Ok(())
    }

    pub(super) fn trajectory(&self, path: &Path) -> Arc<Trajectory> {
        let mut files = self.trajectories.lock();
        files.retain(|_, file| file.strong_count() > 0);
        let known = files.entry(path.to_owned()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let file = Arc::new(Trajectory::new(path.to_owned()));
            *known = Arc::downgrade(&file);
            file
        })
    }

    pub(super) async fn end(&self) {
        self.applications.lock().await.clear();
    }
}
