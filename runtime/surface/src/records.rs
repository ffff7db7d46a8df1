//! Rows, items and cards: the parts of a page that repeat, each for another record.

use std::collections::HashMap;

use crate::{Node, State, Tree, words};

/// By its role. A [`State::Card`] is one by its shape.
pub fn is_record(node: &Node) -> bool {
    matches!(node.role.as_str(), "row" | "listitem" | "article" | "treeitem")
}

/// The row, item or card that the node is, or is in.
pub fn around(tree: &Tree, index: usize) -> Option<usize> {
    [index].into_iter().chain(tree.ancestors(index)).find(|at| is_record(&tree[*at]) || tree[*at].is(State::Card))
}

/// Blocks with no role that stand side by side, say something of their own, and end in the same control.
pub(crate) fn cards(tree: &Tree) -> Vec<usize> {
    let mut last_control = vec![None; tree.nodes.len()];
    for at in (0..tree.nodes.len()).rev() {
        if let Some(parent) = tree[at].parent {
            let is_pressable = matches!(tree[at].role.as_str(), "button" | "link");
            last_control[parent] = last_control[parent].or(if is_pressable { Some(at) } else { last_control[at] });
        }
    }
    let mut families: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, control) in last_control.iter().enumerate().filter_map(|(at, control)| Some((at, &tree[(*control)?]))) {
        let node = &tree[at];
        if node.role.is_empty() && node.is(State::Block) && node.text != control.text {
            let kind = (&node.tag, node.attr("class").split(' ').next());
            families.entry((node.parent, kind, control.label(), control.attr("class"))).or_default().push(at);
        }
    }
    families.into_values().filter(|family| family.len() > 1).flatten().collect()
}

/// The texts that a row is known by, likeliest first: those that no other row of its kind has.
pub(crate) fn distinguishing_texts(tree: &Tree, record: usize) -> impl Iterator<Item = &str> {
    let is_only_here = move |text: &&str| {
        let around = tree[record].parent.map_or(0..0, |parent| tree.below(parent));
        around.filter(|at| !tree.subtree(record).contains(at)).all(|at| tree[at].text != *text)
    };
    let texts = tree.texts(record).map(|at| tree[at].text.as_str()).filter(|text| text.len() <= 60).take(12);
    let (worded, numeric): (Vec<_>, Vec<_>) = texts.partition(|text| !words::gist(&words::of(text)).is_empty());
    worded.into_iter().chain(numeric).filter(|text| text.contains(char::is_alphanumeric)).filter(is_only_here)
}
