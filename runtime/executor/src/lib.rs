//! Replays a plan. Waiting, uniqueness, predicates, policies and the audit live here once, above every adapter.
//!
//! An action is tried again only when its adapter is certain that nothing was delivered. This crate cannot reach a
//! model: recording plugs in from outside, through [`Gateway`].

mod actions;
mod allowances;
mod asking;
mod checks;
mod dialogs;
mod entries;
mod explain;
mod filling;
mod find;
mod flow;
mod healing;
mod host;
mod hydration;
mod incidents;
mod inputs;
mod interpolate;
mod journal;
mod live;
mod persist;
mod prepare;
mod quiet;
mod results;
mod resume;
mod rows;
mod run;
mod schedule;
mod scope;
mod secrets;
mod session;
mod step;
mod story;
mod upcoming;
mod watchdog;
mod withholding;

pub use allowances::{Allowances, NOT_ALLOWED, OUTSIDE, Unapproved, contained};
pub use asking::{Ask, Gateway, Pick};
pub use checks::match_for_parent;
pub use entries::Recorded;
pub use explain::refusal;
pub use filling::address_of;
pub use healing::Mending;
pub use host::{FailedTest, Guest, Host, Visit};
pub use inputs::Inputs;
pub use live::{Live, Performed, Task};
pub use prepare::{flow_of, new_run_id};
pub use resume::Resume;
pub use run::{Event, Hooks, Outcome, Project, Run, SIGN_IN_FLOW, execute};
pub use secrets::{Redact, Secrets};
pub use watchdog::Watchdog;
pub use withholding::{Withheld, forget_own_text};
pub use yam_formats::checkpoint::Flow;

/// Boxed, because a failure carries its evidence and most results are not failures.
type Failed = Box<yam_formats::run::Failure>;
