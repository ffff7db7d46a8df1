//! The incremental compiler. Every file of a project is a salsa input, and diagnostics and the plan are queries
//! over them, shared by the command line, editors and agents.
//!
//! A story's spans are relative to the story, other stories read only its interface, and project-wide indexes are
//! read through per-key queries. Editing a step therefore rechecks one story. No project code is ever run.

pub mod editor;

mod check;
mod compiler;
mod config;
mod db;
mod dictionary;
mod files;
mod graph;
mod loading;
mod plan;
mod requests;
mod stories;
mod templates;
mod trajectory;
mod watch;

#[cfg(test)]
mod tests;

pub use compiler::{Compiler, Strictness};
pub use files::{find_root, is_looked_at, is_root, tidy};
pub use trajectory::{Doubt, Draft, DraftInput, draft};
pub use watch::Watch;
