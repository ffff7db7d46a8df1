//! Which nodes of a tree a snapshot lists, and how each is written.

use std::collections::HashSet;
use std::ops::Range;

use crate::layout::records;
use yam_driver::{Node, State, Tree, roles};
use yam_formats::shortened;

const LONGEST_TEXT: usize = 120;
/// In a list of more than twice as many, these stand for all, so that what follows the list is still shown.
const SHOWN_OF_A_LIST: usize = 20;
const SHOWN_OPTIONS: usize = 5;
/// A list with no name and no more items than this gets no line of its own.
const SHORT_LIST: usize = 8;
const STATES: [(State, &str); 10] = [
    (State::Checked, "checked"),
    (State::Collapsed, "collapsed"),
    (State::Disabled, "disabled"),
    (State::Expanded, "expanded"),
    (State::Focused, "focused"),
    (State::Invalid, "invalid"),
    (State::Readonly, "readonly"),
    (State::Required, "required"),
    (State::Selected, "selected"),
    (State::Unchecked, "unchecked"),
];

#[derive(Clone, Copy)]
pub struct Item {
    pub node: usize,
    /// The item that it is listed under.
    pub parent: Option<usize>,
    pub depth: usize,
    /// Nothing is listed under it, so it speaks for all its text.
    pub is_whole: bool,
}

pub fn states(node: &Node) -> Vec<&'static str> {
    STATES.iter().filter(|(state, _)| node.is(*state)).map(|(_, name)| *name).collect()
}

fn has_own_role(node: &Node) -> bool {
    let is_plain = matches!(
        node.role.as_str(),
        "" | "generic"
            | "none"
            | "presentation"
            | "paragraph"
            | "rowgroup"
            | "strong"
            | "emphasis"
            | "code"
            | "time"
            | "separator"
    );
    node.is_element()
        && node.is_visible()
        && (!is_plain || node.is_control() || node.is(State::Card) || node.tag == "iframe")
}

/// Everything worth a line, in document order.
pub fn items(tree: &Tree, range: Range<usize>, interactive_only: bool) -> Vec<Item> {
    let is_modal = tree.elements().any(|at| tree[at].role.ends_with("dialog") && !tree[at].is(State::Behind));
    // How many nodes with a role or a line of their own come before each, so that a subtree is counted at a glance.
    let before = |counts: fn(&Node) -> bool| -> Vec<usize> {
        [0].into_iter()
            .chain(tree.nodes.iter().scan(0, |sum, node| {
                *sum += usize::from(counts(node));
                Some(*sum)
            }))
            .collect()
    };
    let (with_roles, blocks, controls) = (
        before(has_own_role),
        before(|node| node.is(State::Block)),
        before(|node| node.is_control() && node.is_visible()),
    );
    let below = |counts: &[usize], at: usize| counts[tree[at].end] - counts[at + 1];
    let is_full_form = |at: &usize| tree[*at].role == "form" && below(&controls, *at) > 1;
    let has_forms_to_tell_apart = tree.elements().filter(is_full_form).nth(1).is_some();
    let (mut items, mut open, mut at): (Vec<Item>, Vec<usize>, usize) = (Vec::new(), Vec::new(), range.start);
    while at < range.end {
        let node = &tree[at];
        while open.pop_if(|item| tree[items[*item].node].end <= at).is_some() {}
        // What is hidden may still hold something visible, such as a dialog.
        if !node.is_visible() {
            at += 1;
            continue;
        }
        let is_whole = if roles::is_control(&node.role) {
            below(&controls, at) == 0
        } else {
            below(&with_roles, at) == 0 && (below(&blocks, at) == 0 || node.is_control())
        };
        let only_wraps = !is_whole
            && match node.role.as_str() {
                "cell" | "listitem" | "heading" => tree.children(at).take(2).count() == 1,
                "list" => node.name.is_empty() && tree.children(at).nth(SHORT_LIST).is_none(),
                "form" => node.name.is_empty() && !(has_forms_to_tell_apart && is_full_form(&at)),
                "columnheader" | "rowheader" | "caption" => true,
                "group" => {
                    node.name.is_empty()
                        || tree
                            .below(at)
                            .take(3)
                            .any(|first| tree[first].role == "heading" && tree[first].name == node.name)
                }
                _ => false,
            };
        let is_label = || node.tag == "label" || tree.ancestors(at).take(2).any(|outer| tree[outer].tag == "label");
        let is_wanted = match has_own_role(node) {
            _ if node.is(State::Behind) && (is_modal || !node.is_control()) => false,
            _ if interactive_only => node.is_element() && node.is_control(),
            true if node.role == "img" && is_label() => false,
            true => !(only_wraps || is_whole && node.role == "cell" && node.text.is_empty()),
            false => {
                is_whole
                    && tree.whole_text(at).contains(char::is_alphanumeric)
                    && !is_label()
                    && (node.handle.is_none() || node.is_element() || node.tag == "slot")
            }
        };
        if is_wanted {
            items.push(Item { node: at, parent: open.last().copied(), depth: open.len(), is_whole });
            open.push(items.len() - 1);
        }
        at = if is_whole && (is_wanted || !interactive_only) { node.end } else { at + 1 };
    }
    items
}

pub fn role(node: &Node) -> &str {
    match node {
        _ if node.tag == "iframe" => "iframe",
        _ if node.is(State::Card) => "group",
        _ if node.is(State::Editable) && node.role.is_empty() => "textbox",
        _ if has_own_role(node) => node.role_or_generic(),
        _ => "text",
    }
}

/// The name and the value, uncut.
pub fn words(tree: &Tree, item: Item) -> (String, Option<String>) {
    let node = &tree[item.node];
    let is_labelled = !node.attr("aria-label").is_empty() || !node.attr("aria-labelledby").is_empty();
    let is_named_by_content =
        !is_labelled && matches!(node.role.as_str(), "row" | "cell" | "gridcell" | "columnheader" | "rowheader");
    let name = match (item.is_whole, node.name.as_str()) {
        (false, _) if is_named_by_content => String::new(),
        (true, "") if !roles::is_field(&node.role) => tree.whole_text(item.node),
        (_, name) => name.to_owned(),
    };
    let says_more = item.is_whole
        && !node.is_control()
        && !node.name.is_empty()
        && !node.text.is_empty()
        && !node.name.contains(&node.text);
    (
        name,
        node.value
            .clone()
            .filter(|value| !value.is_empty() && !roles::is_checkable(&node.role))
            .or(says_more.then(|| tree.whole_text(item.node))),
    )
}

/// Without its indent and its ref.
pub fn line(node: &Node, name: &str, value: Option<&str>) -> String {
    let cut = |text: &str| shortened(text, LONGEST_TEXT).replace('\n', "\\n");
    let name = if name.is_empty() {
        String::new()
    } else {
        format!(" \"{}\"", cut(&name.replace('\\', "\\\\")).replace('"', "\\\""))
    };
    let states =
        Some(states(node)).filter(|states| !states.is_empty()).map(|states| format!(" [{}]", states.join(", ")));
    format!(
        "- {}{name}{}{}",
        role(node),
        value.map(|value| format!(": {}", cut(value))).unwrap_or_default(),
        states.unwrap_or_default()
    )
}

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
    let family = |item: &Item| (item.parent, role(&tree[item.node]));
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
