//! Which of the elements that fit a phrase fit it best.

use yam_driver::{State, roles};

use super::found::{Found, Match, Tier};
use super::purpose::Use;
use super::search::Search;
use crate::kinds::Fit;

/// Compared from the first field to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub tier: Tier,
    place_tier: Tier,
    /// What is behind a dialog counts only when nothing in front fits as well.
    pub is_in_front: bool,
    pub is_of_its_kind: bool,
    /// `the first name field` is a name before it is a count.
    named_words: usize,
    /// A control is a likelier thing to name than a text that says the same.
    is_control: bool,
    fit: Fit,
    how: Match,
}

impl Search<'_, '_> {
    pub(super) fn rank(&self, found: &Found) -> Rank {
        let node = &self.page.tree[found.node];
        // A picture is often hidden from screen readers, and is no less in front for that.
        let is_picture = !node.is_control() && self.page.texts_in(found.node).is_empty() && node.is_visible();
        let layer = if is_picture { node.parent.map_or(node, |parent| &self.page.tree[parent]) } else { node };
        Rank {
            tier: found.tier,
            place_tier: found.place_tier,
            is_in_front: !layer.is(State::Behind),
            is_of_its_kind: found.fit > Fit::Loose,
            named_words: found.named_words,
            is_control: found.is_named() && (node.is_control() || self.page.control_around(found.node).is_some()),
            fit: found.fit,
            // With a noun that it does not know, Yam cannot say whether a name or a label is meant.
            how: if found.tier == Tier::Strained { Match::Partial } else { found.how },
        }
    }

    /// Places may nest and may be several, since it is the element in them that has to be the only one.
    pub(super) fn best_places(&self, mut found: Vec<Found>) -> Vec<Found> {
        let key = |found: &Found| (found.tier, found.fit > Fit::Loose);
        let best = found.iter().map(key).max();
        found.retain(|found| Some(key(found)) == best);
        found
    }

    /// The best, counting an element and the wrappers around it as one.
    pub(super) fn leaders(&self, mut found: Vec<Found>, purpose: Use) -> Vec<Found> {
        let best = found.iter().map(|found| self.rank(found)).max();
        found.retain(|found| Some(self.rank(found)) == best);
        found.sort_by_key(|found| (found.node, !found.is_certain));
        found.dedup_by_key(|found| found.node);
        // The face of a restyled radio button is that button.
        let tree = self.page.tree;
        let label_around = |at: usize| tree.ancestors(at).take(3).find(|outer| tree[*outer].tag == "label");
        let labels: Vec<usize> = found
            .iter()
            .filter(|it| roles::is_input(&tree[it.node].role))
            .filter_map(|it| label_around(it.node))
            .collect();
        found.retain(|it| {
            !tree[it.node].role.is_empty()
                || label_around(it.node).is_none_or(|label| labels.binary_search(&label).is_err())
        });
        let mut kept: Vec<Found> = Vec::new();
        for inner in found {
            match kept.last_mut() {
                Some(outer) if self.page.holds(outer.node, inner.node) && !self.are_apart(outer, &inner) => {
                    if self.is_more_of_a_thing(&inner, outer, purpose) {
                        *outer = inner;
                    }
                }
                _ => kept.push(inner),
            }
        }
        kept
    }

    /// An item may hold another, as a folder in a tree does.
    fn are_apart(&self, outer: &Found, inner: &Found) -> bool {
        let (around, inside) = (&self.page.tree[outer.node], &self.page.tree[inner.node]);
        !outer.is_named() && !around.role.is_empty() && around.role == inside.role && around.text != inside.text
    }

    /// Of two that are one inside the other: the control, else the one with a role, else the one that says no more.
    fn is_more_of_a_thing(&self, inner: &Found, outer: &Found, purpose: Use) -> bool {
        let weight = |found: &Found| {
            let node = &self.page.tree[found.node];
            (roles::is_control(&node.role), node.is_control(), !node.role.is_empty())
        };
        let says_the_same = self.page.tree[inner.node].text == self.page.tree[outer.node].text;
        let is_whole_value = outer.how <= Match::Labelled && outer.how != Match::Partial && !says_the_same;
        let is_operated = purpose.is_input() && self.page.tree[inner.node].is_control();
        (!is_whole_value || is_operated && self.page.texts_in(outer.node).is_empty()) && weight(inner) >= weight(outer)
    }
}
