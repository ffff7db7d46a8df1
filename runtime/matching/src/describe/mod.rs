//! Puts elements into words, for messages, drafts and snapshots.

pub mod lines;
pub mod naming;
pub mod narrowing;
pub mod outline;
