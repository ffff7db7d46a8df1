//! Finds cards: blocks that repeat like rows, but have no role that says so.

use std::collections::HashMap;

use crate::{State, Tree};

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
