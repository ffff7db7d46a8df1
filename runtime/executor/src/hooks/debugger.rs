//! Someone who can hold a flow between two steps, and try steps on its page.

use std::sync::Arc;

use async_trait::async_trait;
use yam_driver::{Fault, Surface};
use yam_formats::plan::Story;
use yam_formats::run::{Failure, StepResult};
use yam_matching::ground::Phrase;

use super::picker::ElementPicker;
use crate::bindings::entries::Recorded;
use crate::secrets::Secrets;

/// A flow pauses for it after each step that fails, and wherever it asks. Clean-ups never pause.
#[async_trait]
pub trait Debugger: Send + Sync {
    /// Whether to pause before the story's step at `index`, or at its end if that is past the last.
    fn stops_at(&self, story: &Story, index: usize) -> bool;

    async fn pause(&self, paused: &mut dyn Paused, setback: Option<Setback>) -> AfterPause;
}

/// A step that has failed.
pub struct Setback {
    /// Without secrets.
    pub result: StepResult,
    /// Something of it has reached the application, so performing it again would do that twice.
    pub is_partly_done: bool,
}

/// What follows a pause. Either way, a failure stands unless its step has passed since.
#[derive(Clone, Copy, PartialEq)]
pub enum AfterPause {
    /// The story goes on, and past the failed step if there is one.
    GoOn,
    /// The story ends at its failure. Without one, the run stops.
    GiveUp,
}

/// A flow that is standing before a step.
#[async_trait]
pub trait Paused: Send {
    fn story(&self) -> &Story;

    /// The place of the step that comes next. Those before it are done.
    fn index(&self) -> usize;

    /// Goes on in another version of the story, whose steps before `index` are the ones that are done. `others` are the
    /// stories that it may run.
    fn revise(&mut self, story: Arc<Story>, index: usize, others: &[Arc<Story>]);

    /// Performs the next step, and moves past it if it passes.
    async fn perform_next(&mut self, picker: Arc<dyn ElementPicker>) -> Result<(), Box<Setback>>;

    /// Performs a step that this version of the story has at the current place. If it passes, the flow goes on in that
    /// version. If not, nothing is written to the results. Without a picker, it binds only if the run does.
    async fn perform_new(
        &mut self,
        story: Arc<Story>,
        picker: Option<Arc<dyn ElementPicker>>,
    ) -> Result<(), Box<Setback>>;

    fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault>;

    /// Keeps the page's errors so far for later checks, and lets none of them fail the next step.
    fn note_incidents(&mut self);

    /// Whether the application has gone, so that no step can be performed.
    fn is_lost(&self) -> bool;

    fn secrets(&self) -> &Secrets;

    /// A phrase with the values that the story has here.
    fn phrase(&self, written: &str) -> Result<Phrase, Box<Failure>>;

    /// The entries that the run has made so far, as they may be stored.
    fn recorded(&self) -> Vec<Recorded>;
}
