//! Reads a page as a person does: by what is drawn, and where. Markup is one witness among several.

pub mod contents;
pub mod records;

pub(crate) mod geometry;

mod columns;
mod labels;
mod regions;
mod repeats;
mod structure;
mod titles;

pub use structure::Layout;
pub(crate) use structure::is_drawn_tick;
