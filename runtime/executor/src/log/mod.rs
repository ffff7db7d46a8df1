//! What a run writes down as it goes: its results and its audit.

mod audit;
pub(crate) mod journal;
pub(crate) mod results;
