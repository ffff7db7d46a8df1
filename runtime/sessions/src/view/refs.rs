//! Refs. Each names one element for good: none is ever used twice, and one whose element now stands for something else
//! is refused.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use yam_driver::{Ref, State, Tree};
use yam_formats::shortened;
use yam_matching::layout::records;

use crate::answer::{Answer, Refusal};

/// The number of the last ref. All sessions share it, so that a ref of one session means nothing in another.
static LAST: AtomicU64 = AtomicU64::new(0);
/// How many refs a session keeps. Past this, the older half is forgotten, and using one of those is refused.
const MOST_KEPT: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub handle: Ref,
    stamp: u64,
}

impl Element {
    /// Identifies the node by its handle, its name and the text of its row, because a list may reuse one element for
    /// another record.
    pub(crate) fn at(tree: &Tree, index: usize) -> Self {
        let node = &tree[index];
        let mut stamp = DefaultHasher::new();
        // A card counts by its title and not its whole text, since it may be a form in which a message appears.
        let said = records::around(tree, index)
            .and_then(|record| if tree[record].is(State::Card) { tree.texts(record).next() } else { Some(record) });
        let without_clocks = |text: &str| {
            text.split(' ').filter(|word| !word.contains(':') || word.contains(char::is_alphabetic)).collect::<String>()
        };
        (
            (node.is_control() || node.is(State::Listens) && tree.is_leaf(index)).then(|| node.label()),
            said.map(|at| without_clocks(&tree[at].text)),
        )
            .hash(&mut stamp);
        Self { handle: node.handle.unwrap_or_default(), stamp: stamp.finish() }
    }
}

/// What a ref stands for.
#[derive(Clone)]
pub(crate) struct Known {
    pub element: Element,
    /// The frames that it is in, outermost first.
    pub frames: Arc<[Ref]>,
}

#[derive(Default)]
pub(crate) struct Refs {
    numbers: HashMap<Element, u64>,
    elements: HashMap<u64, Known>,
}

impl Refs {
    /// The number of the element's ref.
    pub(crate) fn number(&mut self, element: Element, frames: &Arc<[Ref]>) -> u64 {
        let number = *self.numbers.entry(element).or_insert_with(|| LAST.fetch_add(1, Ordering::Relaxed) + 1);
        self.elements.insert(number, Known { element, frames: frames.clone() });
        if self.elements.len() > MOST_KEPT {
            let oldest = LAST.load(Ordering::Relaxed).saturating_sub(MOST_KEPT as u64 / 2);
            self.elements.retain(|number, _| *number > oldest);
            self.numbers.retain(|_, number| *number > oldest);
        }
        number
    }

    /// A ref is taken as `e12`, and also as snapshots, pictures and other tools spell it: `[ref=e12]`, `12`, `@e12`.
    pub(crate) fn find(&self, name: &str) -> Answer<Known> {
        let bare = name.trim_matches(['[', ']', '@', ' ']).trim_start_matches("ref=").trim_start_matches('e');
        match bare.parse() {
            Ok(number) => self
                .elements
                .get(&number)
                .cloned()
                .ok_or_else(|| Refusal::stale(name, "is not from a snapshot of this session")),
            Err(_) => Err(Refusal::stale(&shortened(name, 60), "is not a ref such as e12, and there are no selectors")),
        }
    }
}
