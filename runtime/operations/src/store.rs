//! Writes to the binding store.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use yam_executor::{Project, Recorded};
use yam_formats::binding::Binding;
use yam_formats::disk::{self, Keep};
use yam_formats::{Code, Problem, yaml};
use yam_surface::pattern;

/// Keeps other commands from writing the store until it is dropped.
pub(crate) fn lock(root: &Path) -> Result<File, Problem> {
    let path = root.join(".yam/bindings.lock");
    let locked = fs::create_dir_all(root.join(".yam"))
        .and_then(|()| File::create(&path))
        .and_then(|file| file.lock().map(|()| file));
    locked.map_err(|error| Problem::cannot_write(&path, &error))
}

/// Adds the entries to their files as those are now, since another command may have written them meanwhile. Gives
/// the ids of the files that changed.
pub(crate) fn save(project: &Project, recorded: &[Recorded]) -> Result<Vec<String>, Problem> {
    let _lock = lock(&project.root)?;
    let path_of = |id: &str| project.root.join(&project.config.bindings.dir).join(Binding::path(id));
    let mut changed: BTreeMap<&str, (Binding, Binding)> = BTreeMap::new();
    for Recorded { id, phrase, entry } in recorded {
        if !changed.contains_key(id.as_str()) {
            let current = read(&path_of(id), id)?;
            changed.insert(id, (current.clone(), current));
        }
        let Some((_, binding)) = changed.get_mut(id.as_str()) else { continue };
        // An older entry may spell the same page differently.
        let (new, same) = (&entry.context, |a: &str, b: &str| pattern::applies(a, b) && pattern::applies(b, a));
        binding
            .entries
            .iter_mut()
            .filter(|old| same(&old.context.pattern, &new.pattern))
            .for_each(|old| old.context.pattern.clone_from(&new.pattern));
        binding.keep(phrase, entry.clone());
    }
    changed.retain(|_, (before, after)| before != after);
    for (id, (_, binding)) in &changed {
        disk::replace(&path_of(id), yaml::to_text(binding), Keep::Shared)?;
    }
    Ok(changed.into_keys().map(str::to_owned).collect())
}

pub(crate) fn read(path: &Path, id: &str) -> Result<Binding, Problem> {
    if !path.exists() {
        return Ok(Binding::new(id));
    }
    let read = yaml::read::<Binding>(&disk::read_text(path).unwrap_or_default(), Code::Binding);
    read.value.filter(|_| read.errors.is_empty()).ok_or_else(|| {
        Problem::usage(
            "bad-binding",
            format!("{} was damaged while this command ran", path.display()),
            "run `yam check` to see how",
        )
    })
}
