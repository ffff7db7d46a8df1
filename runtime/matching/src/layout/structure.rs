//! What the rest of layout asks of a tree again and again, worked out once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use yam_driver::{State, Tree, roles};

use super::geometry::Area;
use crate::vocabulary::words;

pub struct Layout<'t> {
    pub tree: &'t Tree,
    /// For each index, how many of the nodes before it are texts, inputs and controls.
    texts_before: Vec<u32>,
    inputs_before: Vec<u32>,
    controls_before: Vec<u32>,
    /// The indexes of all texts.
    texts: Vec<usize>,
    /// The size that most of the page's text has.
    pub(super) body_size: f32,
    pub(super) repeats: OnceCell<Vec<Option<Repeat>>>,
    /// By the parent of the rows that they stand over.
    pub(super) headings: RefCell<HashMap<usize, Rc<[usize]>>>,
    pub(super) bar_titles: Vec<OnceCell<Option<usize>>>,
}

/// One of several alike siblings.
#[derive(Clone, Copy)]
pub(crate) struct Repeat {
    /// The first of them.
    pub family: usize,
    /// It stands for one record, as a row, a card or a comment does. A cell or a single link does not.
    pub is_record: bool,
}

/// A leaf with text that a person can see.
pub(crate) fn is_text(tree: &Tree, at: usize) -> bool {
    let node = &tree[at];
    // An icon font's ligature is drawn as a picture.
    let is_drawn_as_text = node.shape.is_none() && node.tag != "option";
    tree.is_leaf(at) && !node.text.is_empty() && !node.hides_its_text() && is_drawn_as_text
}

/// Something that takes a value.
fn is_input(tree: &Tree, at: usize) -> bool {
    let node = &tree[at];
    let is_a_real_one = roles::is_input(&node.role) || node.is(State::Editable) || node.attr("type") == "file";
    node.is_element() && (is_a_real_one || is_drawn_tick(tree, at))
}

/// A checkbox, radio button or switch that a library draws, with no input that a person could reach.
pub(crate) fn is_drawn_tick(tree: &Tree, at: usize) -> bool {
    let node = &tree[at];
    let is_called_one =
        || ["checkbox", "radio", "switch"].iter().any(|word| node.attr("class").to_lowercase().contains(word));
    let has_a_real_one = |outer: usize| tree.subtree(outer).take(12).any(|inner| roles::is_input(&tree[inner].role));
    let wrapper = node.parent.filter(|parent| tree[*parent].text.is_empty() || tree[*parent].tag == "label");
    node.is(State::Clickable) && node.text.is_empty() && is_called_one() && !has_a_real_one(wrapper.unwrap_or(at))
}

fn running_count(tree: &Tree, counts: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut before = vec![0];
    for at in 0..tree.nodes.len() {
        before.push(before[at] + u32::from(counts(at)));
    }
    before
}

impl<'t> Layout<'t> {
    pub(crate) fn new(tree: &'t Tree) -> Self {
        let texts: Vec<usize> = (0..tree.nodes.len()).filter(|at| is_text(tree, *at)).collect();
        let mut sizes: Vec<f32> = texts.iter().map(|at| tree[*at].size).collect();
        sizes.sort_by(f32::total_cmp);
        Self {
            tree,
            texts_before: running_count(tree, |at| is_text(tree, at)),
            inputs_before: running_count(tree, |at| is_input(tree, at)),
            controls_before: running_count(tree, |at| tree[at].is_element() && roles::is_control(&tree[at].role)),
            texts,
            body_size: sizes.get(sizes.len() / 2).copied().unwrap_or_default(),
            repeats: OnceCell::new(),
            headings: RefCell::default(),
            bar_titles: tree.nodes.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub(crate) fn all_texts(&self) -> &[usize] {
        &self.texts
    }

    /// The visible texts in the node, in order.
    pub(crate) fn texts_in(&self, at: usize) -> &[usize] {
        &self.texts[self.texts_before[at] as usize..self.texts_before[self.tree[at].end] as usize]
    }

    pub(crate) fn is_input(&self, at: usize) -> bool {
        self.inputs_before[at + 1] > self.inputs_before[at]
    }

    pub(crate) fn inputs_in(&self, at: usize) -> u32 {
        self.inputs_before[self.tree[at].end] - self.inputs_before[at]
    }

    pub(crate) fn controls_in(&self, at: usize) -> u32 {
        self.controls_before[self.tree[at].end] - self.controls_before[at]
    }

    pub(crate) fn holds(&self, outer: usize, inner: usize) -> bool {
        self.tree.subtree(outer).contains(&inner)
    }

    /// The node itself, and then its ancestors.
    pub(crate) fn outward(&self, at: usize) -> impl Iterator<Item = usize> + use<'t> {
        [at].into_iter().chain(self.tree.ancestors(at))
    }

    /// The nearest thing with a control's role that the node is, or is in.
    pub(crate) fn control_around(&self, at: usize) -> Option<usize> {
        self.outward(at).find(|outer| roles::is_control(&self.tree[*outer].role))
    }

    pub(crate) fn area(&self, at: usize) -> Area {
        let node = &self.tree[at];
        if node.handle.is_none() { node.ink.unwrap_or(node.rect) } else { node.rect }.into()
    }

    /// Where a person sees it. A heading's box may be as wide as the page, and its words far narrower.
    pub(crate) fn seen_area(&self, at: usize) -> Area {
        const MOST_TEXTS: usize = 4;
        let node = &self.tree[at];
        let texts = self.texts_in(at);
        if node.is_control() || node.is(State::Boxed) || self.controls_in(at) > 0 || texts.len() > MOST_TEXTS {
            return self.area(at);
        }
        let inks = texts.iter().filter_map(|text| self.tree[*text].ink).map(Area::from);
        inks.reduce(Area::union).unwrap_or(self.area(at))
    }

    pub(crate) fn view(&self) -> Area {
        [0.0, 0.0, self.tree.view[0], self.tree.view[1]].into()
    }

    /// The outermost node that shows no more than this one.
    pub(crate) fn outermost_wrapper(&self, at: usize) -> usize {
        let adds_nothing = |outer: &usize| {
            self.texts_in(*outer).len() == self.texts_in(at).len() && self.inputs_in(*outer) == self.inputs_in(at)
        };
        self.outward(at).take_while(adds_nothing).last().unwrap_or(at)
    }

    /// Whether all that it holds is text that runs on, with no block and no input.
    pub(crate) fn is_one_line(&self, at: usize) -> bool {
        let is_a_block = |inner: usize| self.tree[inner].is(State::Block) && !self.texts_in(inner).is_empty();
        (1..=8).contains(&self.texts_in(at).len()) && self.inputs_in(at) == 0 && !self.tree.below(at).any(is_a_block)
    }

    /// Whether one only wraps the other.
    pub(crate) fn are_one_thing(&self, a: usize, b: usize) -> bool {
        let (outer, inner) = (a.min(b), a.max(b));
        let worded = |at: usize| words::of(&self.tree[at].text);
        self.holds(outer, inner)
            && self.controls_in(outer) <= self.controls_in(inner).max(1)
            && worded(outer) == worded(inner)
    }

    /// Whether two texts are set in the same type.
    pub(crate) fn look_alike(&self, a: usize, b: usize) -> bool {
        let look = |at: usize| (self.tree[at].size, self.tree[at].is(State::Bold), self.tree[at].is(State::Recased));
        look(a) == look(b)
    }
}
