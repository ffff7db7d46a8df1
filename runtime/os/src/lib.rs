//! What Yam asks of the operating system. No other crate calls an interface that only one system has.
//!
//! `unix` and `windows` offer the same names. Their meaning is written down in `unix`.

mod display;
mod programs;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use display::has_display;
pub use programs::{OPENER, find_program};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[derive(Clone, Copy)]
pub enum Stop {
    /// The program may tidy up first, or ignore the request.
    Ask,
    Force,
}
