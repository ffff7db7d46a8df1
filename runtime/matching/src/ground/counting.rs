//! Phrases that count: `the second row`, `the last comment`.

use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::Reading;

use super::found::Found;
use crate::features::Page;
use crate::kinds::{self, Fit};
use crate::locate::pick_nth;

/// The element at that place among its like. Where two lists have such a place, it gives both.
pub(super) fn pick(page: &Page, mut found: Vec<Found>, reading: &Reading, nth: i32) -> Vec<Found> {
    found.retain(|found| !page.is_heading_row(found.node));
    let counts_records = reading.has_unknown_noun()
        || reading.noun.is_some_and(|noun| matches!(noun, Noun::Row | Noun::Item | Noun::Card | Noun::Message));
    let lists = if counts_records && reading.name.is_none() { likeliest_lists(page, found) } else { vec![found] };
    let chosen = lists.into_iter().filter_map(|list| pick_nth(list, nth));
    let counted = |chosen: Found| {
        let is_by_class = !chosen.is_named() && chosen.fit < Fit::Exact;
        let class = kinds::class_that_calls(&page.tree[chosen.node], &reading.noun_words);
        Found { nth: Some(nth), counted_class: if is_by_class { class.map(str::to_owned) } else { None }, ..chosen }
    };
    chosen.map(counted).collect()
}

/// A page has several lists, and a count means the one that stands out: not its menus, and not a list of tags.
fn likeliest_lists(page: &Page, mut found: Vec<Found>) -> Vec<Vec<Found>> {
    // The form under a list of comments may have their class, but it is none of them.
    let is_a_form =
        |found: &Found| page.tree.subtree(found.node).any(|at| page.tree[at].is(yam_driver::State::Editable));
    if 2 * found.iter().filter(|found| is_a_form(found)).count() < found.len() {
        found.retain(|found| !is_a_form(found));
    }
    let list_of = |at: usize| {
        let is_list = |outer: &usize| matches!(page.tree[*outer].role.as_str(), "table" | "grid" | "treegrid");
        let table = if page.tree[at].role == "row" { page.tree.ancestors(at).find(is_list) } else { None };
        let same_text = page.outermost_wrapper(at);
        table.or(page.tree[same_text].parent)
    };
    let mut lists: Vec<(Option<usize>, Vec<Found>)> = Vec::new();
    for member in found {
        let list = list_of(member.node);
        match lists.iter_mut().rfind(|(other, _)| *other == list) {
            Some((_, members)) => members.push(member),
            None => lists.push((list, vec![member])),
        }
    }
    let mut lists: Vec<Vec<Found>> = lists.into_iter().map(|(_, members)| members).collect();
    // Each stands alone, so they are one list that is spread out.
    if lists.iter().all(|members| members.len() == 1) {
        return vec![lists.concat()];
    }
    let is_menu = |members: &Vec<Found>| {
        page.tree.ancestors(members[0].node).any(|at| page.fit(at, Noun::Navigation) > Fit::Loose)
    };
    if !lists.iter().all(is_menu) {
        lists.retain(|members| !is_menu(members));
    }
    let size = |members: &Vec<Found>| members.iter().map(|member| page.area(member.node).size()).sum::<f64>();
    let largest = lists.iter().map(size).fold(0.0, f64::max);
    lists.retain(|members| 2.0 * size(members) >= largest);
    lists
}
