//! Finds the programs that a project names, and the one that opens a file for a person.

use std::path::{Path, PathBuf};

pub const OPENER: &str = if cfg!(windows) {
    "explorer"
} else if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};

/// A name with a slash is a path from `folder`. Another is looked for on the `PATH`, where Windows has `npm` as `npm.cmd`.
pub fn find_program(name: &str, folder: &Path) -> PathBuf {
    if name.contains('/') { folder.join(name) } else { which::which(name).unwrap_or_else(|_| name.into()) }
}
