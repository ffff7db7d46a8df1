//! Phrases that count: `the second row`, `the last comment`.

use yam_driver::{Node, Tree, roles};

use super::readings::Description;
use super::{Found, SURE_SCORE, Use, pick_nth, suits};
use crate::features::stable;
use crate::locate::candidates;
use crate::vocabulary::words;

/// The class that makes the node what the description calls it, as `card` does and `featured` does not.
fn naming_class<'t>(node: &'t Node, wanted: &Description) -> Option<&'t str> {
    let names_it = |class: &&str| match wanted.kind {
        Some(kind) => !wanted.is_named() && kind.is_marked_by(class),
        None => wanted.quoted.is_none() && !wanted.ends_in_a_kind && words::of_identifier(class) == wanted.words,
    };
    stable::classes(node.attr("class")).filter(|class| candidates::is_plain(class)).find(names_it)
}

/// For a noun that Yam does not know, all that the page itself calls so.
pub(super) fn of_the_named_class(tree: &Tree, wanted: &Description, purpose: Use) -> Vec<Found> {
    let is_a_noun = wanted.nth.is_some() && wanted.kind.is_none() && wanted.written.starts_with(char::is_lowercase);
    let is_one = |at: &usize| {
        suits(tree, *at, purpose) && !roles::is_field(&tree[*at].role) && naming_class(&tree[*at], wanted).is_some()
    };
    let members = tree.elements().filter(|_| is_a_noun).filter(is_one);
    members.map(|node| Found { node, score: SURE_SCORE, ..Found::default() }).collect()
}

/// A table's heading row is not its first row.
pub(super) fn pick(tree: &Tree, mut found: Vec<Found>, wanted: &Description, nth: i32) -> Option<Found> {
    let is_heading_row =
        |at: usize| tree[at].role == "row" && tree.children(at).any(|cell| tree[cell].role == "columnheader");
    found.retain(|found| !is_heading_row(found.node));
    let chosen = pick_nth(found, nth)?;
    let is_counted_by_role = wanted.kind.is_some() && !tree[chosen.node].role.is_empty();
    let class = naming_class(&tree[chosen.node], wanted).filter(|_| !chosen.is_named && !is_counted_by_role);
    Some(Found { nth: Some(nth), counted_class: class.map(str::to_owned), ..chosen })
}
