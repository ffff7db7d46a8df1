//! Binds, replays and heals each phrase of a stored page, as a recording and a run would.

use yam_driver::Ref;
use yam_formats::Time;
use yam_formats::bindings::{By, Context, Entry, Platform, Provenance, Trait};
use yam_matching::describe::naming;
use yam_matching::features::Page;
use yam_matching::ground::{Found, Grounding, Use, ground_on, pointed_at};
use yam_matching::heal::features::Features;
use yam_matching::heal::model::Pairs;
use yam_matching::heal::{self, Bar, Lost, Verdict};
use yam_matching::identity::{Identification, Identity};
use yam_matching::locate::locate;
use yam_matching::{Phrase, Vocabulary, bind};

use crate::stored::StoredPage;

const PURPOSE: Use = Use::Look;
/// The defaults of `heal.relocalizeThreshold` and `heal.margin`.
const BAR: Bar = Bar { threshold: 0.72, margin: 0.1 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    /// A phrase is bound on the old page.
    Binding,
    /// A phrase that names nothing is bound on the old page.
    Absent,
    /// The right element is bound on the old page, and must be found there without healing.
    Replay,
    /// It is looked for on the new page.
    Healing,
    /// The same for a text that a step captures, which its binding therefore does not keep.
    HealingOfValue,
    /// It is looked for on the old page, after a small change to it alone.
    Retouch,
    /// It is looked for on the old page without that element.
    Removal,
    /// It is looked for on the new page without that element, which is harder.
    RemovalInRedesign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Right,
    Wrong,
    Refused,
}

pub(crate) struct Trial {
    pub measure: Measure,
    /// The page and the phrase.
    pub case: String,
    pub can_be_right: bool,
    /// The element that was taken without healing: whether it is right, and what it is.
    taken: Option<(bool, String)>,
    /// What healing chooses from, and the same two things about each live element or each that a phrase fits.
    pub pairs: Pairs,
    pub live: Vec<(bool, String)>,
}

impl Trial {
    /// With what was taken, or nearly taken.
    pub(crate) fn outcome(&self, weights: &Features) -> (Outcome, String) {
        let judged = |is_right: bool| if is_right { Outcome::Right } else { Outcome::Wrong };
        if let Some((is_right, what)) = &self.taken {
            return (judged(*is_right), what.clone());
        }
        let healed = heal::decide(&self.pairs, weights, BAR);
        let best = healed
            .best
            .and_then(|best| Some((self.pairs.live.iter().position(|node| *node == best.node)?, best.score)));
        let Some((place, score)) = best else {
            let first: Vec<&str> = self.live.iter().take(4).map(|(_, what)| what.as_str()).collect();
            return (Outcome::Refused, first.join(", or "));
        };
        let (is_right, what) = &self.live[place];
        (
            if healed.verdict == Verdict::Found { judged(*is_right) } else { Outcome::Refused },
            format!("{what}, at {score:.2}"),
        )
    }
}

fn judged(page: &Page, node: usize, right: &[Ref]) -> (bool, String) {
    let node_seen = &page.tree[node];
    (
        node_seen.handle.is_some_and(|handle| right.contains(&handle)),
        format!("{} (node {node})", naming::describe(node_seen)),
    )
}

fn entry_for(page: &Page, phrase: &Phrase, found: &Found) -> Entry {
    let mut unique = bind::propose(page.tree, found, phrase, &["data-testid".to_owned()]);
    unique.retain(|candidate| {
        let matches = locate(page.tree, candidate);
        matches.count == 1 && Some(matches.found[0].handle) == page.tree[found.node].handle
    });
    let context = Context {
        pattern: String::new(),
        hash: String::new(),
        platform: Platform::Web,
        viewport: None,
        signs: String::new(),
        late_scripts: false,
    };
    Entry {
        context,
        candidates: bind::choose(unique, found),
        fingerprint: heal::remember(page, found),
        recorded_at: Time::EPOCH,
        verified: true,
        provenance: Provenance::free("", ""),
        previous: Vec::new(),
    }
}

