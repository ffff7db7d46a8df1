//! Looks for an element by its phrase, where no entry finds it.

use yam_driver::Tree;
use yam_formats::bindings::{By, Entry};
use yam_formats::run::Matched;
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, Phrase, Use, ground};
use yam_matching::heal::{Bar, Lost, Verdict, relocalize};
use yam_matching::locate;

use super::explain;
use super::finder::Finder;
use super::sought::{Lookup, Sought};
use crate::attempt::{Memo, Retry, Wait};
use crate::blocking::off_thread;

fn seen_in(tree: &Tree, index: usize, by: By) -> Lookup {
    let brief = locate::brief(tree, index);
    let handle = brief.handle;
    Lookup::One(brief, Matched { handle: handle.to_string(), candidate_index: 0, by })
}

/// The element that healing would take for one of the entries.
fn look_alike(tree: &Tree, entries: &[Entry], phrase: &Phrase, purpose: Use, bar: Bar) -> Option<usize> {
    entries.iter().find_map(|entry| {
        let found = relocalize(&phrase.page(tree), &Lost { entry, phrase, purpose, others: &[] }, bar);
        if found.verdict == Verdict::Found { found.best.map(|best| best.node) } else { None }
    })
}

impl Finder<'_> {
    /// For an element that was never seen, and to make sure that one whose candidates find nothing is really gone.
    pub(super) async fn by_phrase(
        &mut self,
        sought: &Sought<'_>,
        entries: &[Entry],
        had_twins_here: bool,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let may_infer = sought.is_for_a_positive_check() || self.is_settled(sought, wait).await?;
        let tree = self.screen()?.drawn_tree().await?;
        let seen: Vec<&Entry> = entries.iter().filter(|entry| !entry.is_phrase_only()).collect();
        let phrase = sought.phrase.clone();
        let purpose = sought.purpose;
        let (grounding, tree) = off_thread(move || (ground(&tree, &phrase, purpose), tree)).await;
        // A recording tells its element from the twins that it saw, and those may well stay when it goes.
        let had_twins = !sought.phrase.is_placed() && had_twins_here;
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
        // Where a list has lost a row, the next one may be just like it.
        let is_one_of_a_kind =
            |entry: &&&Entry| !sought.phrase.is_placed() && !sought.phrase.has_values() && !entry.fingerprint.twinned;
        let known: Vec<Entry> = if sought.may_be_missing {
            seen.iter().filter(is_one_of_a_kind).map(|entry| (*entry).clone()).collect()
        } else {
            Vec::new()
        };
        let phrase = sought.phrase.clone();
        let (look_alike, tree) = off_thread(move || (look_alike(&tree, &known, &phrase, purpose, bar), tree)).await;
        if let Some(best) = look_alike {
            memo.note(format!(
                "its binding no longer finds it, but {} looks just like it",
                naming::mention(&tree, best, sought.purpose)
            ));
            return Ok(seen_in(&tree, best, By::Phrase));
        }
        let in_detail = wait.is_last && !sought.may_be_missing;
        let why = explain::refusal(&tree, sought.target, &sought.phrase, sought.purpose, &Grounding::None, in_detail);
        if !seen.is_empty() {
            return Ok(Lookup::Missing(why));
        }
        memo.note(format!("{} was never seen by a recording", sought.target.phrase));
        Ok(Lookup::never_seen(sought, &tree, why))
    }
}
