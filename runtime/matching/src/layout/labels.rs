//! Pairs labels with their fields and values by position, since the markup often ties nothing.

use yam_driver::{State, roles};

use super::geometry::Area;
use super::structure::{Layout, is_drawn_tick};

const LONGEST_LABEL: usize = 80;
const LONGEST_FIGURE: usize = 24;
/// How many levels of wrappers a library may put between a field and its label.
const MOST_WRAPPERS: usize = 10;
/// How many siblings on each side may hold the label, or a hint under it.
const REACH: usize = 3;
/// How far above its field or value a label may stand.
const FARTHEST_ABOVE: f64 = 64.0;

/// The text that says what a value is.
#[derive(Clone, Copy)]
pub(crate) struct ValueLabel {
    pub text: usize,
    /// The two are plainly a label and its value. Otherwise they may as well be a title and the text under it.
    pub is_plain: bool,
}

impl Layout<'_> {
    fn may_be_a_label(&self, text: usize) -> bool {
        let said = &self.tree[text].text;
        said.len() <= LONGEST_LABEL && said.contains(char::is_alphabetic)
    }

    /// The texts that label a control by standing at it, nearest first. It may have a title, a hint, and a text that
    /// is drawn in its box.
    pub(crate) fn labels_of_control(&self, control: usize) -> Vec<usize> {
        let tree = self.tree;
        let is_ticked = roles::is_checkable(&tree[control].role) || is_drawn_tick(tree, control);
        // A field with a placeholder needs no label, so a heading above it is only a heading.
        let has_a_hint = !tree[control].attr("placeholder").is_empty();
        let is_only_a_heading =
            |text: usize| has_a_hint && self.outward(text).take(3).any(|at| tree[at].role == "heading");
        let mut labels = Vec::new();
        for at in self.outward(control).take(MOST_WRAPPERS) {
            if self.inputs_in(at) > self.inputs_in(control)
                || matches!(tree[at].role.as_str(), "row" | "form" | "dialog")
            {
                break;
            }
            // Another input's label is not this one's, and it stands between them.
            let is_free = |sibling: &usize| self.inputs_in(*sibling) == 0;
            let before = tree.siblings_before(at).take(REACH).take_while(is_free);
            let after = tree.siblings_after(at).take(REACH).take_while(is_free);
            let area = self.area(at).union(self.area(control));
            let mut outside = Vec::new();
            for sibling in before
                .chain(after)
                .filter(|sibling| self.texts_in(*sibling).len() <= REACH + 1 && tree[*sibling].role != "table")
            {
                for text in self
                    .texts_in(sibling)
                    .iter()
                    .copied()
                    .filter(|text| self.may_be_a_label(*text) && !is_only_a_heading(*text))
                {
                    if self.is_drawn_in(text, control, at) {
                        labels.push(text);
                    } else if let Some(rank) = self.label_rank(text, sibling, area, is_ticked) {
                        outside.push((rank, text));
                    }
                }
            }
            outside.sort_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, nearest)) = outside.first() {
                labels.splice(0..0, self.with_its_title(*nearest, outside.iter().map(|(_, text)| *text)));
                break;
            }
        }
        labels
    }

    /// As a floating label is, or what a drawn list shows as chosen.
    fn is_drawn_in(&self, text: usize, control: usize, wrapper: usize) -> bool {
        let own = self.area(control);
        let frame =
            self.tree[wrapper].parent.filter(|parent| self.tree[*parent].is(State::Boxed)).map(|it| self.area(it));
        let is_its_frame =
            |frame: &Area| frame.height() < 2.5 * own.height() && roles::is_field(&self.tree[control].role);
        let area = frame.filter(is_its_frame).unwrap_or(own);
        area.gap_across(self.seen_area(text)) < 0.0 && area.gap_down(self.seen_area(text)) < -super::geometry::SLACK
    }

    /// How far the text is from the control, if it stands where a label does. `block` is the sibling that holds it.
    fn label_rank(&self, text: usize, block: usize, control: Area, is_ticked: bool) -> Option<f64> {
        let seen = self.seen_area(text);
        // A link or a button beside a field is no label. The header of a panel that folds is one.
        let is_pressed = self.control_around(text).is_some_and(|outer| self.holds(block, outer));
        let is_titled =
            self.outward(text).take(3).any(|outer| self.tree[outer].is_heading() || self.tree[outer].tag == "label");
        if is_pressed && !is_titled && !is_ticked {
            return None;
        }
        let is_level = self.area(block).shares_a_line(control) || seen.shares_a_line(control);
        if is_level && (seen.is_left_of(control) || (is_ticked && control.is_left_of(seen))) {
            // Between two texts, a box belongs to the one after it.
            let is_behind_its_box = is_ticked && seen.is_left_of(control);
            return Some(seen.distance(control) * if is_behind_its_box { 2.0 } else { 1.0 });
        }
        let is_over = seen.is_above(control) && self.area(block).gap_across(control) < 0.0;
        let is_near = self.area(block).gap_down(control) <= FARTHEST_ABOVE;
        // What is level with a control is a likelier label than anything above it.
        (is_over && is_near).then(|| self.view().width() + seen.distance(control))
    }

    /// The nearest text may be a hint, with the label itself right above it or before it.
    fn with_its_title(&self, nearest: usize, others: impl Iterator<Item = usize>) -> Vec<usize> {
        let own = self.seen_area(nearest);
        let is_part_of_it = |other: &usize| {
            let area = self.seen_area(*other);
            let is_close = area.distance(own) <= own.height().min(area.height()) * 1.5;
            *other == nearest || (is_close && *other < nearest && !self.look_alike(*other, nearest))
        };
        let mut texts: Vec<usize> = others.filter(is_part_of_it).collect();
        texts.sort_unstable();
        texts
    }

    /// For a text or a block of texts that is no control.
    pub(crate) fn label_of_value(&self, value: usize) -> Option<ValueLabel> {
        const MOST_TEXTS: usize = 12;
        let first = *self.texts_in(value).first()?;
        if self.texts_in(value).len() > MOST_TEXTS || self.inputs_in(value) > 0 || self.is_marked_heading(value) {
            return None;
        }
        // A button beside a value, to copy it or to see more, is no part of it.
        let plain_texts =
            |at: usize| self.texts_in(at).iter().filter(|text| self.control_around(**text).is_none()).count();
        let has_a_button = (1..self.texts_in(value).len()).contains(&plain_texts(value)) && !self.is_one_line(value);
        if has_a_button {
            return None;
        }
        let adds_only_buttons = |outer: &usize| {
            self.texts_in(*outer).first() == Some(&first)
                && self.texts_in(*outer).len() <= MOST_TEXTS
                && plain_texts(*outer) == plain_texts(value)
                && plain_texts(value) > 0
                && self.inputs_in(*outer) == 0
        };
        let whole = self.outward(value).take_while(adds_only_buttons).last().unwrap_or(self.outermost_wrapper(value));
        let has_text = |sibling: &usize| !self.texts_in(*sibling).is_empty();
        let before: Vec<usize> = self.tree.siblings_before(whole).take(4 * MOST_TEXTS).filter(has_text).collect();
        let texts_before = 1 + before.iter().skip(1).take_while(|at| self.tree[**at].role != "heading").count();
        let next = self.tree.siblings_after(whole).take(REACH).find(has_text);
        let Some(block) = before.first().copied() else { return self.label_after_figure(first, next?) };
        let Some(label) = self.only_text(block) else { return self.link_before_figure(block, whole, next) };
        let (area, seen) = (self.area(whole), self.seen_area(label));
        let is_left = seen.is_left_of(area) && self.area(block).shares_a_line(area);
        let is_above =
            seen.is_above(area) && seen.gap_down(area) <= FARTHEST_ABOVE && self.area(block).gap_across(area) < 0.0;
        if !is_left && !is_above {
            return None;
        }
        let (named, shown) = (&self.tree[label], &self.tree[first]);
        // A label whose value is missing is followed by the next label.
        if self.texts_in(whole).len() > 1
            && self.look_alike(label, first)
            && named.attr("class") == shown.attr("class")
            && !named.attr("class").is_empty()
        {
            return None;
        }
        let is_marked = self.tree[block].text.ends_with(':')
            || self
                .outward(label)
                .take_while(|at| *at >= block)
                .any(|at| matches!(self.tree[at].tag.as_str(), "dt" | "th" | "label"));
        if is_marked {
            return Some(ValueLabel { text: label, is_plain: true });
        }
        let is_figure = shown.size > named.size || self.is_a_figure(first);
        let is_set_apart =
            !self.look_alike(label, first) || named.attr("class") != shown.attr("class") || named.tag != shown.tag;
        // In a flat list of pairs, every other text is a label.
        let is_pair = texts_before % 2 == 1
            && (next.is_none()
                || is_figure
                || is_left
                || self.only_text(next?).is_some_and(|it| self.look_alike(it, label) && !self.look_alike(it, first)));
        let is_one_of_several =
            self.tree[whole].parent.is_some_and(|pair| self.repeat(self.outermost_wrapper(pair)).is_some());
        let is_plain = is_figure || (is_one_of_several && named.size <= shown.size) || (is_left && next.is_none());
        (is_pair && (is_set_apart || is_figure || (is_left && is_one_of_several)))
            .then_some(ValueLabel { text: label, is_plain })
    }

    /// In `Refunds  12` the label may be a link, if the two have their line to themselves.
    fn link_before_figure(&self, block: usize, value: usize, next: Option<usize>) -> Option<ValueLabel> {
        let ([label], [figure], None) = (self.texts_in(block), self.texts_in(value), next) else { return None };
        let is_link = self.control_around(*label).is_some_and(|control| self.tree[control].role == "link");
        let is_before =
            self.area(block).is_left_of(self.area(value)) && self.area(block).shares_a_line(self.area(value));
        (is_link && is_before && self.may_be_a_label(*label) && self.is_a_figure(*figure))
            .then_some(ValueLabel { text: *label, is_plain: false })
    }

    fn is_a_figure(&self, text: usize) -> bool {
        let said = &self.tree[text].text;
        said.len() <= LONGEST_FIGURE && said.contains(char::is_numeric)
    }

    /// A large figure may have its label under it or after it.
    fn label_after_figure(&self, figure: usize, block: usize) -> Option<ValueLabel> {
        let label = self.only_text(block)?;
        let (named, shown) = (&self.tree[label], &self.tree[figure]);
        let stands_out = shown.size > named.size || (shown.is(State::Bold) && !named.is(State::Bold));
        let is_figure = self.is_a_figure(figure) && stands_out;
        (is_figure && self.seen_area(label).distance(self.seen_area(figure)) <= FARTHEST_ABOVE)
            .then_some(ValueLabel { text: label, is_plain: true })
    }

    /// The one text with letters in a block that could be a label.
    fn only_text(&self, block: usize) -> Option<usize> {
        let mut worded =
            self.texts_in(block).iter().copied().filter(|text| self.tree[*text].text.contains(char::is_alphanumeric));
        let only = worded.next().filter(|text| self.may_be_a_label(*text) && self.inputs_in(block) == 0)?;
        let is_pressed = self.control_around(only).is_some_and(|control| self.holds(block, control));
        let is_a_figure = self.tree[only].text.starts_with(char::is_numeric);
        (worded.next().is_none() && !is_pressed && !is_a_figure).then_some(only)
    }
}
