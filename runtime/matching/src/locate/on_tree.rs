//! What candidates match in a tree. A browser's page script has a faster copy of these rules, which reads no more of
//! the page than it needs, and a seeded test holds it to this one.

use yam_driver::{Brief, Matches, State, Tree, roles};
use yam_formats::bindings::{By, Candidate, Container};

use super::{containers, selectors};
use crate::layout::records::{self, Closeness};

/// How many of several matches are described.
const MOST_BRIEFS: usize = 6;

pub fn locate(tree: &Tree, candidate: &Candidate) -> Matches {
    let mut containers = None;
    for container in &candidate.within {
        containers = Some(narrowed(tree, containers.as_deref(), container));
    }
    let all = match (candidate.by, candidate.value.as_deref()) {
        (By::Css, Some(":scope")) => containers.unwrap_or_default(),
        _ => inside(tree, matching(tree, candidate), containers.as_deref()),
    };
    let hidden = all.iter().filter(|at| !tree[**at].is(State::Shown)).count();
    let found = chosen(tree, all, candidate.nth);
    Matches {
        count: found.len(),
        found: found.iter().take(MOST_BRIEFS).map(|at| brief(tree, *at)).collect(),
        hidden,
        is_malformed: false,
    }
}

pub fn brief(tree: &Tree, index: usize) -> Brief {
    let node = &tree[index];
    let is_dialog = |at: usize| tree[at].role.ends_with("dialog");
    let is_dialog_open = || tree.elements().any(is_dialog);
    Brief {
        handle: node.handle.unwrap_or_default(),
        role: node.role_or_generic().to_owned(),
        tag: node.tag.clone(),
        name: node.label().to_owned(),
        password: node.attr("type") == "password",
        visible: node.is_visible(),
        under_dialog: node.is(State::Behind)
            && node.is_visible()
            && is_dialog_open()
            && !tree.ancestors(index).any(is_dialog),
        shape: if node.label().is_empty() { tree.subtree(index).find_map(|at| tree[at].shape.clone()) } else { None },
    }
}

/// From 0; -1 is the last.
pub(crate) fn pick_nth<T>(mut items: Vec<T>, nth: i32) -> Option<T> {
    let index = usize::try_from(nth).ok().or_else(|| items.len().checked_sub(nth.unsigned_abs() as usize))?;
    (index < items.len()).then(|| items.swap_remove(index))
}

fn elements_where(tree: &Tree, holds: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..tree.nodes.len()).filter(|at| tree[*at].handle.is_some() && holds(*at)).collect()
}

fn inside(tree: &Tree, mut found: Vec<usize>, containers: Option<&[usize]>) -> Vec<usize> {
    if let Some(containers) = containers {
        found.retain(|at| tree.ancestors(*at).any(|outer| containers.binary_search(&outer).is_ok()));
    }
    found
}

fn innermost(tree: &Tree, found: &[usize]) -> Vec<usize> {
    let holds_the_next =
        |place: usize| found.get(place + 1).is_some_and(|next| tree.below(found[place]).contains(next));
    (0..found.len()).filter(|place| !holds_the_next(*place)).map(|place| found[place]).collect()
}

/// What is transparent, or behind a dialog, counts only when nothing else matches. A heading row is never counted.
fn chosen(tree: &Tree, mut found: Vec<usize>, nth: Option<i32>) -> Vec<usize> {
    found.retain(|at| tree[*at].is(State::Shown));
    for state in [State::Hidden, State::Behind] {
        if found.iter().any(|at| !tree[*at].is(state)) {
            found.retain(|at| !tree[*at].is(state));
        }
    }
    let Some(nth) = nth else { return found };
    found.retain(|at| tree[*at].role != "row" || tree.children(*at).all(|cell| tree[cell].role != "columnheader"));
    pick_nth(found, nth).into_iter().collect()
}

