//! What Yam asks of the operating system. No other crate calls an interface that only one system has.

pub mod files;
pub mod process;
pub mod socket;

mod display;
mod stop_signals;
mod watchdog;

pub use display::has_display;
pub use stop_signals::{StopSignals, hangup};
pub use watchdog::{Sweeper, Watchdog};
