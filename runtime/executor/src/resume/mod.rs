//! Checkpoints, and going on from one without doing anything twice or by halves.

mod choose;
mod in_flight;
mod meaning;
mod restore;
mod save;
mod seal;
mod store;

pub use choose::Resume;
pub(crate) use save::Tracker;
pub(crate) use store::Checkpoints;
