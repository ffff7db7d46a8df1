//! The arguments of the commands for agents and their proposals.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use yam_operations::Allowances;

use super::{Application, Folder, SessionArguments};

#[derive(Args)]
pub(crate) struct Allowed {
    /// Open file: addresses that an agent supplies
    #[arg(long)]
    allow_file_urls: bool,
    /// Send files of the project that an agent names
    #[arg(long)]
    allow_upload: bool,
}

impl From<Allowed> for Allowances {
    fn from(allowed: Allowed) -> Self {
        Self { file_urls: allowed.allow_file_urls, uploads: allowed.allow_upload }
    }
}

#[derive(Args)]
pub(crate) struct Mcp {
    /// The project; without one, there are only the surface tools
    pub dir: Option<PathBuf>,
    /// The project, if DIR is not given
    #[arg(long, value_name = "DIR", env = "YAM_WORKSPACE")]
    pub workspace: Option<PathBuf>,
    /// Where calls are recorded [default: runs/<session>/trajectory.jsonl]
    #[arg(long, value_name = "FILE")]
    pub trajectory: Option<PathBuf>,
    /// Name this exploration
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    #[command(flatten)]
    pub application: Application,
    /// Programs that the agent may start in a terminal; * for all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub allow_program: Vec<String>,
    /// Accepted, although no desktop application can be driven
    #[arg(long, hide = true)]
    pub allow_app: Vec<String>,
    #[command(flatten)]
    pub allowed: Allowed,
    /// In production, let the agent run stories that are not marked idempotent
    #[arg(long)]
    pub allow_side_effects: bool,
    /// Let programs and the application see this environment variable (repeatable)
    #[arg(long, value_name = "NAME")]
    pub pass_env: Vec<String>,
    /// Use the sessions of `yam surface`, which outlive this server
    #[arg(long)]
    pub shared: bool,
    #[command(flatten)]
    pub listening: Listening,
}

#[derive(Args)]
#[command(next_help_heading = "Over HTTP")]
pub(crate) struct Listening {
    /// Serve at http://127.0.0.1:PORT/mcp, and not on standard input and output
    #[arg(long)]
    pub http: bool,
    /// The port, with --http or --ui [default: any free one]
    #[arg(long)]
    pub port: Option<u16>,
    /// What clients must send as a Bearer token [default: a random one]
    #[arg(long, env = "YAM_MCP_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// The origins of web pages that may call it
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "http")]
    pub allow_origin: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Explore {
    /// The story's name [default: the first intent]
    #[arg(long)]
    pub name: Option<String>,
    /// Explore by hand on a local page, and not over MCP; with --shared, watch a session of `yam surface`
    #[arg(long, conflicts_with = "http")]
    pub ui: bool,
    #[command(flatten)]
    pub server: Mcp,
}

#[derive(Subcommand)]
pub(crate) enum Trajectory {
    /// Write a proposal from a trajectory
    #[command(after_help = "Example:\n  yam trajectory compile runs/first/trajectory.jsonl --name \"Book a room\"")]
    Compile(TrajectoryCompile),
}

#[derive(Args)]
pub(crate) struct TrajectoryCompile {
    /// The trajectory.jsonl
    pub file: PathBuf,
    #[command(flatten)]
    pub folder: Folder,
    /// The story's name [default: the first intent]
    #[arg(long)]
    pub name: Option<String>,
    /// The session to draft [default: the one that made the last call]
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// The folder of proposals, in the project
    #[arg(long, value_name = "DIR", default_value = "proposals")]
    pub out: String,
    /// The first part of each new element's id
    #[arg(long, default_value = "proposed")]
    pub app: String,
}

#[derive(Subcommand)]
pub(crate) enum Proposal {
    /// Show the diff that applying it would make, and the hash to approve
    #[command(after_help = "Example:\n  yam proposal review proposals/2027-01-04/book-a-room.flow")]
    Review {
        proposal: String,
        #[command(flatten)]
        folder: Folder,
    },
    /// Replay it in a fresh session
    #[command(after_help = "Example:\n  yam proposal verify proposals/2027-01-04/book-a-room.flow")]
    Verify {
        proposal: String,
        #[command(flatten)]
        folder: Folder,
        /// In production, run it although it is not marked idempotent
        #[arg(long)]
        allow_side_effects: bool,
        #[command(flatten)]
        allowed: Allowed,
        #[command(flatten)]
        session: SessionArguments,
    },
    /// Move it into the project
    #[command(after_help = "Example:\n  yam proposal apply proposals/2027-01-04/book-a-room.flow --approve 9f2c…")]
    Apply {
        proposal: String,
        #[command(flatten)]
        folder: Folder,
        /// The hash that the review gave
        #[arg(long, value_name = "SHA256")]
        approve: String,
    },
}
