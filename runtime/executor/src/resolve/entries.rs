//! Which entry of a binding applies on a page, and how a new one is made.

use std::collections::HashSet;

use parking_lot::{Mutex, MutexGuard};
use yam_driver::{Fault, SoleElement, Tree};
use yam_formats::bindings::{By, Candidate, Context, Entry, Fingerprint, Platform, Provenance, Store};
use yam_formats::plan::phrase;
use yam_formats::plan::step::Target;
use yam_formats::{Time, canonical};
use yam_matching::features::fingerprint;
use yam_matching::ground::{Found, Phrase, Use};
use yam_matching::heal;
use yam_matching::locate::{candidates, pattern};

use super::Sought;
use super::withholding::{forget_own_text, is_only_read};
use crate::step::retry::Retry;
use crate::step::session::Session;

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
    fn new(target: &Target, entry: Entry) -> Self {
        Self { id: target.id.clone(), phrase: target.phrase.clone(), entry, is_repair: false }
    }
}

/// The store, and what this run has added to it.
pub(crate) struct Entries<'a> {
    store: &'a Store,
    patterns: Vec<&'a str>,
    added: Mutex<Vec<Recorded>>,
}

/// An id that a dictionary gave is one element whatever it is called. One that is only the phrase's key is shared
/// by phrases that differ in their signs.
fn signs_of(target: &Target) -> String {
    if target.id == phrase::key(&target.phrase) { phrase::signs(&target.phrase) } else { String::new() }
}

impl<'a> Entries<'a> {
    pub(crate) fn new(store: &'a Store) -> Self {
        let patterns: HashSet<&str> =
            store.values().flat_map(|binding| &binding.entries).map(|entry| entry.context.pattern.as_str()).collect();
        Self { store, patterns: patterns.into_iter().collect(), added: Mutex::default() }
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
        let binding = if with_stored { self.store.get(&target.id) } else { None };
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

    /// The patterns of all stored entries.
    pub(crate) fn patterns(&self) -> &[&'a str] {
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

    pub(crate) fn into_recorded(self) -> Vec<Recorded> {
        self.added.into_inner()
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

impl Session<'_> {
    fn blank_entry(&mut self, target: &Target, url: &str, provenance: Provenance) -> Result<Entry, Fault> {
        let config = &self.shared.project.config;
        let pattern = pattern::of(
            url,
            config.bindings.match_host,
            &[self.values().variables(), self.shared.secrets.plain()].concat(),
        );
        let platform = self.surface()?.platform();
        Ok(Entry {
            context: Context {
                pattern: self.shared.withheld.clean_pattern(&pattern),
                hash: canonical::sha256(""),
                platform,
                viewport: Some(config.run.viewport()),
                signs: signs_of(target),
                late_scripts: false,
            },
            candidates: Vec::new(),
            fingerprint: Fingerprint::default(),
            recorded_at: Time::now(),
            verified: false,
            provenance,
            previous: Vec::new(),
        })
    }

    /// For an element that the recording could not see. Replay looks for it by its phrase.
    pub(crate) fn phrase_only_entry(&mut self, target: &Target, url: &str) -> Result<Recorded, Fault> {
        let candidate =
            Candidate { by: By::Phrase, score: 0.5, value: Some(target.phrase.clone()), ..Candidate::default() };
        self.entry_with(target, url, candidate, Provenance::free("local", "phrase"))
    }

    pub(crate) fn sole_entry(
        &mut self,
        target: &Target,
        sole: SoleElement,
        provenance: Provenance,
    ) -> Result<Recorded, Fault> {
        let candidate = Candidate { score: 1.0, role: Some(sole.role.to_owned()), ..Candidate::default() };
        self.entry_with(target, "/", candidate, provenance)
    }

    pub(crate) fn entry_with(
        &mut self,
        target: &Target,
        url: &str,
        only: Candidate,
        provenance: Provenance,
    ) -> Result<Recorded, Fault> {
        let entry = Entry { candidates: vec![only], ..self.blank_entry(target, url, provenance)? };
        Ok(Recorded::new(target, entry))
    }

    /// An entry with the candidates that find exactly this element on the live page, if any do.
    pub(crate) async fn entry_for(
        &mut self,
        sought: &Sought<'_>,
        tree: &Tree,
        found: &Found,
        provenance: Provenance,
    ) -> Result<Option<Recorded>, Retry> {
        let recorded = self.entry_as_found(sought, tree, found, provenance.clone()).await?;
        // The part of the page that the phrase names may be one that a replay could not tell from others.
        if recorded.is_none() && !found.within.is_empty() && found.nth.is_none() && !sought.phrase.has_values() {
            return self.entry_as_found(sought, tree, &Found::given(found.node), provenance).await;
        }
        Ok(recorded)
    }

    async fn entry_as_found(
        &mut self,
        sought: &Sought<'_>,
        tree: &Tree,
        found: &Found,
        provenance: Provenance,
    ) -> Result<Option<Recorded>, Retry> {
        let phrase = &sought.phrase;
        let proposed =
            candidates::propose(tree, found, phrase, &self.shared.project.config.bindings.test_id_attributes);
        let located = self.screen()?.locate(&proposed).await?;
        let finds_it = |matches: &yam_driver::Matches| {
            matches.count == 1 && matches.found.first().map(|brief| brief.handle) == tree[found.node].handle
        };
        let mut entry = self.blank_entry(sought.target, &tree.url, provenance)?;
        entry.candidates = proposed
            .into_iter()
            .zip(&located.matches)
            .filter(|(_, matches)| finds_it(matches))
            .map(|(candidate, _)| candidate)
            .collect();
        entry.candidates.dedup();
        entry.context.hash = fingerprint::context_hash(tree, found.node);
        entry.fingerprint = heal::remember(tree, found.node);
        entry.texts_mut().for_each(|text| *text = phrase.generalise(text));

        // A candidate without a placeholder would find the same element whatever the values are.
        let varies = |candidate: &mut Candidate| {
            if phrase.name_has_values() {
                [&candidate.name, &candidate.value].into_iter().flatten().any(|text| phrase.fill(text) != *text)
            } else {
                !phrase.has_values() || candidate.texts_mut().any(|text| phrase.fill(text) != *text)
            }
        };
        entry.candidates.retain_mut(varies);
        self.shared.withheld.remove_from(&mut entry, &sought.target.phrase);
        // Text that repeats one of the run's values will differ in the next run.
        let variables = self.values().variables();
        let repeats_value =
            |text: &&String| variables.iter().any(|value| value.len() > 2 && text.contains(value.as_str()));
        let is_lasting = |candidate: &Candidate| {
            sought.purpose != Use::Read
                || !(candidate.name.iter().any(|name| repeats_value(&name))
                    || candidate.by == By::Text && candidate.value.iter().any(|text| repeats_value(&text)))
        };
        if entry.candidates.iter().any(is_lasting) {
            entry.candidates.retain(is_lasting);
        }
        if is_only_read(&self.shared.project.plan, &sought.target.id, &entry.fingerprint) {
            forget_own_text(&mut entry, &sought.target.phrase);
        }
        Ok((!entry.candidates.is_empty()).then(|| Recorded::new(sought.target, entry)))
    }
}
