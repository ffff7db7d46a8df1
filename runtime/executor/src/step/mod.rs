//! The [`Session`], which performs one step. `perform.rs` has the order of things, and `retry.rs` the waiting.

mod actions;
mod audit;
mod base_url;
mod checks;
mod dialogs;
mod evidence;
mod incidents;
mod interactive;
mod overrides;
mod perform;
mod permits;
mod purpose;
mod quiet;
mod retry;
mod session;
mod stories;
mod story_end;
mod traced;
mod turns;
mod upcoming;
mod users;

pub use interactive::{Performed, StepRequest};
pub(crate) use perform::Done;
pub use purpose::purpose_of;
pub(crate) use retry::Attempt;
pub(crate) use session::LONGEST_WRITE;
pub use session::Session;
