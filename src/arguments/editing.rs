//! The arguments of the commands for writing flows.

use std::path::PathBuf;

use clap::Args;

use super::{Folder, SessionArguments};

#[derive(Args)]
pub(crate) struct Lint {
    #[command(flatten)]
    pub folder: Folder,
    /// Apply each fix that needs no choice, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// Lint again whenever a file changes
    #[arg(long, conflicts_with = "fix")]
    pub watch: bool,
}

#[derive(Args)]
pub(crate) struct Fmt {
    /// Flows, or a folder of a project for all its flows
    #[arg(default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Write nothing; show the differences, and exit 1 if there are any
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub(crate) struct Repl {
    #[command(flatten)]
    pub folder: Folder,
    /// The name of the new story
    #[arg(long, default_value = "New story")]
    pub name: String,
    /// Start where this story ends; the saved flow runs it first too
    #[arg(long, value_name = "STORY")]
    pub after: Option<String>,
    /// Do not show the browser
    #[arg(long, conflicts_with = "headed")]
    pub headless: bool,
    /// Work against production, where every step really happens
    #[arg(long)]
    pub force_production: bool,
    #[command(flatten)]
    pub session: SessionArguments,
}
