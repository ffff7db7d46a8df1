//! Runs flows: which when, their stories in order, and their results.

mod cleanup;
mod execute;
mod features;
mod flow;
mod loops;
mod opening;
mod pausing;
mod prepare;
mod results;
mod runner;
mod schedule;
mod state;
mod step;
mod story;

pub use execute::{RunOutcome, execute};
pub use opening::LARGEST_DATABASE;
pub use prepare::{flow_of, new_run_id};
pub use state::{Run, is_supporting};
