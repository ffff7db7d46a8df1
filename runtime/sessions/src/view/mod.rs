//! The page at one moment, with its frames in place, and how that is written for a caller.

mod changes;
mod outline;
mod refs;
mod rows;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use yam_driver::{Fault, Ref, Screen, State, Tree};

pub(crate) use self::changes::Baseline;
pub use self::outline::PageOutline;
pub(crate) use self::outline::{Budget, Written};
pub(crate) use self::refs::{Element, Known, Refs};
pub(crate) use self::rows::{Narrowing, Row};

/// How many items of each long list a view reads, unless it must have all. Only the start of such a list is shown.
pub(crate) const MOST_ITEMS_READ: usize = 100;
const MOST_FRAMES: usize = 12;
const DEEPEST_FRAME: usize = 4;
/// How long the frames of a page may take to be read. An advertisement may never finish loading.
const TIME_FOR_FRAMES: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct View {
    /// The outermost comes first, and each frame after the document that holds it.
    pub documents: Vec<Document>,
}

pub(crate) struct Document {
    /// The elements of the frames that lead to it from the page.
    pub frames: Arc<[Ref]>,
    pub tree: Tree,
}

impl View {
    /// Reads the document that `frames` lead to, and maybe the frames in it.
    pub(crate) async fn read(
        screen: &mut dyn Screen,
        frames: &[Ref],
        most_alike: Option<usize>,
        with_inner_frames: bool,
    ) -> Result<Self, Fault> {
        let tree = screen.drawn_tree_in(frames, most_alike).await?;
        let mut view = Self { documents: vec![Document { frames: frames.into(), tree }] };
        if with_inner_frames {
            let _ = timeout(TIME_FOR_FRAMES, view.read_frames(screen, most_alike)).await;
        }
        Ok(view)
    }

    async fn read_frames(&mut self, screen: &mut dyn Screen, most_alike: Option<usize>) {
        let mut next = 0;
        while let Some(Document { frames, tree }) =
            self.documents.get(next).filter(|it| it.frames.len() < DEEPEST_FRAME)
        {
            let is_on_show = |node: &&yam_driver::Node| {
                node.tag == "iframe" && !node.is(State::Behind) && node.rect[2].min(node.rect[3]) > 4.0
            };
            let elements = tree.nodes.iter().filter(is_on_show).filter_map(|node| node.handle);
            let paths: Vec<Arc<[Ref]>> =
                elements.map(|element| frames.iter().copied().chain([element]).collect()).collect();
            for frames in paths.into_iter().take((MOST_FRAMES + 1).saturating_sub(self.documents.len())) {
                if let Ok(Ok(tree)) = timeout(TIME_FOR_FRAMES / 4, screen.drawn_tree_in(&frames, most_alike)).await {
                    self.documents.push(Document { frames, tree });
                }
            }
            next += 1;
        }
    }

    pub(crate) fn url(&self) -> &str {
        self.documents.first().map_or("", |document| &document.tree.url)
    }

    /// Handles are never used again, so the first one tells documents apart.
    pub(crate) fn is_of_the_same_document(&self, other: &Self) -> bool {
        let first = |view: &Self| view.documents.first()?.tree.nodes.first()?.handle;
        first(self) == first(other)
    }

    pub(crate) fn find(&self, element: Ref) -> Option<(&Document, usize)> {
        self.documents.iter().find_map(|document| Some((document, document.tree.find(element)?)))
    }

    pub(crate) fn in_frame(&self, element: Ref) -> Option<&Document> {
        self.documents.iter().skip(1).find(|document| document.frames.last() == Some(&element))
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &yam_driver::Node> {
        self.documents.iter().flat_map(|document| &document.tree.nodes)
    }
}
