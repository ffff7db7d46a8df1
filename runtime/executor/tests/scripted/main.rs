//! The executor against a scripted application, with the clock paused. Ten seconds of waiting take no time, and every
//! race goes the way that the test says.

#![allow(clippy::unwrap_used)]

mod checks;
mod delivery;
mod harness;
mod policies;
mod resume;
