//! The parts that most pages have, known by their shape and their place in the window.

use yam_driver::State;

use super::structure::Layout;

/// How far from the window's edge a bar along it may be.
const MARGIN: f64 = 24.0;

impl Layout<'_> {
    fn is_a_filled_block(&self, at: usize) -> bool {
        !self.tree[at].is_control()
            && self.texts_in(at).len() + self.controls_in(at) as usize > 1
            && self.view().width() > 0.0
    }

    pub(crate) fn is_top_bar(&self, at: usize) -> bool {
        let area = self.area(at);
        self.is_a_filled_block(at)
            && area.top.abs() <= MARGIN
            && area.height() <= 130.0
            && area.width() > self.view().width() / 2.0
    }

    pub(crate) fn is_sidebar(&self, at: usize) -> bool {
        let (area, view) = (self.area(at), self.view());
        let is_at_an_edge = area.left <= MARGIN || area.right >= view.right - MARGIN;
        self.is_a_filled_block(at)
            && is_at_an_edge
            && area.width() <= view.width() / 3.0
            && area.height() > area.width()
    }

    /// A box of its own that is drawn over the page: a menu, a dialog or a toast.
    pub(crate) fn is_popup(&self, at: usize) -> bool {
        let node = &self.tree[at];
        let is_over_the_page = self.outward(at).take(4).any(|outer| self.tree[outer].is(State::Floating));
        let covers_the_window = self.area(at).width() >= self.view().width() - MARGIN;
        node.is(State::Boxed)
            && is_over_the_page
            && self.is_a_filled_block(at)
            && !covers_the_window
            && self.area(at).left > 0.0
    }

    /// A popup in the middle of the window.
    pub(crate) fn is_centred_popup(&self, at: usize) -> bool {
        (self.area(at).centre().0 - self.view().centre().0).abs() <= MARGIN
            && self.controls_in(at) > 0
            && self.is_popup(at)
            && self.area(at).height() > 100.0
    }

    /// A popup as high as the window.
    pub(crate) fn is_drawer(&self, at: usize) -> bool {
        self.area(at).height() >= self.view().height() - 2.0 * MARGIN && self.is_popup(at)
    }

    /// A narrow popup that lists things to press.
    pub(crate) fn is_open_menu(&self, at: usize) -> bool {
        let is_choice =
            |inner: &usize| self.tree[*inner].is_pressable() && self.repeat(self.outermost_wrapper(*inner)).is_some();
        self.area(at).width() <= self.view().width() / 3.0
            && self.is_popup(at)
            && !self.is_drawer(at)
            && self.tree.below(at).filter(is_choice).nth(1).is_some()
    }
}