fn narrowed(tree: &Tree, outer: Option<&[usize]>, container: &Container) -> Vec<usize> {
    let is_of_its_kind = |at: usize| match &container.role {
        Some(role) => tree[at].role_or_generic() == role,
        None => selectors::matches(tree, at, container.css.as_deref().unwrap_or("*")),
    };
    let mut found = inside(tree, elements_where(tree, is_of_its_kind), outer);
    if let Some(text) = &container.containing {
        let closeness = |record: usize| {
            let parts = records::naming_parts(tree, record, container);
            let held = parts.into_iter().filter_map(|part| records::holding(tree, part, text, true));
            held.map(|(closeness, _)| closeness >= Closeness::WholeInAnotherCase).max()
        };
        let held: Vec<_> =
            found.iter().filter(|at| tree[**at].is_visible()).filter_map(|at| Some((*at, closeness(*at)?))).collect();
        let best = held.iter().map(|(_, closeness)| *closeness).max();
        found = held.into_iter().filter(|(_, closeness)| Some(*closeness) == best).map(|(at, _)| at).collect();
        found = innermost(tree, &found);
    } else if let Some(column) = &container.column {
        found.retain(|cell| records::heading_over(tree, *cell) == Some(column));
    }
    if let Some(title) = &container.title {
        found.retain(|at| tree[*at].name == *title || containers::titles(tree, *at).any(|(own, _)| own == title));
        // A bare `div` with that title could also be the wrapper of the whole page.
        if container.role.is_none() {
            found = innermost(tree, &found);
        }
    }
    if container.nth.is_some() { chosen(tree, found, container.nth) } else { found }
}

fn matching(tree: &Tree, candidate: &Candidate) -> Vec<usize> {
    let value = candidate.value.as_deref().unwrap_or_default();
    let wanted = candidate.name.as_deref().unwrap_or(value);
    let says = |text: &str| match candidate.exact {
        Some(false) => text.to_lowercase().contains(&wanted.to_lowercase()),
        _ => text == wanted,
    };
    let with_attribute = |key: &str| elements_where(tree, |at| says(tree[at].attr(key)));
    match candidate.by {
        By::TestId => with_attribute(candidate.attribute.as_deref().unwrap_or("data-testid")),
        By::Id | By::Name | By::Placeholder | By::Title => with_attribute(candidate.by.as_str()),
        By::AltText => with_attribute("alt"),
        By::Role => elements_where(tree, |at| {
            Some(tree[at].role_or_generic()) == candidate.role.as_deref()
                && (candidate.name.is_none() || says(&tree[at].name))
        }),
        By::Label => elements_where(tree, |at| {
            let node = &tree[at];
            let is_labelled = ["aria-label", "aria-labelledby"].iter().any(|key| !node.attr(key).is_empty());
            let is_field =
                matches!(node.tag.as_str(), "input" | "select" | "textarea") && node.name != node.attr("placeholder");
            (is_labelled || is_field) && says(&node.name)
        }),
        By::Text => {
            let holders = innermost(tree, &elements_where(tree, |at| says(&tree[at].text)));
            holders.into_iter().map(|holder| most_of_a_thing(tree, holder)).collect()
        }
        By::Css => elements_where(tree, |at| selectors::matches(tree, at, value.trim_start_matches(":scope "))),
        By::ControlPath => {
            let child = |parent: usize, step: &str| {
                tree.children(parent).find(|at| format!("{}[{}]", tree[*at].tag, tree[*at].nth) == step)
            };
            let mut steps = value.split('/').filter(|step| !step.is_empty());
            if tree.nodes.is_empty() { Vec::new() } else { steps.try_fold(0, child).into_iter().collect() }
        }
        _ => Vec::new(),
    }
}

/// Of an element and the wrappers that say the same: the control, else the one with a role.
fn most_of_a_thing(tree: &Tree, holder: usize) -> usize {
    let rank = |at: &usize| (roles::is_control(&tree[*at].role), tree[*at].is_control(), !tree[*at].role.is_empty());
    let wrappers = tree.ancestors(holder).take_while(|outer| *outer > 0 && tree[*outer].text == tree[holder].text);
    wrappers.fold(holder, |best, outer| if rank(&outer) > rank(&best) { outer } else { best })
}
