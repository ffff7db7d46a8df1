//! The arguments of the commands for writing flows.

use std::path::PathBuf;

use clap::Args;

use super::Folder;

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
