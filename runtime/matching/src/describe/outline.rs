//! Which nodes of a tree a snapshot lists: all that a person sees and can press.

use std::collections::HashSet;
use std::ops::Range;

use yam_driver::{Node, State, Tree, roles};

use crate::kinds::is_drawing;

/// A list with no name and no more items than this gets no line of its own.
const SHORT_LIST: usize = 8;
/// Signs that only stand between other things.
const SEPARATORS: &str = "|/\\·•›»,.;:()[]*";

#[derive(Clone, Copy)]
pub struct Item {
    pub node: usize,
    /// The item that it is listed under.
    pub parent: Option<usize>,
    pub depth: usize,
    /// Nothing is listed under it, so it speaks for all its text.
    pub is_whole: bool,
    /// It can be clicked, although its role does not say so.
    pub is_clickable: bool,
}

impl Item {
    pub fn role(self, tree: &Tree) -> &str {
        let node = &tree[self.node];
        match node {
            _ if node.tag == "iframe" => "iframe",
            _ if node.is(State::Editable) && node.role.is_empty() => "textbox",
            _ if is_drawing(node) && node.role.is_empty() => "img",
            _ if node.is(State::Card) => "group",
            _ if self.is_clickable || has_own_role(node) || is_shape(node) => node.role_or_generic(),
            _ => "text",
        }
    }
}

pub(super) fn is_shape(node: &Node) -> bool {
    node.hints.iter().any(|(name, _)| name == "at") && node.tag != "text"
}

fn has_own_role(node: &Node) -> bool {
    const PLAIN_ROLES: [&str; 11] = [
        "",
        "generic",
        "none",
        "presentation",
        "paragraph",
        "rowgroup",
        "strong",
        "emphasis",
        "code",
        "time",
        "separator",
    ];
    let stands_out = node.is_control() || node.is(State::Card) || node.tag == "iframe" || is_drawing(node);
    node.is_element() && node.is_visible() && (stands_out || !PLAIN_ROLES.contains(&node.role.as_str()))
}

fn is_clickable(tree: &Tree, node: &Node) -> bool {
    // A listener on a large part of the page is there for the controls in it.
    let is_large = node.rect[2] * node.rect[3] > tree.view[0] * tree.view[1] / 4.0 && !is_drawing(node);
    let listens = node.is(State::Listens) && !is_large && !matches!(node.tag.as_str(), "body" | "form" | "label");
    let is_a_control = roles::is_control(&node.role) || node.is(State::Editable);
    node.is_element() && node.is_visible() && !is_a_control && (listens || node.is(State::Clickable))
}

/// How many nodes of some kind come before each node, so that those in a subtree are counted at a glance.
struct Tally(Vec<usize>);

impl Tally {
    fn of(tree: &Tree, counts: impl Fn(&Node) -> bool) -> Self {
        let mut sums = vec![0];
        for node in &tree.nodes {
            sums.push(sums[sums.len() - 1] + usize::from(counts(node)));
        }
        Self(sums)
    }

    fn below(&self, tree: &Tree, at: usize) -> usize {
        self.0[tree[at].end] - self.0[at + 1]
    }
}

struct Outliner<'t> {
    tree: &'t Tree,
    /// The nodes that have a line whatever they say.
    listed: Tally,
    controls: Tally,
    blocks: Tally,
    blocks_of_text: Tally,
    /// The role and the name of each control in front.
    in_front: HashSet<(&'t str, &'t str)>,
    is_modal: bool,
    has_forms_to_tell_apart: bool,
}

/// Everything worth a line, in document order.
pub fn items(tree: &Tree, range: Range<usize>, interactive_only: bool) -> Vec<Item> {
    let outliner = Outliner::new(tree);
    let mut items: Vec<Item> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut at = range.start;
    while at < range.end {
        let node = &tree[at];
        while open.pop_if(|item| tree[items[*item].node].end <= at).is_some() {}
        // What is hidden may still hold something visible, such as a dialog.
        if !node.is_visible() {
            at += 1;
            continue;
        }
        let item = Item {
            node: at,
            parent: open.last().copied(),
            depth: open.len(),
            is_whole: outliner.is_whole(at),
            is_clickable: is_clickable(tree, node),
        };
        let is_wanted = match interactive_only {
            _ if outliner.is_in_the_background(node) => false,
            true => node.is_element() && (node.is_control() || item.is_clickable || node.tag == "iframe"),
            false => outliner.is_worth_a_line(item, item.parent.is_some_and(|parent| items[parent].is_clickable)),
        };
        if is_wanted {
            items.push(item);
            open.push(items.len() - 1);
        }
        at = if item.is_whole && (is_wanted || !interactive_only) { node.end } else { at + 1 };
    }
    items
}

