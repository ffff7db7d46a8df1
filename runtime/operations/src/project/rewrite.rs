//! Formats flows and applies fixes, in place.

use std::path::{Path, PathBuf};

use serde::Serialize;
use yam_formats::{Problem, disk};
use yam_queries::editor;

use crate::Workspace;
use crate::project::change::{self, Change};

#[derive(Serialize)]
pub struct Reformatted {
    pub file: String,
    pub diff: String,
}

#[derive(Serialize)]
pub struct Applied {
    pub file: String,
    pub line: usize,
    pub title: String,
}

/// Makes the changes. A link is written through, so that it stays a link.
pub(crate) fn rewrite(changes: Vec<Change>, root: &Path) -> Result<(), Problem> {
    let followed = |change: Change| {
        let real = root.join(&change.path).canonicalize().map(|real| real.to_string_lossy().into_owned());
        Change { path: real.unwrap_or(change.path), ..change }
    };
    change::make(root, changes.into_iter().map(followed).collect::<Vec<_>>().iter())
}

/// Formats flows, and gives those that were not formatted before. Each path is a flow, or a folder in a project, which
/// stands for the project's flows.
pub fn format(paths: &[PathBuf], only_check: bool) -> Result<Vec<Reformatted>, Problem> {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let mut flows = Vec::new();
    for path in paths {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("flow") && !path.is_dir() => flows.push(path.clone()),
            _ if path.is_file() => {
                let message = format!("{} is not a flow", path.display());
                return Err(Problem::usage("not-a-flow", message, "name .flow files, or a project's folder"));
            }
            _ => {
                let compiler = Workspace::open(path)?.compiler;
                let absolute = compiler.flows().map(|flow| compiler.absolute(flow));
                flows.extend(absolute.map(|flow| flow.strip_prefix(&here).map(Path::to_owned).unwrap_or(flow)));
            }
        }
    }
    flows.sort();
    flows.dedup();
    let mut changes = Vec::new();
    for flow in flows {
        let path = flow.to_string_lossy().into_owned();
        let unreadable =
            |why| Problem::usage("unreadable", format!("cannot read {path}: {why}"), "no file was changed");
        let before = disk::read_text(&flow).map_err(unreadable)?;
        let after = editor::format(&before);
        changes.extend((after != before).then_some(Change { path, before: Some(before), after }));
    }
    let answer = changes.iter().map(|change| Reformatted { file: change.path.clone(), diff: change.diff() }).collect();
    if !only_check {
        rewrite(changes, &here)?;
    }
    Ok(answer)
}

impl Workspace {
    /// Applies the fixes that need no choice, to all files or none.
    pub fn fix(&mut self) -> Result<Vec<Applied>, Problem> {
        let mut changes = Vec::new();
        let mut all = Vec::new();
        for (path, fixed) in self.compiler.fixed(None) {
            all.extend(fixed.applied.into_iter().map(|(line, title)| Applied { file: path.clone(), line, title }));
            changes.push(Change { before: self.compiler.source(&path).map(str::to_owned), path, after: fixed.text });
        }
        rewrite(changes, self.root())?;
        self.compiler.sync();
        Ok(all)
    }
}
