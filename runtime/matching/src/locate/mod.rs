//! What a binding's page pattern and candidates match.

pub mod pattern;

pub(crate) mod containers;

mod on_tree;
mod selectors;

pub(crate) use on_tree::pick_nth;
pub use on_tree::{brief, locate};
pub(crate) use selectors::{anchor_selector, is_plain, kind_selector, stable_attr};
