//! YAML with spans. A file becomes a tree that keeps each scalar as it was written, and the tree becomes a typed
//! value together with every mistake in it, not only the first.

mod tree;
mod typed;
mod write;

pub use tree::{Node, Shape, parse};
pub use typed::{Typed, read};
pub use write::{to_compact_text, to_text};
