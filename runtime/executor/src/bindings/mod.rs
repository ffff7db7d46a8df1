//! The stored bindings, and what a run adds to them.

pub(crate) mod entries;
pub(crate) mod repairs;
pub(crate) mod withholding;
