//! Phrases that place an element by another: above it, below it, beside it or right after it.

use yam_driver::Node;

use super::kinds::Fit;
use super::readings::{Description, Relation};
use super::{Found, Search, Use};

/// In pixels. Anything farther away is not what a person points to.
const FARTHEST: f64 = 150.0;
/// Boxes that touch may overlap by this much.
const SLACK: f64 = 4.0;

/// How far the node is from the anchor, if it lies that way.
fn gap(relation: Relation, node: &Node, anchor: &Node) -> Option<f64> {
    let ([x, y, width, height], [left, top, across, down]) = (node.rect, anchor.rect);
    let (shares_columns, shares_lines) = (x < left + across && left < x + width, y < top + down && top < y + height);
    let gap = match relation {
        Relation::Above | Relation::Before if shares_columns => top - (y + height),
        Relation::Below if shares_columns => y - (top + down),
        Relation::Near if shares_lines => (x - (left + across)).max(left - (x + width)),
        _ => return None,
    };
    (-SLACK..=FARTHEST).contains(&gap).then_some(gap.max(0.0))
}

impl Search<'_> {
    fn anchors(&self, wanted: &Description) -> Vec<usize> {
        let tree = self.evidence.tree;
        match (&wanted.quoted, wanted.kind) {
            (Some(quoted), None) if wanted.words.is_empty() => {
                tree.texts(0).filter(|at| tree[*at].text == quoted.text).collect()
            }
            // `the list` is the one that stands out, and as likely a table.
            (None, Some(kind)) if wanted.is_bare() => {
                let area = |at: &usize| tree[*at].rect[2] * tree[*at].rect[3];
                let all = tree.elements().filter(|at| !tree[*at].role.is_empty() && kind.fit(&tree[*at]) != Fit::No);
                let largest = all.clone().max_by(|a, b| area(a).total_cmp(&area(b)));
                let stands_out = |largest: &usize| {
                    all.clone().all(|at| tree.subtree(*largest).contains(&at) || 1.5 * area(&at) < area(largest))
                };
                largest.filter(stands_out).into_iter().collect()
            }
            _ => self.described(wanted, Use::Look).into_iter().map(|found| found.node).collect(),
        }
    }

    /// Those that are clearly nearest to the anchor.
    pub(super) fn anchored(&self, found: Vec<Found>, relation: Relation, anchor: &Description) -> Vec<Found> {
        let (tree, anchors) = (self.evidence.tree, self.anchors(anchor));
        if relation == Relation::After {
            let follows = |found: &Found| anchors.iter().any(|anchor| self.follows_at_once(found.node, *anchor));
            return found.into_iter().filter(follows).collect();
        }
        let precedes = |found: &Found| anchors.iter().any(|anchor| self.follows_at_once(*anchor, found.node));
        if relation == Relation::Before && found.iter().any(precedes) {
            return found.into_iter().filter(precedes).collect();
        }
        let nearest = |found: Found| {
            let gaps = anchors.iter().filter_map(|anchor| gap(relation, &tree[found.node], &tree[*anchor]));
            Some((gaps.reduce(f64::min)?, found))
        };
        let near: Vec<_> = found.into_iter().filter_map(nearest).collect();
        let least = near.iter().map(|(gap, _)| *gap).fold(f64::MAX, f64::min);
        near.into_iter().filter(|(gap, _)| *gap <= 2.0 * least + 3.0 * SLACK).map(|(_, found)| found).collect()
    }

    /// With nothing to read or use between the two.
    fn follows_at_once(&self, node: usize, anchor: usize) -> bool {
        let tree = self.evidence.tree;
        let is_content = |at: usize| tree.is_leaf(at) && !tree[at].text.is_empty() || tree[at].is_control();
        let is_close = tree.ancestors(anchor).take(3).any(|outer| tree.below(outer).contains(&node));
        is_close && node >= tree[anchor].end && !(tree[anchor].end..node).any(is_content)
    }
}
