//! Chooses among what an entry's candidates match.

use yam_driver::Located;
use yam_formats::bindings::{By, Entry};
use yam_formats::run::Matched;
use yam_matching::identity::{Identity, Likeness};

use super::explain;
use super::finder::Finder;
use super::lookup::{Lookup, Sought};
use crate::attempt::{Retry, Trace, Wait};

impl Finder<'_> {
    pub(super) async fn by_entry(
        &mut self,
        sought: &Sought<'_>,
        entry: &Entry,
        located: &Located,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let identity = Identity::new(entry, &sought.phrase, sought.purpose);
        let tried = || entry.candidates.iter().zip(&located.matches);
        let unique = tried().enumerate().filter(|(_, (_, matches))| matches.count == 1).filter_map(
            |(index, (candidate, matches))| {
                let brief = matches.found.first()?;
                Some((
                    identity.judge(candidate, brief),
                    brief,
                    Matched { handle: brief.handle.to_string(), candidate_index: index, by: candidate.by },
                ))
            },
        );
        let unique: Vec<_> = unique.collect();
        let with = |wanted: Likeness| {
            unique.iter().filter(move |(likeness, ..)| *likeness == wanted).map(|(_, brief, matched)| (*brief, matched))
        };
        // When a control is copied, its id may go to the copy.
        let has_new_twins = !entry.fingerprint.twinned
            && tried().any(|(candidate, matches)| candidate.by == By::Role && matches.count > 1);
        for (brief, matched) in with(Likeness::Same) {
            let tree = if has_new_twins { Some(self.screen()?.tree(None).await?) } else { None };
            if !tree.is_some_and(|tree| tree.find(brief.handle).is_none_or(|index| identity.is_displaced(&tree, index)))
            {
                return Ok(Lookup::One(brief.clone(), matched.clone()));
            }
        }
        for (brief, matched) in with(Likeness::SameIfInPlace) {
            let tree = self.screen()?.tree(None).await?;
            if tree.find(brief.handle).is_some_and(|index| identity.stands_as_recorded(&tree, index)) {
                return Ok(Lookup::One(brief.clone(), matched.clone()));
            }
        }
        let has_look_alikes = tried().any(|(candidate, matches)| identity.has_look_alikes(candidate, matches));
        if let Some((brief, matched)) = with(Likeness::OfAnotherKind).next()
            && !has_look_alikes
            && (self.has_waited(wait) || sought.may_be_missing)
        {
            trace.note(format!("{} is now a {}", sought.target.phrase, brief.role));
            return Ok(Lookup::One(brief.clone(), matched.clone()));
        }
        let is_known_to_be_hidden =
            tried().any(|(candidate, matches)| matches.hidden > 0 && matches!(candidate.by, By::TestId | By::Id));
        if sought.may_be_missing && !has_look_alikes && !is_known_to_be_hidden {
            return self.by_phrase(sought, std::slice::from_ref(entry), trace, wait).await;
        }
        let needs_explaining = wait.is_last && (has_look_alikes || !sought.may_be_missing);
        let tree = if needs_explaining { self.screen()?.tree(None).await.ok() } else { None };
        let failure = explain::unresolved(
            sought.target,
            &sought.phrase,
            sought.purpose,
            entry,
            located,
            has_look_alikes,
            tree.as_ref(),
        );
        let is_any_visible = located.matches.iter().flat_map(|matches| &matches.found).any(|brief| brief.visible);
        Ok(match (has_look_alikes, is_known_to_be_hidden) {
            (true, _) if is_any_visible => Lookup::Many(failure),
            (false, false) => Lookup::Missing(failure),
            _ => Lookup::Hidden(failure),
        })
    }
}
