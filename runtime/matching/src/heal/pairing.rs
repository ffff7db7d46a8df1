//! Chooses the live elements that a lost one is compared with, and the recorded elements that compete for them.

use yam_driver::{State, roles};
use yam_formats::bindings::{Entry, Fingerprint, Trait, Traits};

use super::constraints::{self, Constraints};
use super::features::{Feature, Features};
use super::looks::{Family, Looks};
use super::model::{Pairs, WEIGHTS};
use crate::features::{Page, bystanders, host, traits};
use crate::ground::{Grounding, Tier, Use, ground_on, suits};
use crate::layout::records;
use crate::phrase::Phrase;

/// How many live elements are compared in full, apart from those that tie with the last of them.
const SHORTLIST: usize = 60;
/// How many of those are matched.
const MOST_LIVE: usize = 24;

/// A recorded element, and what the step does with it.
pub struct Lost<'a> {
    /// With its placeholders filled in.
    pub entry: &'a Entry,
    pub phrase: &'a Phrase,
    pub purpose: Use,
    /// The entries that other phrases have for the same page.
    pub others: &'a [Entry],
}

/// The elements that are most like `own` in themselves, each with its score. A part of a control stands for the control.
pub(super) fn most_alike(page: &Page, own: &Looks, text_is_free: bool) -> Vec<(usize, f64)> {
    let tree = page.tree;
    let was_control = roles::is_control(own.get(Trait::Role)) || own.get(Trait::Type) == "a";
    let is_whole = |at: &usize| {
        let node = &tree[*at];
        if node.is_control() || node.tag == "a" {
            return node.tag != "option" && !tree.children(*at).any(|inner| host(tree, inner).is_some());
        }
        let is_all_of = |outer: usize| roles::is_control(&tree[outer].role) && tree[outer].text == node.text;
        let may_be_it =
            !was_control || (tree.is_leaf(*at) && !node.text.is_empty() && node.text == own.get(Trait::Name));
        may_be_it && !tree.ancestors(*at).take(3).any(is_all_of)
    };
    let scored = |at: usize| {
        let live = Looks::new(page.own_traits(at), page.vocabulary);
        live.is_of_the_kind_of(own).then(|| (at, Features::of(own, &live, text_is_free, page.vocabulary).dot(&WEIGHTS)))
    };
    let mut all: Vec<(usize, f64)> = tree.elements().filter(is_whole).filter_map(scored).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = all.get(SHORTLIST).map_or(f64::MIN, |(_, score)| *score);
    all.retain(|(_, score)| *score >= least);
    all
}

