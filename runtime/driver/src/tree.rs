//! Everything that is rendered, as a flat list in document order.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use yam_formats::{collapsed, shortened};

use crate::{cards, roles};

/// Names one live element for good: no other ever gets the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ref(pub u64);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "h{}", self.0)
    }
}

/// The bits of [`Node::states`]. The page script has the same list, and a test holds the two together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is visible, or only transparent, so that pointing at it may bring it out.
    Shown,
    /// It starts a new line of text.
    Block,
    /// It has no role, but looks as if it could be clicked.
    Clickable,
    /// It is behind a dialog, or hidden.
    Behind,
    Editable,
    Disabled,
    Checked,
    Unchecked,
    Selected,
    Expanded,
    Collapsed,
    Focused,
    Required,
    Readonly,
    /// CSS changes its capitals.
    Recased,
    Multiple,
    /// White space comes before it.
    Spaced,
    Invalid,
    /// A person could not see it, even after scrolling.
    Hidden,
    /// A person could not see its own text, even if they can see its box.
    TextHidden,
    /// It has a background, a border or a shadow of its own. Only a drawn tree has this state and the next two.
    Boxed,
    /// It is drawn over the page, as a menu or a dialog is.
    Floating,
    Bold,
    /// It says that it is a dialog which leaves the page usable.
    NotModal,
    /// It has a file input that cannot be seen, as a drop zone does.
    TakesFiles,
    /// One of several alike blocks, each for another record. [`Tree::new`] works this one out.
    Card,
    /// A script listens for a press on it. Only a drawn tree has this state.
    Listens,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// Absent for a run of text between elements, whose tag is empty too.
    pub handle: Option<Ref>,
    pub parent: Option<usize>,
    pub tag: String,
    /// Empty when it has none.
    pub role: String,
    pub name: String,
    /// The start of its rendered text.
    pub text: String,
    pub value: Option<String>,
    pub attrs: Vec<(String, String)>,
    pub states: u32,
    pub rect: [f64; 4],
    /// Its place among the siblings with its tag, hidden ones included, from 1.
    pub nth: u32,
    /// How many of its children a truncated tree has left out.
    pub omitted: u32,
    /// The same for all parts of a row that is drawn in several, as in a grid with pinned columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<Ref>,
    /// The box of its text, which may be far smaller than its own. Only a drawn tree has this and the next four.
    pub ink: Option<[f64; 4]>,
    /// The size of its text, in pixels.
    pub size: f32,
    /// The hue of a control or a text that is coloured, in degrees.
    pub hue: Option<u16>,
    /// What an icon draws, in the page script's own encoding.
    pub shape: Option<String>,
    /// What else a person can see of it, by name: `min`, `max`, `colour`, and where it is `at` in a drawing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<(String, String)>,
    /// One past its last descendant.
    #[serde(skip)]
    pub end: usize,
}

impl Node {
    pub fn is(&self, state: State) -> bool {
        self.states & (1 << state as u32) != 0
    }

