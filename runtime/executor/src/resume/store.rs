//! A run's `checkpoints/` folder.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use yam_formats::disk::Keep;
use yam_formats::run::checkpoint::{Checkpoint, ResumeManifest};
use yam_formats::{Exit, Problem, canonical, disk, number};

use crate::log::journal::file_stem;
use crate::project::Project;
use crate::secrets::Secrets;

pub(super) const FOLDER: &str = "checkpoints";
pub(super) const MANIFEST: &str = ".run";

pub(crate) struct Checkpoints {
    folder: PathBuf,
    manifest: ResumeManifest,
    pub bindings_hash: String,
    /// How often each file name has been used.
    names: Mutex<HashMap<String, u32>>,
    _lock: File,
}

/// Locks the folder. The lock is held for as long as a run goes on, or is being taken over.
pub(super) fn lock(folder: &Path) -> std::io::Result<File> {
    let file = File::open(folder)?;
    file.try_lock()?;
    Ok(file)
}

/// The project's base URL without its credentials.
pub(crate) fn base_url(project: &Project) -> Option<String> {
    let app = &project.config.app;
    if app.serve.is_some() { None } else { Some(Secrets::apart().text(app.base_url.as_ref()?)) }
}

impl Checkpoints {
    /// Creates the folder. A resumed run starts with the checkpoints that it has `inherited`.
    pub(crate) fn create(
        project: &Project,
        directory: &Path,
        manifest: ResumeManifest,
        inherited: &[Checkpoint],
    ) -> Result<Self, Problem> {
        let folder = directory.join(FOLDER);
        let locked = fs::create_dir_all(&folder).and_then(|()| lock(&folder));
        let _lock = locked.map_err(|error| Problem::cannot_write(&folder, &error))?;
        let checkpoints = Self {
            folder,
            manifest,
            bindings_hash: canonical::hash(&project.bindings),
            names: Mutex::default(),
            _lock,
        };
        for checkpoint in inherited {
            checkpoints.write(&Checkpoint { audit_seq: 0, ..checkpoint.clone() })?;
        }
        write_manifest(&checkpoints.folder, &checkpoints.manifest)?;
        Ok(checkpoints)
    }

    pub(crate) fn note_set_up(&self, is_set_up: bool) -> Result<(), Problem> {
        write_manifest(&self.folder, &ResumeManifest { is_set_up, ..self.manifest.clone() })
    }

    pub(super) fn write(&self, checkpoint: &Checkpoint) -> Result<(), Problem> {
        let stem = file_stem(&checkpoint.step_id);
        let mut names = self.names.lock();
        let name = match *names.entry(stem.to_lowercase()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => format!("{stem}.json"),
            nth => format!("{stem}.{nth}.json"),
        };
        disk::replace(&self.folder.join(name), canonical::file_text(checkpoint), Keep::Private)
    }
}

pub(super) fn write_manifest(folder: &Path, manifest: &ResumeManifest) -> Result<(), Problem> {
    disk::replace(&folder.join(MANIFEST), canonical::file_text(manifest), Keep::Private)
}

pub(super) fn damaged(path: &Path, why: impl std::fmt::Display) -> Problem {
    let message = format!("{} is damaged: {why}", path.display());
    Problem::new(
        Exit::CANNOT_RESUME,
        "cannot-resume",
        message,
        "see in the application what the run did, and start a new one for the rest",
    )
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let text = fs::read_to_string(path).map_err(|error| damaged(path, error))?;
    number::parse_json(&text).and_then(serde_json::from_value).map_err(|error| damaged(path, error))
}

/// Reads the folder's checkpoints, oldest first.
pub(super) fn read_all(folder: &Path) -> Result<Vec<Checkpoint>, Problem> {
    let paths = fs::read_dir(folder).map_err(|error| damaged(folder, error))?.flatten().map(|entry| entry.path());
    let mut all: Vec<Checkpoint> = paths
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .map(|path| read(&path))
        .collect::<Result<_, _>>()?;
    all.sort_by_key(|checkpoint| checkpoint.seq);
    Ok(all)
}
