//! `yam tool serve`: each exposed story is a tool, and each call an audited run. No model can be reached from here.

mod server;
mod tools;

pub use server::serve;
pub use tools::{Catalogue, StoryTool};
