//! A flow that stands still for a debugger, and the steps that the debugger has it perform.

use std::sync::Arc;

use async_trait::async_trait;
use yam_driver::{Fault, Surface};
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Flow, Frame};
use yam_formats::run::{Failure, FailureClass, Status};
use yam_matching::ground::Phrase;

use super::results::ResultLine;
use super::runner::{FlowRunner, HeldFailures};
use super::state::SIGN_IN_FLOW;
use crate::Failed;
use crate::attempt::Memo;
use crate::bindings::entries::Recorded;
use crate::hooks::{AfterPause, Debugger, ElementPicker, Paused, Setback};
use crate::inputs::SignIn;
use crate::project::reachable;
use crate::resolve::Mode;
use crate::secrets::Secrets;

/// A story, and the step of it that comes next.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub story: &'a Story,
    pub index: usize,
}

impl Place<'_> {
    /// Whether the step replaces a value that an earlier one has captured. A test's own calls may, and a flow may not.
    fn captures_anew(self) -> bool {
        let name = self.story.steps.get(self.index).and_then(Step::capture);
        name.is_some() && self.story.steps.iter().take(self.index).any(|step| step.capture() == name)
    }
}

struct Pause<'r, 'a> {
    runner: &'r mut FlowRunner<'a>,
    place: Place<'a>,
    /// Of the step at the place, as long as that has not passed.
    failures: Option<HeldFailures>,
}

impl<'a> FlowRunner<'a> {
    /// The debugger, unless the flow is inside something that cannot be paused.
    pub(super) fn debugger(&self) -> Option<&'a dyn Debugger> {
        let is_inside = self.held_results.is_some() || self.held_failures.is_some() || self.cleaning.is_some();
        if self.may_pause && !is_inside { self.shared.hooks.debugger.as_deref() } else { None }
    }

    /// Pauses after a failure, or where the debugger asks. Gives the failures that still stand, and what is to follow.
    pub(super) async fn pause_if_wanted(
        &mut self,
        place: &mut Place<'a>,
        failures: Option<HeldFailures>,
    ) -> (Option<HeldFailures>, Option<AfterPause>) {
        let Some(debugger) = self.debugger() else { return (failures, None) };
        if self.session.must_stop() || failures.is_none() && !debugger.stops_at(place.story, place.index) {
            return (failures, None);
        }
        let setback = failures.as_ref().and_then(|failures| self.setback(failures));
        let mut pause = Pause { runner: self, place: *place, failures };
        let next_move = debugger.pause(&mut pause, setback.map(|setback| *setback)).await;
        let Pause { place: new_place, failures, .. } = pause;
        *place = new_place;
        if next_move == AfterPause::GiveUp && failures.is_none() {
            self.session.stop_signal().cancel();
        }
        (failures, Some(next_move))
    }

    pub(super) async fn run_step_holding_failures(&mut self, place: Place<'a>) -> Result<(), HeldFailures> {
        self.held_failures = Some(HeldFailures::default());
        let status = self.run_step(place.story, place.index).await;
        let held = self.held_failures.take().unwrap_or_default();
        if status == Status::Failed { Err(held) } else { Ok(()) }
    }

    /// The first failure is the cause. Any others are of the steps that ran its story.
    fn setback(&self, failures: &HeldFailures) -> Option<Box<Setback>> {
        let mut result = failures.results.first()?.clone();
        self.shared.redact_result(&mut result);
        Some(Box::new(Setback { result, is_partly_done: failures.is_partly_done }))
    }

    /// Does for a step that is new to the run what is done for all others before the run begins.
    async fn admit(&mut self, Place { story, index }: Place<'a>) -> Result<(), Failed> {
        let step = &story.steps[index];
        let alone = Story { steps: vec![step.clone()], ..story.clone() };
        let stories = reachable(&[&alone], |name| self.shared.story(name));
        let admitted = self.state.run.inputs.admit(&self.shared.project, &stories);
        let sign_ins =
            admitted.map_err(|problem| Failure::new(FailureClass::Data, problem.message).next(problem.next))?;
        for sign_in in sign_ins.iter().filter(|sign_in| !self.shared.has_tried_signing_in(&sign_in.user)) {
            self.sign_in(sign_in).await?;
        }
        for step in stories.iter().flat_map(|story| story.all_steps()) {
            self.session.start_watching_for(step, &mut Memo::default()).await?;
        }
        Ok(())
    }

    async fn sign_in(&self, SignIn { user, story, inputs }: &SignIn) -> Result<(), Failed> {
        let flow = Flow::new(format!("{SIGN_IN_FLOW} {user}"), vec![story.clone()]);
        let storage = self.shared.storage_of(user)?;
        let runner = FlowRunner {
            storage: storage.as_deref(),
            own_inputs: Some(inputs),
            may_pause: false,
            ..FlowRunner::new(self.state, &flow)
        };
        self.shared.note_sign_in(user, runner.run(false).await.storage);
        Ok(())
    }
}