fn replay(page: &Page, lost: &Lost, right: &[Ref], measure: Measure, case: String) -> Trial {
    let matches: Vec<_> = lost.entry.candidates.iter().map(|candidate| locate(page.tree, candidate)).collect();
    let taken = match Identity::new(lost.entry, lost.phrase, lost.purpose).choose(&matches, Some(page)) {
        Identification::Same(place, brief) | Identification::OfAnotherKind(place, brief) => {
            let (is_right, what) = judged(page, page.tree.find(brief.handle).unwrap_or_default(), right);
            Some((is_right, format!("{what}, by {}", lost.entry.candidates[place].by)))
        }
        _ => None,
    };
    let pairs = heal::pairs(page, lost);
    let live = pairs.live.iter().map(|node| judged(page, *node, right)).collect();
    Trial { measure, case, can_be_right: !right.is_empty(), taken, pairs, live }
}

pub(crate) fn of(stored: &StoredPage, measures: &[Measure]) -> Vec<Trial> {
    let vocabulary = Vocabulary::built_in();
    let (old_tree, new_tree) = (stored.old.tree(), stored.new.tree());
    let (old, new) = (Page::new(&old_tree, vocabulary), Page::new(&new_tree, vocabulary));
    let phrases: Vec<Phrase> = stored.phrases.iter().map(|phrase| Phrase::plain(phrase)).collect();
    let name = |case: usize| format!("{}: {}", stored.name, stored.phrases[case]);
    let mut trials = Vec::new();
    let mut bound = Vec::new();
    for (case, phrase) in phrases.iter().enumerate() {
        let right = &stored.old.right[case];
        let (taken, live) = match ground_on(&old, phrase, PURPOSE) {
            Grounding::One(found) => (Some(judged(&old, found.node, right)), Vec::new()),
            Grounding::Several(tied) => (None, tied.iter().map(|node| judged(&old, *node, right)).collect()),
            Grounding::None => (None, Vec::new()),
        };
        let measure = if right.is_empty() { Measure::Absent } else { Measure::Binding };
        trials.push(Trial {
            measure,
            case: name(case),
            can_be_right: !right.is_empty(),
            taken,
            pairs: Pairs::default(),
            live,
        });
        if measures.contains(&Measure::Healing)
            && let Some(node) = right.iter().find_map(|handle| old_tree.find(*handle))
        {
            bound.push((case, entry_for(&old, phrase, &pointed_at(&old, phrase, PURPOSE, node))));
        }
    }
    let entries: Vec<Entry> = bound.iter().map(|(_, entry)| entry.clone()).collect();
    for (case, entry) in &bound {
        let lost = Lost { entry, phrase: &phrases[*case], purpose: PURPOSE, others: &entries };
        trials.push(Trial {
            pairs: Pairs::default(),
            ..replay(&old, &lost, &stored.old.right[*case], Measure::Replay, name(*case))
        });
        trials.push(replay(&new, &lost, &stored.new.right[*case], Measure::Healing, name(*case)));
        let node = stored.old.right[*case].iter().find_map(|handle| old_tree.find(*handle)).unwrap_or_default();
        if measures.contains(&Measure::Retouch) && !phrases[*case].is_quoted() && old_tree[node].is_control() {
            let tree = stored.old.tree_retouched(&old_tree, node);
            trials.push(replay(
                &Page::new(&tree, vocabulary),
                &lost,
                &stored.old.right[*case],
                Measure::Retouch,
                name(*case),
            ));
        }
        if entry.fingerprint.traits.contains_key(&Trait::Label) && !old_tree[node].is_control() {
            let mut entry = entry.clone();
            entry.fingerprint.name = Some(String::new());
            entry.fingerprint.text.clear();
            entry.candidates.retain(|candidate| candidate.by != By::Text && candidate.name.is_none());
            let lost = Lost { entry: &entry, purpose: Use::Read, ..lost };
            trials.push(replay(&new, &lost, &stored.new.right[*case], Measure::HealingOfValue, name(*case)));
        }
        // With the first of several gone, `the first` rightly means the next.
        let counts = pointed_at(&old, &phrases[*case], PURPOSE, node).nth.is_some();
        for (measure, version, whole) in
            [(Measure::Removal, &stored.old, &old_tree), (Measure::RemovalInRedesign, &stored.new, &new_tree)]
        {
            if measures.contains(&measure) && !counts && !version.right[*case].is_empty() {
                let tree = version.tree_without(whole, *case);
                trials.push(replay(&Page::new(&tree, vocabulary), &lost, &[], measure, name(*case)));
            }
        }
    }
    trials
}
