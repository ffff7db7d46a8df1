//! Finds the titles that an element stands under, and the part of the page that a title heads.

use yam_driver::{State, roles};

use super::structure::Layout;

const LONGEST_TITLE: usize = 80;
/// How far back a title is looked for, so that a long list costs little.
const MOST_SIBLINGS: usize = 40;
/// A title with its subtitle, its count and its buttons is no higher than this.
const HIGHEST_BAR: f64 = 110.0;

impl Layout<'_> {
    /// Whether the text is a heading, or is set like one.
    pub(crate) fn is_title(&self, text: usize) -> bool {
        let node = &self.tree[text];
        if self.is_in_a_heading(text) {
            return true;
        }
        let is_in_capitals = node.is(State::Recased) || !node.text.contains(char::is_lowercase);
        let stands_out =
            node.is(State::Bold) || node.size > self.body_size + 1.0 || is_in_capitals || node.text.ends_with(':');
        let is_data = self.outward(text).any(|at| self.tree[at].role == "row");
        stands_out
            && node.text.len() <= LONGEST_TITLE
            && node.text.contains(char::is_alphabetic)
            && !is_data
            && !self.is_in_a_plain_control(text)
    }

    /// The page's `h1`, or else the heading that is set larger than any other.
    pub(crate) fn is_main_heading(&self, at: usize) -> bool {
        let tree = self.tree;
        let rank = |heading: usize| {
            (tree[heading].tag == "h1", self.texts_in(heading).first().map_or(0, |text| tree[*text].size as u32))
        };
        tree[at].role == "heading"
            && tree.elements().all(|other| tree[other].role != "heading" || rank(other) <= rank(at))
    }

    pub(crate) fn is_in_a_heading(&self, at: usize) -> bool {
        self.outward(at).take(4).any(|outer| self.tree[outer].is_heading() && self.tree[outer].tag != "dt")
    }

    /// A button that folds a panel is that panel's title. Other controls head nothing.
    fn is_in_a_plain_control(&self, text: usize) -> bool {
        self.control_around(text)
            .is_some_and(|control| !self.tree[control].is(State::Expanded) || roles::is_input(&self.tree[control].role))
    }

    /// The title that a node holds with little else, as a card's header does.
    fn title_of_bar(&self, bar: usize) -> Option<usize> {
        *self.bar_titles[bar].get_or_init(|| {
            let texts = self.texts_in(bar);
            let is_low = self.area(bar).height() <= HIGHEST_BAR && texts.len() <= 8;
            let title = texts.iter().copied().take(2).find(|text| self.is_title(*text))?;
            // A label with its field under it is no header of what follows.
            let is_over = |at: usize| self.is_input(at) && self.seen_area(title).is_above(self.area(at));
            (is_low && !self.is_record(bar) && !self.tree.subtree(bar).any(is_over)).then_some(title)
        })
    }

    /// The titles of the parts of the page that the node is in, nearest first. Each is a text, or a named container.
    pub(crate) fn titles_over(&self, node: usize) -> Vec<usize> {
        let mut titles = Vec::new();
        for at in self.outward(node) {
            let outer = &self.tree[at];
            if at != node && !outer.name.is_empty() && !outer.is_control() && outer.name != outer.text {
                titles.push(at);
            }
            // In a flat document a title ends at the next one that is as large.
            let mut largest = 0.0;
            for (gap, sibling) in self.tree.siblings_before(at).take(MOST_SIBLINGS).enumerate() {
                let Some(title) = self.title_of_bar(sibling) else { continue };
                let is_label = self.tree[title].text.ends_with(':') || self.tree[sibling].tag == "label";
                let size = self.tree[title].size.max(1.0);
                if size > largest && (gap == 0 || !is_label) {
                    titles.push(title);
                    largest = size;
                }
            }
        }
        titles
    }

    /// The card or section that starts with this text.
    pub(crate) fn area_titled(&self, title: usize) -> Option<usize> {
        let tree = self.tree;
        let starts_with_it = |at: &usize| self.texts_in(*at).iter().take(2).any(|text| *text == title);
        let is_peer = |other: &usize| {
            *other != title
                && self.look_alike(*other, title)
                && self.is_title(*other)
                && tree[*other].tag == tree[title].tag
                && tree[*other].attr("class") == tree[title].attr("class")
        };
        let mut outermost = None;
        for at in self.outward(title).take_while(starts_with_it).filter(|at| tree[*at].handle.is_some()) {
            let has_more = self.texts_in(at).len() > 1 || self.controls_in(at) > 0;
            let is_its_own = roles::is_landmark(&tree[at].role) || tree[at].is(State::Boxed) || self.is_record(at);
            let is_a_bar =
                self.title_of_bar(at).is_some() && tree.siblings_after(at).next().is_some() && !self.is_record(at);
            if matches!(tree[at].tag.as_str(), "body" | "main") {
                break;
            }
            if has_more && is_its_own && !is_a_bar {
                return Some(at);
            }
            if self.texts_in(at).iter().any(is_peer) {
                break;
            }
            if has_more {
                outermost = Some(at);
            }
        }
        outermost
    }
}
