//! Live sessions with a browser, an API or a terminal program. MCP and the shell are thin clients of this crate.
//!
//! | Module | Job |
//! |---|---|
//! | `commands`, `answer`, `caller` | What a caller sends and gets, and who it is |
//! | `holder` | A server's own sessions, or the background process's |
//! | `hub` | Opens sessions, and hands each call to its own |
//! | `session` | One session as its callers see it: its task, its holder and its events |
//! | `live` | What that task does for each command |
//! | `view` | The page as rows with refs |
//! | `trajectory` | The file of recorded calls |
//! | `broker` | The background process that holds sessions for other processes |

pub mod broker;

mod answer;
mod caller;
mod commands;
mod holder;
mod hub;
mod live;
mod session;
mod trajectory;
mod view;
mod withholding;

pub use answer::{Attachment, Code, Envelope, Refusal, Reply, Status};
pub use caller::{Caller, Limits, Recording, Setup};
pub use commands::{Tool, schema_of_tool};
pub use holder::Holder;
pub use hub::Sessions;
pub use view::PageOutline;
