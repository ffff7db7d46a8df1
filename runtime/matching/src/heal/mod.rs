//! Finds a recorded element again after its candidates have stopped finding it.
//!
//! A high score is not enough, since a removed element leaves its neighbours behind. So a fingerprint also keeps the
//! elements that were most like it, and a live element must be more like the recorded one than like any of those.

mod constraints;
mod likeness;
#[cfg(test)]
mod tests;
mod traits;

use std::collections::HashMap;

use yam_driver::{State, Tree, roles};
use yam_formats::bindings::{Entry, Fingerprint, Trait};

use self::constraints::Constraints;
use self::likeness::{Looks, Said};
use self::traits::Sketcher;
use crate::features::{context, fingerprint};
use crate::ground::{Phrase, Use, suits};

/// An element that shares less than this with the recorded one is not looked at further.
const LEAST_IDENTITY: f64 = 0.3;
/// One that scores less than this while recording is not worth keeping as a look-alike.
const LEAST_LIKENESS: f64 = 0.45;
const MOST_LOOK_ALIKES: usize = 6;
const MOST_WITH_ONE_NAME: usize = 3;
/// By how much a live element must be more like the recorded one than like any of its look-alikes.
const LEAD_OVER_LOOK_ALIKES: f64 = 0.03;
/// What is behind a dialog, or off the page, is less likely to be what a step means.
const BEHIND: f64 = 0.85;

/// A recorded element, and what the step does with it.
pub struct Lost<'a> {
    /// With its placeholders filled in.
    pub entry: &'a Entry,
    pub phrase: &'a Phrase,
    pub purpose: Use,
}

#[derive(Clone, Copy)]
pub struct Bar {
    pub threshold: f64,
    pub margin: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub node: usize,
    pub score: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Found,
    /// Nothing is enough like it.
    TooUnlike,
    /// The best and the next are too close to choose between.
    Ambiguous,
    /// The best is an element that stood beside it while it was recorded.
    Neighbour,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocalized {
    pub verdict: Verdict,
    pub best: Option<Ranked>,
    pub runner_up: Option<Ranked>,
}

/// The elements that a recorded one could be. A part of a control stands for the control.
fn pool(tree: &Tree, was_control: bool) -> Vec<usize> {
    let is_whole = |at: &usize| match tree[*at].is_control() {
        _ if tree[*at].tag == "a" => true,
        true => tree[*at].tag != "option" && !tree.children(*at).any(|inner| context::host(tree, inner).is_some()),
        false => {
            !was_control
                && !tree
                    .ancestors(*at)
                    .take(3)
                    .any(|outer| roles::is_control(&tree[outer].role) && tree[outer].text == tree[*at].text)
        }
    };
    tree.elements().filter(is_whole).collect()
}

fn is_one_thing(tree: &Tree, a: usize, b: usize) -> bool {
    let (outer, inner) = (a.min(b), a.max(b));
    tree.subtree(outer).contains(&inner)
        && (tree[outer].text == tree[inner].text || tree[outer].label() == tree[inner].label())
}

fn ranked(sketcher: &Sketcher, pool: &[usize], own: &Looks, said: &Said) -> Vec<Ranked> {
    let tree = sketcher.tree;
    let is_alike = |at: &&usize| likeness::of_identity(own, &sketcher.itself(**at).into(), said) >= LEAST_IDENTITY;
    let rank = |node: &usize| {
        let score = likeness::of(own, &sketcher.whole(*node, false).into(), said);
        Ranked { node: *node, score: score * if tree[*node].is(State::Behind) { BEHIND } else { 1.0 } }
    };
    let mut ranked: Vec<Ranked> = pool.iter().filter(is_alike).map(rank).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

/// A fingerprint with all that relocalizing needs.
pub fn remember(tree: &Tree, index: usize) -> Fingerprint {
    let (mut print, mut pool) = (fingerprint::of(tree, index), pool(tree, tree[index].is_control()));
    let sketcher = Sketcher::new(tree, &pool);
    print.traits = sketcher.cues(index);
    print.traits.extend(sketcher.setting(index, true));
    let own = traits::of_fingerprint(&print);
    pool.retain(|at| !is_one_thing(tree, *at, index));
    let alike = ranked(&sketcher, &pool, &own.clone().into(), &Said::default()).into_iter();
    // The same control in other rows must not crowd out the others.
    let mut seen = HashMap::new();
    let adds_something = |other: &Ranked| {
        let count =
            seen.entry((tree[other.node].label(), context::icon(tree, other.node).collect::<Vec<_>>())).or_insert(0);
        *count += 1;
        *count <= MOST_WITH_ONE_NAME
    };
    let alike = alike.take_while(|other| other.score >= LEAST_LIKENESS).filter(adds_something).take(MOST_LOOK_ALIKES);
    print.look_alikes = Some(alike.map(|other| traits::difference(sketcher.whole(other.node, true), &own)).collect());
    print
}

pub fn relocalize(tree: &Tree, lost: &Lost, bar: Bar) -> Relocalized {
    let (print, text_is_free) = (&lost.entry.fingerprint, lost.purpose == Use::Read);
    let traits = traits::of_fingerprint(print);
    let own = Looks::from(traits.clone());
    let said = Said { naming: lost.phrase.naming_words(), placing: lost.phrase.placing_words(), text_is_free };
    let mut pool = pool(tree, roles::is_control(own.get(Trait::Role)) || print.tag == "a");
    let sketcher = Sketcher::new(tree, &pool);
    pool.retain(|at| suits(tree, *at, lost.purpose));
    let constraints = Constraints::of(lost.entry, lost.phrase);
    let could_be_it = |other: &Ranked| {
        let live = Looks::from(sketcher.whole(other.node, false));
        let is_in_another_row = print.twinned && likeness::is_in_its_record(&own, &live) == Some(false);
        let does_something_else =
            !text_is_free && tree[other.node].is_pressable() && live.contradicts(&own, &said.naming);
        !is_in_another_row && !does_something_else && constraints.are_met_by(tree, other.node)
    };
    let look_alikes: Vec<Looks> =
        print.look_alikes.iter().flatten().map(|other| traits::restored(other, &traits).into()).collect();
    // How much more it is like the recorded element than like the nearest of those that stood beside that.
    let lead = |other: &Ranked| {
        let live = Looks::from(sketcher.whole(other.node, false));
        look_alikes.iter().map(|rival| likeness::lead(&own, rival, &live)).fold(1.0, f64::min)
    };
    let mut ranked = ranked(&sketcher, &pool, &own, &said).into_iter().filter(could_be_it);
    let best = ranked.next();
    // One that is plainly a former neighbour is no rival.
    let is_rival = |other: &Ranked| {
        best.is_some_and(|best| !is_one_thing(tree, best.node, other.node)) && lead(other) > -LEAD_OVER_LOOK_ALIKES
    };
    let runner_up = ranked.find(is_rival);
    let verdict = match best {
        Some(best) if best.score >= bar.threshold => match runner_up {
            _ if lead(&best) < LEAD_OVER_LOOK_ALIKES || (print.twinned && print.look_alikes.is_none()) => {
                Verdict::Neighbour
            }
            Some(next) if best.score - next.score < bar.margin => Verdict::Ambiguous,
            _ => Verdict::Found,
        },
        _ => Verdict::TooUnlike,
    };
    Relocalized { verdict, best, runner_up }
}
