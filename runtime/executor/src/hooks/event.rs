//! What a caller is told as a run goes on.

use yam_formats::bindings::recording::{BindingUse, Decision};
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::{FlowSummary, StepResult};

use crate::bindings::entries::Recorded;

pub enum Event<'a> {
    /// The run has begun. The number of steps is a forecast: stories that others run add to it.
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
