//! Writing and mending a flow while it is paused on a live page.

mod live_flow;
pub mod page;
mod repl;
mod saving;
mod sources;

pub use live_flow::{LiveFlow, Obstacle};
pub use repl::{NewStory, ReplRequest, repl};
pub use saving::Saved;
