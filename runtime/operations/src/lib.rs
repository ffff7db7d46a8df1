//! Each command as a function: a typed request in, a typed answer out. The command line and the MCP server call the
//! same ones. Nothing here prints or exits.

mod application;
mod init;
mod record;
mod run;
mod selection;
mod session;
mod status;
mod store;
mod workflow;
mod workspace;

pub use init::{InitRequest, init};
pub use record::{RecordAnswer, RecordRequest, record};
pub use run::{Resumption, RunAnswer, RunRequest, run};
pub use selection::Selection;
pub use session::SessionOptions;
pub use status::{Standing, status};
pub use workflow::{WorkflowRequest, keep_warm, workflow};
pub use workspace::{Compiled, PLAN_PATH, Refusal, Workspace, contained_environment, environment};
pub use yam_executor::{Event, Hooks, Project};
pub use yam_queries::Strictness;
