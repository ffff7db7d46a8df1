//! Chooses a part of an outline's items.

use std::collections::HashSet;

use yam_driver::Tree;

use super::outline::Item;
use crate::layout::records;

/// In a list of more than twice as many, these stand for all, so that what follows the list is still shown.
const SHOWN_OF_A_LIST: usize = 20;
const SHOWN_OPTIONS: usize = 15;

/// Marks the items that match, the rest of their rows, and all that those are listed under.
pub fn around(tree: &Tree, items: &[Item], matches: impl Fn(usize) -> bool, with_rows: bool) -> Vec<bool> {
    let mut kept: Vec<bool> = (0..items.len()).map(matches).collect();
    let row_of = |item: &Item| records::around(tree, item.node).filter(|row| tree.subtree(*row).len() < 200);
    let rows: HashSet<usize> = items
        .iter()
        .zip(&kept)
        .filter(|(_, is_kept)| with_rows && **is_kept)
        .filter_map(|(item, _)| row_of(item))
        .collect();
    for (index, item) in items.iter().enumerate().rev() {
        kept[index] |= !rows.is_empty() && row_of(item).is_some_and(|row| rows.contains(&row));
        if let Some(parent) = item.parent {
            kept[parent] |= kept[index];
        }
    }
    kept
}

/// Marks all but the far ends of long lists.
pub fn without_long_lists(tree: &Tree, items: &[Item]) -> Vec<bool> {
    let family = |item: &Item| (item.parent, item.role(tree));
    let mut sizes = std::collections::HashMap::new();
    let places: Vec<usize> =
        items.iter().map(|item| *sizes.entry(family(item)).and_modify(|size| *size += 1).or_insert(1usize)).collect();
    let mut kept: Vec<bool> = Vec::with_capacity(items.len());
    for (item, place) in items.iter().zip(places) {
        let shown = if tree[item.node].tag == "option" { SHOWN_OPTIONS } else { SHOWN_OF_A_LIST };
        let is_far = item.parent.is_some() && sizes[&family(item)] > 2 * shown && place > shown;
        kept.push(!is_far && item.parent.is_none_or(|parent| kept[parent]));
    }
    kept
}
