//! Refs. Each names one element for good: none is ever used twice, and one whose element now stands for something else
//! is refused.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use yam_driver::{Ref, State, Tree};
use yam_matching::layout::records;

use crate::envelope::{Refusal, SNAPSHOT_AGAIN};

/// The number of the last ref. All sessions share it, so that a ref of one session means nothing in another.
static LAST: AtomicU64 = AtomicU64::new(0);
/// How many refs a session keeps. Past this, the older half is forgotten, and using one of those is refused.
const MOST_KEPT: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Element {
    pub handle: Ref,
    stamp: u64,
}

impl Element {
    /// Identifies the node by its handle, its name and the text of its row, because a list may reuse one element for
    /// another record.
    pub(super) fn at(tree: &Tree, index: usize) -> Self {
        let node = &tree[index];
        let mut stamp = DefaultHasher::new();
        // A card counts by its title and not its whole text, since it may be a form in which a message appears.
        let said = records::around(tree, index)
            .and_then(|record| if tree[record].is(State::Card) { tree.texts(record).next() } else { Some(record) });
        let without_clocks = |text: &str| {
            text.split(' ').filter(|word| !word.contains(':') || word.contains(char::is_alphabetic)).collect::<String>()
        };
        (node.is_control().then(|| node.label()), said.map(|at| without_clocks(&tree[at].text))).hash(&mut stamp);
        Self { handle: node.handle.unwrap_or_default(), stamp: stamp.finish() }
    }
}

#[derive(Default)]
pub(super) struct Refs {
    numbers: HashMap<Element, u64>,
    elements: HashMap<u64, Element>,
}

pub(super) fn stale(name: &str, why: &str) -> Refusal {
    Refusal::refused("STALE_REFERENCE", format!("{name} {why}; {SNAPSHOT_AGAIN}"))
}

impl Refs {
    pub(super) fn name(&mut self, element: Element) -> String {
        let number = *self.numbers.entry(element).or_insert_with(|| LAST.fetch_add(1, Ordering::Relaxed) + 1);
        self.elements.insert(number, element);
        if self.elements.len() > MOST_KEPT {
            let oldest = LAST.load(Ordering::Relaxed).saturating_sub(MOST_KEPT as u64 / 2);
            self.elements.retain(|number, _| *number > oldest);
            self.numbers.retain(|_, number| *number > oldest);
        }
        format!("e{number}")
    }

    pub(super) fn element(&self, name: &str) -> Result<Element, Refusal> {
        let known = name.strip_prefix('e').and_then(|number| self.elements.get(&number.parse().ok()?));
        known.copied().ok_or_else(|| stale(name, "is not from a snapshot of this session"))
    }
}
