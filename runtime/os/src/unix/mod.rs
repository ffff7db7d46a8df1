//! Linux and macOS.

pub mod files;
pub mod process;
pub mod socket;

mod stop_signals;
mod watchdog;

pub use stop_signals::{StopSignals, hangup};
pub use watchdog::{Sweeper, Watchdog};
