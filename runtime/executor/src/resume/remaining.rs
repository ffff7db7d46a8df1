//! What a resumed flow has left to do, and so what it needs back of each user's page.

use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::step::{CheckKind, Step, StepKind, User};
use yam_formats::run::checkpoint::{Checkpoint, Cleaning, Frame, MAIN_USER};

use crate::project::reachable;
use crate::shared::Shared;

/// The user that a step names, or else `acting`. `None` if the name comes from a value.
pub(super) fn user_of(named: Option<&User>, acting: &str) -> Option<String> {
    match named {
        None => Some(acting.to_owned()),
        Some(User::Main) => Some(MAIN_USER.to_owned()),
        Some(User::Named(name)) => name.as_literal().map(str::to_owned),
    }
}

/// The first of the remaining steps that needs the user's page, or may. `later` are the flow's stories that start
/// after the checkpoint's.
pub(super) fn next_step_on_the_page<'a>(
    shared: &'a Shared,
    checkpoint: &Checkpoint,
    later: &[&str],
    user: &str,
) -> Option<&'a Step> {
    let mut walk = Walk { shared, user, acting: checkpoint.user.clone(), put_off: Vec::new() };
    let position = &checkpoint.position;
    let step_at = |frame: &Frame| shared.story(&frame.story)?.steps.get(frame.next);
    for cleanup in &position.cleanups {
        walk.put_off.extend(cleanup.frames.last().and_then(step_at).map(|step| (step, cleanup.user.clone())));
    }
    if position.cleaning != Some(Cleaning::AfterFailing)
        && let Some(step) = walk.through_frames(&position.frames)
    {
        return Some(step);
    }
    walk.through_cleanups().or_else(|| {
        later.iter().find_map(|story| {
            walk.acting = MAIN_USER.to_owned();
            walk.through_story(story, 0, 0).or_else(|| walk.through_cleanups())
        })
    })
}

/// A remaining step of the running story that asks what the page has sent, if the page may have sent something already.
pub(super) fn check_of_earlier_requests<'a>(shared: &'a Shared, checkpoint: &Checkpoint) -> Option<&'a Step> {
    let position = &checkpoint.position;
    let has_begun = position.frames.iter().any(|frame| frame.next > 0 || frame.turns.is_some());
    let has_had_a_page = [&checkpoint.session].into_iter().chain(checkpoint.users.values()).any(|it| !it.is_blank());
    if !has_begun || !has_had_a_page || position.cleaning.is_some() {
        return None;
    }
    let left = position.frames.iter().filter_map(|frame| shared.story(&frame.story)?.steps.get(frame.next..)).flatten();
    let called: Vec<_> = left.clone().filter_map(|step| shared.story(&step.story_call()?.story)).collect();
    let in_called = reachable(&called, |name| shared.story(name)).into_iter().flat_map(|story| story.all_steps());
    let checks_requests = |step: &&Step| step.check().is_some_and(|check| matches!(check.kind, CheckKind::Sent(_)));
    left.flat_map(Step::with_parts).chain(in_called).find(checks_requests)
}

/// Goes through steps in the order in which they would run, until one needs the page of `user`.
struct Walk<'a, 'u> {
    shared: &'a Shared,
    user: &'u str,
    acting: String,
    put_off: Vec<(&'a Step, String)>,
}

impl<'a> Walk<'a, '_> {
    fn through_frames(&mut self, frames: &[Frame]) -> Option<&'a Step> {
        frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            if let Some(user) = &frame.user_after {
                self.acting.clone_from(user);
            }
            // The step that is running an inner story is over with that story, unless it has more turns.
            let has_more_turns = frame.turns.as_ref().is_some_and(|turns| turns.done + 1 < turns.count);
            let is_over = depth + 1 < frames.len() && !has_more_turns;
            self.through_story(&frame.story, frame.next + usize::from(is_over), 0)
        })
    }

    fn through_story(&mut self, name: &str, from: usize, depth: usize) -> Option<&'a Step> {
        self.shared.story(name)?.steps.iter().skip(from).find_map(|step| {
            if step.is_cleanup() {
                self.put_off.push((step, self.acting.clone()));
                return None;
            }
            self.through_step(step, depth)
        })
    }

    fn through_cleanups(&mut self) -> Option<&'a Step> {
        while let Some((step, user)) = self.put_off.pop() {
            self.acting = user;
            if let Some(found) = self.through_step(step, 0) {
                return Some(found);
            }
        }
        None
    }

    fn through_step(&mut self, step: &'a Step, depth: usize) -> Option<&'a Step> {
        let Some(performer) = user_of(step.performer(), &self.acting) else { return Some(step) };
        if let Some(guard) = &step.guard {
            // What follows depends on the guard, so it cannot be foreseen.
            let decides_more = matches!(step.kind, StepKind::CallStory(_) | StepKind::SwitchUser(_));
            if guard.check.needs_a_page() || decides_more {
                return Some(step);
            }
        }
        match &step.kind {
            StepKind::SwitchUser(user) => {
                let Some(user) = user_of(Some(user), &self.acting) else { return Some(step) };
                self.acting = user;
                None
            }
            StepKind::CallStory(call) if depth < MAX_DEPTH => {
                let own = std::mem::replace(&mut self.acting, performer);
                let found = self.through_story(&call.story, 0, depth + 1);
                if step.performer().is_some() {
                    self.acting = own;
                }
                found
            }
            _ => (performer == self.user && step.needs_a_page()).then_some(step),
        }
    }
}
