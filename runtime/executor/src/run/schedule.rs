//! Which flow runs when: `run.before` and the sign-in first, then the others side by side or as a host asks for them,
//! and `run.after` last.

use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, stream};
use tokio::sync::OnceCell;
use yam_formats::run::checkpoint::Flow;
use yam_formats::run::{Behavior, Failure, FailureClass, Status};

use super::results::ResultLine;
use super::runner::{FlowEnd, FlowRunner};
use super::state::{AFTER_FLOW, BEFORE_FLOW, RunState, SIGN_IN_FLOW};
use crate::hooks::Event;
use crate::hooks::{FailedTest, Guest, Host, Visit};
use crate::inputs::SignIn;
use crate::resume::Resume;
use crate::shared::Shared;

/// Each flow by its name, as its last attempt ended.
pub(crate) type Ends = Vec<(String, FlowEnd)>;

pub(crate) async fn run_flows(state: &RunState<'_>) -> Ends {
    let shared = &state.shared;
    let flows = &state.run.flows;
    let is_restored =
        |flow: &Flow| state.run.resume.as_ref().is_some_and(|resume| resume.checkpoint_of(&flow.name).is_some());
    let sign_in = if flows.iter().all(is_restored) { None } else { shared.project.config.run.sign_in.clone() };
    let sign_in = sign_in.map(|story| Flow::new(SIGN_IN_FLOW, vec![story]));
    let around = |name: &str, story: &Option<String>| {
        let flow = Flow::new(name, vec![story.clone()?]);
        (state.run.behavior == Behavior::Test).then_some(flow)
    };
    let is_set_up = state.run.resume.as_ref().is_some_and(Resume::is_set_up);
    let before = if is_set_up { None } else { around(BEFORE_FLOW, &shared.project.config.run.before) };
    let after = around(AFTER_FLOW, &shared.project.config.run.after);
    let stories = [&before, &sign_in, &after]
        .into_iter()
        .flatten()
        .chain(flows)
        .flat_map(|flow| &flow.stories)
        .filter_map(|name| shared.story(name));
    let steps = stories
        .filter(|story| story.meta.enabled)
        .map(|story| story.steps.len() * state.run.inputs.rows(&story.name).len().max(1))
        .sum();
    (shared.hooks.progress)(Event::Started { flows: flows.len(), steps });

    let mut schedule = Schedule {
        state,
        is_set_up: true,
        sign_in,
        signed_in: OnceCell::new(),
        others_signed_in: OnceCell::new(),
        has_failed: AtomicBool::new(false),
    };
    let mut ends = Ends::new();
    if let Some(flow) = &before {
        let end = schedule.with_retries(flow, None, true).await;
        schedule.is_set_up = end.status < Status::Failed && !end.was_stopped;
        state.note_set_up(schedule.is_set_up);
        ends.push((flow.name.clone(), end));
    }
    ends.extend(match &shared.hooks.host {
        Some(host) => schedule.hosted(&**host).await,
        None => schedule.own().await,
    });
    if let Some(flow) = &after {
        state.note_set_up(false);
        let mut runner = schedule.runner(flow, None);
        runner.session.suspend_stop();
        ends.push((flow.name.clone(), runner.run(false).await));
    }
    ends.extend(schedule.others_signed_in.into_inner().into_iter().flatten());
    schedule.signed_in.into_inner().map(|end| (SIGN_IN_FLOW.to_owned(), end)).into_iter().chain(ends).collect()
}

struct Schedule<'a> {
    state: &'a RunState<'a>,
    /// `run.before` has passed, if there is one.
    is_set_up: bool,
    sign_in: Option<Flow>,
    signed_in: OnceCell<FlowEnd>,
    others_signed_in: OnceCell<Ends>,
    has_failed: AtomicBool,
}