pub fn pairs(page: &Page, lost: &Lost) -> Pairs {
    let (tree, vocabulary, print) = (page.tree, page.vocabulary, &lost.entry.fingerprint);
    // Nothing tells such an element from its twins.
    if print.twinned && print.look_alikes.is_none() {
        return Pairs::default();
    }
    let text_is_free = lost.purpose == Use::Read;
    let own_traits = traits::of_fingerprint(print);
    let own = Looks::new(own_traits.clone(), vocabulary);
    // A look-alike keeps only the traits in which it differs.
    let is_a_twin =
        |other: &Traits| [Trait::Name, Trait::Icon, Trait::Label].iter().all(|key| !other.contains_key(key));
    let had_twins = print.look_alikes.iter().flatten().any(is_a_twin);
    let naming = lost.phrase.naming_words();
    let named = match print.traits.contains_key(&Trait::FoundBy).then(|| ground_on(page, lost.phrase, lost.purpose)) {
        Some(Grounding::One(found)) => Some(found),
        _ => None,
    };
    let compare = |old: &Looks, node: usize, live: &Looks| {
        let mut features = Features::of(old, live, text_is_free, vocabulary);
        features.set(Feature::Behind, tree[node].is(State::Behind));
        features
    };
    let with_phrase = |node: usize| {
        let live = Looks::new(page.all_traits(node, false), vocabulary);
        let mut features = compare(&own, node, &live);
        features.set(Feature::Twin, had_twins);
        features.set(
            Feature::PhraseWords,
            vocabulary
                .share(&naming, &[live.all_words.as_slice(), &live.label, &live.icon_terms.concat()].concat())
                .powi(2),
        );
        if let Some(found) = &named {
            let is_sure = found.tier == Tier::Said;
            match (page.are_one_thing(found.node, node), is_sure) {
                (true, true) => features.set(Feature::PhraseNamesIt, true),
                (true, false) => features.set(Feature::PhraseSuggestsIt, true),
                (false, _) => features.set(Feature::PhraseNamesAnother, is_sure),
            }
        }
        (node, live, features)
    };
    let nodes = most_alike(page, &own, text_is_free).into_iter().map(|(node, _)| node).chain(
        named
            .as_ref()
            .map(|found| found.node)
            .filter(|node| own.family() == Family::Content || tree[*node].is_control()),
    );
    let mut ranked: Vec<_> = nodes.filter(|node| suits(tree, *node, lost.purpose)).map(with_phrase).collect();
    ranked.sort_by(|a, b| b.2.dot(&WEIGHTS).total_cmp(&a.2.dot(&WEIGHTS)));
    let mut live: Vec<(usize, Looks, Features)> = Vec::new();
    for next in ranked {
        if live.len() < MOST_LIVE && !live.iter().any(|(kept, ..)| page.are_one_thing(*kept, next.0)) {
            live.push(next);
        }
    }

    let with_the_name = live.iter().filter(|(.., features)| features.get(Feature::NameWithin) > 0.0).count();
    for (node, looks, features) in &mut live {
        features.set(Feature::SoleName, with_the_name == 1 && features.get(Feature::NameWithin) > 0.0);
        if [Trait::Role, Trait::Type].into_iter().all(|key| looks.has_the_same(&own, key) == Some(true)) {
            let kind = |at: usize| (&tree[at].role, &tree[at].tag, tree[at].attr("type"));
            features.set(
                Feature::RareKind,
                1.0 / tree.elements().filter(|other| kind(*other) == kind(*node)).count().max(1) as f64,
            );
        }
    }

    let constraints = Constraints::of(lost.entry, lost.phrase);
    let could_be_it = |node: usize, looks: &Looks, features: &Features| {
        let has_only_its_place = if own.family() == Family::Content {
            !features.say_which_text_it_is(&own, page.controls_in(node) > 0)
        } else {
            !features.say_what_it_is()
        };
        let is_its_label =
            !own.label.is_empty() && looks.family() == Family::Content && looks.names.first() == Some(&own.label);
        let was_there = bystanders::was_there(&page.all_traits(node, true), &own_traits);
        let is_in_another_row = print.twinned
            && records::around(tree, node).is_some()
            && looks.is_in_the_record_of(&own) == Some(false)
            && !constraints::is_with(tree, node, own.get(Trait::Record));
        let does_something_else =
            !text_is_free && tree[node].is_pressable() && looks.contradicts(&own, &naming, vocabulary);
        looks.is_of_the_kind_of(&own)
            && !has_only_its_place
            && !is_its_label
            && !was_there
            && !is_in_another_row
            && !does_something_else
            && constraints.are_met_by(page, node)
    };
    let mut recorded = vec![
        live.iter().map(|(node, looks, features)| could_be_it(*node, looks, features).then_some(*features)).collect(),
    ];
    for rival in rivals(page, lost, &own) {
        // One that is still there, just as it was, is nothing else.
        let is_unchanged = |looks: &Looks| {
            [Trait::Name, Trait::Icon, Trait::Marks, Trait::Label, Trait::Before, Trait::After]
                .into_iter()
                .all(|key| looks.get(key) == rival.get(key))
        };
        let is_still_there = live.iter().any(|(_, looks, _)| is_unchanged(looks));
        let against = |(node, looks, of_own): &(usize, Looks, Features)| {
            let mut features = compare(&rival, *node, looks);
            // What would speak for the lost element speaks as much for its twin.
            if rival.names == own.names && rival.get(Trait::Icon) == own.get(Trait::Icon) {
                [Feature::PhraseWords, Feature::SoleName, Feature::RareKind]
                    .into_iter()
                    .for_each(|it| features.set(it, of_own.get(it)));
            }
            (looks.is_of_the_kind_of(&rival) && (!is_still_there || is_unchanged(looks))).then_some(features)
        };
        recorded.push(live.iter().map(against).collect());
    }
    Pairs { live: live.into_iter().map(|(node, ..)| node).collect(), recorded }
}

/// The look-alikes that the fingerprint kept, and the page's other bindings, each once.
fn rivals(page: &Page, lost: &Lost, own: &Looks) -> Vec<Looks> {
    let print: &Fingerprint = &lost.entry.fingerprint;
    let own_traits = traits::of_fingerprint(print);
    let look_alikes = print.look_alikes.iter().flatten();
    let mut rivals: Vec<Looks> =
        look_alikes.map(|other| Looks::new(traits::restored(other, &own_traits), page.vocabulary)).collect();
    // Two phrases may be bound to one element, or to an element and its wrapper.
    let may_be_one = |a: &Looks, b: &Looks| {
        let is_named_alike = a.get(Trait::Name) == b.get(Trait::Name) && a.get(Trait::Icon) == b.get(Trait::Icon);
        is_named_alike
            || [Trait::At, Trait::Id, Trait::TestId].into_iter().any(|key| a.has_the_same(b, key) == Some(true))
    };
    for other in lost.others.iter().filter(|other| !other.is_phrase_only()) {
        let looks = Looks::new(traits::of_fingerprint(&other.fingerprint), page.vocabulary);
        if looks.family() == own.family()
            && !may_be_one(&looks, own)
            && !rivals.iter().any(|rival| may_be_one(&looks, rival))
        {
            rivals.push(looks);
        }
    }
    rivals
}
