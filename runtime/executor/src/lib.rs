//! Replays a plan. Waiting, uniqueness, predicates, policies and the audit live here once, above every adapter.
//!
//! An action is tried again only when its adapter is certain that nothing was delivered. This crate cannot reach a
//! model: recording plugs in from outside, through [`Gateway`].

mod actions;
mod dialogs;
mod entries;
mod explain;
mod find;
mod flow;
mod inputs;
mod interpolate;
mod journal;
mod persist;
mod predicates;
mod run;
mod scope;
mod secrets;
mod sets;
mod step;
mod story;

pub use entries::{Ask, Gateway, Pick, Recorded};
pub use explain::refusal;
pub use inputs::Inputs;
pub use run::{Event, Flow, Hooks, Outcome, Project, Run, execute, new_run_id};
pub use secrets::Secrets;

/// Boxed, because a failure carries its evidence and most results are not failures.
type Failed = Box<yam_formats::run::Failure>;
