//! Chooses among what an entry's candidates match.

use yam_driver::{Brief, Located};
use yam_formats::bindings::{By, Entry};
use yam_formats::run::Matched;
use yam_formats::with_article;
use yam_matching::identity::{Identification, Identity};

use super::explain;
use super::finder::Finder;
use super::sought::{Lookup, Sought};
use crate::attempt::{Memo, Retry, Wait};
use crate::blocking::off_thread;

/// Whether the element's own id finds it, and only where a person could not see it.
pub(super) fn is_only_hidden(entry: &Entry, located: &Located) -> bool {
    let mut tried = entry.candidates.iter().zip(&located.matches);
    tried.any(|(candidate, matches)| {
        matches!(candidate.by, By::TestId | By::Id) && matches.count == 0 && matches.hidden > 0
    })
}

impl Finder<'_> {
    pub(super) async fn by_entry(
        &mut self,
        sought: &Sought<'_>,
        entry: &Entry,
        located: &Located,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let identity = Identity::new(entry, &sought.phrase, sought.purpose);
        let mut choice = identity.choose(&located.matches, None);
        if choice == Identification::NeedsThePage {
            let tree = self.screen()?.drawn_tree().await?;
            let entry = entry.clone();
            let phrase = sought.phrase.clone();
            let matches = located.matches.clone();
            let purpose = sought.purpose;
            choice =
                off_thread(move || Identity::new(&entry, &phrase, purpose).choose(&matches, Some(&phrase.page(&tree))))
                    .await;
        }
        let found = |candidate_index: usize, brief: Brief| {
            let by = entry.candidates[candidate_index].by;
            let matched = Matched { handle: brief.handle.to_string(), candidate_index, by };
            Lookup::One(brief, matched)
        };
        let has_look_alikes = choice == Identification::LookAlikes;
        match choice {
            Identification::Same(place, brief) => return Ok(found(place, brief)),
            Identification::OfAnotherKind(place, brief) if self.has_waited(wait) || sought.may_be_missing => {
                memo.note(format!("{} is now {}", sought.target.phrase, with_article(&brief.role)));
                return Ok(found(place, brief));
            }
            _ => {}
        }
        let is_known_to_be_hidden = is_only_hidden(entry, located);
        if sought.may_be_missing && !has_look_alikes && !is_known_to_be_hidden {
            return self.by_phrase(sought, std::slice::from_ref(entry), entry.fingerprint.twinned, memo, wait).await;
        }
        let needs_explaining = wait.is_last && (has_look_alikes || !sought.may_be_missing);
        let tree = if needs_explaining { self.screen()?.drawn_tree().await.ok() } else { None };
        let failure = explain::unresolved(
            sought.target,
            &sought.phrase,
            sought.purpose,
            entry,
            located,
            has_look_alikes,
            tree.as_ref(),
        );
        let is_any_visible = located.matches.iter().flat_map(|matches| &matches.found).any(|brief| brief.visible)
            || entry.candidates.iter().any(|candidate| candidate.by == By::Layout);
        Ok(match (has_look_alikes, is_known_to_be_hidden) {
            (true, _) if is_any_visible => Lookup::Many(failure),
            (false, false) => Lookup::Missing(failure),
            _ => Lookup::Hidden(failure),
        })
    }
}
