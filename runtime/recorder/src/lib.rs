//! Recording: a replay in which a gateway points at each element that has no entry yet. This is the only crate that
//! can reach a model, and nothing that replays depends on it.

mod local;
mod report;

pub use local::Local;
pub use report::Reporter;
