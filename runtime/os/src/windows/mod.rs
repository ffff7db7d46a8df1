//! Windows 10 and later. This side is type-checked, and has not been run.

pub mod files;
pub mod process;
pub mod socket;

mod stop_signals;
mod watchdog;

pub use stop_signals::{StopSignals, hangup};
pub use watchdog::{Sweeper, Watchdog};
