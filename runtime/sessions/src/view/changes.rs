//! What differs between two views of one document.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use yam_driver::{Ref, Tree};
use yam_executor::Secrets;
use yam_matching::describe::lines;
use yam_matching::describe::outline::{self, Item};

use super::{Element, MOST_ITEMS_READ, Narrowing, Row, View};

/// An earlier view, as far as is needed to tell what is new.
pub(crate) struct Baseline {
    looks: HashSet<u64>,
    /// The lists of which it has read only the start. Nothing is known of their far ends.
    cut_short: HashSet<Option<Ref>>,
}

/// The focus moves with nearly every action, so that does not count as a change.
fn look_of(tree: &Tree, item: Item) -> u64 {
    let mut states = lines::states(&tree[item.node]);
    states.retain(|state| *state != "focused");
    let mut look = DefaultHasher::new();
    (Element::at(tree, item.node), lines::words(tree, item), states, &tree[item.node].hints).hash(&mut look);
    look.finish()
}

fn items_of(view: &View) -> impl Iterator<Item = (&Tree, Item)> {
    let trees = view.documents.iter().map(|document| &document.tree);
    trees.flat_map(|tree| outline::items(tree, 0..tree.nodes.len(), false).into_iter().map(move |item| (tree, item)))
}

impl Baseline {
    pub(crate) fn of(view: &View) -> Self {
        Self {
            looks: items_of(view).map(|(tree, item)| look_of(tree, item)).collect(),
            cut_short: view.nodes().filter(|node| node.omitted > 0).map(|node| node.handle).collect(),
        }
    }

    pub(super) fn lacks(&self, tree: &Tree, item: Item) -> bool {
        let is_far = |at: usize| {
            tree[at].nth as usize > MOST_ITEMS_READ
                && tree[at].parent.is_some_and(|list| self.cut_short.contains(&tree[list].handle))
        };
        ![item.node].into_iter().chain(tree.ancestors(item.node)).any(is_far)
            && !self.looks.contains(&look_of(tree, item))
    }
}

impl View {
    /// The outermost of this view's rows that a later view no longer has.
    pub(crate) fn rows_gone_in<'v>(&'v self, later: &View, secrets: &Secrets) -> Vec<Row<'v>> {
        let listed: HashSet<Ref> = items_of(later).filter_map(|(tree, item)| tree[item.node].handle).collect();
        let has_gone = |row: &Row| row.node().handle.is_some_and(|handle| !listed.contains(&handle));
        let mut gone_at = usize::MAX;
        let (mut rows, _) = self.rows(None, Narrowing::Usual, false, secrets);
        rows.retain(|row| {
            let is_inside_one = row.depth > gone_at;
            if !is_inside_one {
                gone_at = if has_gone(row) { row.depth } else { usize::MAX };
            }
            !is_inside_one && has_gone(row)
        });
        rows
    }
}
