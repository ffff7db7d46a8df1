//! Puts elements into words, for messages, drafts and snapshots.

pub mod naming;
pub mod outline;
