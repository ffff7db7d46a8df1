//! What the steps after this one are going to check. A step may leave some things to them, and must prepare for others.

use yam_formats::plan::step::{Action, CheckKind, PagePart, Step};

use super::checks::denied_text;
use super::session::Session;
use crate::attempt::Upcoming;

/// The step's check, unless a guard may skip it.
fn certain_check(step: &Step) -> Option<&CheckKind> {
    if step.is_plain() { Some(&step.check()?.kind) } else { None }
}

fn checks_status(step: &Step) -> bool {
    matches!(certain_check(step), Some(CheckKind::Page { part: PagePart::Status, .. }))
}

fn checks_download(step: &Step) -> bool {
    matches!(certain_check(step), Some(CheckKind::File { path: None, .. }))
}

fn checks_value_of(next: &Step, step: &Step) -> bool {
    let Some(CheckKind::Element { target, test }) = certain_check(next) else { return false };
    test.reads_text() && step.target().is_some_and(|own| own.id == target.id)
}

/// Whether the step leaves the action before it as the last one.
pub(super) fn only_looks(step: &Step) -> bool {
    use Action::{Compute, Dialog, Expect, Read, Screenshot, Sleep, WaitFor};
    matches!(step.action(), Expect | WaitFor | Read | Compute | Sleep | Screenshot | Dialog)
}

impl Session {
    /// The steps after `steps[index]`, and then those that follow in each story that is running it. Clean-ups are left
    /// out, and nothing follows one.
    pub(crate) fn later_steps<'s>(&'s self, steps: &'s [Step], index: usize) -> impl Iterator<Item = &'s Step> {
        let running = self.frames.iter().rev().filter_map(|frame| {
            let story = self.shared.story(&frame.story)?;
            // `steps` are the innermost story's own, unless they are a custom step's sentences.
            if std::ptr::eq(story.steps.as_slice(), steps) { None } else { story.steps.get(frame.next..) }
        });
        let from_current = [&steps[index..]].into_iter().chain(running).filter_map(<[Step]>::split_first);
        let later = from_current.take_while(|(current, _)| !current.is_cleanup()).flat_map(|(_, later)| later);
        later.filter(|step| !step.is_cleanup())
    }

    pub(crate) fn upcoming(&self, steps: &[Step], index: usize) -> Upcoming {
        let step = &steps[index];
        // After a turn of a loop comes the next turn, and not the check that follows the loop.
        let has_more_turns = self.turns().is_some_and(|turns| turns.done + 1 < turns.count);
        let next = self.later_steps(steps, index).find(|next| next.action() != Action::Dialog);
        let next = if has_more_turns { None } else { next };
        let looks = || self.later_steps(steps, index).take_while(|later| only_looks(later));
        Upcoming {
            checks_status: checks_status(step) || next.is_some_and(checks_status),
            checks_value: next.is_some_and(|next| checks_value_of(next, step)),
            denies_text: !only_looks(step) && looks().any(|later| denied_text(later).is_some()),
            checks_download: step.action() == Action::Click && looks().any(checks_download),
        }
    }
}
