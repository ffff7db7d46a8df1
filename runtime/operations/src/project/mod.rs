//! A project on disk: creating, compiling, checking and rewriting it.

mod agents;
pub(crate) mod change;
pub(crate) mod doctor;
pub(crate) mod init;
pub(crate) mod rewrite;
pub(crate) mod status;
pub(crate) mod workspace;
