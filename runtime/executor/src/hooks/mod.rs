//! How a caller steers a run, and what it is told as the run goes on.

mod debugger;
mod event;
mod host;
mod picker;

use std::sync::Arc;

pub use debugger::{AfterPause, Debugger, Paused, Setback};
pub use event::Event;
pub use host::{FailedTest, Guest, Host, Visit};
pub use picker::{Ask, ElementPicker, Pick};
use tokio_util::sync::CancellationToken;

use crate::traffic::HarRecorder;

#[derive(Clone)]
pub struct Hooks {
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
    /// Stops the run. It takes effect between steps, and while a step is only waiting.
    pub stop: CancellationToken,
    /// Chooses elements that have no entry. Giving one makes the run a recording.
    pub picker: Option<Arc<dyn ElementPicker>>,
    /// The recording also replaces the entries that exist.
    pub rebinds: bool,
    /// The picker that is asked for an element which healing cannot find.
    pub regrounder: Option<Arc<dyn ElementPicker>>,
    /// How often a flow that fails is run again from its start.
    pub retries: u32,
    /// No flow starts after one has failed.
    pub fails_fast: bool,
    pub writes_missing_baselines: bool,
    /// A picture that differs from its baseline replaces it.
    pub updates_baselines: bool,
    pub host: Option<Arc<dyn Host>>,
    /// With one, the flows run one after another.
    pub debugger: Option<Arc<dyn Debugger>>,
    /// The adapter will serve another run, so it should get a session ready.
    pub another_run_follows: bool,
    /// The session is on a page already, so the base URL is not loaded first.
    pub keeps_the_page: bool,
    /// Is given all that the server answers.
    pub har_recorder: Option<Arc<HarRecorder>>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            progress: Arc::new(|_| ()),
            stop: CancellationToken::new(),
            picker: None,
            rebinds: false,
            regrounder: None,
            retries: 0,
            fails_fast: false,
            writes_missing_baselines: false,
            updates_baselines: false,
            host: None,
            debugger: None,
            another_run_follows: false,
            keeps_the_page: false,
            har_recorder: None,
        }
    }
}
