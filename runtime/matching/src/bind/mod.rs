//! What a binding keeps of an element.

mod candidates;

pub use candidates::{choose, propose};
