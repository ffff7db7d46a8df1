//! Phrases that place an element by where it is drawn: next to another, under it, or at the top right.

use yam_driver::Tree;
use yam_syntax::phrase::{Relation, Side};

use super::found::Found;
use crate::features::Page;
use crate::layout::geometry::{Area, SLACK};

/// How far from its anchor an element with no name may be, in pixels. A named one may be three times as far.
const FARTHEST: f64 = 160.0;

/// How far the element is from the anchor, if it lies that way.
fn gap(relation: Relation, element: Area, anchor: Area, is_named: bool) -> Option<f64> {
    let is_in_column = element.gap_across(anchor) < if is_named { FARTHEST } else { 0.0 };
    let is_in_line = element.shares_a_line(anchor);
    let lies_that_way = match relation {
        Relation::Above => element.is_above(anchor) && is_in_column,
        Relation::Below => anchor.is_above(element) && is_in_column,
        Relation::LeftOf => element.is_left_of(anchor) && is_in_line,
        Relation::RightOf => anchor.is_left_of(element) && is_in_line,
        Relation::Before => element.is_left_of(anchor) && is_in_line || element.is_above(anchor) && is_in_column,
        Relation::After => anchor.is_left_of(element) && is_in_line || anchor.is_above(element) && is_in_column,
        Relation::Beside | Relation::For | Relation::Inside => is_in_line,
    };
    let distance = element.distance(anchor);
    // The eye follows a line across the whole page.
    let is_within_reach = is_in_line && is_named || distance <= FARTHEST * if is_named { 3.0 } else { 1.0 };
    (lies_that_way && is_within_reach).then_some(distance)
}

/// Those that lie that way from an anchor, each with how far.
pub(super) fn lying(page: &Page, found: &[Found], relation: Relation, anchors: &[usize]) -> Vec<(f64, Found)> {
    let areas: Vec<(usize, Area)> = anchors.iter().map(|anchor| (*anchor, page.seen_area(*anchor))).collect();
    let near = |found: &Found| {
        let own = page.seen_area(found.node);
        let apart =
            areas.iter().filter(|(anchor, _)| !page.holds(*anchor, found.node) && !page.holds(found.node, *anchor));
        let apart = apart.filter(|(anchor, _)| {
            are_on_one_layer(page.tree, *anchor, found.node) && !are_in_other_records(page, *anchor, found.node)
        });
        // An element with a border is as wide as it looks, but a text may stand anywhere in its box.
        let gaps = apart.filter_map(|(anchor, area)| {
            let is_named =
                found.is_named() || page.is_input(found.node) && !matches!(relation, Relation::Above | Relation::Below);
            gap(relation, own, *area, is_named)
                .or_else(|| gap(relation, page.area(found.node), page.area(*anchor), false))
        });
        Some((gaps.reduce(f64::min)?, found.by_position()))
    };
    found.iter().filter_map(near).collect()
}

/// A dialog's button is not next to what the dialog covers.
fn are_on_one_layer(tree: &Tree, a: usize, b: usize) -> bool {
    let layer = |at: usize| tree.ancestors(at).find(|outer| tree[*outer].role.ends_with("dialog"));
    layer(a) == layer(b)
}

/// The neighbour of a row's text is in that row, however near the next row is.
fn are_in_other_records(page: &Page, a: usize, b: usize) -> bool {
    page.records_around(a).any(|record| {
        let is_sibling = |other: usize| other != record && page.tree[other].parent == page.tree[record].parent;
        page.records_around(b).any(is_sibling)
    })
}

/// Those that no other is clearly nearer than.
pub(super) fn nearest(near: Vec<(f64, Found)>) -> Vec<Found> {
    let least = near.iter().map(|(gap, _)| *gap).fold(f64::MAX, f64::min);
    near.into_iter().filter(|(gap, _)| *gap <= least + 2.0 * SLACK).map(|(_, found)| found).collect()
}

/// With nothing to read or use between the two.
pub(super) fn follows_at_once(page: &Page, node: usize, anchor: usize) -> bool {
    let tree = page.tree;
    let is_content = |at: usize| tree.is_leaf(at) && !tree[at].text.is_empty() || tree[at].is_control();
    let is_close = tree.ancestors(anchor).take(3).any(|outer| tree.below(outer).contains(&node));
    is_close && node >= tree[anchor].end && !(tree[anchor].end..node).any(is_content)
}

/// Those farthest towards the sides. In the whole window, they must also be in that half of it.
pub(super) fn at_sides(page: &Page, mut found: Vec<Found>, sides: &[Side], is_in_a_place: bool) -> Vec<Found> {
    if sides.contains(&Side::Middle) {
        return if found.len() == 3 { vec![found.remove(1)] } else { Vec::new() };
    }
    let (middle_x, middle_y) = page.view().centre();
    let reach = |found: &Found, side: &Side| {
        let (x, y) = page.seen_area(found.node).centre();
        match side {
            Side::Top => middle_y - y,
            Side::Bottom => y - middle_y,
            Side::Left => middle_x - x,
            Side::Right | Side::Middle => x - middle_x,
        }
    };
    // A short page has its bottom in the upper half of the window.
    let is_in_that_half = |found: &Found| sides.iter().all(|side| *side == Side::Bottom || reach(found, side) > 0.0);
    if !is_in_a_place {
        found.retain(is_in_that_half);
    }
    let scored = found.into_iter().map(|it| (-sides.iter().map(|side| reach(&it, side)).sum::<f64>(), it));
    nearest(scored.collect()).iter().map(Found::by_position).collect()
}
