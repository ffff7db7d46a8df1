//! One story: its inputs, its steps, its outputs, and what follows a failure.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use yam_formats::SortedMap;
use yam_formats::plan::step::{Step, StoryCall};
use yam_formats::plan::{MAX_DEPTH, OnFailure, Parameter, Story, Type};
use yam_formats::run::audit::{AppliedPolicy, AuditEvent, StoryStart};
use yam_formats::run::checkpoint::{Cleaning, MAIN_USER};
use yam_formats::run::{Failure, Status};

use super::pausing::Place;
use super::results::ResultLine;
use super::runner::FlowRunner;
use crate::Failed;
use crate::attempt::Memo;
use crate::hooks::AfterPause;
use crate::values::{Values, convert, data_failure};

pub(crate) enum StoryEnd {
    /// The story passed, with these outputs.
    Passed(Values),
    /// The story failed, and its policy says what happens next.
    Failed,
    /// The story was compensated or stopped, or failed outside its steps.
    EndsFlow,
}

/// The declared values among those found, each as its type.
fn typed(declared: &SortedMap<Parameter>, what: &str, found: impl Fn(&str) -> Option<Value>) -> Result<Values, Failed> {
    let one = |(name, parameter): (&str, &Parameter)| {
        let value = match (found(name), &parameter.default) {
            // Text that is not JSON is still a JSON value, once it is past the command line.
            (Some(value), _) => convert(&value, parameter.kind).or_else(|expected| match parameter.kind {
                Type::Json => Ok(value),
                _ => Err(data_failure(format!("the {what} `{name}` must be {expected}, but is {value}"))),
            })?,
            (None, Some(default)) => default.clone(),
            (None, None) => return Err(data_failure(format!("the {what} `{name}` has no value"))),
        };
        Ok((name.to_owned(), value))
    };
    declared.iter().map(one).collect()
}

