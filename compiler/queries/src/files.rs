//! Finds a project and its files on disk.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;
use yam_formats::config::FILE_NAMES;

/// The nearest folder at or above `start` that has a configuration.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    let start = start.canonicalize().ok()?;
    start.ancestors().find(|folder| is_root(folder)).map(Path::to_owned)
}

pub fn is_root(folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| folder.join(name).is_file())
}

/// The path without `.` and `..`, as an editor would spell it.
pub(crate) fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, part| {
        match part {
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(part),
        }
        normal
    })
}

/// A configured path as the plan spells it: `./flows/` is `flows`.
pub fn tidy(path: &str) -> String {
    let parts: PathBuf = Path::new(path).components().filter(|part| *part != Component::CurDir).collect();
    parts.to_string_lossy().into_owned()
}

/// The part of a project-relative path that lies below a configured folder.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    Path::new(path).strip_prefix(tidy(folder)).ok()?.to_str()
}

pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| extensions.iter().any(|wanted| wanted.eq_ignore_ascii_case(end)))
}

/// Hidden files are editors' and systems' leftovers.
pub fn is_looked_at(name: &OsStr) -> bool {
    !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
}

/// The files below a folder, as project-relative paths.
pub(crate) fn walk(root: &Path, folder: &str) -> Vec<String> {
    let start = root.join(folder);
    let entries = WalkDir::new(&start).follow_links(true).into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || is_looked_at(entry.file_name()))
        .filter_map(|entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.path().to_owned()),
            // A broken link is kept, so that reading it reports it.
            Err(error) => error.path().filter(|path| *path != start).map(Path::to_owned),
        })
        .filter_map(|path| Some(tidy(&Path::new(folder).join(path.strip_prefix(&start).ok()?).to_string_lossy())))
        .collect()
}

/// Depth first, and each folder in the order of a dictionary, whatever the system's locale.
pub(crate) fn reading_order(a: &str, b: &str) -> Ordering {
    fn weights(path: &str) -> impl Iterator<Item = (u8, char)> {
        path.chars().flat_map(char::to_lowercase).map(|c| ("/_-.".find(c).map_or(4, |rank| rank as u8), c))
    }
    weights(a).cmp(weights(b)).then_with(|| b.cmp(a))
}

pub(crate) fn globs(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let built = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    GlobSet::new(built.collect::<Result<Vec<_>, _>>()?)
}