    /// Empty when it is absent.
    pub fn attr(&self, name: &str) -> &str {
        self.attrs.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn is_element(&self) -> bool {
        self.handle.is_some() && self.is(State::Shown)
    }

    pub fn is_visible(&self) -> bool {
        !self.is(State::Hidden)
    }

    /// Whether it is a leaf with text that a person could not see.
    pub fn hides_its_text(&self) -> bool {
        self.is(State::Hidden) || self.is(State::TextHidden)
    }

    pub fn is_control(&self) -> bool {
        roles::is_control(&self.role) || self.is(State::Clickable) || self.is(State::Editable)
    }

    pub fn is_pressable(&self) -> bool {
        self.is_control() && !roles::is_input(&self.role) && !self.is(State::Editable)
    }

    /// What a person would call it: its accessible name, or else its text.
    pub fn label(&self) -> &str {
        if self.name.is_empty() && !roles::is_field(&self.role) && self.role != "listbox" {
            &self.text
        } else {
            &self.name
        }
    }

    pub fn role_or_generic(&self) -> &str {
        if self.role.is_empty() { "generic" } else { &self.role }
    }

    pub fn is_heading(&self) -> bool {
        self.role == "heading" || matches!(self.tag.as_str(), "legend" | "caption" | "summary" | "dt")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Flat")]
pub struct Tree {
    pub url: String,
    pub nodes: Vec<Node>,
    /// The width and height of the viewport, or zeros.
    pub view: [f64; 2],
}

/// As an adapter sends it: only the leaves have text.
#[derive(Deserialize)]
struct Flat {
    url: String,
    nodes: Vec<Node>,
    #[serde(default)]
    view: [f64; 2],
}

impl From<Flat> for Tree {
    fn from(flat: Flat) -> Self {
        Self { view: flat.view, ..Self::new(flat.url, flat.nodes) }
    }
}

impl Tree {
    const MAX_INNER_TEXT: usize = 200;

    pub fn new(url: String, mut nodes: Vec<Node>) -> Self {
        for index in (0..nodes.len()).rev() {
            nodes[index].end = nodes[index].end.max(index + 1);
            nodes[index].parent.take_if(|parent| *parent >= index);
            if let Some(parent) = nodes[index].parent {
                nodes[parent].end = nodes[parent].end.max(nodes[index].end);
            }
        }
        let mut tree = Self { url, nodes, view: [0.0; 2] };
        for index in (0..tree.nodes.len()).rev() {
            if !tree.is_leaf(index) {
                tree.nodes[index].text = tree.inner_text(index);
            }
        }
        for index in 0..tree.nodes.len() {
            let spaced = 1 << State::Spaced as u32;
            let (node, later) = tree.nodes[index..].split_at_mut(1);
            let is_leaf = node[0].end == index + 1;
            node[0].states |= if is_leaf && node[0].text.starts_with(' ') { spaced } else { 0 };
            if let Some(next) = later.first_mut()
                && is_leaf
                && node[0].text.ends_with(' ')
            {
                next.states |= spaced;
            }
            node[0].text = collapsed(&node[0].text);
        }
        for card in cards::cards(&tree) {
            tree.nodes[card].states |= 1 << State::Card as u32;
        }
        tree
    }

    /// The tree as it would be if all that is hidden could be seen.
    pub fn uncovered(&self) -> Self {
        let hiding = [State::Hidden, State::TextHidden, State::Behind].map(|state| 1 << state as u32);
        let mut tree = self.clone();
        for node in tree.nodes.iter_mut().filter(|node| node.is(State::Hidden)) {
            node.states = node.states & !hiding.iter().sum::<u32>() | 1 << State::Shown as u32;
        }
        tree
    }

    fn inner_text(&self, index: usize) -> String {
        let mut text = String::new();
        for child in self.children(index).map(|child| &self.nodes[child]).filter(|child| !roles::is_field(&child.role))
        {
            let gap = if child.is(State::Block) { " " } else { "" };
            text.extend([if child.is(State::Spaced) { " " } else { gap }, &child.text, gap]);
            if text.len() > 4 * Self::MAX_INNER_TEXT {
                break;
            }
        }
        shortened(&text.replace("  ", " "), Self::MAX_INNER_TEXT)
    }

    /// All of a node's visible text. [`Node::text`] has only the start, and includes what is written for screen readers.
    pub fn whole_text(&self, index: usize) -> String {
        let mut text = String::new();
        let mut block_ends = Vec::new();
        for at in self.subtree(index) {
            let node = &self.nodes[at];
            let follows_block = std::iter::from_fn(|| block_ends.pop_if(|end| *end <= at)).count() > 0;
            text.extend((follows_block || node.is(State::Block) || node.is(State::Spaced)).then_some(' '));
            block_ends.extend(node.is(State::Block).then_some(node.end));
            if self.is_leaf(at) && !node.hides_its_text() && (node.tag != "option" || at == index) {
                text += &node.text;
            }
        }
        collapsed(&text)
    }

    pub fn is_leaf(&self, index: usize) -> bool {
        self.nodes[index].end == index + 1
    }

    /// The node and all below it.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end
    }

    pub fn below(&self, index: usize) -> Range<usize> {
        index + 1..self.nodes[index].end
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let inside = move |child: &usize| *child < self.nodes[index].end;
        std::iter::successors(Some(index + 1).filter(inside), move |child| Some(self.nodes[*child].end).filter(inside))
    }

    /// Nearest first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.nodes[index].parent, |ancestor| self.nodes[*ancestor].parent)
    }

    /// Nearest first.
    pub fn siblings_before(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = self.nodes[index].parent;
        let previous = move |node: &usize| {
            let last = node.checked_sub(1).filter(|last| Some(*last) != parent)?;
            [last].into_iter().chain(self.ancestors(last)).find(|other| self.nodes[*other].parent == parent)
        };
        std::iter::successors(previous(&index), previous)
    }

    pub fn siblings_after(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_sibling =
            move |other: &usize| self.nodes.get(*other).is_some_and(|node| node.parent == self.nodes[index].parent);
        std::iter::successors(Some(self.nodes[index].end).filter(is_sibling), move |node| {
            Some(self.nodes[*node].end).filter(is_sibling)
        })
    }

    /// The leaves that have text, leaving out a list's options.
    pub fn texts(&self, index: usize) -> impl Iterator<Item = usize> {
        self.subtree(index)
            .filter(|at| self.is_leaf(*at) && !self.nodes[*at].text.is_empty() && self.nodes[*at].tag != "option")
    }

    pub fn elements(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|index| self.nodes[*index].is_element())
    }

    pub fn find(&self, handle: Ref) -> Option<usize> {
        self.nodes.iter().position(|node| node.handle == Some(handle))
    }
}

impl std::ops::Index<usize> for Tree {
    type Output = Node;

    fn index(&self, index: usize) -> &Node {
        &self.nodes[index]
    }
}
