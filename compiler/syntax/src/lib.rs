//! The flow language. Every sentence is declared once, in [`table`], and the parser, the printer and the
//! suggestions all come from there.
//!
//! Broken source is ordinary input: each function returns what it could read together with its diagnostics.
//! This crate sees one story at a time, and knows nothing of the rest of the project.

pub mod editing;
pub mod phrase;
pub mod table;

mod grammar;
mod lower;
mod meta;
mod needs;
mod no_match;
mod outline;
mod pattern;
mod print;
mod readable;
mod sentence;
mod sigil;
mod signature;
mod story;
mod suggest;
mod template;
mod token;

pub use lower::{Mark, MarkKind};
pub use outline::{Block, BlockKind, Name, Outline, is_comment, outline};
pub use phrase::clean_phrase;
pub use print::print;
pub use readable::readable;
pub use sentence::parse_sentence;
pub use signature::Declared;
pub use story::{ParsedStep, ParsedStory, parse_story};
pub use template::{Flaw, Template};
