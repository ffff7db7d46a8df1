//! Holds the page script against the browser, and against the rules in Rust.

mod locate;
mod names;
