//! What a binding stores to find an element again: the page that it is on, and the ways to reach it there.

pub mod candidates;
pub mod pattern;
