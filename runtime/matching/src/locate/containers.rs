//! How a binding speaks of a row, card or section.

use yam_driver::{Node, Tree};
use yam_formats::bindings::Container;

use super::selectors::{anchor_selector, kind_selector};

/// A container that says only what kind of thing the node is.
pub(crate) fn kind_of(node: &Node) -> Container {
    match node.role.as_str() {
        "" => Container { css: Some(kind_selector(node)), ..Container::default() },
        role => Container { role: Some(role.to_owned()), ..Container::default() },
    }
}

/// A container for a node that a phrase knew by its id or class.
pub(crate) fn itself(node: &Node) -> Container {
    match anchor_selector(node, &[]) {
        Some(css) => Container { css: Some(css), ..Container::default() },
        None if node.attr("class").is_empty() => kind_of(node),
        None => Container { css: Some(kind_selector(node)), ..Container::default() },
    }
}

/// What a container can be called: its name, the text that it starts with, and the heading that it follows.
pub(crate) fn titles(tree: &Tree, index: usize) -> impl Iterator<Item = (&str, usize)> {
    let first = tree.texts(index).next();
    let heading = tree.siblings_before(index).next().filter(|before| tree[*before].is_heading());
    let name = Some(index).filter(|_| !tree[index].name.is_empty() && tree[index].name != tree[index].text);
    let named = name.map(|at| (tree[at].name.as_str(), at));
    named.into_iter().chain([first, heading].into_iter().flatten().map(|at| (tree[at].text.as_str(), at)))
}
