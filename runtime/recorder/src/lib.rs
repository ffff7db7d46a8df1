//! Recording: a replay in which a gateway points at each element that has no entry yet. This is the only crate that
//! can reach a model, and nothing that replays depends on it.

mod anthropic;
mod asking;
mod capture;
mod fake;
mod guided;
mod human;
mod local;
mod refusals;
mod report;

pub use anthropic::{Anthropic, Usage};
pub use asking::{Asking, Question};
pub use capture::{Captured, capture};
pub use fake::Fake;
pub use guided::{Guided, Refused};
pub use human::Human;
pub use local::Local;
pub use report::Reporter;
