//! Checkpoints, and going on from one without doing anything twice or by halves.

mod choose;
mod in_flight;
mod older;
mod remaining;
mod restore;
mod save;
mod seal;
mod steps_hash;
mod store;
mod tracker;

pub use choose::Resume;
pub(crate) use save::{Checkpointer, Progress};
pub(crate) use steps_hash::steps_hash;
pub(crate) use store::{Checkpoints, base_url};
