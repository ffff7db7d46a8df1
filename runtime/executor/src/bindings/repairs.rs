//! The repairs of a run. One counts as verified only if every story that used it gets to its end.

use parking_lot::Mutex;
use yam_formats::bindings::Entry;
use yam_formats::bindings::healing::{Outcome, Repair};
use yam_matching::locate::pattern;

use super::entries::Recorded;

/// What became of one broken entry.
#[derive(Clone, Debug)]
pub struct RepairAttempt {
    pub repair: Repair,
    /// The entry as the store has it.
    pub broken: Entry,
    pub replacement: Option<Recorded>,
    /// Whether every story that has gone through the replacement passed. `None` until one has ended.
    held: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Repairs(Mutex<Vec<RepairAttempt>>);

impl Repairs {
    /// A flow that finds a replacement outweighs one that finds none, and two that disagree cancel out.
    pub(crate) fn add(&self, repair: Repair, broken: Entry, replacement: Option<Recorded>) {
        let new = RepairAttempt { repair, broken, replacement, held: None };
        let mut all = self.0.lock();
        let ways =
            |attempt: &RepairAttempt| attempt.replacement.as_ref().map(|it| it.entry.candidates.first().cloned());
        match all.iter_mut().find(|old| old.repair.id == new.repair.id && old.broken.has_same_place(&new.broken)) {
            Some(old) if old.replacement.is_none() => *old = new,
            Some(old) if new.replacement.is_some() && ways(old) != ways(&new) => old.held = Some(false),
            Some(_) => {}
            None => all.push(new),
        }
    }

    /// The element's repairs that apply at the address, each with its place among all.
    pub(crate) fn serving(&self, id: &str, url: &str) -> Vec<(usize, Repair)> {
        let applies = |it: &Recorded| pattern::fits(&it.entry.context.pattern, url);
        let all = self.0.lock();
        let serving =
            all.iter().enumerate().filter(|(_, it)| it.repair.id == id && it.replacement.as_ref().is_some_and(applies));
        serving.map(|(index, attempt)| (index, attempt.repair.clone())).collect()
    }

    /// At the end of a story that went through the repairs at these places.
    pub(crate) fn judge(&self, used: &[usize], story_passed: bool) {
        let mut all = self.0.lock();
        for index in used {
            all[*index].held = Some(story_passed && all[*index].held != Some(false));
        }
    }

    /// One for each entry, with the outcome that its stories have earned it.
    pub(crate) fn take(&self) -> Vec<RepairAttempt> {
        let mut all = std::mem::take(&mut *self.0.lock());
        for attempt in all.iter_mut().filter(|attempt| attempt.replacement.is_some() && attempt.held != Some(true)) {
            attempt.replacement = None;
            attempt.repair.outcome = Outcome::Unverified;
            attempt.repair.message = Some("a story that went through it did not pass".to_owned());
        }
        all
    }
}
