//! Replays a plan. Waiting, uniqueness, predicates, policies and the audit live here once, above every adapter.
//!
//! An action is tried again only when its adapter is certain that nothing was delivered. This crate cannot reach a
//! model: recording plugs in from outside, through [`Gateway`].

mod allowances;
mod hooks;
mod host;
mod live;
mod log;
mod project;
mod resolve;
mod resume;
mod run;
mod secrets;
mod step;
mod values;

pub use allowances::{Allowances, NOT_ALLOWED, OUTSIDE, Unapproved, contained};
pub use hooks::{Event, Hooks};
pub use host::{FailedTest, Guest, Host, Visit};
pub use live::{Live, Performed, Task};
pub use project::Project;
pub use resolve::entries::Recorded;
pub use resolve::explain::refusal;
pub use resolve::heal::RepairAttempt;
pub use resolve::record::{Ask, Gateway, Pick};
pub use resolve::withholding::{Withheld, forget_own_text};
pub use resume::Resume;
pub use run::inputs::Inputs;
pub use run::prepare::{flow_of, new_run_id};
pub use run::{Outcome, Run, SIGN_IN_FLOW, execute};
pub use secrets::{Redact, Secrets};
pub use values::patterns::match_for_parent;
pub use values::request_template::address_of;
pub use yam_formats::run::checkpoint::Flow;

/// Boxed, because a failure carries its evidence and most results are not failures.
type Failed = Box<yam_formats::run::Failure>;
