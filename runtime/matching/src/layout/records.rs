//! Rows, items and cards as their markup gives them, and the texts that they hold. Replay goes by these rules, so the
//! page script has a copy of them.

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

pub(crate) fn says(tree: &Tree, cell: usize, text: &str) -> bool {
    words::find_whole(&tree.whole_text(cell), text).is_some()
}

/// How closely a node holds a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Closeness {
    AmongWordsInAnotherCase,
    AmongWords,
    WholeInAnotherCase,
    /// Some part of it says this and no more.
    Whole,
}

/// With the text as the page spells it. A value may differ in case only where CSS changes that.
pub(crate) fn holding(tree: &Tree, index: usize, wanted: &str, is_value: bool) -> Option<(Closeness, String)> {
    let lower = wanted.to_lowercase();
    let closeness = |at: usize| {
        let node = &tree[at];
        let text = node.value.as_deref().filter(|_| node.is(State::Editable)).unwrap_or(&node.text);
        let may_differ_in_case = !is_value || node.is(State::Recased);
        let in_any_case =
            || words::find_whole(&text.to_lowercase(), &lower).and_then(|start| text.get(start..start + lower.len()));
        if text == wanted {
            Some((Closeness::Whole, text))
        } else if may_differ_in_case && text.to_lowercase() == lower {
            Some((Closeness::WholeInAnotherCase, text))
        } else if words::find_whole(text, wanted).is_some() {
            Some((Closeness::AmongWords, wanted))
        } else if may_differ_in_case {
            in_any_case().map(|spelt| (Closeness::AmongWordsInAnotherCase, spelt))
        } else {
            None
        }
    };
    let outside_lists =
        tree.subtree(index).filter(|at| *at == index || tree[*at].tag != "option" && tree[*at].tag != "select");
    let can_be_seen = |at: usize, spelt: &str| {
        let hides_some = tree.subtree(at).any(|inner| tree.is_leaf(inner) && tree[inner].hides_its_text());
        !hides_some || tree.whole_text(at).contains(spelt)
    };
    let held = outside_lists.filter_map(|at| closeness(at).filter(|(_, spelt)| can_be_seen(at, spelt)));
    let (closeness, spelt) = held.max_by_key(|(closeness, _)| *closeness)?;
    Some((closeness, if is_value { wanted.to_owned() } else { spelt.to_owned() }))
}

/// Of these nodes, the innermost that hold the text most closely, each with the text as the page spells it.
pub(crate) fn holders(
    tree: &Tree,
    nodes: impl Iterator<Item = usize>,
    wanted: &str,
    is_value: bool,
) -> Vec<(usize, String)> {
    let held: Vec<_> = nodes.filter_map(|node| Some((node, holding(tree, node, wanted, is_value)?))).collect();
    let best = held.iter().map(|(_, (closeness, _))| *closeness).max();
    let closest: Vec<_> = held.into_iter().filter(|(_, (closeness, _))| Some(*closeness) == best).collect();
    let is_innermost =
        |at: &usize| closest.get(at + 1).is_none_or(|(next, _)| !tree.below(closest[*at].0).contains(next));
    (0..closest.len()).filter(is_innermost).map(|at| (closest[at].0, closest[at].1.1.clone())).collect()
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

/// The parts of a record that have to hold the container's text: those that did, or else the whole record.
pub(crate) fn naming_parts(tree: &Tree, record: usize, container: &Container) -> Vec<usize> {
    let parts: Vec<usize> = match (&container.column, container.cell) {
        (Some(column), _) => {
            headed_cells(tree, record).into_iter().filter(|(heading, _)| heading == column).map(|it| it.1).collect()
        }
        (_, Some([place, count])) if tree[record].role == "row" && cells(tree, record).count() == count => {
            cells(tree, record).skip(place.saturating_sub(1)).take(1).collect()
        }
        _ if container.headed => headings(tree, record).collect(),
        _ => Vec::new(),
    };
    if parts.is_empty() { vec![record] } else { parts }
}

/// Whether the record around the node has the text where it had it. It also holds where there is no such part now.
pub(crate) fn is_in_naming_part(tree: &Tree, index: usize, container: &Container) -> bool {
    let (Some(text), Some(record)) = (&container.containing, around(tree, index)) else { return true };
    naming_parts(tree, record, container).into_iter().any(|part| part == record || says(tree, part, text))
}
