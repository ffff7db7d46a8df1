//! What an element can be known by, besides its role and name.

pub mod context;
pub mod fingerprint;
pub(crate) mod stable;
