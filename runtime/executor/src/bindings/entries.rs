//! The entries that a target has: those in the store, and those that this run has made.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use yam_formats::bindings::{Entry, Platform};
use yam_formats::plan::phrase;
use yam_formats::plan::step::Target;
use yam_matching::ground::Phrase;

use crate::project::Project;

/// An entry for the store, with the phrase that it was made for.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub id: String,
    pub phrase: String,
    pub entry: Entry,
    /// It takes the place of one that has stopped finding the element.
    pub is_repair: bool,
}

impl Recorded {
    pub(crate) fn new(target: &Target, entry: Entry) -> Self {
        Self { id: target.id.clone(), phrase: target.phrase.clone(), entry, is_repair: false }
    }
}

/// The store, and what this run has added to it.
pub(crate) struct Entries {
    project: Arc<Project>,
    patterns: Vec<String>,
    added: Mutex<Vec<Recorded>>,
}

/// An id that a dictionary gave is one element whatever it is called. One that is only the phrase's key is shared
/// by phrases that differ in their signs.
pub(crate) fn signs_of(target: &Target) -> String {
    if target.id == phrase::key(&target.phrase) { phrase::signs(&target.phrase) } else { String::new() }
}

impl Entries {
    pub(crate) fn new(project: Arc<Project>) -> Self {
        let stored = project.bindings.values().flat_map(|binding| &binding.entries);
        let patterns: HashSet<&String> = stored.map(|entry| &entry.context.pattern).collect();
        Self { patterns: patterns.into_iter().cloned().collect(), project, added: Mutex::default() }
    }

    fn added(&self) -> MutexGuard<'_, Vec<Recorded>> {
        self.added.lock()
    }

    /// The target's entries, those of this run first.
    pub(crate) fn of(
        &self,
        target: &Target,
        platform: Platform,
        pending: &[Recorded],
        with_stored: bool,
    ) -> Vec<Entry> {
        let added = self.added();
        let new = pending
            .iter()
            .rev()
            .chain(added.iter().rev())
            .filter(|recorded| recorded.id == target.id)
            .map(|recorded| &recorded.entry);
        let binding = if with_stored { self.project.bindings.get(&target.id) } else { None };
        let all: Vec<&Entry> = new.chain(binding.iter().flat_map(|binding| &binding.entries)).collect();
        let mut signs = signs_of(target);
        // An entry that was written by hand has no signs, and is meant for the phrases that its file lists.
        if all.iter().all(|entry| entry.context.signs != signs)
            && binding.is_some_and(|binding| binding.phrases.contains(&target.phrase))
        {
            signs.clear();
        }
        let has_platform = all.iter().any(|entry| entry.context.platform == platform);
        all.into_iter()
            .filter(|entry| entry.context.signs == signs && (entry.context.platform == platform || !has_platform))
            .cloned()
            .collect()
    }

    /// The stored entries that other elements have for the same page. One with placeholders stands for no one element.
    pub(crate) fn beside(&self, id: &str, entry: &Entry) -> Vec<Entry> {
        let others = self
            .project
            .bindings
            .values()
            .filter(|other| other.id != id && !other.phrases.iter().any(|it| it.contains('{')));
        others
            .flat_map(|other| &other.entries)
            .filter(|other| other.context.pattern == entry.context.pattern)
            .cloned()
            .collect()
    }

    /// The patterns of all stored entries.
    pub(crate) fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Whether this run has made the entry.
    pub(crate) fn is_new(&self, entry: &Entry) -> bool {
        self.added().iter().any(|recorded| recorded.entry == *entry)
    }

    pub(crate) fn is_repair(&self, id: &str, entry: &Entry, pending: &[Recorded]) -> bool {
        let is_it =
            |recorded: &Recorded| recorded.is_repair && recorded.id == id && recorded.entry.has_same_place(entry);
        pending.iter().any(is_it) || self.added().iter().any(is_it)
    }

    /// Entries that only have a phrase claim nothing, so they are kept however the step ended.
    pub(crate) fn keep(&self, pending: Vec<Recorded>, step_got_through: bool, tell: impl Fn(&Recorded)) {
        for mut recorded in pending.into_iter().filter(|recorded| step_got_through || recorded.entry.is_phrase_only()) {
            recorded.entry.verified = !recorded.entry.is_phrase_only();
            tell(&recorded);
            self.added().push(recorded);
        }
    }

    pub(crate) fn recorded(&self) -> Vec<Recorded> {
        self.added().clone()
    }

    pub(crate) fn take_recorded(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.added())
    }
}

/// The entry with the values of its phrase in place of their placeholders.
pub(crate) fn filled(entry: &Entry, phrase: &Phrase) -> Entry {
    let mut entry = entry.clone();
    if phrase.has_values() {
        entry.texts_mut().for_each(|text| *text = phrase.fill(text));
    }
    entry
}
