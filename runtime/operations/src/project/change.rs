//! Changes to a project's files: shown as a diff, and made all together or not at all.

use std::fs;
use std::path::Path;

use serde::Serialize;
use similar::TextDiff;
use yam_formats::Problem;
use yam_formats::disk::{self, Keep};

#[derive(Serialize)]
pub(crate) struct Change {
    /// The file's path, relative to the project.
    pub path: String,
    pub before: Option<String>,
    pub after: String,
}

pub(crate) fn in_folder(folder: &str, name: &str) -> String {
    yam_queries::tidy(&Path::new(folder).join(name).to_string_lossy())
}

impl Change {
    pub(crate) fn diff(&self) -> String {
        let old_name = self.before.as_ref().map_or("/dev/null".to_owned(), |_| format!("a/{}", self.path));
        TextDiff::from_lines(self.before.as_deref().unwrap_or_default(), &self.after)
            .unified_diff()
            .header(&old_name, &format!("b/{}", self.path))
            .to_string()
    }

    fn undo(&self, root: &Path) {
        let path = root.join(&self.path);
        match &self.before {
            Some(text) => drop(disk::replace(&path, text, Keep::Shared)),
            None => drop(fs::remove_file(path)),
        }
    }
}

/// Makes all the changes or none. Every file is written in full beside its place before the first is moved there.
pub(crate) fn make<'a>(root: &Path, changes: impl Iterator<Item = &'a Change>) -> Result<(), Problem> {
    let stage = |change: &'a Change| Ok((change, disk::staged(&root.join(&change.path), &change.after)?));
    let mut made: Vec<&Change> = Vec::new();
    for (change, staged) in changes.map(stage).collect::<Result<Vec<_>, Problem>>()? {
        if let Err(problem) = staged.commit() {
            made.iter().for_each(|change| change.undo(root));
            return Err(problem);
        }
        made.push(change);
    }
    Ok(())
}
