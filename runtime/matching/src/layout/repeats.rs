//! Finds what repeats: rows, cards, comments and chips, whether or not their markup says so.

use yam_driver::State;

use super::records::is_record;
use super::structure::{Layout, Repeat};

/// How far apart two siblings may be and still be compared. Separators and headings may stand between records.
const REACH: usize = 3;
/// How many of a node's first descendants make up its build.
const MOST_PARTS: usize = 40;

impl Layout<'_> {
    pub(crate) fn repeat(&self, at: usize) -> Option<Repeat> {
        self.repeats.get_or_init(|| self.find_repeats())[at]
    }

    /// By its role, or by its likeness to its siblings.
    pub(crate) fn is_record(&self, at: usize) -> bool {
        is_record(&self.tree[at]) || self.repeat(at).is_some_and(|repeat| repeat.is_record)
    }

    /// The records that the node is or is in, innermost first.
    pub(crate) fn records_around(&self, at: usize) -> impl Iterator<Item = usize> {
        self.outward(at).filter(|outer| self.is_record(*outer))
    }

    /// As the columns of a row do, and rows never.
    pub(crate) fn stands_beside_its_like(&self, at: usize) -> bool {
        let mut next_to_it = self.tree.siblings_before(at).take(REACH).chain(self.tree.siblings_after(at).take(REACH));
        next_to_it.any(|other| self.repeat(other).is_some() && self.area(other).shares_a_line(self.area(at)))
    }

    /// The node and the siblings that are like it.
    pub(crate) fn family(&self, at: usize) -> Vec<usize> {
        let family = self.repeat(at).map(|repeat| repeat.family);
        let role = &self.tree[at].role;
        let is_kin = |other: &usize| {
            *other == at
                || (is_record(&self.tree[at]) && self.tree[*other].role == *role)
                || (family.is_some() && self.repeat(*other).map(|repeat| repeat.family) == family)
        };
        self.tree[at].parent.map_or(vec![at], |parent| self.tree.children(parent).filter(is_kin).collect())
    }

    /// Parents come before their children, so a child knows whether it is in a row.
    fn find_repeats(&self) -> Vec<Option<Repeat>> {
        let mut found: Vec<Option<Repeat>> = vec![None; self.tree.nodes.len()];
        for parent in 0..self.tree.nodes.len() {
            let has_content = |at: &usize| self.tree[*at].handle.is_some() && self.content_in(*at) > 0;
            let children: Vec<usize> = self.tree.children(parent).filter(has_content).collect();
            for (place, child) in children.iter().enumerate().skip(1) {
                let mut earlier = children[place.saturating_sub(REACH)..place].iter().rev();
                let Some(like) = earlier.find(|other| self.are_alike(**other, *child)) else { continue };
                let family = found[*like].map_or(*like, |repeat| repeat.family);
                let are_cells = self.area(*like).shares_a_line(self.area(*child)) && self.is_in_a_row(parent, &found);
                for member in [*like, *child] {
                    let is_record =
                        self.content_in(member) > 1 && !are_cells && !self.tree[member].role.ends_with("cell");
                    found[member] = Some(Repeat { family, is_record });
                }
            }
        }
        found
    }

    fn content_in(&self, at: usize) -> usize {
        let own = u32::from(self.tree[at].is_control());
        let pictures =
            self.tree.below(at).take(MOST_PARTS).filter(|inner| self.tree[*inner].is(State::Clickable)).count();
        (self.texts_in(at).len() + self.controls_in(at).saturating_sub(own) as usize + pictures).max(own as usize)
    }

    /// Whether the node is a row, or all that a row holds. Rows stand one below the other, and are far wider than high.
    fn is_in_a_row(&self, at: usize, found: &[Option<Repeat>]) -> bool {
        let mut wrappers = self.outward(at).take_while(|outer| self.texts_in(*outer).len() == self.texts_in(at).len());
        wrappers.any(|outer| {
            let area = self.area(outer);
            self.tree[outer].role == "row" || (found[outer].is_some() && area.width() > 6.0 * area.height())
        })
    }

    /// They are built alike, and lined up.
    fn are_alike(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.tree[a], &self.tree[b]);
        if first.tag != second.tag || first.role != second.role || (self.inputs_in(a) == 0) != (self.inputs_in(b) == 0)
        {
            return false;
        }
        let classes = |at: usize| self.tree[at].attr("class").split_whitespace();
        let share_a_class = classes(a).any(|class| classes(b).any(|other| other == class));
        let have_no_class = classes(a).chain(classes(b)).next().is_none();
        let (one, other) = (self.build(a), self.build(b));
        let shared = one.iter().filter(|part| other.contains(part)).count();
        let most = one.len().max(other.len());
        // Without a class to go by, more of the build has to agree.
        let is_built_alike = if share_a_class { 2 * shared >= most } else { 4 * shared >= 3 * most };
        let have_one_size = (self.area(a).width() - self.area(b).width()).abs() < 2.0
            || (self.area(a).height() - self.area(b).height()).abs() < 2.0;
        is_built_alike && (share_a_class || have_no_class || have_one_size)
    }

    /// The different kinds of node that it starts with, each with the tag of its parent.
    fn build(&self, at: usize) -> Vec<(&str, &str, u32)> {
        let tree = self.tree;
        let part = |inner: usize| {
            let parent = tree[inner].parent.map_or("", |parent| tree[parent].tag.as_str());
            (tree[inner].tag.as_str(), parent, tree[inner].size as u32)
        };
        let mut parts: Vec<_> = tree.subtree(at).take(MOST_PARTS).map(part).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }
}