impl<'a> Pause<'_, 'a> {
    fn move_to(&mut self, place: Place<'a>) {
        self.place = place;
        self.runner.session.move_to_step(place.index);
    }

    /// Performs the step at the place. With a picker, elements that have no entries are found by their phrases.
    async fn perform(&mut self, place: Place<'a>, picker: Option<Arc<dyn ElementPicker>>) -> Result<(), HeldFailures> {
        let runner = &mut *self.runner;
        let Some(step) = place.story.steps.get(place.index) else { return Ok(()) };
        if let Err(failure) = runner.admit(place).await {
            runner.held_failures = Some(HeldFailures::default());
            runner.fail_outside_steps(ResultLine::of(place.story, step), failure).await;
            return Err(runner.held_failures.take().unwrap_or_default());
        }
        let mode = picker.map(|picker| runner.session.set_mode(Mode::Record(picker)));
        let was_suspended = std::mem::replace(&mut runner.is_policy_suspended, true);
        let outcome = runner.run_step_holding_failures(place).await;
        runner.is_policy_suspended = was_suspended;
        if let Some(mode) = mode {
            runner.session.set_mode(mode);
        }
        outcome
    }

    fn setback(&self, failures: &HeldFailures) -> Result<(), Box<Setback>> {
        self.runner.setback(failures).map_or(Ok(()), Err)
    }
}

#[async_trait]
impl Paused for Pause<'_, '_> {
    fn story(&self) -> &Story {
        self.place.story
    }

    fn index(&self) -> usize {
        self.place.index
    }

    fn revise(&mut self, story: Arc<Story>, index: usize, others: &[Arc<Story>]) {
        let shared = self.runner.shared;
        others.iter().for_each(|other| _ = shared.revise(other.clone()));
        let story = shared.revise(story);
        // A clean-up whose line has been taken back must not run the line that takes its place.
        let is_taken_back =
            |frame: &Frame| frame.story == story.name && (index..self.place.index).contains(&frame.next);
        self.runner.cleanups.retain(|cleanup| !cleanup.frames.last().is_some_and(is_taken_back));
        self.move_to(Place { story, index });
    }

    async fn perform_next(&mut self, picker: Arc<dyn ElementPicker>) -> Result<(), Box<Setback>> {
        let was_partly_done = self.failures.as_ref().is_some_and(|failures| failures.is_partly_done);
        match self.perform(self.place, Some(picker)).await {
            Ok(()) if self.runner.session.was_stopped() => Ok(()),
            Ok(()) => {
                self.failures = None;
                self.move_to(Place { index: (self.place.index + 1).min(self.place.story.steps.len()), ..self.place });
                Ok(())
            }
            Err(mut failures) => {
                failures.is_partly_done |= was_partly_done;
                let setback = self.setback(&failures);
                self.failures = Some(failures);
                setback
            }
        }
    }

    async fn perform_new(
        &mut self,
        story: Arc<Story>,
        picker: Option<Arc<dyn ElementPicker>>,
    ) -> Result<(), Box<Setback>> {
        let shared = self.runner.shared;
        let place = Place { story: shared.revise(story), ..self.place };
        if place.captures_anew() {
            self.runner.keep_captures_for_cleanups(place.story);
        }
        let outcome = self.perform(place, picker).await;
        if outcome.is_ok() && !self.runner.session.was_stopped() {
            self.move_to(Place { index: place.index + 1, ..place });
        } else {
            self.place.story = shared.revise(Arc::new(self.place.story.clone()));
        }
        outcome.or_else(|failures| self.setback(&failures))
    }

    fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.runner.session.surface()
    }

    fn note_incidents(&mut self) {
        let _ = self.runner.session.hear_incidents(&Memo::default());
    }

    fn is_lost(&self) -> bool {
        self.runner.session.is_lost()
    }

    fn secrets(&self) -> &Secrets {
        &self.runner.shared.secrets
    }

    fn phrase(&self, written: &str) -> Result<Phrase, Failed> {
        Phrase::new(written, &self.runner.shared.vocabulary, |reference| self.runner.session.values().text(reference))
    }

    fn recorded(&self) -> Vec<Recorded> {
        let shared = self.runner.shared;
        let mut recorded = shared.entries.recorded();
        recorded.iter_mut().for_each(|it| shared.withheld.remove_from_finished(&mut it.entry, &it.phrase));
        recorded
    }
}
