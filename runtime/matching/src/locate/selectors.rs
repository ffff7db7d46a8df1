//! The little CSS that Yam writes into bindings, and what it matches in a tree.

use yam_driver::{Node, Tree};

use crate::features::stable;

pub(crate) fn stable_attr<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    Some(node.attr(name)).filter(|value| !value.is_empty() && !stable::is_generated(value))
}

pub(crate) fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// The tag with up to two stable classes.
pub(crate) fn kind_selector(node: &Node) -> String {
    let tag = if is_plain(&node.tag) { &node.tag } else { "*" };
    stable::classes(node.attr("class"))
        .filter(|class| is_plain(class))
        .take(2)
        .fold(tag.to_owned(), |selector, class| selector + "." + class)
}

pub(crate) fn anchor_selector(node: &Node, test_ids: &[String]) -> Option<String> {
    let (name, value) =
        test_ids.iter().map(String::as_str).chain(["id"]).find_map(|name| Some((name, stable_attr(node, name)?)))?;
    let is_safe = is_plain(name) && !value.contains(['"', '\\']) && !value.contains(char::is_control);
    is_safe.then(|| if name == "id" && is_plain(value) { format!("#{value}") } else { format!("[{name}=\"{value}\"]") })
}

/// A selector that Yam would not write matches nothing.
pub(super) fn matches(tree: &Tree, at: usize, selector: &str) -> bool {
    let is_path = |path: &str| {
        let mut outward = [at].into_iter().chain(tree.ancestors(at));
        path.rsplit(" > ").all(|step| outward.next().is_some_and(|node| is_step(tree, node, step)))
    };
    selector.split(", ").any(is_path)
}

fn is_step(tree: &Tree, at: usize, step: &str) -> bool {
    let node = &tree[at];
    let has_class = |node: &Node, class: &str| node.attr("class").split_whitespace().any(|own| own == class);
    if let Some(id) = step.strip_prefix('#') {
        return node.attr("id") == id;
    }
    if let Some((name, value)) = step.strip_prefix('[').and_then(|rest| rest.strip_suffix("\"]")?.split_once("=\"")) {
        return node.attr(name) == value;
    }
    let holds = |condition: &str| match condition.trim_end_matches(')').split_once('(') {
        Some(("nth-of-type", place)) => place.parse() == Ok(node.nth),
        Some(("has", class)) => tree.below(at).any(|inner| has_class(&tree[inner], class.trim_start_matches('.'))),
        _ => false,
    };
    let mut conditions = step.split(':');
    let mut classes = conditions.next().unwrap_or_default().split('.');
    let has_tag = classes.next().is_some_and(|tag| ["", "*", &node.tag].contains(&tag));
    has_tag && classes.all(|class| has_class(node, class)) && conditions.all(holds)
}
