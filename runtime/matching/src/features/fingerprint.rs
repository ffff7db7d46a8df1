//! What is kept of an element's looks and surroundings.

use yam_driver::{State, Tree, roles};
use yam_formats::bindings::{Fingerprint, Neighbours};
use yam_formats::{canonical, shortened};

use super::marks::icon_classes;
use super::stable;

const NEIGHBOURS_A_SIDE: usize = 3;
/// Enough to know a label again, and too little to carry a page's data into a committed file.
const NEIGHBOUR_LENGTH: usize = 40;
pub(crate) const TEXT_LENGTH: usize = 80;

pub fn of(tree: &Tree, index: usize) -> Fingerprint {
    let node = &tree[index];
    let attrs = node.attrs.iter().filter_map(|(key, value)| {
        let value = match key.as_str() {
            "class" => stable::classes(value).collect::<Vec<_>>().join(" "),
            // A query can hold a token, and nothing in it says what the link is.
            "href" | "src" => value.split('?').next().unwrap_or_default().to_owned(),
            "marks" | "tooltip" => return None,
            "placeholder" | "title" | "alt" | "aria-label" => value.clone(),
            _ if stable::is_generated(value) => return None,
            _ => value.clone(),
        };
        (!value.is_empty()).then(|| (key.clone(), shortened(&value, 2 * TEXT_LENGTH)))
    });
    let icon = shortened(&icon_classes(tree, index).collect::<Vec<_>>().join(" "), TEXT_LENGTH);
    let mut role_path: Vec<String> =
        tree.ancestors(index).map(|at| tree[at].role.clone()).filter(|role| !role.is_empty()).collect();
    role_path.reverse();
    Fingerprint {
        tag: node.tag.clone(),
        role: Some(node.role_or_generic().to_owned()),
        name: Some(shortened(node.label(), 2 * TEXT_LENGTH)),
        attrs: attrs.chain((!icon.is_empty()).then(|| (Fingerprint::ICON.to_owned(), icon))).collect(),
        text: if node.is(State::Editable) || roles::is_field(&node.role) {
            String::new()
        } else {
            shortened(&node.text, TEXT_LENGTH)
        },
        neighbours: neighbours(tree, index),
        role_path,
        rect: node.rect,
        index: tree
            .siblings_before(index)
            .filter(|sibling| tree[*sibling].role == node.role && tree[*sibling].is_element())
            .count() as u32,
        twinned: twins(tree, index).next().is_some(),
        ..Fingerprint::default()
    }
}

/// The other elements that have this one's role and name, and its icon if it has no words.
pub fn twins(tree: &Tree, index: usize) -> impl Iterator<Item = usize> {
    let node = &tree[index];
    let drawing = move |at: usize| {
        if node.label().is_empty() { tree.subtree(at).take(8).find_map(|part| tree[part].shape.as_ref()) } else { None }
    };
    let is_alike = move |other: &usize| {
        (&tree[*other].role, &tree[*other].tag, tree[*other].label()) == (&node.role, &node.tag, node.label())
            && icon_classes(tree, *other).eq(icon_classes(tree, index))
            && drawing(*other) == drawing(index)
    };
    let is_apart = move |other: &usize| !tree.subtree(index).contains(other) && !tree.subtree(*other).contains(&index);
    tree.elements()
        .filter(is_alike)
        .filter(is_apart)
        .filter(move |other| tree[*other].is(State::Behind) == node.is(State::Behind))
}

/// The texts of the nearest siblings, then of the ancestors' siblings, in document order.
pub fn neighbours(tree: &Tree, index: usize) -> Neighbours {
    let outward = || [index].into_iter().chain(tree.ancestors(index));
    let text = |at: usize| {
        let holds_input = roles::is_field(&tree[at].role) || tree[at].is(State::Editable);
        (!holds_input && !tree[at].text.is_empty()).then(|| shortened(&tree[at].text, NEIGHBOUR_LENGTH))
    };
    let mut before: Vec<String> =
        outward().flat_map(|at| tree.siblings_before(at)).filter_map(text).take(NEIGHBOURS_A_SIDE).collect();
    before.reverse();
    Neighbours {
        before,
        after: outward().flat_map(|at| tree.siblings_after(at)).filter_map(text).take(NEIGHBOURS_A_SIDE).collect(),
    }
}

/// A hash of the shape of the landmark around an element. It changes with structure, not with wording.
pub fn context_hash(tree: &Tree, index: usize) -> String {
    let landmark = [index].into_iter().chain(tree.ancestors(index)).find(|at| roles::is_landmark(&tree[*at].role));
    let root = landmark.or_else(|| tree.elements().find(|at| tree[*at].role == "main")).unwrap_or(0);
    let line = |at: usize| {
        let length = match tree[at].name.chars().count() {
            0 => "0",
            1..=8 => "1-8",
            9..=32 => "9-32",
            _ => "33+",
        };
        format!("{}{} {length}", if at == root { "" } else { "  " }, tree[at].role)
    };
    canonical::sha256(
        tree.subtree(root).filter(|at| !tree[*at].role.is_empty()).map(line).collect::<Vec<_>>().join("\n"),
    )
}
