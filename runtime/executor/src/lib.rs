//! Replays a plan. Waiting, uniqueness, predicates, policies and the audit live here once, above every adapter.
//!
//! An action is tried again only when its adapter is certain that nothing was delivered. This crate cannot reach a
//! model: recording plugs in from outside, through [`ElementPicker`].

mod allowances;
mod attempt;
mod bindings;
mod blocking;
mod hooks;
mod inputs;
mod log;
mod project;
mod resolve;
mod resume;
mod run;
mod secrets;
mod shared;
mod step;
mod traces;
mod traffic;
mod values;

pub use allowances::{Allowances, NOT_ALLOWED, OUTSIDE, Permits, Unapproved, contained};
pub use attempt::failure_of;
pub use bindings::entries::Recorded;
pub use bindings::repairs::RepairAttempt;
pub use bindings::withholding::{Withheld, forget_own_text};
pub use hooks::{
    AfterPause, Ask, Debugger, ElementPicker, Event, FailedTest, Guest, Hooks, Host, Paused, Pick, Setback, Visit,
};
pub use inputs::Inputs;
pub use project::{Project, reachable};
pub use resolve::explain::refusal;
pub use resume::Resume;
pub use run::{LARGEST_DATABASE, Run, RunOutcome, execute, flow_of, is_supporting, new_run_id};
pub use secrets::{Redact, Secrets};
pub use step::{Performed, Session, StepRequest, purpose_of};
pub use traffic::HarRecorder;
pub use values::file_texts::pdf_text_for_parent;
pub use values::patterns::match_for_parent;
pub use values::request_template::address_of;
pub use yam_formats::run::checkpoint::Flow;

/// A step's failure. It is boxed, because it carries its evidence and most results are not failures.
type Failed = Box<yam_formats::run::Failure>;
