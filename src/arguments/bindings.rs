//! The commands that make, mend and tend bindings.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use yam_operations::GatewayName;

use super::{Application, Choice, Folder, SessionArguments};

#[derive(Args)]
pub(crate) struct Record {
    #[command(flatten)]
    pub folder: Folder,
    /// Every flow
    #[arg(long)]
    pub all: bool,
    /// Bind again the phrases that are bound already
    #[arg(long)]
    pub rebind: bool,
    /// Who points at the elements [default: local]
    #[arg(long, value_parser = PossibleValuesParser::new(GatewayName::ALL.iter().map(|name| name.as_str())))]
    pub gateway: Option<String>,
    /// The name of the story that you are about to perform by hand
    #[arg(long, conflicts_with_all = ["all", "rebind", "gateway", "flow", "story", "tag"])]
    pub name: Option<String>,
    /// Record against production, where every step really happens
    #[arg(long)]
    pub force_production: bool,
    /// Replace each baseline that its picture differs from
    #[arg(long)]
    pub update_baselines: bool,
    /// Write all that the server answers to this HAR file, without secrets, for `run.har` [default: run.har, or requests.har]
    #[arg(long, value_name = "FILE", conflicts_with = "name", num_args = 0..=1, default_missing_value = "")]
    pub save_har: Option<String>,
    /// Record inside the project's Playwright Test, with its fixtures
    #[arg(long, value_enum, default_value = "none", conflicts_with = "name")]
    pub host: super::HostName,
    /// Options for the host, after --
    #[arg(last = true, value_name = "HOST OPTIONS", requires = "host")]
    pub host_options: Vec<String>,
    #[command(flatten)]
    pub choice: Choice,
    #[command(flatten)]
    pub session: SessionArguments,
}

#[derive(Args)]
pub(crate) struct Heal {
    #[command(flatten)]
    pub folder: Folder,
    /// The run's id or folder [default: the last run]
    #[arg(long)]
    pub run: Option<String>,
    /// Write the repairs whose stories pass with them
    #[arg(long)]
    pub apply: bool,
    /// Ask no model, whatever heal.useModel says
    #[arg(long)]
    pub no_model: bool,
    /// In production, replay stories that are not marked idempotent
    #[arg(long)]
    pub allow_side_effects: bool,
    /// The original Yam's name for the project's folder
    #[arg(long, hide = true, conflicts_with = "dir")]
    pub project: Option<PathBuf>,
    /// The original Yam's name for --out
    #[arg(long, hide = true, conflicts_with = "out")]
    pub runs: Option<String>,
    #[command(flatten)]
    pub store: Store,
    #[command(flatten)]
    pub session: SessionArguments,
}

/// The original Yam could be pointed at another folder of bindings.
#[derive(Args)]
pub(crate) struct Store {
    #[arg(long = "dir", hide = true, global = true)]
    pub bindings_folder: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Bindings {
    /// List every bound element
    #[command(after_help = "Example:\n  yam bindings list --json")]
    List(Folder),
    /// Print one binding
    #[command(after_help = "Example:\n  yam bindings show \"the Save button\"")]
    Show {
        /// Its id, or one of its phrases
        id: String,
        #[command(flatten)]
        folder: Folder,
    },
    /// Open each binding's page and look for its element, without acting on it
    #[command(after_help = "Example:\n  yam bindings verify --id save-button")]
    Verify {
        #[command(flatten)]
        folder: Folder,
        /// Only this binding (repeatable)
        #[arg(long)]
        id: Vec<String>,
        #[command(flatten)]
        session: Box<SessionArguments>,
    },
    /// List the bindings that no flow uses
    #[command(after_help = "Example:\n  yam bindings prune --apply")]
    Prune {
        #[command(flatten)]
        folder: Folder,
        /// Remove them
        #[arg(long)]
        apply: bool,
        /// Keep those whose id is in a file under these folders, as well as under tests, src, flows and e2e
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        used_in: Vec<String>,
    },
}

#[derive(Args)]
pub(crate) struct Login {
    #[command(flatten)]
    pub folder: Folder,
    /// The page to start on [default: the base URL]
    #[arg(long)]
    pub url: Option<String>,
    /// Save it for this one of the configuration's `users`
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    #[command(flatten)]
    pub application: Application,
}
