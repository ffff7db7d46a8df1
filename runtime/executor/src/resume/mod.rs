//! Checkpoints, and going on from one without doing anything twice or by halves.

mod choose;
mod in_flight;
mod meaning;
mod next_step;
mod older;
mod restore;
mod save;
mod seal;
mod store;
mod tracker;

pub use choose::Resume;
pub(crate) use store::Checkpoints;
pub(crate) use tracker::Tracker;
