//! Writes to the binding store. Each write holds a lock, starts from the files as they are then, and is all or nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use yam_executor::{Project, Recorded, Withheld};
use yam_formats::bindings::Binding;
use yam_formats::{Code, Problem, disk, yaml};
use yam_matching::locate::pattern;

use crate::project::change;
use crate::project::change::Change;

/// Locks the store. Other commands cannot write it until the file is dropped.
pub(crate) fn lock(root: &Path) -> Result<File, Problem> {
    let path = root.join(".yam/bindings.lock");
    let locked = fs::create_dir_all(root.join(".yam"))
        .and_then(|()| File::create(&path))
        .and_then(|file| file.lock().map(|()| file));
    locked.map_err(|error| Problem::cannot_write(&path, &error))
}

#[derive(Clone)]
pub(crate) struct Store {
    root: std::path::PathBuf,
    folder: String,
}

impl Store {
    pub(crate) fn of(project: &Project) -> Self {
        Self { root: project.root.clone(), folder: project.config.bindings.dir.clone() }
    }

    /// The path of a binding's file, relative to the project.
    pub(crate) fn path(&self, id: &str) -> String {
        change::in_folder(&self.folder, &Binding::path(id))
    }

    pub(crate) fn read(&self, id: &str) -> Result<Binding, Problem> {
        read(&self.root.join(self.path(id)), id)
    }

    /// What adding the entries would change, by element id.
    pub(crate) fn changes(&self, recorded: &[Recorded]) -> Result<BTreeMap<String, Change>, Problem> {
        let mut changes = BTreeMap::new();
        for id in recorded.iter().map(|new| &new.id) {
            let stored = self.read(id)?;
            let path = self.path(id);
            let mut binding = stored.clone();
            for Recorded { phrase, entry, .. } in recorded.iter().filter(|new| new.id == *id) {
                // An older entry may spell the same page differently.
                let page = &entry.context.pattern;
                let respelt = binding.entries.iter_mut().map(|old| &mut old.context.pattern);
                respelt
                    .filter(|old| pattern::describes(old, page) && pattern::describes(page, old))
                    .for_each(|old| old.clone_from(page));
                binding.keep(phrase, entry.clone());
            }
            let before = disk::read_text(&self.root.join(&path)).ok();
            changes
                .extend((binding != stored).then(|| (id.clone(), Change { path, before, after: binding.to_text() })));
        }
        Ok(changes)
    }

    /// Takes out of the saved entries what later steps have shown that they must not hold.
    pub(crate) fn withhold(&self, recorded: &[Recorded], withheld: &Withheld) -> Result<(), Problem> {
        let _lock = lock(&self.root)?;
        for new in recorded {
            let stored = self.read(&new.id)?;
            let mut binding = stored.clone();
            for entry in binding.entries.iter_mut().filter(|entry| entry.has_same_place(&new.entry)) {
                withheld.remove_from_finished(entry, &new.phrase);
            }
            if binding != stored {
                let path = self.path(&new.id);
                let before = disk::read_text(&self.root.join(&path)).ok();
                change::make(&self.root, [Change { path, before, after: binding.to_text() }].iter())?;
            }
        }
        Ok(())
    }

    /// Saves an entry, and says whether its file changed.
    pub(crate) fn save(&self, recorded: &Recorded) -> Result<bool, Problem> {
        let _lock = lock(&self.root)?;
        let changes = self.changes(std::slice::from_ref(recorded))?;
        change::make(&self.root, changes.values()).map(|()| !changes.is_empty())
    }
}

pub(crate) fn read(path: &Path, id: &str) -> Result<Binding, Problem> {
    if !path.exists() {
        return Ok(Binding::new(id));
    }
    let read = yaml::read::<Binding>(&disk::read_text(path).unwrap_or_default(), Code::Binding);
    let binding = if read.errors.is_empty() { read.value } else { None };
    binding.ok_or_else(|| {
        Problem::usage(
            "bad-binding",
            format!("{} was damaged while this command ran", path.display()),
            "run `yam check` to see how",
        )
    })
}
