//! What a table or a list holds, as a person would count it: rows of data, a list's own items, a column's cells.

use std::collections::{HashMap, HashSet};

use yam_driver::{Ref, State, Tree};
use yam_formats::collapsed;

use super::structure::Layout;

const ITEM_ROLES: [&str; 6] = ["listitem", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem"];
const LIST_ROLES: [&str; 4] = ["list", "listbox", "menu", "tree"];
const TABLE_ROLES: [&str; 4] = ["table", "grid", "treegrid", "rowgroup"];

/// What a sentence calls the things in a container.
#[derive(Clone, Copy, PartialEq)]
pub enum Called {
    Rows,
    Items,
    Cards,
}

/// Why a container has no such column.
#[derive(Debug, PartialEq)]
pub enum NoColumn {
    /// With the headings that it has.
    Missing(Vec<String>),
    Several,
    /// Some row has no cell under the heading.
    Ragged,
}

/// The rows, items or cards in the container. `None` if it has text, but nothing shows what would count as one.
pub fn records_in(tree: &Tree, container: usize, called: Called) -> Option<Vec<usize>> {
    let layout = Layout::new(tree);
    let has = |roles: &[&str]| tree.subtree(container).any(|at| roles.contains(&tree[at].role.as_str()));
    let rows = || has(&TABLE_ROLES).then(|| each_row_once(tree, layout.data_rows(container)));
    let items = || {
        let items = layout.outermost(container, |at| ITEM_ROLES.contains(&tree[at].role.as_str()));
        // A list inside a row or a card is not what the container is a list of.
        let is_own =
            |at: &usize| !tree.ancestors(*at).take_while(|outer| *outer != container).any(|it| layout.is_record(it));
        (has(&LIST_ROLES) && items.iter().all(is_own)).then_some(items)
    };
    let marked = match called {
        Called::Rows => rows().or_else(items),
        Called::Items => items().or_else(rows),
        Called::Cards => None,
    };
    marked.or_else(|| layout.drawn_records(container, called))
}

/// Keeps one part of a row that is drawn in several.
pub fn each_row_once(tree: &Tree, mut parts: Vec<usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    parts.retain(|part| tree[*part].row.is_none_or(|row| seen.insert(row)));
    parts
}

/// The cells under the heading of that name, from the top.
pub fn column_in(tree: &Tree, container: usize, name: &str) -> Result<Vec<usize>, NoColumn> {
    let layout = Layout::new(tree);
    let rows = records_in(tree, container, Called::Rows).unwrap_or_default();
    let mut headings = layout.outermost(container, |at| layout.is_marked_heading(at));
    if let (true, Some(row)) = (headings.is_empty(), rows.first()) {
        headings = layout.headings_over(*row).to_vec();
    }
    let heading = named(tree, &headings, name)?;
    let table = layout.table_of(heading, &rows);
    let own_rows = rows.iter().copied().filter(|row| layout.holds(table, *row));
    let mut parts: HashMap<Ref, Vec<usize>> = HashMap::new();
    for part in tree.below(container) {
        if let Some(row) = tree[part].row {
            parts.entry(row).or_default().push(part);
        }
    }
    let cell_in = |row: usize| match tree[row].row.and_then(|row| parts.get(&row)) {
        Some(parts) => parts.iter().find_map(|part| layout.cell_under(heading, *part)),
        None => layout.cell_under(heading, row),
    };
    own_rows.map(|row| cell_in(row).ok_or(NoColumn::Ragged)).collect()
}

fn named(tree: &Tree, headings: &[usize], name: &str) -> Result<usize, NoColumn> {
    let plain = |text: &str| collapsed(text).trim_matches(|sign: char| !sign.is_alphanumeric()).to_lowercase();
    let name = plain(name);
    let is_whole = |at: &usize| plain(&tree.whole_text(*at)) == name || plain(&tree[*at].name) == name;
    // A heading often has a hidden word on its order beside its name.
    let has_it_as_a_part = |at: &usize| tree.texts(*at).next().is_some_and(|first| plain(&tree[first].text) == name);
    let whole: Vec<usize> = headings.iter().copied().filter(is_whole).collect();
    let found = if whole.is_empty() { headings.iter().copied().filter(has_it_as_a_part).collect() } else { whole };
    match found[..] {
        [only] => Ok(only),
        [] => {
            Err(NoColumn::Missing(headings.iter().map(|at| tree.whole_text(*at)).filter(|it| !it.is_empty()).collect()))
        }
        _ => Err(NoColumn::Several),
    }
}

impl Layout<'_> {
    /// The visible nodes in the container that are wanted, without any that is inside another.
    fn outermost(&self, container: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for at in self.tree.below(container) {
            let is_inside_the_last = found.last().is_some_and(|last| self.holds(*last, at));
            if !is_inside_the_last && self.tree[at].is_visible() && is_wanted(at) {
                found.push(at);
            }
        }
        found
    }

    fn cells_of(&self, row: usize) -> Vec<usize> {
        let is_cell = |at: usize| self.tree[at].role.ends_with("cell") || self.tree[at].role.ends_with("header");
        match self.tree[row].role.as_str() {
            "row" => self.outermost(row, is_cell),
            _ => self.tree.children(self.holder_of_cells(row)).collect(),
        }
    }

    /// Leaves out headings and totals, and a row that is one wide cell, as "No results" is.
    fn data_rows(&self, container: usize) -> Vec<usize> {
        let tree = self.tree;
        let all = self.outermost(container, |at| tree[at].role == "row");
        let has_columns = all.iter().any(|row| self.cells_of(*row).len() > 1);
        let is_data = |row: &usize| {
            let cells = self.cells_of(*row);
            let is_apart = tree[*row].parent.is_some_and(|group| matches!(tree[group].tag.as_str(), "thead" | "tfoot"));
            let is_heading = cells.iter().any(|cell| tree[*cell].role == "columnheader")
                && cells.iter().all(|cell| tree[*cell].role == "columnheader" || self.texts_in(*cell).is_empty());
            !is_apart && !is_heading && self.area(*row).height() > 1.0 && (cells.len() > 1 || !has_columns)
        };
        let mut rows: Vec<usize> = all.iter().copied().filter(is_data).collect();
        // A grid that reuses its rows keeps them in any order.
        if rows.iter().all(|row| tree[*row].tag != "tr") {
            rows.sort_by(|a, b| self.area(*a).top.total_cmp(&self.area(*b).top));
        }
        rows
    }

    /// The one family of alike blocks that the container is made of.
    fn drawn_records(&self, container: usize, called: Called) -> Option<Vec<usize>> {
        let tree = self.tree;
        let is_marked = |at: usize| tree[at].is(State::Card) || tree[at].role == "article";
        let shares_its_class = |at: usize| {
            let class = tree[at].attr("class");
            !class.is_empty() && self.family(at).iter().all(|other| tree[*other].attr("class") == class)
        };
        let is_block =
            |at: usize| is_marked(at) || self.repeat(at).is_some_and(|it| it.is_record || shares_its_class(at));
        let mut blocks = self.outermost(container, is_block);
        let headings = blocks.last().map(|last| self.headings_over(*last)).unwrap_or_default();
        let line = headings.first().and_then(|heading| tree[*heading].parent);
        blocks.retain(|block| line.is_none_or(|line| !self.holds(*block, line) && !self.holds(line, *block)));
        let Some(first) = blocks.first() else { return self.texts_in(container).is_empty().then(Vec::new) };
        let family = self.family(*first);
        let is_one_family = blocks.iter().all(|block| family.contains(block) || is_marked(*block));
        // The cells of a table's only row are alike too.
        let are_side_by_side = blocks.windows(2).any(|pair| self.area(pair[0]).shares_a_line(self.area(pair[1])));
        (is_one_family && !(called == Called::Rows && are_side_by_side)).then_some(blocks)
    }

    /// The nearest element around the heading that has any of the rows.
    fn table_of(&self, heading: usize, rows: &[usize]) -> usize {
        let has_rows = |outer: &usize| rows.iter().any(|row| self.holds(*outer, *row));
        let is_whole = |outer: &usize| {
            self.tree[*outer].tag == "table" && self.tree.children(*outer).any(|it| self.tree[it].tag == "tbody")
        };
        self.outward(heading).find(|outer| has_rows(outer) || is_whole(outer)).unwrap_or(heading)
    }

    fn cell_under(&self, heading: usize, row: usize) -> Option<usize> {
        let over = self.area(heading);
        let overlap = |cell: &usize| self.area(*cell).right.min(over.right) - self.area(*cell).left.max(over.left);
        let widest = self.cells_of(row).into_iter().max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
        widest.filter(|cell| self.area(*cell).shares_a_column(over))
    }
}
