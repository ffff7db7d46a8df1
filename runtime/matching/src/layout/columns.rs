//! Finds a cell's column by where it is drawn. That covers spans, grouped headings, and grids made of `div`s.

use std::rc::Rc;

use super::structure::Layout;
use crate::vocabulary::words;

/// How many levels up a table's headings are looked for. Libraries keep a fixed header in a table of its own.
const MOST_LEVELS: usize = 7;
const WIDEST_SCROLL_BAR: f64 = 24.0;

impl Layout<'_> {
    /// The row that the node is in, if that stands under headings.
    pub(crate) fn row_around(&self, at: usize) -> Option<usize> {
        let by_role = self.outward(at).find(|outer| self.tree[*outer].role == "row");
        by_role.or_else(|| self.records_around(at).find(|record| !self.headings_over(*record).is_empty()))
    }

    /// The headings of the node's column, from the top. A cell that spans two columns has those of both.
    pub(crate) fn column_headings(&self, at: usize) -> Vec<usize> {
        let Some(row) = self.row_around(at).filter(|row| *row != at) else { return Vec::new() };
        let Some(cell) = self.cell_around(at, row) else { return Vec::new() };
        let is_over =
            |heading: &usize| !self.holds(row, *heading) && self.area(*heading).shares_a_column(self.area(cell));
        let headings = self.headings_over(row);
        // A row that lacks a cell has the later ones under the wrong headings.
        let end = self.tree.children(row).last().map_or(f64::MAX, |last| self.area(last).right);
        let is_short = if self.tree[row].role == "row" {
            self.tree[row].tag == "tr"
                && headings.iter().any(|heading| self.area(*heading).right > end + WIDEST_SCROLL_BAR)
        } else {
            self.tree.children(self.holder_of_cells(row)).count() < headings.len()
        };
        if is_short { Vec::new() } else { headings.iter().copied().filter(is_over).collect() }
    }

    /// By its role, or by standing in a row under headings.
    pub(crate) fn is_cell(&self, at: usize) -> bool {
        matches!(self.tree[at].role.as_str(), "cell" | "gridcell" | "rowheader")
            || self
                .row_around(at)
                .is_some_and(|row| self.tree[row].role != "row" && self.cell_around(at, row) == Some(at))
    }

    /// By its role, or as a plain cell in a table's head.
    pub(crate) fn is_marked_heading(&self, at: usize) -> bool {
        let is_in_the_head = || self.tree.ancestors(at).nth(1).is_some_and(|group| self.tree[group].tag == "thead");
        self.tree[at].role == "columnheader"
            || (self.tree[at].tag == "td" && self.inputs_in(at) == 0 && is_in_the_head())
    }

    pub(crate) fn is_column_heading(&self, at: usize) -> bool {
        if self.is_marked_heading(at) {
            return true;
        }
        let Some(parent) = self.tree[at].parent else { return false };
        let below = self.outward(parent).take(3).filter_map(|outer| self.tree.siblings_after(outer).next());
        let mut first_rows = below.flat_map(|next| self.tree.subtree(next).take(MOST_LEVELS));
        first_rows
            .any(|row| self.tree[row].role != "row" && self.is_record(row) && self.headings_over(row).contains(&at))
    }

    /// A table's heading row is not its first row.
    pub(crate) fn is_heading_row(&self, at: usize) -> bool {
        self.tree.children(at).any(|cell| self.is_column_heading(cell))
    }

    fn cell_around(&self, at: usize, row: usize) -> Option<usize> {
        let mut inside = self.outward(at).take_while(|outer| *outer != row);
        if self.tree[row].role == "row" {
            let is_cell =
                |outer: &usize| self.tree[*outer].role.ends_with("cell") || self.tree[*outer].role == "rowheader";
            return inside.find(is_cell);
        }
        let holder = self.holder_of_cells(row);
        inside.find(|outer| self.tree[*outer].parent == Some(holder))
    }

    /// The row itself, or the one wrapper inside it.
    pub(super) fn holder_of_cells(&self, row: usize) -> usize {
        let mut children = self.tree.children(row);
        match (children.next(), children.next()) {
            (Some(only), None) if !self.tree.is_leaf(only) => self.holder_of_cells(only),
            _ => row,
        }
    }

    pub(super) fn headings_over(&self, row: usize) -> Rc<[usize]> {
        let Some(parent) = self.tree[row].parent else { return Rc::default() };
        if let Some(known) = self.headings.borrow().get(&parent) {
            return known.clone();
        }
        let found: Rc<[usize]> =
            if self.tree[row].role == "row" { self.marked_headings(row) } else { self.drawn_headings(row) }.into();
        self.headings.borrow_mut().insert(parent, found.clone());
        found
    }

    /// Those in the nearest ancestor that has any, unless another table's rows stand between.
    fn marked_headings(&self, row: usize) -> Vec<usize> {
        let tree = self.tree;
        let mut start = row;
        for outer in tree.ancestors(row).take(MOST_LEVELS) {
            let is_own_table = matches!(tree[outer].role.as_str(), "table" | "grid" | "treegrid" | "rowgroup");
            let mut before = outer..start;
            let headings: Vec<usize> = before.clone().filter(|at| self.is_marked_heading(*at)).collect();
            if let Some(last) = headings.last() {
                let touches = self.area(*last).gap_down(self.area(start)) < self.area(*last).height();
                return if is_own_table || touches { headings } else { Vec::new() };
            }
            if !is_own_table && before.any(|at| tree[at].role == "cell" && self.area(at).is_above(self.area(start))) {
                break;
            }
            start = outer;
        }
        Vec::new()
    }

    fn is_called_a_head(&self, line: usize) -> bool {
        let mut classes = self.tree[line].attr("class").split_whitespace().map(words::of_identifier);
        classes.any(|class| class.last().is_some_and(|last| last == "head" || last == "header"))
    }

    /// The line of short texts right above the first row, if each stands over a cell. It may be built like the rows.
    fn drawn_headings(&self, row: usize) -> Vec<usize> {
        let family = self.family(row);
        let Some(last) = family.last() else { return Vec::new() };
        let cells: Vec<usize> = self.tree.children(self.holder_of_cells(*last)).collect();
        let before =
            self.outward(family[0]).take(MOST_LEVELS).filter_map(|outer| self.tree.siblings_before(outer).next());
        let stands_out = |first: &usize| {
            let pairs = self.texts_in(*first).iter().zip(self.texts_in(*last));
            let is_set_otherwise = pairs.filter(|(own, other)| !self.look_alike(**own, **other)).count() > 1;
            first != last && (self.is_called_a_head(*first) || self.controls_in(*first) == 0 && is_set_otherwise)
        };
        for line in before
            .into_iter()
            .filter(|before| !family.contains(before))
            .chain(family.first().copied().filter(stands_out))
        {
            let mut headings: Vec<usize> = self.tree.children(self.holder_of_cells(line)).collect();
            // A filler may take up the rest of the line.
            while headings.len() > cells.len() && headings.last().is_some_and(|it| self.texts_in(*it).is_empty()) {
                headings.pop();
            }
            let is_over_a_cell = |(heading, cell): (&usize, &usize)| {
                let (heading_area, cell_area) = (self.area(*heading), self.area(*cell));
                heading_area.is_above(cell_area)
                    && heading_area.shares_a_column(cell_area)
                    && self.texts_in(*heading).len() <= 2
            };
            let is_one_line = headings.windows(2).all(|pair| self.area(pair[0]).is_left_of(self.area(pair[1])));
            if cells.len() > 2
                && is_one_line
                && headings.len() == cells.len()
                && headings.iter().zip(&cells).all(is_over_a_cell)
            {
                return headings;
            }
        }
        Vec::new()
    }
}
