//! The language server: the compiler's queries, spoken as the Language Server Protocol. It knows nothing of flows
//! that the compiler does not, and runs a project's code only when asked to run or record a story.
//!
//! One thread owns every database and takes messages in the order in which they came, so no answer is about an older
//! text than its question.

mod answers;
mod capabilities;
mod commands;
mod documents;
mod lifecycle;
mod positions;
mod project;
mod publishing;
mod server;
mod worker;
mod world;

use tower_lsp::{LspService, Server};
use yam_formats::Exit;
use yam_formats::config::data::Environment;

/// Serves on standard input and output, until the editor says `exit` or goes away.
pub async fn serve(environment: Environment) -> Exit {
    let (service, socket) = LspService::build(|client| server::Backend::new(client, environment))
        .custom_method("yam/tests", server::Backend::tests)
        .finish();
    let (service, mut exit) = lifecycle::Lifecycle::around(service);
    tokio::select! {
        Some(exit) = exit.recv() => exit,
        () = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service) => {
            exit.try_recv().unwrap_or(Exit::SUCCESS)
        }
    }
}
