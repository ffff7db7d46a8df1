//! Turns each command into a call of an operation, and its answer into output and an exit code.

mod agent;
mod bindings;
mod bridge;
mod call;
mod editing;
mod help;
mod project;
mod prompt;
mod recording;
mod replay;
mod report;
mod surface;
mod watch;

use std::io::Write;

use yam_formats::{Exit, Problem};
use yam_operations::Strictness;

use crate::arguments::{Arguments, Command, Tool, Trajectory, Workflow};
use crate::render::Terminal;

/// A command that ends early has either a problem to show, or has already shown why.
enum Halt {
    Problem(Problem),
    Reported(Exit),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

type Ending = Result<Exit, Halt>;

pub(crate) fn dispatch(arguments: Arguments) -> Exit {
    let terminal = Terminal { json: arguments.json };
    let ending = match arguments.command {
        None => project::status(terminal, ".".as_ref()),
        Some(Command::Status(folder)) => project::status(terminal, &folder.dir),
        Some(Command::Init(init)) => project::init(terminal, init),
        Some(Command::Check(check)) => project::compile(terminal, &check, Strictness::Lint),
        Some(Command::Compile(compile)) => project::compile(terminal, &compile, Strictness::Compile),
        Some(Command::Lint(lint)) => editing::lint(terminal, &lint),
        Some(Command::Fmt(fmt)) => editing::format(terminal, &fmt),
        Some(Command::Explain { code }) => editing::explain(terminal, &code),
        Some(Command::Lsp { .. }) => editing::serve_editor(),
        Some(Command::Record(record)) => recording::record(terminal, record),
        Some(Command::Repl(repl)) => prompt::repl(terminal, repl),
        Some(Command::Login(login)) => recording::login(terminal, login),
        Some(Command::Heal(heal)) => recording::heal(terminal, heal),
        Some(Command::Bindings { command, store }) => bindings::run(terminal, command, &store),
        Some(Command::Run(run)) => replay::run(terminal, run),
        Some(Command::Report(report)) => report::report(terminal, &report),
        Some(Command::Bridge { socket }) => bridge::bridge(&socket),
        Some(Command::Fixture { folder, default_root, base_url }) => {
            bridge::fixture(&yam_operations::FixtureRequest { folder, default_root, base_url })
        }
        Some(Command::MatchPattern) => Ok(match_pattern()),
        Some(Command::PdfText { file }) => Ok(pdf_text(&file)),
        Some(Command::Workflow(Workflow::Run(run))) => call::workflow(run),
        Some(Command::Tool(Tool::Serve(serve))) => call::serve_tools(terminal, serve),
        Some(Command::Mcp(mcp)) => agent::serve(mcp),
        Some(Command::Surface(surface)) => surface::run(terminal, surface),
        Some(Command::Explore(explore)) => agent::explore(terminal, explore),
        Some(Command::Trajectory(Trajectory::Compile(compile))) => agent::compile_trajectory(terminal, compile),
        Some(Command::Proposal(proposal)) => agent::proposal(terminal, proposal),
        Some(Command::Doctor(folder)) => agent::doctor(terminal, &folder.dir),
        Some(Command::Completions { shell }) => help::completions(shell),
        Some(Command::Help { topic }) => help::show(topic.as_deref()),
        Some(Command::Migrate { .. }) => Err(Problem::usage(
            "unsupported",
            "this Yam does not have that command",
            "`yam --help` lists those that it has",
        )
        .into()),
    };
    ending.unwrap_or_else(|halt| match halt {
        Halt::Reported(exit) => exit,
        Halt::Problem(problem) => {
            terminal.problem(&problem);
            problem.exit
        }
    })
}

/// A run starts this for a regular expression that it may have to stop.
fn match_pattern() -> Exit {
    let Some(has_matched) = yam_operations::match_for_parent(std::io::stdin()) else { return Exit::FAILED };
    if writeln!(std::io::stdout(), "{has_matched}").is_ok() { Exit::SUCCESS } else { Exit::FAILED }
}

/// A run starts this for a PDF, whose parser may hang or crash.
fn pdf_text(file: &std::path::Path) -> Exit {
    let Some(text) = yam_operations::pdf_text_for_parent(file) else { return Exit::FAILED };
    if writeln!(std::io::stdout(), "\n{}", serde_json::Value::from(text)).is_ok() {
        Exit::SUCCESS
    } else {
        Exit::FAILED
    }
}
