//! What a run writes down as it goes.

pub(crate) mod journal;
