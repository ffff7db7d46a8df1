//! Goes to an element through the entry that it has for the current page.

use yam_driver::Located;
use yam_formats::bindings::Entry;
use yam_matching::locate::pattern;

use super::explain;
use super::finder::Finder;
use super::sought::{Lookup, Sought};
use crate::attempt::{Memo, Retry, Wait};
use crate::bindings::entries::filled;

/// What a target has for the page that is showing.
pub(super) enum OnThisPage<'e> {
    Entry(Box<Tried<'e>>),
    /// A recording looked for it on such a page, and did not see it.
    OnlyItsPhrase,
    Nothing,
}

pub(super) struct Tried<'e> {
    pub stored: &'e Entry,
    /// With the values of the phrase in place of their placeholders.
    filled: Entry,
    pub located: Located,
}

/// How far an entry is from serving a page. The least is the best, and the fields count in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Remoteness {
    has_a_strange_segment: bool,
    is_phrase_only: bool,
    distance: pattern::Distance,
}

impl Finder<'_> {
    pub(super) async fn replay(&mut self, sought: &Sought<'_>, memo: &mut Memo, wait: Wait) -> Result<Lookup, Retry> {
        let entries = self.entries_of(sought, memo);
        if entries.is_empty() && !self.shared.project.is_draft {
            return Err(explain::never_recorded(sought.target).into());
        }
        let on_this_page = self.try_entries(sought, &entries, memo, wait).await?;
        memo.is_on_another_page = matches!(on_this_page, OnThisPage::Nothing);
        match on_this_page {
            OnThisPage::Entry(tried) => self.through_entry(sought, &tried, memo, wait).await,
            OnThisPage::Nothing if !entries.is_empty() && !sought.may_be_missing => {
                Ok(Lookup::Missing(explain::recorded_elsewhere(sought.target, &entries, &self.resolver.url)))
            }
            OnThisPage::Nothing | OnThisPage::OnlyItsPhrase => {
                self.by_phrase(sought, &entries, false, memo, wait).await
            }
        }
    }

    pub(super) fn entries_of(&self, sought: &Sought<'_>, memo: &Memo) -> Vec<Entry> {
        self.shared.entries.of(sought.target, self.surface.platform(), &memo.pending, !self.shared.hooks.rebinds)
    }

    /// The entry for the page at this address. A recording takes only one that was made for such a page, and
    /// otherwise makes another. A replay takes the nearest that serves.
    pub(super) fn entry_for_page<'e>(&self, entries: &'e [Entry], url: &str) -> Option<&'e Entry> {
        let is_recording = self.resolver.is_recording();
        let values = self.values.variables();
        let page = pattern::Address { url, values: &values, recorded: self.shared.entries.patterns() };
        let ranked = entries.iter().filter_map(|entry| {
            let pattern = &entry.context.pattern;
            let is_phrase_only = entry.is_phrase_only();
            if is_recording {
                let distance = pattern::Address { recorded: &[], ..page }.distance_from(pattern)?;
                return pattern::describes(pattern, url)
                    .then_some((Remoteness { has_a_strange_segment: false, is_phrase_only, distance }, entry));
            }
            Some((
                Remoteness {
                    has_a_strange_segment: !pattern::fits(pattern, url),
                    is_phrase_only,
                    distance: page.distance_from(pattern)?,
                },
                entry,
            ))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
    }

    /// Asks the page what the candidates of its entry match.
    pub(super) async fn try_entries<'e>(
        &mut self,
        sought: &Sought<'_>,
        entries: &'e [Entry],
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<OnThisPage<'e>, Retry> {
        // The page's address comes back with the matches, so a right guess at the entry saves a trip.
        let guess = self.entry_for_page(entries, &self.resolver.url).or(entries.first());
        let filled = guess.map(|entry| filled(entry, &sought.phrase));
        let located = self.screen()?.locate(filled.as_ref().map_or(&[], |entry| &entry.candidates)).await?;
        self.resolver.url.clone_from(&located.url);
        self.wait_out_old_view(sought, &located, memo, wait).await?;
        match (self.entry_for_page(entries, &located.url), filled) {
            (None, _) => Ok(OnThisPage::Nothing),
            (Some(stored), _) if stored.is_phrase_only() => Ok(OnThisPage::OnlyItsPhrase),
            (Some(stored), Some(filled)) if Some(stored) == guess => {
                Ok(OnThisPage::Entry(Box::new(Tried { stored, filled, located })))
            }
            // The guess was wrong, and the next attempt knows the address.
            (Some(_), _) => Err(Retry::Onward),
        }
    }

    pub(super) async fn through_entry(
        &mut self,
        sought: &Sought<'_>,
        tried: &Tried<'_>,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let Tried { stored, filled, located } = tried;
        if self.shared.entries.is_repair(&sought.target.id, stored, &memo.pending) {
            self.note_use_of_repair(sought, memo);
        }
        if stored.context.late_scripts {
            self.await_setup(sought).await?;
        }
        let may_heal = wait.is_last && self.shared.project.config.heal.on_fail && !sought.may_be_missing;
        match self.by_entry(sought, filled, located, memo, wait).await? {
            Lookup::Missing(failure) | Lookup::Many(failure) | Lookup::Hidden(failure) if may_heal => {
                self.heal(sought, stored, located, failure, memo).await.map(Lookup::Missing)
            }
            lookup => Ok(lookup),
        }
    }
}
