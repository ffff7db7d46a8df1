//! Writes rows as text, within a budget, and gives each its ref.

use yam_driver::{Ref, Tree};
use yam_executor::Secrets;
use yam_formats::counted;

use super::{Document, Element, Narrowing, Refs, Row, View};

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub rows: usize,
    pub bytes: usize,
}

impl Budget {
    pub(crate) const USUAL: Self = Self { rows: usize::MAX, bytes: 14_000 };

    /// However many rows are asked for, the text has a limit.
    pub(crate) fn of_rows(rows: usize) -> Self {
        Self { rows, bytes: 400_000 }
    }
}

pub(crate) struct Written {
    pub text: String,
    /// The ref of each row that was written.
    pub refs: Vec<Option<String>>,
    pub is_truncated: bool,
}

impl Refs {
    /// The options of a native list get no refs, because they are chosen by their text.
    pub(crate) fn number_of(&mut self, row: &Row) -> Option<u64> {
        let has_one = row.node().handle.is_some() && row.node().tag != "option";
        has_one.then(|| self.number(Element::at(&row.document.tree, row.item.node), &row.document.frames))
    }

    /// `left_out` counts the rows that are missing already.
    pub(crate) fn write(&mut self, rows: &[Row], left_out: usize, budget: Budget) -> Written {
        let mut text = String::new();
        let mut refs = Vec::new();
        for row in rows.iter().take(budget.rows) {
            if text.len() >= budget.bytes {
                break;
            }
            let name = self.number_of(row).map(|number| format!("e{number}"));
            let handle = name.as_ref().map(|name| format!(" [ref={name}]")).unwrap_or_default();
            text += &format!("{}{}{handle}\n", "  ".repeat(row.depth), row.line());
            refs.push(name);
        }
        let left_out = left_out + rows.len() - refs.len();
        if left_out > 0 {
            let more = counted(left_out, "more node");
            text +=
                &format!("(at least {more} left out; narrow the snapshot with `find` or `root`, or raise `maxNodes`)");
        }
        text.truncate(text.trim_end().len());
        Written { text, refs, is_truncated: left_out > 0 }
    }
}

/// One tree with refs, for a caller that has no session, such as a recording that asks which element is meant.
pub struct PageOutline {
    view: View,
    refs: Refs,
    secrets: Secrets,
}

impl PageOutline {
    pub fn new(tree: Tree, secrets: Secrets) -> Self {
        Self { view: View { documents: vec![Document { frames: [].into(), tree }] }, refs: Refs::default(), secrets }
    }

    /// As a snapshot: all of it, or only what has that text.
    pub fn text(&mut self, find: Option<&str>) -> String {
        let (rows, left_out) =
            self.view.rows(None, find.map_or(Narrowing::Usual, Narrowing::Matching), false, &self.secrets);
        self.refs.write(&rows, left_out, Budget::USUAL).text
    }

    /// As [`text`](Self::text), for a reader who has no use for refs.
    pub fn text_without_refs(&self) -> String {
        let (rows, left_out) = self.view.rows(None, Narrowing::Usual, false, &self.secrets);
        let lines = rows.iter().map(|row| format!("{}{}", "  ".repeat(row.depth), row.line()));
        let rest = (left_out > 0).then(|| format!("({} left out)", counted(left_out, "more line")));
        lines.chain(rest).collect::<Vec<_>>().join("\n")
    }

    pub fn ref_of(&mut self, node: usize) -> Option<String> {
        let document = self.view.documents.first()?;
        Some(format!("e{}", self.refs.number(Element::at(&document.tree, node), &document.frames)))
    }

    pub fn element(&self, name: &str) -> Option<Ref> {
        Some(self.refs.find(name).ok()?.element.handle)
    }
}
