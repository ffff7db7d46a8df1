//! What finding an element and performing a step have in common: each tries, and either works or says why not yet.

pub(crate) mod quiet;

mod memo;
mod outcome;

pub(crate) use memo::{Memo, Upcoming};
pub use outcome::failure_of;
pub(crate) use outcome::{LAST_ATTEMPT, Retry, START_THE_APPLICATION, Wait};
