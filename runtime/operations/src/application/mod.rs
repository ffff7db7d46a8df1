//! The application under test, where Yam provides it.

pub(crate) mod log;
pub(crate) mod start;
