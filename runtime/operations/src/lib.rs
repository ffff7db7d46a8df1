//! Each command as a function: a typed request in, a typed answer out. The command line and the MCP server call the
//! same ones. Nothing here prints or exits.

mod app_log;
mod application;
mod bindings;
mod capture;
mod change;
mod doctor;
mod drafting;
mod heal;
mod init;
mod playwright;
mod proposal;
mod record;
mod report;
mod rewrite;
mod run;
mod selection;
mod session;
mod sharding;
mod status;
mod store;
mod workflow;
mod workspace;

pub use application::Application;
pub use bindings::{Listed, Listing, Pruned, Verified};
pub use capture::CaptureAnswer;
pub use doctor::{Check, probe_adapters};
pub use heal::{HEAL_FOLDER, HealAnswer, HealRequest, heal};
pub use init::{InitRequest, init};
pub use proposal::{ProposeRequest, Proposed, Review};
pub use record::{GatewayName, RecordAnswer, RecordRequest, record};
pub use report::{Reported, report};
pub use rewrite::{Applied, Reformatted, format};
pub use run::{Resumption, RunAnswer, RunRequest, run};
pub use selection::Selection;
pub use session::{SessionOptions, adapter_for};
pub use status::{ProjectStatus, status};
pub use workflow::{WorkflowRequest, keep_warm, workflow};
pub use workspace::{Compiled, PLAN_PATH, ProjectError, Workspace, contained_environment, environment};
pub use yam_executor::{
    Allowances, Event, Hooks, NOT_ALLOWED, OUTSIDE, Project, Redact, Secrets, contained, match_for_parent, new_run_id,
};
pub use yam_queries::{NoSentence, Strictness, Watch, Wording, literal};
