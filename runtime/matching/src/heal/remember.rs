//! Makes the fingerprint of an element that is being bound.

use std::collections::HashMap;

use yam_formats::bindings::{Fingerprint, Trait, Traits};

use super::features::Features;
use super::looks::Looks;
use super::model::WEIGHTS;
use super::pairing::most_alike;
use crate::features::{Page, bystanders, fingerprint, traits};
use crate::ground::Found;

const MOST_COMPARED: usize = 40;
const MOST_LOOK_ALIKES: usize = 6;
/// The same control in other rows must not crowd out the other look-alikes.
const MOST_WITH_ONE_NAME: usize = 3;
/// An element with lower odds than this would not be taken for the recorded one, so it is not worth keeping.
const LEAST_ODDS: f64 = 0.02;

/// With all that relocalizing needs.
pub fn remember(page: &Page, found: &Found) -> Fingerprint {
    let index = found.node;
    let mut print = fingerprint::of(page.tree, index);
    // Only the nearest neighbour on each side is ever compared.
    print.neighbours.after.truncate(1);
    print.neighbours.before = print.neighbours.before.pop().into_iter().collect();
    print.traits = page.traits_to_keep(index);
    let own_traits = traits::of_fingerprint(&print);
    let own = Looks::new(own_traits.clone(), page.vocabulary);

    let mut alike = most_alike(page, &own, false);
    alike.retain(|(other, _)| !page.are_one_thing(*other, index));
    alike.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.abs_diff(index).cmp(&b.0.abs_diff(index))));
    let mut names = NameCounts::default();
    alike.retain(|(other, _)| names.add(page, *other) <= MOST_COMPARED / 2);
    let compared = |(other, _): (usize, f64)| {
        let traits = page.all_traits(other, true);
        let odds = Features::of(&own, &Looks::new(traits.clone(), page.vocabulary), false, page.vocabulary)
            .dot(&WEIGHTS)
            .exp();
        (other, traits, odds)
    };
    let mut others: Vec<(usize, Traits, f64)> = alike.into_iter().take(MOST_COMPARED).map(compared).collect();
    others.sort_by(|a, b| b.2.total_cmp(&a.2));
    let bystanders = bystanders::written(others.iter().map(|(_, traits, _)| traits), &own_traits);

    let mut names = NameCounts::default();
    let mut kept: Vec<(usize, Traits)> = Vec::new();
    for (other, traits, odds) in others {
        let is_apart = |known: usize| !page.holds(known, other) && !page.holds(other, known);
        let is_new = is_apart(index) && kept.iter().all(|(known, _)| is_apart(*known));
        if kept.len() < MOST_LOOK_ALIKES && odds >= LEAST_ODDS && is_new && names.add(page, other) <= MOST_WITH_ONE_NAME
        {
            kept.push((other, traits));
        }
    }
    print.look_alikes = Some(kept.into_iter().map(|(_, other)| traits::difference(other, &own_traits)).collect());
    if !bystanders.is_empty() {
        print.traits.insert(Trait::Bystanders, bystanders);
    }
    if found.is_meant {
        print.traits.insert(Trait::FoundBy, found.how.reason().to_owned());
    }
    print
}

/// Counts the elements that say and show the same.
#[derive(Default)]
struct NameCounts(HashMap<[Option<String>; 3], usize>);

impl NameCounts {
    /// Gives how many there are with this one.
    fn add(&mut self, page: &Page, node: usize) -> usize {
        let label = page.labels(node).first().map(|label| label.text.clone());
        let name = [Some(page.tree[node].label().to_owned()), label, page.known(node).shape.map(str::to_owned)];
        *self.0.entry(name).and_modify(|count| *count += 1).or_insert(1)
    }
}
