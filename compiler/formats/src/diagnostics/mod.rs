//! The two kinds of error: a diagnostic about a place in a file, and a problem that stops a command.

pub(crate) mod code;
pub(crate) mod diagnostic;
pub(crate) mod position;
pub(crate) mod problem;
