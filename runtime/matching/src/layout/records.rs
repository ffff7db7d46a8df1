//! Rows, items and cards: the parts of a page that repeat, each for another record.

use yam_driver::{Node, State, Tree};
use yam_formats::bindings::Container;

use crate::vocabulary::words;

/// A table with no headings is not read to its end for each of its cells.
const MOST_ROWS_TO_HEADINGS: usize = 5;

/// By its role. A [`State::Card`] is one by its shape.
pub fn is_record(node: &Node) -> bool {
    matches!(node.role.as_str(), "row" | "listitem" | "article" | "treeitem")
}

/// The row, item or card that the node is, or is in.
pub fn around(tree: &Tree, index: usize) -> Option<usize> {
    [index].into_iter().chain(tree.ancestors(index)).find(|at| is_record(&tree[*at]) || tree[*at].is(State::Card))
}

/// The texts that a row is known by, likeliest first: those that no other row of its kind has.
pub(crate) fn distinguishing_texts(tree: &Tree, record: usize) -> impl Iterator<Item = &str> {
    let is_only_here = move |text: &&str| {
        let around = tree[record].parent.map_or(0..0, |parent| tree.below(parent));
        around.filter(|at| !tree.subtree(record).contains(at)).all(|at| tree[at].text != *text)
    };
    let texts = tree.texts(record).map(|at| tree[at].text.as_str()).filter(|text| text.len() <= 60).take(12);
    let (worded, numeric): (Vec<_>, Vec<_>) = texts.partition(|text| !words::gist(&words::of(text)).is_empty());
    worded.into_iter().chain(numeric).filter(|text| text.contains(char::is_alphanumeric)).filter(is_only_here)
}

/// The cells of the row that the node is or is in, each after its column's heading. None where that is not plain.
fn headed_cells(tree: &Tree, index: usize) -> Vec<(&str, usize)> {
    let cells = |row: usize| cells(tree, row);
    let heading_row = |table: usize| {
        let mut first_rows = tree.below(table).filter(|at| tree[*at].role == "row").take(MOST_ROWS_TO_HEADINGS);
        first_rows.find(|row| cells(*row).any(|cell| tree[cell].role == "columnheader"))
    };
    let row = [index].into_iter().chain(tree.ancestors(index)).find(|at| tree[*at].role == "row");
    let table = row.and_then(|row| {
        tree.ancestors(row).find(|at| matches!(tree[*at].role.as_str(), "table" | "grid" | "treegrid"))
    });
    let rows = row.zip(table.and_then(heading_row));
    let rows = rows.filter(|(row, head)| cells(*row).count() == cells(*head).count());
    rows.into_iter().flat_map(|(row, head)| cells(head).map(|at| tree[at].text.as_str()).zip(cells(row))).collect()
}

/// The heading of the cell's column.
pub(crate) fn heading_over(tree: &Tree, cell: usize) -> Option<&str> {
    headed_cells(tree, cell).into_iter().find(|(heading, at)| *at == cell && !heading.is_empty()).map(|it| it.0)
}

pub(crate) fn says(tree: &Tree, cell: usize, text: &str) -> bool {
    words::find_whole(&tree.whole_text(cell), text).is_some()
}

fn cells(tree: &Tree, row: usize) -> impl Iterator<Item = usize> {
    tree.children(row).filter(|at| tree[*at].is_element())
}

fn headings(tree: &Tree, record: usize) -> impl Iterator<Item = usize> {
    tree.subtree(record).filter(|at| tree[*at].role == "heading")
}

/// Notes which part of the record holds the container's text. Carol's row is not the one that names her as someone's
/// manager.
pub(crate) fn note_naming_part(tree: &Tree, record: usize, container: &mut Container) {
    let Some(text) = &container.containing else { return };
    if tree[record].role != "row" {
        container.headed = headings(tree, record).any(|heading| says(tree, heading, text));
        return;
    }
    let saying = cells(tree, record).enumerate().filter(|(_, cell)| says(tree, *cell, text));
    let Some((place, cell)) = saying.min_by_key(|(_, cell)| tree[*cell].text != *text) else { return };
    container.column = heading_over(tree, cell).map(str::to_owned);
    container.cell = container.column.is_none().then(|| [place + 1, cells(tree, record).count()]);
}

/// Whether the record around the node has the text where it had it. It also holds where there is no such part now.
pub(crate) fn is_in_naming_part(tree: &Tree, index: usize, container: &Container) -> bool {
    let (Some(text), Some(record)) = (&container.containing, around(tree, index)) else { return true };
    let parts: Vec<usize> = match (&container.column, container.cell) {
        (Some(column), _) => {
            headed_cells(tree, index).into_iter().filter(|(heading, _)| heading == column).map(|it| it.1).collect()
        }
        (_, Some([place, count])) if tree[record].role == "row" && cells(tree, record).count() == count => {
            cells(tree, record).skip(place.saturating_sub(1)).take(1).collect()
        }
        _ => headings(tree, record).filter(|_| container.headed).collect(),
    };
    parts.is_empty() || parts.into_iter().any(|part| says(tree, part, text))
}
