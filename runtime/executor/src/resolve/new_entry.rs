//! Makes the entry for an element that has been pointed at.

use yam_driver::{SoleElement, Tree};
use yam_formats::bindings::{By, Candidate, Context, Entry, Fingerprint, Provenance};
use yam_formats::plan::step::Target;
use yam_formats::{Time, canonical};
use yam_matching::features::fingerprint;
use yam_matching::ground::{Found, Use};
use yam_matching::locate::pattern;
use yam_matching::{bind, heal};

use super::finder::Finder;
use super::sought::Wanted;
use crate::attempt::Retry;
use crate::bindings::entries::{Recorded, signs_of};
use crate::bindings::withholding::{forget_own_text, is_only_read};

impl Finder<'_> {
    fn blank_entry(&self, target: &Target, url: &str, provenance: Provenance) -> Entry {
        let config = &self.shared.project.config;
        let pattern = pattern::of(
            url,
            config.bindings.match_host,
            &[self.values.variables(), self.shared.secrets.plain()].concat(),
        );
        let platform = self.surface.platform();
        Entry {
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
        }
    }

    /// For an element that the recording could not see. Replay looks for it by its phrase.
    pub(crate) fn phrase_only_entry(&self, target: &Target, url: &str) -> Recorded {
        let candidate =
            Candidate { by: By::Phrase, score: 0.5, value: Some(target.phrase.clone()), ..Candidate::default() };
        self.entry_with(target, url, candidate, Provenance::free("local", "phrase"))
    }

    pub(crate) fn sole_entry(&self, target: &Target, sole: SoleElement, provenance: Provenance) -> Recorded {
        let candidate = Candidate { score: 1.0, role: Some(sole.role.to_owned()), ..Candidate::default() };
        self.entry_with(target, "/", candidate, provenance)
    }

    pub(crate) fn entry_with(&self, target: &Target, url: &str, only: Candidate, provenance: Provenance) -> Recorded {
        let entry = Entry { candidates: vec![only], ..self.blank_entry(target, url, provenance) };
        Recorded::new(target, entry)
    }

    /// An entry with the candidates that find exactly this element on the live page, if any do.
    pub(crate) async fn make_entry(
        &mut self,
        wanted: Wanted<'_>,
        tree: &Tree,
        found: &Found,
        provenance: Provenance,
    ) -> Result<Option<Recorded>, Retry> {
        let phrase = wanted.phrase;
        let proposed = bind::propose(tree, found, phrase, &self.shared.project.config.bindings.test_id_attributes);
        let located = self.screen()?.locate(&proposed).await?;
        let finds_it = |matches: &yam_driver::Matches| {
            matches.count == 1 && matches.found.first().map(|brief| brief.handle) == tree[found.node].handle
        };
        let mut entry = self.blank_entry(wanted.target, &tree.url, provenance);
        let unique = proposed.into_iter().zip(&located.matches).filter(|(_, matches)| finds_it(matches));
        entry.candidates = unique.map(|(candidate, _)| candidate).collect();
        entry.context.hash = fingerprint::context_hash(tree, found.node);
        entry.fingerprint = heal::remember(&phrase.page(tree), found);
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
        self.shared.withheld.remove_from(&mut entry, &wanted.target.phrase);
        // Text that repeats one of the run's values will differ in the next run.
        let variables = self.values.variables();
        let repeats_value =
            |text: &&String| variables.iter().any(|value| value.len() > 2 && text.contains(value.as_str()));
        let is_lasting = |candidate: &Candidate| {
            wanted.purpose != Use::Read
                || !(candidate.name.iter().any(|name| repeats_value(&name))
                    || candidate.by == By::Text && candidate.value.iter().any(|text| repeats_value(&text)))
        };
        if entry.candidates.iter().any(is_lasting) {
            entry.candidates.retain(is_lasting);
        }
        if is_only_read(&self.shared.project.plan, &wanted.target.id, &entry.fingerprint) {
            forget_own_text(&mut entry, &wanted.target.phrase);
        }
        entry.candidates = bind::choose(entry.candidates, found);
        Ok((!entry.candidates.is_empty()).then(|| Recorded::new(wanted.target, entry)))
    }
}
