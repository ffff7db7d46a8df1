//! The traits that an adapter implements.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use yam_formats::Problem;
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::run::storage::Storage;

use crate::{
    Act, Activity, Call, Dialogs, Evidence, Fault, Gesture, Incident, Located, Page, PageState, Picture, Probe, Prompt,
    Quiet, Reading, Ref, Response, Result, Setup, Sweep, Task, Tree,
};

/// The whole screen of a terminal.
pub const TERMINAL: Ref = Ref(1);

#[async_trait]
pub trait Adapter: Send + Sync {
    /// Makes sure that a session could open, starting whatever that takes.
    async fn start(&self) -> std::result::Result<(), Problem>;

    /// Opens a session that shares nothing with any other. With `another_follows`, the next is got ready meanwhile.
    async fn open(&self, another_follows: bool) -> Result<Box<dyn Surface>>;

    /// A browser that is starting cold, on a busy machine, can take far longer than a step.
    fn time_to_open(&self) -> Duration {
        Duration::from_secs(30)
    }

    /// Whether sessions can run side by side without meeting.
    fn isolates(&self) -> bool {
        true
    }

    /// Ends all that the adapter started.
    async fn stop(&self);
}

/// One session with an application. A caller gives each call its deadline by dropping it.
#[async_trait]
pub trait Surface: Send + Sync {
    fn platform(&self) -> Platform;

    async fn page(&mut self) -> Result<Page>;

    /// The text that is on show, in all frames.
    async fn page_text(&mut self) -> Result<Vec<String>>;

    /// What each candidate matches now, in one trip.
    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located>;

    /// Everything that is rendered in the current frame, or below `root`.
    async fn tree(&mut self, root: Option<Ref>) -> Result<Tree>;

    /// As [`tree`](Self::tree), but it may stop each list after `most_alike` items.
    async fn tree_truncated(&mut self, _most_alike: usize) -> Result<Tree> {
        self.tree(None).await
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading>;

    async fn read_all(&mut self, elements: &[Ref], probe: &Probe) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        for element in elements {
            readings.push(self.read(*element, probe).await?);
        }
        Ok(readings)
    }

    /// The lists in `root` that draw only the rows in view.
    async fn partly_drawn_lists(&mut self, _root: Option<Ref>) -> Result<Vec<Ref>> {
        Ok(Vec::new())
    }

    /// Begins a search through the lists that scroll, and gives the number of views that it will take.
    async fn start_sweep(&mut self, _only_partly_drawn: bool) -> Result<usize> {
        Ok(0)
    }

    /// Scrolls on by one view.
    async fn sweep_on(&mut self) -> Result<Sweep> {
        Ok(Sweep::Done)
    }

    /// Tries once. It gives [`Fault::NotYet`] or [`Fault::Stale`] only when it is certain that nothing was delivered.
    async fn act(&mut self, act: &Act) -> Result<Value>;

    /// Sends it once. It gives [`Fault::Unreachable`] only when no connection was made.
    async fn request(&mut self, call: &Call) -> Result<Response>;

    /// Returns when something may have changed, and soon in any case.
    async fn changed(&mut self);

    /// Waits, for no longer than `limit`, until what the last action set off has ended.
    async fn settle(&mut self, quiet: Quiet, limit: Duration);

    /// What is going on now, once the page has drawn what has ended.
    async fn activity(&mut self) -> Result<Activity> {
        Ok(Activity::default())
    }

    /// The scripts that are on their way to a page which has had no input yet.
    fn scripts_before_first_input(&self) -> Vec<Task> {
        Vec::new()
    }

    async fn setup(&mut self) -> Result<Setup> {
        Ok(Setup::default())
    }

    /// The HTTP status of the page, once it has arrived.
    async fn status(&mut self) -> Result<Option<u16>> {
        Ok(None)
    }

    /// Takes those since the last call.
    fn incidents(&mut self) -> Vec<Incident> {
        Vec::new()
    }

    /// Why a call may be taking so long, if the adapter knows.
    fn busy_with(&self) -> Option<String> {
        None
    }

    /// After a call has run out of time, stops whatever holds the application up, so that it can be looked at.
    async fn recover(&mut self) {}

    fn dialogs(&self) -> &Dialogs;

    /// With every occurrence of the secrets covered.
    async fn picture(&mut self, of: Option<Ref>, secrets: &[String]) -> Result<Picture>;

    /// The same, of the whole view, with the element in it and outlined.
    async fn picture_marking(&mut self, _element: Ref, secrets: &[String]) -> Result<Picture> {
        self.picture(None, secrets).await
    }

    /// Shows a person the prompt, and waits for what they do. Their clicks are held back from the application.
    async fn attend(&mut self, _prompt: &Prompt) -> Result<Gesture> {
        Err(Fault::Unsupported("only a browser can be pointed at".to_owned()))
    }

    /// Takes what has gone wrong in the application since the last call.
    fn evidence(&mut self) -> Evidence {
        Evidence::default()
    }

    async fn storage(&mut self) -> Result<Storage> {
        Ok(Storage::default())
    }

    /// As [`storage`](Self::storage), but it may leave out the databases that are larger than this.
    async fn storage_up_to(&mut self, _most_bytes: u32) -> Result<Storage> {
        self.storage().await
    }

    async fn restore(&mut self, _storage: &Storage) -> Result<()> {
        Ok(())
    }

    /// The address of each open tab, in the order in which they opened.
    fn tabs(&self) -> Vec<String> {
        Vec::new()
    }

    async fn tab_titles(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// `None` where there is no page to come back to.
    fn page_state(&self) -> Option<PageState> {
        None
    }

    async fn close(&mut self);
}
