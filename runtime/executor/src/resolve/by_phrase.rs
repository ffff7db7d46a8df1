//! Looks for an element by its phrase, where no entry finds it.

use yam_driver::Tree;
use yam_formats::bindings::{By, Entry};
use yam_formats::run::Matched;
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, ground};
use yam_matching::heal::{Bar, Lost, Verdict, relocalize};
use yam_matching::locate;

use super::explain;
use super::finder::Finder;
use super::lookup::{Lookup, Sought};
use crate::attempt::{Retry, Trace, Wait};
use crate::bindings::entries::filled;
use crate::blocking::off_thread;

fn seen_in(tree: &Tree, index: usize, by: By) -> Lookup {
    let brief = locate::brief(tree, index);
    let handle = brief.handle;
    Lookup::One(brief, Matched { handle: handle.to_string(), candidate_index: 0, by })
}

impl Finder<'_> {
    /// For an element that was never seen, and to make sure that one whose candidates find nothing is really gone.
    pub(super) async fn by_phrase(
        &mut self,
        sought: &Sought<'_>,
        entries: &[Entry],
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let may_infer = sought.is_for_a_positive_check() || self.is_settled(sought, wait).await?;
        let tree = self.screen()?.drawn_tree().await?;
        let seen: Vec<&Entry> = entries.iter().filter(|entry| !entry.is_phrase_only()).collect();
        let phrase = sought.phrase.clone();
        let purpose = sought.purpose;
        let (grounding, tree) = off_thread(move || (ground(&tree, &phrase, purpose), tree)).await;
        // A recording tells its element from the twins that it saw, and those may well stay when it goes.
        let had_twins = !sought.phrase.is_placed() && seen.iter().any(|entry| entry.fingerprint.twinned);
        match &grounding {
            Grounding::One(found) if found.is_certain() || may_infer => {
                return Ok(seen_in(&tree, found.node, By::Phrase));
            }
            Grounding::Several(alike) if !had_twins && alike.iter().any(|node| tree[*node].is_visible()) => {
                let why = explain::refusal(&tree, sought.target, &sought.phrase, purpose, &grounding, wait.is_last);
                return Ok(Lookup::Many(why));
            }
            _ => {}
        }
        let bar = Bar { threshold: self.shared.project.config.heal.relocalize_threshold.0, margin: 0.0 };
        let look_alike = |entry: &&Entry| {
            let lost = Lost {
                entry: &filled(entry, &sought.phrase),
                phrase: &sought.phrase,
                purpose: sought.purpose,
                others: &[],
            };
            Some(relocalize(&sought.phrase.page(&tree), &lost, bar))
                .filter(|found| found.verdict == Verdict::Found)?
                .best
        };
        // Where a list has lost a row, the next one may be just like it.
        let is_one_of_a_kind =
            |entry: &&&Entry| !sought.phrase.is_placed() && !sought.phrase.has_values() && !entry.fingerprint.twinned;
        if sought.may_be_missing
            && let Some(best) = seen.iter().filter(is_one_of_a_kind).find_map(look_alike)
        {
            trace.note(format!(
                "its binding no longer finds it, but {} looks just like it",
                naming::mention(&tree, best.node, sought.purpose)
            ));
            return Ok(seen_in(&tree, best.node, By::Phrase));
        }
        let in_detail = wait.is_last && !sought.may_be_missing;
        let why = explain::refusal(&tree, sought.target, &sought.phrase, sought.purpose, &Grounding::None, in_detail);
        if !seen.is_empty() {
            return Ok(Lookup::Missing(why));
        }
        trace.note(format!("{} was never seen by a recording", sought.target.phrase));
        Ok(Lookup::never_seen(sought, &tree, why))
    }
}
