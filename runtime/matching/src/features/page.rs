//! A tree with what is known of its elements. Each thing is worked out when it is first needed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Deref;

use yam_driver::{Tree, roles};

use super::names::{Known, Shapes, shorter_forms};
use crate::layout::Layout;
use crate::phrase::Phrase;
use crate::vocabulary::{Icon, Vocabulary, words};

pub struct Page<'t> {
    layout: Layout<'t>,
    pub(crate) vocabulary: &'t Vocabulary,
    known: Vec<OnceCell<Known<'t>>>,
    shapes: Shapes<'t>,
    labels: Vec<OnceCell<Vec<Label>>>,
    /// For each word of a mark, how many different-looking elements have it.
    pub(super) sharing: OnceCell<HashMap<String, usize>>,
    pub(super) regions: Vec<OnceCell<Vec<String>>>,
}

/// A text that names an element by where it stands.
pub(crate) struct Label {
    pub node: usize,
    pub text: String,
    /// Its words, and then those of its shorter forms.
    pub forms: Vec<Vec<String>>,
    pub is_column: bool,
    /// It cannot be taken for a title with some text under it.
    pub is_plain: bool,
}

impl<'t> Deref for Page<'t> {
    type Target = Layout<'t>;

    fn deref(&self) -> &Layout<'t> {
        &self.layout
    }
}

impl Phrase {
    /// The tree, read with this phrase's vocabulary.
    pub fn page<'t>(&'t self, tree: &'t Tree) -> Page<'t> {
        Page::new(tree, self.vocabulary())
    }
}

impl<'t> Page<'t> {
    pub fn new(tree: &'t Tree, vocabulary: &'t Vocabulary) -> Self {
        Self {
            layout: Layout::new(tree),
            vocabulary,
            known: tree.nodes.iter().map(|_| OnceCell::new()).collect(),
            labels: tree.nodes.iter().map(|_| OnceCell::new()).collect(),
            shapes: Shapes::default(),
            sharing: OnceCell::new(),
            regions: tree.nodes.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub(crate) fn known(&self, index: usize) -> &Known<'t> {
        self.known[index].get_or_init(|| Known::of(&self.layout, self.vocabulary, &self.shapes, index))
    }

    /// The headings of its column, or else the texts that stand at it as labels do.
    pub(crate) fn labels(&self, index: usize) -> &[Label] {
        self.labels[index].get_or_init(|| {
            let label = |node: usize, text: &str, is_column, is_plain| {
                let forms = [text].into_iter().chain(shorter_forms(text)).map(words::of).collect();
                Label { node, text: text.to_owned(), forms, is_column, is_plain }
            };
            let text_of =
                |at: usize| self.texts_in(at).first().map_or(self.tree[at].label(), |text| &self.tree[*text].text);
            let headings = self.column_headings(index);
            let mut labels: Vec<Label> = headings.iter().rev().map(|at| label(*at, text_of(*at), true, true)).collect();
            // Under a group, a column may be called by both headings.
            for pair in headings.windows(2).filter(|pair| self.area(pair[0]).is_above(self.area(pair[1]))) {
                labels.push(label(pair[1], &format!("{} {}", text_of(pair[0]), text_of(pair[1])), true, true));
            }
            let node = &self.tree[index];
            // A table of two columns is a list of labels and values, whatever its headings say.
            let is_in_a_pair = || self.row_around(index).is_some_and(|row| self.texts_in(row).len() == 2);
            if self.is_input(index) || (headings.is_empty() && self.shows_a_choice(index)) {
                for text in self.labels_of_control(index) {
                    labels.push(label(text, text_of(text), false, true));
                    // A label may run on, through a link or a word in bold.
                    let line =
                        self.tree[text].parent.filter(|line| self.texts_in(*line).len() > 1 && self.is_one_line(*line));
                    labels.extend(line.map(|line| label(text, &self.tree[line].text, false, true)));
                }
            } else if (headings.is_empty() || is_in_a_pair()) && (!roles::is_control(&node.role) || node.role == "link")
            {
                labels
                    .extend(self.label_of_value(index).map(|it| label(it.text, text_of(it.text), false, it.is_plain)));
            }
            labels.retain(|label| !label.text.is_empty());
            labels
        })
    }

    /// Whether it is drawn like a list that drops down: a button with a small arrow after its words.
    pub(crate) fn shows_a_choice(&self, index: usize) -> bool {
        let node = &self.tree[index];
        let opens = node.is(yam_driver::State::Collapsed) || node.is(yam_driver::State::Expanded);
        let is_wide = self.area(index).width() > 3.0 * self.area(index).height();
        let has_arrow = || self.known(index).icons.last().is_some_and(|icon| icon.name == "chevron-down");
        node.is_pressable()
            && self.texts_in(index).len() <= 3
            && (opens || ((self.known(index).shows_words() || is_wide) && has_arrow()))
    }

    /// The icons that are drawn in or at a field that has no label, as a magnifier is.
    pub(crate) fn icons_at_field(&self, field: usize) -> Vec<&'t Icon> {
        let node = &self.tree[field];
        if !roles::is_field(&node.role) || node.name != node.attr("placeholder") || !self.labels(field).is_empty() {
            return Vec::new();
        }
        let holds_only_it = |at: &usize| self.inputs_in(*at) == 1 && self.texts_in(*at).is_empty();
        let wrapper = self.outward(field).take(4).take_while(holds_only_it).last().unwrap_or(field);
        let is_at_it = |at: &usize| self.area(*at).distance(self.area(field)) < self.area(field).height();
        self.tree.below(wrapper).filter(is_at_it).flat_map(|at| self.known(at).icons.clone()).collect()
    }

    /// The title of the nearest part of the page that the node is in.
    pub(crate) fn section(&self, index: usize) -> Option<&'t str> {
        self.titles_over(index).first().map(|title| self.title_text(*title))
    }

    pub(crate) fn title_text(&self, title: usize) -> &'t str {
        let node = &self.tree[title];
        if self.tree.is_leaf(title) { &node.text } else { &node.name }
    }
}
