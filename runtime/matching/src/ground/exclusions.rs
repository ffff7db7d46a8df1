//! Elements that have the phrase's words and still cannot be what it means. A check that something is missing would
//! pass on any of them.

use yam_driver::{State, Tree, roles};

use super::evidence::Evidence;
use super::kinds::Fit;
use super::readings::Description;
use super::{SURE_SCORE, Use};
use crate::features::context;
use crate::vocabulary::words;

/// Words in the id or class of something that offers choices.
const CHOOSERS: [&str; 9] =
    ["menu", "dropdown", "option", "suggestion", "choice", "autocomplete", "popup", "popover", "picker"];

pub(super) fn is_excluded(
    evidence: &Evidence,
    index: usize,
    wanted: &Description,
    purpose: Use,
    score: f64,
    title: Option<&str>,
) -> bool {
    let (tree, node) = (evidence.tree, &evidence.tree[index]);
    let is_loose = wanted.kind.is_some_and(|kind| kind.fit(node) == Fit::Loose);
    let is_looked_at = matches!(purpose, Use::Look | Use::Read);
    let is_stray_option = || is_loose && wanted.kind.is_some_and(|kind| kind.is_option()) && !is_offered(tree, index);
    // `the first package` is one of several things, and not a field that searches for them.
    let is_counted_field =
        || wanted.nth.is_some() && wanted.kind.is_none() && roles::is_field(&node.role) && score < SURE_SCORE;
    let is_unseen_guess = || {
        is_looked_at
            && (!wanted.is_named() || wanted.ends_in_a_kind && score < SURE_SCORE)
            && node.is(State::Behind)
            && !node.is_control()
            && !evidence.has_dialog()
    };
    let is_only_a_part = || {
        let is_read_whole = purpose == Use::Read || wanted.kind.is_some_and(|kind| kind.is_list());
        is_loose && title.is_some() && is_read_whole && is_first_under_heading(tree, index)
    };
    is_stray_option()
        || is_counted_field()
        || is_unseen_guess()
        || is_only_a_part()
        || purpose == Use::Read && is_a_label(tree, index, wanted)
}

/// Whether it is in a list of choices, and not just a link on the page with the same words.
fn is_offered(tree: &Tree, index: usize) -> bool {
    let offers = |at: usize| {
        matches!(tree[at].role.as_str(), "menu" | "listbox" | "radiogroup" | "dialog")
            || context::region_words(&tree[at]).into_iter().any(|word| CHOOSERS.iter().any(|it| words::same(it, &word)))
    };
    roles::is_checkable(&tree[index].role) || [index].into_iter().chain(tree.ancestors(index).take(5)).any(offers)
}

/// Whether it follows a heading, and more that belongs to the same heading follows it.
fn is_first_under_heading(tree: &Tree, index: usize) -> bool {
    let next = tree.siblings_after(index).find(|at| !tree[*at].text.is_empty());
    tree.siblings_before(index).next().is_some_and(|before| tree[before].is_heading())
        && next.is_some_and(|next| !tree[next].is_heading())
}

/// The text of `the description` is not that of the heading which says "Description".
fn is_a_label(tree: &Tree, index: usize, wanted: &Description) -> bool {
    let node = &tree[index];
    let has_role =
        |role: &str| [index].into_iter().chain(tree.ancestors(index).take(2)).any(|at| tree[at].role == role);
    let is_uncommitted = match wanted.kind {
        None => !wanted.ends_in_a_kind && !has_role("button") && !roles::is_input(&node.role),
        Some(_) => wanted.noun == ["cell"] && (has_role("rowheader") || has_role("columnheader")),
    };
    // A heading's count in brackets says how much follows it.
    let text = if has_role("heading") { node.text.split(" (").next().unwrap_or_default() } else { &node.text };
    is_uncommitted && wanted.quoted.is_none() && !wanted.words.is_empty() && words::of(text) == wanted.words
}
