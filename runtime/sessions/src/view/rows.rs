//! The rows of a view: one for each item of its outline, across frames.

use std::collections::HashMap;
use std::ops::Range;

use yam_driver::Tree;
use yam_executor::Secrets;
use yam_formats::{collapsed, shortened};
use yam_matching::Vocabulary;
use yam_matching::describe::outline::{self, Item};
use yam_matching::describe::{lines, narrowing};
use yam_matching::features::Page;

use super::{Baseline, Document, View};

pub(crate) struct Row<'v> {
    pub document: &'v Document,
    pub item: Item,
    /// How many rows it is listed under, those of the documents around it included.
    pub depth: usize,
    /// These are free of secrets.
    pub name: String,
    pub value: Option<String>,
    pub hints: Vec<String>,
}

/// Which rows are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Narrowing<'a> {
    All,
    /// All but the far ends of long lists.
    Usual,
    /// Those that have this text, with their records.
    Matching(&'a str),
    NewSince(&'a Baseline),
}

struct Lister<'a, 'v> {
    view: &'v View,
    narrowing: Narrowing<'a>,
    interactive_only: bool,
    secrets: &'a Secrets,
    left_out: usize,
}

impl View {
    /// The rows below `root`, or of the whole view, and how many the cutting of long lists has left out.
    pub(crate) fn rows<'v>(
        &'v self,
        root: Option<(&'v Document, usize)>,
        narrowing: Narrowing,
        interactive_only: bool,
        secrets: &Secrets,
    ) -> (Vec<Row<'v>>, usize) {
        let Some((document, node)) = root.or(self.documents.first().map(|document| (document, 0))) else {
            return (Vec::new(), 0);
        };
        let range = if root.is_some() { document.tree.subtree(node) } else { 0..document.tree.nodes.len() };
        let mut lister = Lister { view: self, narrowing, interactive_only, secrets, left_out: 0 };
        (lister.rows_of(document, range), lister.left_out)
    }
}

impl<'v> Lister<'_, 'v> {
    fn rows_of(&mut self, document: &'v Document, range: Range<usize>) -> Vec<Row<'v>> {
        let tree = &document.tree;
        let items = outline::items(tree, range, self.interactive_only);
        let mut in_frames: HashMap<usize, Vec<Row>> = HashMap::new();
        for item in items.iter().filter(|item| tree[item.node].tag == "iframe") {
            if let Some(inner) = tree[item.node].handle.and_then(|element| self.view.in_frame(element)) {
                in_frames.insert(item.node, self.rows_of(inner, 0..inner.tree.nodes.len()));
            }
        }
        let holds_rows = |index: usize| in_frames.get(&items[index].node).is_some_and(|rows| !rows.is_empty());
        let kept = match self.narrowing {
            Narrowing::All => vec![true; items.len()],
            Narrowing::Usual => narrowing::without_long_lists(tree, &items),
            Narrowing::Matching(text) => {
                let wanted = collapsed(text).to_lowercase();
                narrowing::around(
                    tree,
                    &items,
                    |index| holds_rows(index) || self.has_text(tree, items[index], &wanted),
                    true,
                )
            }
            Narrowing::NewSince(baseline) => {
                narrowing::around(tree, &items, |index| holds_rows(index) || baseline.lacks(tree, items[index]), false)
            }
        };
        if let Narrowing::Usual = self.narrowing {
            self.left_out += kept.iter().filter(|is_kept| !**is_kept).count();
            self.left_out += tree.nodes.iter().map(|node| node.omitted as usize).sum::<usize>();
        }
        let page = Page::new(tree, Vocabulary::built_in());
        let mut rows = Vec::new();
        for (item, _) in items.iter().zip(kept).filter(|(_, is_kept)| *is_kept) {
            let (name, value) = self.words(tree, *item);
            let hints = lines::hints(&page, *item, &name, &|text| self.secrets.text(text));
            rows.push(Row { document, item: *item, depth: item.depth, name, value, hints });
            let inner = in_frames.remove(&item.node).into_iter().flatten();
            rows.extend(inner.map(|row| Row { depth: row.depth + item.depth + 1, ..row }));
        }
        rows
    }

    fn words(&self, tree: &Tree, item: Item) -> (String, Option<String>) {
        let (name, value) = lines::words(tree, item);
        (self.secrets.text(&name), value.map(|value| self.secrets.text(&value)))
    }

    /// The search runs on the redacted text. Otherwise repeated searches could spell out a secret letter by letter.
    fn has_text(&self, tree: &Tree, item: Item, wanted: &str) -> bool {
        let (name, value) = self.words(tree, item);
        let row =
            if self.interactive_only { tree.ancestors(item.node).find(|at| tree[*at].role == "row") } else { None };
        let of_row = row.map(|row| self.secrets.text(&tree[row].text));
        [Some(name), value, of_row].into_iter().flatten().any(|text| text.to_lowercase().contains(wanted))
    }
}

impl Row<'_> {
    pub(crate) fn node(&self) -> &yam_driver::Node {
        &self.document.tree[self.item.node]
    }

    pub(crate) fn role(&self) -> &str {
        self.item.role(&self.document.tree)
    }

    /// Its role and the start of what it says.
    pub(crate) fn mention(&self) -> String {
        lines::line(self.role(), &shortened(&self.name, 40), None, &[]).split_off("- ".len())
    }

    /// Without its indent and its ref.
    pub(crate) fn line(&self) -> String {
        let states = lines::states(self.node()).into_iter().map(str::to_owned);
        lines::line(
            self.role(),
            &self.name,
            self.value.as_deref(),
            &states.chain(self.hints.clone()).collect::<Vec<_>>(),
        )
    }
}