impl<'a> FlowRunner<'a> {
    /// Runs a story. The future is boxed, because stories run each other.
    pub(crate) fn run_story<'b>(&'b mut self, story: &'a Story, given: &'b Values) -> BoxFuture<'b, StoryEnd> {
        async move {
            let is_own = self.session.frames().is_empty();
            let caller = self.session.enter_story(&story.name);
            let mut end = self.enter(story, given).await;
            self.keep_captures_for_cleanups(story);
            if is_own {
                if matches!(end, StoryEnd::Passed(_)) && self.cleaning.is_none() && !self.passes_as_a_whole(story).await
                {
                    end = StoryEnd::Failed;
                }
                self.session.end_story_overrides().await;
                end = self.clean_up(story, end).await;
                self.session.end_story_overrides().await;
                self.session.forget_traffic();
                self.session.take_seat(MAIN_USER);
            }
            self.session.leave_story(caller);
            end
        }
        .boxed()
    }

    async fn enter(&mut self, story: &'a Story, given: &Values) -> StoryEnd {
        let resumed = self.resuming.pop_front();
        let depth = self.session.frames().len();
        let given = match &resumed {
            Some(frame) if depth > 0 => &frame.inputs,
            _ => given,
        };
        let declared = &story.signature.inputs;
        for (name, parameter) in declared.iter() {
            match given.get(name).or(parameter.default.as_ref()) {
                Some(value) if self.state.run.inputs.secret_use.is_secret(&story.name, name) => {
                    self.shared.secrets.add_value(value);
                }
                Some(value) => self.shared.secrets.add_credentials(value),
                None => {}
            }
        }
        match typed(declared, "input", |name| given.get(name).cloned()) {
            Ok(inputs) if depth < MAX_DEPTH => self.session.start_story(inputs, resumed.as_ref()),
            refused => {
                let failure = refused
                    .err()
                    .unwrap_or_else(|| data_failure(format!("stories run each other more than {MAX_DEPTH} deep")));
                self.fail_outside_steps(ResultLine::beside(&story.name, "0", "Take the inputs", Some(story)), failure)
                    .await;
                self.skip_steps(story, 0);
                return StoryEnd::EndsFlow;
            }
        }
        if depth == 0 && self.cleaning == Some(Cleaning::AfterFailing) {
            return StoryEnd::EndsFlow;
        }
        let next = resumed.map_or(0, |frame| frame.next);
        let detail = StoryStart { inputs: self.shared.secrets.redacted(&json!(self.session.scope().inputs)) };
        self.shared.journal.audit(self.session.about(""), &AuditEvent::Story { detail });
        if self.resuming.is_empty() {
            self.checkpoint(&format!("{}#{next}", story.name), None).await;
        }
        if let Err(end) = self.run_steps(Place { story, index: next }).await {
            return end;
        }
        if self.session.was_stopped() {
            return StoryEnd::EndsFlow;
        }
        match typed(&story.signature.outputs, "output", |name| {
            self.session.scope().captured(&story.name, name).cloned()
        }) {
            Ok(outputs) => {
                let detail = self.shared.secrets.redacted(&json!(outputs));
                self.shared.journal.audit(self.session.about(""), &AuditEvent::Output { detail });
                StoryEnd::Passed(outputs)
            }
            Err(failure) => {
                self.fail_outside_steps(
                    ResultLine::beside(&story.name, "outputs", "Give the outputs", Some(story)),
                    failure,
                )
                .await;
                StoryEnd::EndsFlow
            }
        }
    }

    /// Runs the story's steps from that place on. Gives the story's end if they do not all get through.
    async fn run_steps(&mut self, mut place: Place<'a>) -> Result<(), StoryEnd> {
        let mut first_failed = None;
        let mut held = None;
        loop {
            let (standing, next_move) = self.pause_if_wanted(&mut place, held.take()).await;
            let Place { story, index } = place;
            let Some(step) = story.steps.get(index) else { break };
            let status = if let Some(failures) = standing {
                failures.results.into_iter().for_each(|result| _ = self.publish(result));
                Status::Failed
            } else if self.session.must_stop() {
                self.skip_steps(story, index);
                return Err(StoryEnd::EndsFlow);
            } else if self.debugger().is_some() && step.story_call().is_none() {
                held = self.run_step_holding_failures(place).await.err();
                if held.is_some() {
                    continue;
                }
                Status::Passed
            } else {
                self.run_step(story, index).await
            };
            if status == Status::Failed {
                first_failed.get_or_insert(step);
                if next_move != Some(AfterPause::GoOn) || step.story_call().is_some() {
                    self.skip_steps(story, index + 1);
                    break;
                }
            }
            place.index += 1;
            if status != Status::Skipped || !self.session.was_stopped() {
                self.session.move_to_step(place.index);
                self.checkpoint(&step.id, (status != Status::Skipped && !step.is_cleanup()).then_some((index, step)))
                    .await;
            }
        }
        match first_failed {
            Some(step) => Err(self.apply_policy(place.story, step).await),
            None => Ok(()),
        }
    }

    /// Checks what no single step does, and writes a result for it only if it fails.
    async fn passes_as_a_whole(&mut self, story: &'a Story) -> bool {
        if let Some((mock, failure)) = self.session.unused_mock().await {
            let place =
                self.shared.story(&mock.story).and_then(|owner| ResultLine::about_line(owner, mock.line, "mock"));
            let place = place.unwrap_or(ResultLine::beside(&story.name, "mock", "Use every mock", Some(story)));
            self.fail_outside_steps(place, failure).await;
            return false;
        }
        let Err(failure) = self.session.ensure_no_page_errors().await else { return true };
        let place = ResultLine::beside(&story.name, "errors", "End with no error on a page", Some(story));
        self.fail_outside_steps(place, failure).await;
        false
    }

    async fn apply_policy(&mut self, story: &'a Story, failed: &Step) -> StoryEnd {
        let policy = self.policy_of(story);
        let detail = AppliedPolicy { policy: policy.clone() };
        self.shared.journal.audit(self.session.about(&failed.id), &AuditEvent::Policy { detail });
        self.session.forget_dialog_answers();
        let OnFailure::Compensate(name) = policy else {
            return if self.end.status == Status::Aborted { StoryEnd::EndsFlow } else { StoryEnd::Failed };
        };
        self.end.status = Status::Aborted;
        if let Some(compensation) = self.shared.story(&name) {
            self.is_policy_suspended = true;
            self.run_story(compensation, &Values::new()).await;
            self.is_policy_suspended = false;
        }
        StoryEnd::EndsFlow
    }

    /// The story's policy on failure. During a compensation it is always to stop, so that none is compensated in its
    /// turn.
    pub(crate) fn policy_of(&self, story: &Story) -> OnFailure {
        if self.is_policy_suspended { OnFailure::Stop } else { story.meta.on_failure.clone() }
    }

    /// Runs the story that a step calls. Gives the output that the step names, or all of them.
    pub(crate) async fn invoke(
        &mut self,
        invoke: &StoryCall,
        limit: Duration,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let name = &invoke.story;
        let story = self.shared.story(name).ok_or_else(|| data_failure(format!("the plan has no story \"{name}\"")))?;
        if !story.meta.enabled {
            return Err(data_failure(format!("the story \"{name}\" is not enabled")));
        }
        let given =
            invoke.inputs.iter().map(|(name, value)| Ok((name.to_owned(), self.session.values().value(value)?)));
        let given = given.collect::<Result<Values, Failed>>()?;
        let end = if invoke.until_it_passes {
            self.run_until_it_passes(story, &given, limit, memo).await
        } else {
            self.run_story(story, &given).await
        };
        let StoryEnd::Passed(mut outputs) = end else {
            memo.was_stopped = self.session.was_stopped() && self.end.status < Status::Failed;
            return Err(Failure::of_callee(name));
        };
        let named = invoke.capture.as_ref().and_then(|capture| outputs.remove(&capture.output));
        Ok(named.unwrap_or_else(|| json!(outputs)))
    }
}
