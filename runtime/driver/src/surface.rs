//! One session with an application: the little that all can do, and the way to what only some can.

use std::time::Duration;

use async_trait::async_trait;
use yam_formats::bindings::Platform;
use yam_formats::run::storage::Storage;

use crate::{
    Activity, Call, Configurable, Dialogs, Documents, FailureEvidence, Fault, Incident, Lists, Monitor, PageState,
    Person, Quiet, Response, Result, Screen, Store, Tabs,
};

/// One session with an application. Calls have no timeouts of their own: a caller ends one by dropping its future.
#[async_trait]
pub trait Surface: Send + Sync {
    fn platform(&self) -> Platform;

    /// Sends the request once. It gives [`Fault::Unreachable`] only when no connection was made.
    async fn request(&mut self, call: &Call) -> Result<Response>;

    /// Returns when something may have changed, and soon in any case.
    async fn changed(&mut self);

    /// Waits, for no longer than `limit`, until what the last action set off has ended.
    async fn settle(&mut self, _quiet: Quiet, _limit: Duration) {}

    /// What is going on now, once the application has drawn what has ended.
    async fn activity(&mut self) -> Result<Activity> {
        Ok(Activity::default())
    }

    /// Whether it is certain that nothing will change by itself for that long.
    async fn is_dormant_for(&mut self, _span: Duration) -> bool {
        false
    }

    async fn close(&mut self) {}

    /// Opens a session for another user of the same application, which shares nothing with this one. It must be closed
    /// before this one is.
    async fn open_another(&mut self) -> Result<Box<dyn Surface>> {
        Err(Fault::Unsupported("this adapter's application has only one user".to_owned()))
    }

    fn screen(&mut self) -> Result<&mut dyn Screen> {
        Err(Fault::Unsupported("this adapter has no page, only requests".to_owned()))
    }

    fn person(&mut self) -> Result<&mut dyn Person> {
        Err(Fault::Unsupported("only a browser can be pointed at".to_owned()))
    }

    fn lists(&mut self) -> Option<&mut dyn Lists> {
        None
    }

    fn documents(&mut self) -> Option<&mut dyn Documents> {
        None
    }

    fn tabs(&mut self) -> Option<&mut dyn Tabs> {
        None
    }

    fn store(&mut self) -> Option<&mut dyn Store> {
        None
    }

    fn monitor(&mut self) -> Option<&mut dyn Monitor> {
        None
    }

    fn configurable(&mut self) -> Option<&mut dyn Configurable> {
        None
    }

    fn dialogs(&self) -> Option<Dialogs> {
        None
    }
}

/// Shortcuts that treat a missing capability as one with nothing to report.
impl dyn Surface + '_ {
    pub fn take_incidents(&mut self) -> Vec<Incident> {
        self.monitor().map(|monitor| monitor.take_incidents()).unwrap_or_default()
    }

    pub fn take_evidence(&mut self) -> FailureEvidence {
        self.monitor().map(|monitor| monitor.take_evidence()).unwrap_or_default()
    }

    pub async fn recover(&mut self) {
        if let Some(monitor) = self.monitor() {
            let _ = monitor.recover().await;
        }
    }

    /// The state of the page, or `None` for an application that has no pages.
    pub fn page_state(&mut self) -> Option<PageState> {
        self.documents()?.page_state()
    }

    pub fn tab_addresses(&mut self) -> Vec<String> {
        self.tabs().map(|tabs| tabs.addresses()).unwrap_or_default()
    }

    pub async fn storage(&mut self, largest_database: u32) -> Result<Storage> {
        match self.store() {
            Some(store) => store.read(largest_database).await,
            None => Ok(Storage::default()),
        }
    }

    pub async fn restore(&mut self, storage: &Storage) -> Result<()> {
        match self.store() {
            Some(store) => store.restore(storage).await,
            None => Ok(()),
        }
    }
}
