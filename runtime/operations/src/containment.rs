//! Keeps a path that someone else supplies inside the project.

use std::path::{Component, Path, PathBuf};

use yam_formats::Problem;

use crate::workspace::Workspace;

pub const OUTSIDE: &str = "outside-project";

/// The path with its links resolved, as far as it exists, if that is below `root`, which is itself resolved.
pub fn contained(root: &Path, written: &str) -> Result<PathBuf, Problem> {
    let whole = root.join(written);
    let existing = whole.ancestors().find(|part| part.symlink_metadata().is_ok());
    let resolved = existing.and_then(|existing| {
        let rest = whole.strip_prefix(existing).ok()?;
        rest.components().all(|part| matches!(part, Component::Normal(_))).then_some(())?;
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect::<PathBuf>())
    });
    resolved
        .filter(|path| path.starts_with(root))
        .ok_or_else(|| Problem::usage(OUTSIDE, format!("{written} is outside the project"), "give a path inside it"))
}

impl Workspace {
    pub fn contained(&self, written: &str) -> Result<PathBuf, Problem> {
        contained(self.root(), written)
    }
}
