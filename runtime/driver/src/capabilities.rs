//! What only some applications have. A [`Surface`](crate::Surface) gives out those that it implements.

use std::collections::HashSet;

use async_trait::async_trait;
use yam_formats::bindings::Candidate;
use yam_formats::run::storage::Storage;

use crate::{
    Act, Acted, Extent, FailureEvidence, Gesture, Incident, Located, Page, PageCopy, PageState, Picture, Probe, Prompt,
    Reading, Ref, Result, Setup, SoleElement, Sweep, Task, Tree, Violation,
};

/// Elements to look at and to act on.
#[async_trait]
pub trait Screen: Send + Sync {
    async fn page(&mut self) -> Result<Page>;

    /// The text that is on show, in all frames.
    async fn page_text(&mut self) -> Result<Vec<String>>;

    /// What each candidate matches now, in one trip.
    async fn locate(&mut self, candidates: &[Candidate]) -> Result<Located>;

    /// Everything that is rendered in the current frame, or below `root`.
    async fn tree(&mut self, root: Option<Ref>) -> Result<Tree>;

    /// As the whole [`tree`](Self::tree), with how things look: boxes, type, colours and icons. That takes longer.
    async fn drawn_tree(&mut self) -> Result<Tree> {
        self.tree(None).await
    }

    /// As [`drawn_tree`](Self::drawn_tree), of the frame that this chain of frames leads to from the current one. It
    /// may stop each list after `most_alike` items.
    async fn drawn_tree_in(&mut self, _frames: &[Ref], _most_alike: Option<usize>) -> Result<Tree> {
        self.drawn_tree().await
    }

    async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading>;

    async fn read_all(&mut self, elements: &[Ref], probe: &Probe) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        for element in elements {
            readings.push(self.read(*element, probe).await?);
        }
        Ok(readings)
    }

    /// Tries the action once. It gives [`NotYet`](crate::Fault::NotYet) or [`Stale`](crate::Fault::Stale) only when it
    /// is certain that nothing was delivered.
    async fn act(&mut self, act: &Act) -> Result<Acted>;

    /// A picture of the element or the view, with every occurrence of the secrets covered.
    async fn picture(&mut self, of: Option<Ref>, secrets: &[String]) -> Result<Picture>;

    /// As [`picture`](Self::picture) of the whole view, with the element in view and outlined.
    async fn picture_marking(&mut self, _element: Ref, secrets: &[String]) -> Result<Picture> {
        self.picture(None, secrets).await
    }

    /// As [`picture`](Self::picture), of that part of the page. Each of the elements is outlined, with its number.
    async fn picture_with_numbers(
        &mut self,
        _of: Extent,
        _numbers: &[(Ref, u64)],
        secrets: &[String],
    ) -> Result<Picture> {
        self.picture(None, secrets).await
    }

    /// The screen's one element, if flows speak of the whole screen as one, as they do of a terminal.
    fn sole_element(&self) -> Option<SoleElement> {
        None
    }
}

/// Lists that scroll, and may draw only the rows in view.
#[async_trait]
pub trait Lists: Send + Sync {
    /// The lists in `root` that draw only the rows in view, and if asked for, the grids that draw only the columns in view.
    async fn partly_drawn(&mut self, root: Option<Ref>, with_columns: bool) -> Result<Vec<Ref>>;

    /// Begins a search through the lists in `root`, and gives the number of views that it will take.
    async fn start_sweep(&mut self, only_partly_drawn: bool, root: Option<Ref>) -> Result<usize>;

    /// Scrolls on by one view.
    async fn sweep_on(&mut self) -> Result<Sweep>;
}

/// Pages that a server sends, and that scripts then set up.
#[async_trait]
pub trait Documents: Send + Sync {
    /// The HTTP status of the page, once it has arrived.
    async fn status(&mut self) -> Result<Option<u16>>;

    fn page_state(&self) -> Option<PageState>;

    /// The scripts that are on their way to a page which has had no input yet.
    fn scripts_before_first_input(&self) -> Vec<Task>;

    /// Goes on in the page itself. Unlike the action, it asks nothing of a frame that may have gone.
    fn leave_frames(&mut self) {}

    async fn setup(&mut self) -> Result<Setup>;

    /// A PNG of the element or the view once fonts and images have come, with animations and the caret stilled. The
    /// secrets are covered, and the `ignored` elements are painted in [`IGNORED_COLOUR`](crate::IGNORED_COLOUR).
    async fn still_picture(&mut self, of: Option<Ref>, ignored: &[Ref], secrets: &[String]) -> Result<Picture>;

    /// Copies the page and its frames as they are, without waiting for anything and without a request of its own.
    async fn copy(
        &mut self,
        element: Option<Ref>,
        secrets: &[String],
        known_files: &HashSet<String>,
    ) -> Result<PageCopy>;

    /// Runs the script of axe-core on the element or the page, frames included.
    async fn violations(&mut self, axe: &str, of: Option<Ref>) -> Result<Vec<Violation>>;
}

/// The open tabs, in the order in which they opened.
#[async_trait]
pub trait Tabs: Send + Sync {
    fn addresses(&self) -> Vec<String>;

    async fn titles(&mut self) -> Vec<String>;
}

/// What keeps a person signed in: cookies, and a browser's storage.
#[async_trait]
pub trait Store: Send + Sync {
    /// Reads the cookies and storage. A database of more than `largest_database` bytes is left out, and only named.
    async fn read(&mut self, largest_database: u32) -> Result<Storage>;

    async fn restore(&mut self, storage: &Storage) -> Result<()>;
}

/// What has gone wrong in the application.
#[async_trait]
pub trait Monitor: Send + Sync {
    /// The incidents since the last call.
    fn take_incidents(&mut self) -> Vec<Incident>;

    /// What a failure shows of the time since the last call.
    fn take_evidence(&mut self) -> FailureEvidence;

    /// Why a call may be taking so long, if the adapter knows.
    fn busy_with(&self) -> Option<String>;

    /// After a call has run out of time, stops whatever holds the application up, so that it can be looked at. It
    /// fails if the fault is not the application's.
    async fn recover(&mut self) -> Result<()>;
}

/// A person who can see the application.
#[async_trait]
pub trait Person: Send + Sync {
    /// Shows the prompt, and waits for what they do. Their clicks are held back from the application.
    async fn attend(&mut self, prompt: &Prompt) -> Result<Gesture>;
}
