//! How a caller steers a run, and what it is told as the run goes on.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use yam_formats::bindings::recording::{BindingUse, Decision};
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::{FlowSummary, StepResult};

use crate::host::Host;
use crate::resolve::entries::Recorded;
use crate::resolve::record::Gateway;

pub enum Event<'a> {
    /// The number of steps is a forecast: stories that others run add to it.
    Started {
        flows: usize,
        steps: usize,
    },
    StepStarted(&'a Story, &'a Step),
    /// While recording, how the step in flight came by an element.
    Bound(BindingUse, &'a Decision),
    /// A new entry that a step has passed through.
    Kept(&'a Recorded),
    StepEnded(&'a StepResult),
    FlowEnded(&'a str, &'a FlowSummary),
}

#[derive(Clone)]
pub struct Hooks {
    pub progress: Arc<dyn Fn(Event) + Send + Sync>,
    /// Takes effect between steps, and while a step is only waiting.
    pub stop: CancellationToken,
    /// Makes the run a recording.
    pub gateway: Option<Arc<dyn Gateway>>,
    /// The recording makes again the entries that exist.
    pub rebinds: bool,
    /// Is asked for an element that healing cannot find.
    pub regrounder: Option<Arc<dyn Gateway>>,
    /// How often a flow that fails is run again from its start.
    pub retries: u32,
    /// No flow starts after one has failed.
    pub fails_fast: bool,
    pub host: Option<Arc<dyn Host>>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            progress: Arc::new(|_| ()),
            stop: CancellationToken::new(),
            gateway: None,
            rebinds: false,
            regrounder: None,
            retries: 0,
            fails_fast: false,
            host: None,
        }
    }
}
