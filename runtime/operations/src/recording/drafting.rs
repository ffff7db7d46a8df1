//! Finds a new story its place in a project: a name, a file, and bindings beside those that are there.

use std::collections::BTreeMap;

use yam_formats::bindings::{Binding, Entry};
use yam_formats::plan::phrase;
use yam_formats::trajectory::Named;
use yam_formats::{Problem, collapsed, numbered};

use crate::project::change::{Change, in_folder};
use crate::project::workspace::Workspace;

/// The name, or else the first of `name 2`, `name 3` and so on that is free.
pub(crate) fn unused(name: &str, joint: &str, is_taken: impl Fn(&str) -> bool) -> String {
    numbered(name, joint).find(|name| !is_taken(name)).unwrap_or_default()
}

pub(crate) fn file_name(name: &str, fallback: &str) -> String {
    let slug: String = phrase::slug(name).chars().take(60).collect();
    Some(slug.trim_matches('-')).filter(|slug| !slug.is_empty()).unwrap_or(fallback).to_owned()
}

/// The wanted name without the signs that would end a header or a reference to the story.
fn story_name(wanted: &str) -> String {
    let name = collapsed(&wanted.replace(|c: char| c.is_control() || "\"“”„{}():#/\\".contains(c), " "));
    let mut letters = name.trim_end_matches('.').chars().take(80);
    letters.next().map_or("Proposed story".to_owned(), |first| {
        first.to_uppercase().chain(letters).collect::<String>().trim_end().to_owned()
    })
}

/// A binding for each phrase, with an entry for each page that it was used on.
pub(crate) fn bindings_of(elements: &[Named], id_for: impl Fn(&str, &Entry) -> String) -> Vec<Binding> {
    let mut by_key: BTreeMap<String, Binding> = BTreeMap::new();
    for (phrase, entry) in elements.iter().filter_map(|named| Some((&named.phrase, named.entry.as_ref()?))) {
        let key = phrase::key(phrase);
        let id = id_for(&key, entry);
        let binding = by_key.entry(key).or_insert_with(|| Binding::new(&id));
        if !binding.was_seen_at(entry) {
            binding.keep(phrase, Entry { verified: false, ..entry.clone() });
        }
    }
    by_key.into_values().collect()
}

impl Workspace {
    pub(crate) fn new_story_name(&self, wanted: &str) -> String {
        let plan = self.compiler.plan();
        let is_taken =
            |name: &str| plan.stories.iter().any(|story| story.name == name) || plan.compositions.get(name).is_some();
        unused(&story_name(wanted), " ", is_taken)
    }

    pub(crate) fn new_file(&self, folder: &str, stem: &str, ending: &str, after: String) -> Change {
        let path = |stem: &str| in_folder(folder, &format!("{stem}.{ending}"));
        Change {
            path: path(&unused(stem, "-", |stem| self.root().join(path(stem)).symlink_metadata().is_ok())),
            before: None,
            after,
        }
    }

    /// The change that adds a proposed binding, under the id that the project has for the phrase, if any. What the
    /// project has recorded is never replaced.
    pub(crate) fn merged(&self, proposed: Binding) -> Result<Option<Change>, Problem> {
        let plan = self.compiler.plan();
        let key = proposed.phrases.first().map(|first| phrase::key(first)).unwrap_or_default();
        let known =
            plan.targets.iter().find(|(_, known)| known.phrases.iter().any(|phrase| phrase::key(phrase) == key));
        // Phrases that differ only in their signs are told apart under the id that is their key.
        let has_signs = proposed.entries.iter().any(|entry| !entry.context.signs.is_empty());
        let id = known.map_or(if has_signs { key.as_str() } else { proposed.id.as_str() }, |(id, _)| id);
        let path = in_folder(&self.compiler.config().bindings.dir, &Binding::path(id));
        let stored = crate::recording::store::read(&self.contained(&path)?, id)?;
        let mut binding = stored.clone();
        for (mut entry, phrase) in proposed
            .entries
            .into_iter()
            .flat_map(|entry| proposed.phrases.iter().map(move |phrase| (entry.clone(), phrase)))
        {
            if id != key {
                entry.context.signs.clear();
            }
            if !stored.was_seen_at(&entry) {
                binding.keep(phrase, entry);
            }
        }
        let before = self.compiler.source(&path).map(str::to_owned);
        Ok((binding != stored).then(|| Change { path, before, after: binding.to_text() }))
    }
}
