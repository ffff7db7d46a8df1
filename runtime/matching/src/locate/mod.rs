//! What a binding stores to find an element again: the page that it is on, and the ways to reach it there.

pub mod pattern;

pub(crate) mod containers;

mod on_tree;
mod selectors;

pub(crate) use on_tree::pick_nth;
pub use on_tree::{brief, locate};
pub(crate) use selectors::{anchor_selector, is_plain, kind_selector, stable_attr};