impl Schedule<'_> {
    async fn own(&self) -> Ends {
        let RunState { shared, run, .. } = self.state;
        let Shared { project, hooks, .. } = &**shared;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let is_isolated = run.flows.iter().all(|flow| self.state.adapter_for(flow).isolates());
        let is_parallel = is_isolated && hooks.picker.is_none() && hooks.debugger.is_none();
        let workers = if is_parallel { project.config.run.workers.map_or(cores, usize::from) } else { 1 };
        let running = stream::iter(0..run.flows.len()).map(|index| async move {
            let flow = &run.flows[index];
            let another_follows =
                index + 1 < run.flows.len() || run.behavior == Behavior::Tool || hooks.another_run_follows;
            let end = if self.may_start(None).await && !(hooks.fails_fast && self.has_failed.load(Ordering::Relaxed)) {
                self.with_retries(flow, None, another_follows).await
            } else {
                FlowRunner::new(self.state, flow).skip()
            };
            self.has_failed.fetch_or(end.status >= Status::Failed, Ordering::Relaxed);
            (flow.name.clone(), end)
        });
        running.buffer_unordered(workers).collect().await
    }

    /// Signs in, unless that has been done, and says whether it passed.
    async fn may_start(&self, guest: Option<&dyn Guest>) -> bool {
        if !self.is_set_up {
            return false;
        }
        if let Some(flow) = &self.sign_in
            && self.signed_in.get_or_init(|| self.with_retries(flow, guest, guest.is_none())).await.status
                >= Status::Failed
        {
            return false;
        }
        self.others_signed_in.get_or_init(|| self.sign_others_in(guest)).await;
        true
    }

    /// A sign-in that fails holds up only the flows that need its user.
    async fn sign_others_in(&self, guest: Option<&dyn Guest>) -> Ends {
        let RunState { run, shared, .. } = self.state;
        let mut ends = Ends::new();
        for SignIn { user, story, inputs } in &run.inputs.sign_ins {
            let saved = |flow: &Flow| run.resume.as_ref()?.checkpoint_of(&flow.name)?.users.get(user);
            if run.flows.iter().all(|flow| saved(flow).is_some()) {
                continue;
            }
            let flow = Flow::new(format!("{SIGN_IN_FLOW} {user}"), vec![story.clone()]);
            let storage = shared.storage_of(user).ok().flatten();
            let runner = || FlowRunner {
                guest,
                storage: storage.as_deref(),
                own_inputs: Some(inputs),
                ..FlowRunner::new(self.state, &flow)
            };
            let mut end = self.retrying(runner, guest.is_none()).await;
            shared.note_sign_in(user, end.storage.take());
            ends.push((flow.name.clone(), end));
        }
        ends
    }

    async fn with_retries(&self, flow: &Flow, guest: Option<&dyn Guest>, another_follows: bool) -> FlowEnd {
        self.retrying(|| self.runner(flow, guest), another_follows).await
    }

    async fn retrying<'b>(&self, runner: impl Fn() -> FlowRunner<'b>, another_follows: bool) -> FlowEnd {
        let hooks = &self.state.shared.hooks;
        let mut end = self.attempt(runner(), 0, another_follows).await;
        while end.status >= Status::Failed
            && end.retries < hooks.retries
            && !end.was_stopped
            && !hooks.stop.is_cancelled()
        {
            let again = self.attempt(runner(), end.retries + 1, another_follows).await;
            // A retry that was stopped proves nothing, so the earlier attempt's end stands.
            end = if again.status == Status::Skipped { FlowEnd { was_stopped: true, ..end } } else { again };
        }
        end
    }

    /// A runner that starts with what the sign-in has left.
    fn runner<'b>(&'b self, flow: &'b Flow, guest: Option<&'b dyn Guest>) -> FlowRunner<'b> {
        let storage = self.signed_in.get().map_or(&self.state.run.storage, |end| &end.storage);
        FlowRunner { guest, storage: storage.as_ref(), ..FlowRunner::new(self.state, flow) }
    }

    async fn attempt(&self, mut runner: FlowRunner<'_>, retry: u32, another_follows: bool) -> FlowEnd {
        let flow = runner.flow;
        runner.end.retries = retry;
        let end = runner.run(another_follows).await;
        if retry > 0 && end.status >= Status::Failed {
            let mut troubles = self.state.troubles.lock();
            troubles.retain(|earlier| earlier.flow != flow.name || earlier.retry == retry);
        }
        end
    }

    async fn serve(&self, Visit { flow, retry, guest }: Visit) -> (String, FlowEnd) {
        let end = if self.may_start(Some(&*guest)).await {
            self.attempt(self.runner(&flow, Some(&*guest)), retry, false).await
        } else {
            FlowRunner::new(self.state, &flow).skip()
        };
        guest.leave(end.status);
        (flow.name, end)
    }

    /// How a flow ends whose test the host has failed. The host's own code can fail a test whose flow passed or never
    /// began.
    async fn with_hosts_verdict(&self, own: Option<FlowEnd>, test: FailedTest) -> FlowEnd {
        let failure = Failure::new(FailureClass::Infrastructure, test.why);
        let mut runner = FlowRunner::new(self.state, &test.flow);
        match own {
            Some(end) if end.retries > test.retry || (end.retries == test.retry && end.status >= Status::Failed) => end,
            Some(end) if end.retries == test.retry => {
                runner.end = end;
                runner.story_index = runner.stories().count().saturating_sub(1);
                let place = ResultLine::beside(&test.flow.name, "host", "End the host's test", runner.stories().last());
                runner.fail_outside_steps(place, failure).await;
                runner.finish()
            }
            _ => {
                runner.end.retries = test.retry;
                runner.fail_to_open(failure).await;
                runner.skip()
            }
        }
    }

    async fn hosted(&self, host: &dyn Host) -> Ends {
        let visits = stream::unfold((), |()| async { Some((self.serve(host.next_visit().await?), ())) }).boxed();
        let mut ends: Ends = visits.buffer_unordered(usize::MAX).collect().await;
        ends.sort_by(|(a, first), (b, second)| (a, second.retries).cmp(&(b, first.retries)));
        ends.dedup_by(|(a, _), (b, _)| a == b);
        for test in host.failed_tests().into_iter().rev() {
            let place = ends.iter().position(|(name, _)| *name == test.flow.name);
            let own = place.map(|place| ends.remove(place).1);
            ends.push((test.flow.name.clone(), self.with_hosts_verdict(own, test).await));
        }
        let has_failed = ends.iter().any(|(_, end)| end.status >= Status::Failed)
            || !self.is_set_up
            || self.signed_in.get().is_some_and(|end| end.status >= Status::Failed);
        for (flow, why) in host.absences(has_failed) {
            let mut runner = FlowRunner::new(self.state, &flow);
            if let Some(why) = why {
                runner.fail_to_open(Failure::new(FailureClass::Infrastructure, why)).await;
            }
            ends.push((flow.name.clone(), runner.skip()));
        }
        ends
    }
}
