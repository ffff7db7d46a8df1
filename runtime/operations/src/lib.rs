//! Each command as a function: a typed request in, a typed answer out. The command line and the MCP server call the
//! same ones. Nothing here prints or exits.

mod application;
mod fixture;
mod playwright;
mod project;
mod prompt;
mod proposal;
mod recording;
mod running;

pub use application::start::Application;
pub use fixture::{FixtureRequest, serve_fixture};
pub use project::doctor::{Check, probe_adapters, relevant_to};
pub use project::init::{InitRequest, init};
pub use project::rewrite::{Applied, Reformatted, format};
pub use project::status::{ProjectStatus, status};
pub use project::workspace::{Compiled, PLAN_PATH, ProjectError, Workspace, contained_environment, environment};
pub use prompt::{LiveFlow, NewStory, Obstacle, ReplRequest, Saved, page, repl};
pub use proposal::{ProposeRequest, Proposed, Review, WrittenProposal};
pub use recording::bindings::{Listed, Listing, Pruned, Verified};
pub use recording::capture::CaptureAnswer;
pub use recording::heal::{HEAL_FOLDER, HealAnswer, HealRequest, heal};
pub use recording::login::{LoginAnswer, LoginRequest};
pub use recording::record::{GatewayName, RecordAnswer, RecordRequest, record};
pub use running::options::SessionOptions;
pub use running::replay::{Resumption, RunAnswer, RunRequest, run};
pub use running::report::{Reported, report, traced_step};
pub use running::selection::Selection;
pub use running::testbed::adapter_for;
pub use running::watching::Reruns;
pub use running::workflow::{WorkflowRequest, keep_warm, workflow};
pub use yam_executor::{
    AfterPause, Allowances, Debugger, Event, Hooks, NOT_ALLOWED, OUTSIDE, Paused, Project, Redact, Secrets, Setback,
    contained, match_for_parent, new_run_id, pdf_text_for_parent,
};
pub use yam_queries::{Strictness, Watch, find_root, is_root};
pub use yam_recorder::{Guided, Local, Question, Refused};
