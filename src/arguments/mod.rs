//! The command line.

mod agent;
mod bindings;
mod editing;
mod running;
mod shared;
mod surface;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub(crate) use self::agent::{Explore, Listening, Mcp, Proposal, Trajectory, TrajectoryCompile};
pub(crate) use self::bindings::{Bindings, Heal, Login, Record, Store};
pub(crate) use self::editing::{Fmt, Lint, Repl};
pub(crate) use self::running::{HostName, Report, Run};
pub(crate) use self::shared::{Application, Choice, Resume, SessionArguments};
pub(crate) use self::surface::{Surface, SurfaceAct, SurfaceCommand};

/// Plain sentences that replay in a browser with no model.
///
/// With no command, says where the project stands and what to do next.
#[derive(Parser)]
#[command(name = "yam", version, disable_help_subcommand = true)]
#[command(after_help = "Example:\n  yam init --example first && cd first && yam record --all && yam run")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON document on stdout
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start a project
    #[command(after_help = "Example:\n  yam init --url http://localhost:3000")]
    Init(Init),
    /// Say where the project stands and what to do next
    #[command(after_help = "Example:\n  yam status --json")]
    Status(Folder),
    /// Lint the project and write its plan
    #[command(after_help = "Example:\n  yam check")]
    Check(Compile),
    /// Write the plan, .yam/plan.json
    #[command(after_help = "Example:\n  yam compile --out plan.json")]
    Compile(Compile),
    /// Report errors and warnings
    #[command(after_help = "Example:\n  yam lint --fix")]
    Lint(Lint),
    /// Lay the flows out
    #[command(after_help = "Example:\n  yam fmt --check")]
    Fmt(Fmt),
    /// Say what a diagnostic's code means
    #[command(after_help = "Example:\n  yam explain E_NO_MATCH")]
    Explain {
        /// As a diagnostic shows it
        code: String,
    },
    /// Serve an editor, on standard input and output
    #[command(after_help = "Example:\n  yam lsp")]
    Lsp {
        /// Accepted, since it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Bind each phrase to its element by performing the flows; or, alone, write a flow from what you do in a browser
    #[command(after_help = "Examples:\n  yam record --all\n  yam record --name \"Book a room\"")]
    Record(Record),
    /// Write a flow on a live page: each sentence that you type is performed, and kept if it passes
    #[command(after_help = "Example:\n  yam repl --name \"Book a room\" --after \"Sign in\"")]
    Repl(Repl),
    /// Sign in by hand, and save the signed-in state for flows to start with
    #[command(after_help = "Example:\n  yam login --url /account")]
    Login(Login),
    /// Replay the flows as tests
    #[command(after_help = "Example:\n  yam run --story \"Book a room\" --input guest=Mira")]
    Run(Run),
    /// Write junit.xml and report.html again, for one run or for several together
    #[command(after_help = "Example:\n  yam report runs/shard-* --out report")]
    Report(Report),
    /// Repair the bindings that a run found broken
    #[command(after_help = "Example:\n  yam heal --apply")]
    Heal(Heal),
    /// List, show, verify or prune the bindings
    #[command(after_help = "Example:\n  yam bindings list")]
    Bindings {
        #[command(subcommand)]
        command: Bindings,
        #[command(flatten)]
        store: Store,
    },
    /// Run one story for its outputs, with checkpoints and an audit
    #[command(subcommand)]
    #[command(after_help = "Example:\n  yam workflow run \"Book a room\" --input guest=Mira")]
    Workflow(Workflow),
    /// Offer stories to an agent as MCP tools
    #[command(subcommand)]
    #[command(after_help = "Example:\n  yam tool serve --expose \"Book a room\"")]
    Tool(Tool),
    /// Let an agent explore applications and work on the project, over MCP
    #[command(after_help = "Example:\n  yam mcp .")]
    Mcp(Mcp),
    /// Drive a browser, an API or a terminal program from the shell, one command at a time
    #[command(after_help = "Example:\n  yam surface connect http://localhost:3000\n  yam surface act click e4")]
    Surface(Surface),
    /// Serve one exploration over MCP, and propose it as a flow when the agent leaves
    #[command(after_help = "Example:\n  yam explore --name \"Book a room\"")]
    Explore(Explore),
    /// Turn what an agent did into a proposal
    #[command(subcommand)]
    #[command(after_help = "Example:\n  yam trajectory compile runs/first/trajectory.jsonl")]
    Trajectory(Trajectory),
    /// Review, verify or apply a proposal
    #[command(subcommand)]
    #[command(after_help = "Example:\n  yam proposal review proposals/2027-01-04/book-a-room.flow")]
    Proposal(Proposal),
    /// Say what is ready, and how to mend what is not
    #[command(after_help = "Example:\n  yam doctor")]
    Doctor(Folder),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(yam completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Show help on a command, or on recipes, playwright, firefox, flows, bindings, healing, debugging, exit-codes, session, editors, ci or agents
    #[command(after_help = "Example:\n  yam help flows")]
    Help { topic: Option<String> },
    #[command(hide = true)]
    Bridge { socket: PathBuf },
    #[command(hide = true)]
    Fixture { folder: PathBuf, default_root: PathBuf, base_url: Option<String> },
    #[command(hide = true)]
    MatchPattern,
    #[command(hide = true)]
    PdfText { file: PathBuf },
    #[command(hide = true, aliases = ["serve", "ui", "trust", "eval", "host", "workspace", "runs"])]
    Migrate {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        rest: Vec<String>,
    },
}

#[derive(Args)]
pub(crate) struct Folder {
    /// The project, or any folder inside it
    #[arg(default_value = ".")]
    pub dir: PathBuf,
}

#[derive(Args)]
pub(crate) struct Init {
    /// Where to put it
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Make the example project, which has a small booking site to try Yam on
    #[arg(long, conflicts_with_all = ["name", "adapter", "url", "endpoint"])]
    pub example: bool,
    /// The project's name [default: the folder's]
    #[arg(long)]
    pub name: Option<String>,
    /// What kind of application it drives [default: chromium]
    #[arg(long)]
    pub adapter: Option<String>,
    /// The application's address [default: http://localhost:3000]
    #[arg(long)]
    pub url: Option<String>,
    /// Another address of the application; KIND is test, staging or production
    #[arg(long, value_name = "NAME=URL[@KIND]")]
    pub endpoint: Vec<String>,
    /// Ask nothing
    #[arg(long)]
    pub yes: bool,
    /// Overwrite files that exist
    #[arg(long)]
    pub force: bool,
    /// Write only the JSON Schemas, for a project that exists
    #[arg(long, conflicts_with_all = ["example", "name", "adapter", "url", "endpoint"])]
    pub schemas: bool,
    /// Also set coding agents up: an entry in .mcp.json, and a skill. In a project that exists, only that
    #[arg(long, conflicts_with = "schemas")]
    pub agent: bool,
}

#[derive(Args)]
pub(crate) struct Compile {
    #[command(flatten)]
    pub folder: Folder,
    /// Write the plan here instead
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Accepted, since every plan is reproducible
    #[arg(long, hide = true)]
    pub stable: bool,
    #[arg(long, hide = true, aliases = ["tier3", "allow-model-drift"])]
    pub tier2: bool,
}

#[derive(Subcommand)]
pub(crate) enum Workflow {
    /// Run the story, and print its outputs as JSON
    #[command(after_help = "Example:\n  yam workflow run \"Book a room\" --input guest=Mira")]
    Run(WorkflowRun),
}

#[derive(Args)]
pub(crate) struct WorkflowRun {
    /// The story's name
    pub story: String,
    #[command(flatten)]
    pub folder: Folder,
    /// In production, run a story that is not marked idempotent
    #[arg(long)]
    pub allow_side_effects: bool,
    #[command(flatten)]
    pub resume: Resume,
    #[command(flatten)]
    pub session: SessionArguments,
}

#[derive(Subcommand)]
pub(crate) enum Tool {
    /// Serve on standard input and output, or over HTTP; with --json, only list the tools
    #[command(after_help = "Example:\n  yam tool serve --expose \"Book a room,Count the rooms\"")]
    Serve(ToolServe),
}

#[derive(Args)]
pub(crate) struct ToolServe {
    #[command(flatten)]
    pub folder: Folder,
    /// The stories to offer [default: tool.expose]
    #[arg(long, value_name = "A,B")]
    pub expose: Vec<String>,
    /// In production, offer stories that are not marked idempotent
    #[arg(long)]
    pub allow_side_effects: bool,
    #[command(flatten)]
    pub allowed: agent::Allowed,
    /// Let commands and the application see this environment variable (repeatable)
    #[arg(long, value_name = "NAME")]
    pub pass_env: Vec<String>,
    /// Accepted, since it is the default
    #[arg(long, hide = true, conflicts_with = "http")]
    pub stdio: bool,
    #[command(flatten)]
    pub session: SessionArguments,
    #[command(flatten)]
    pub listening: Listening,
}