impl<'t> Outliner<'t> {
    fn new(tree: &'t Tree) -> Self {
        let is_in_front = |node: &&Node| node.is_element() && node.is_control() && !node.is(State::Behind);
        let mut outliner = Self {
            tree,
            listed: Tally::of(tree, |node| {
                has_own_role(node) || is_clickable(tree, node) || is_shape(node) || node.tag == "text"
            }),
            controls: Tally::of(tree, |node| node.is_control() && node.is_visible()),
            blocks: Tally::of(tree, |node| node.is(State::Block)),
            blocks_of_text: Tally::of(tree, |node| node.is(State::Block) && !node.text.is_empty()),
            in_front: tree.nodes.iter().filter(is_in_front).map(|node| (node.role.as_str(), node.label())).collect(),
            is_modal: tree.elements().any(|at| tree[at].role.ends_with("dialog") && !tree[at].is(State::Behind)),
            has_forms_to_tell_apart: false,
        };
        outliner.has_forms_to_tell_apart = tree.elements().filter(|at| outliner.is_full_form(*at)).nth(1).is_some();
        outliner
    }

    fn is_full_form(&self, at: usize) -> bool {
        self.tree[at].role == "form" && self.controls.below(self.tree, at) > 1
    }

    fn is_whole(&self, at: usize) -> bool {
        let tree = self.tree;
        if roles::is_control(&tree[at].role) {
            return self.controls.below(tree, at) == 0;
        }
        let says_one_thing = || {
            let with_own_text = tree.texts(at).take(2).count();
            with_own_text < 2 || self.blocks_of_text.below(tree, at) < 2
        };
        let is_pressed = is_clickable(tree, &tree[at]) || tree[at].is(State::Editable);
        self.listed.below(tree, at) == 0 && (self.blocks.below(tree, at) == 0 || is_pressed && says_one_thing())
    }

    /// A control that is only hidden from screen readers can still be used, unless it is a copy of another.
    fn is_in_the_background(&self, node: &Node) -> bool {
        let is_a_copy = || self.in_front.contains(&(node.role.as_str(), node.label()));
        node.is(State::Behind) && (self.is_modal || node.is_control() && is_a_copy())
    }

    fn is_worth_a_line(&self, item: Item, is_part_of_a_clickable: bool) -> bool {
        let tree = self.tree;
        let node = &tree[item.node];
        if item.is_clickable {
            let wraps_one_control = || {
                let mut inside = tree.below(item.node).filter(|at| tree[*at].is_control());
                self.controls.below(tree, item.node) == 1 && inside.any(|at| tree[at].text == node.text)
            };
            return item.is_whole || is_drawing(node) || !wraps_one_control();
        }
        if has_own_role(node) {
            let is_empty_cell = item.is_whole && node.role == "cell" && node.text.is_empty();
            let is_decoration =
                node.role == "img" && (node.is(State::Behind) || self.label_around(item.node).is_some());
            return is_drawing(node)
                || !(is_empty_cell || is_decoration || !item.is_whole && self.only_wraps(item.node));
        }
        if is_shape(node) || is_part_of_a_clickable && node.shape.is_some() {
            return true;
        }
        let can_be_listed = node.handle.is_none() || node.is_element() || node.tag == "slot";
        item.is_whole && can_be_listed && self.says_something(item.node)
    }

    fn says_something(&self, at: usize) -> bool {
        let text = self.tree.whole_text(at);
        let is_telling = |sign: char| !sign.is_whitespace() && !SEPARATORS.contains(sign) && !is_of_an_icon_font(sign);
        text.contains(is_telling) && !self.is_some_controls_name(at, &text)
    }

    fn label_around(&self, at: usize) -> Option<usize> {
        [at].into_iter().chain(self.tree.ancestors(at).take(3)).find(|outer| self.tree[*outer].tag == "label")
    }

    /// Whether the text is in a label that a control nearby takes its name from.
    fn is_some_controls_name(&self, at: usize, text: &str) -> bool {
        const NEARBY: usize = 60;
        let Some(label) = self.label_around(at) else { return false };
        let nearby = label.saturating_sub(NEARBY)..(self.tree[label].end + NEARBY).min(self.tree.nodes.len());
        self.tree.nodes[nearby].iter().any(|node| node.is_control() && node.is_visible() && node.name.contains(text))
    }

    fn only_wraps(&self, at: usize) -> bool {
        let tree = self.tree;
        let node = &tree[at];
        let is_its_heading = |first: usize| tree[first].role == "heading" && tree[first].name == node.name;
        match node.role.as_str() {
            "cell" | "listitem" | "heading" => tree.children(at).take(2).count() == 1,
            "list" => node.name.is_empty() && tree.children(at).nth(SHORT_LIST).is_none(),
            "form" => node.name.is_empty() && !(self.has_forms_to_tell_apart && self.is_full_form(at)),
            "columnheader" | "rowheader" | "caption" => true,
            "group" => node.name.is_empty() || tree.below(at).take(3).any(is_its_heading),
            _ => false,
        }
    }
}

pub(super) fn is_of_an_icon_font(sign: char) -> bool {
    ('\u{e000}'..='\u{f8ff}').contains(&sign)
}
