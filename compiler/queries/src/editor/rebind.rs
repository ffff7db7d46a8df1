//! Takes bindings along when a rename rewords their phrases, which the rename of a value inside a phrase also does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use yam_formats::Span;
use yam_formats::bindings::{Binding, By, Entry};
use yam_formats::plan::phrase;
use yam_formats::plan::step::Target;
use yam_formats::plan::value::ValueRef;
use yam_syntax::clean_phrase;

use super::FileChange;
use crate::Compiler;
use crate::db::File;
use crate::dictionary::{binding_file, dictionary};
use crate::files::tidy;

fn placeholders(phrase: &str) -> Vec<&str> {
    ValueRef::references_in(phrase).map(|(span, _)| &phrase[span.range()]).collect()
}

/// The bindings that have changed so far, by id, each with the file that it came from.
type Drafts = BTreeMap<String, (Option<File>, Binding)>;

struct Rewording<'a> {
    old: &'a Target,
    new: &'a str,
    /// Other steps go on using the old phrase.
    is_shared: bool,
    /// Each placeholder of the old phrase, and the one that takes its place.
    placeholders: Vec<(&'a str, &'a str)>,
}

impl Compiler {
    /// `before` and `after` are the targets of the same steps.
    pub(super) fn rebind(
        &self,
        before: &[Target],
        after: &[Target],
        is_phrase: bool,
    ) -> Result<Vec<FileChange>, String> {
        let known = &dictionary(&self.db).value;
        let (kept, changed): (Vec<_>, Vec<_>) =
            before.iter().zip(after).partition(|(old, new)| old.phrase == new.phrase);
        let kept: BTreeSet<&str> = kept.into_iter().map(|(old, _)| old.phrase.as_str()).collect();
        let changed: BTreeMap<_, _> = changed.into_iter().map(|(old, new)| ((&old.phrase, &new.phrase), old)).collect();
        let mut drafts = Drafts::new();
        for ((_, new), old) in changed {
            let Some(file) = known.elements.get(&old.id).and_then(|element| element.binding) else { continue };
            let from = placeholders(&old.phrase);
            let to = placeholders(new);
            if is_phrase && BTreeSet::from_iter(&from) != BTreeSet::from_iter(&to) {
                return Err(
                    "the binding depends on the {references} in the phrase, so the new one must keep them".into()
                );
            }
            let is_bound_elsewhere =
                known.element(&Target::new(new)).and_then(|element| element.binding).is_some_and(|own| own != file);
            if is_bound_elsewhere && is_phrase {
                return Err(format!("`{new}` is taken"));
            }
            let placeholders = from.into_iter().zip(to).filter(|(from, to)| !is_phrase && from != to).collect();
            let rewording = Rewording { old, new, is_shared: kept.contains(old.phrase.as_str()), placeholders };
            if !is_bound_elsewhere {
                self.reword(file, &rewording, &mut drafts);
            }
        }
        self.as_changes(drafts)
    }

    fn reword(&self, file: File, rewording: &Rewording, drafts: &mut Drafts) {
        let Some((stored, _)) = &binding_file(&self.db, file).value else { return };
        let Rewording { old, new, is_shared, placeholders } = rewording;
        let old_key = phrase::key(&old.phrase);
        let is_declared =
            dictionary(&self.db).value.element(&Target::new(&old.phrase)).is_some_and(|it| it.is_declared);
        let has_own_id = is_declared || stored.phrases.iter().any(|known| phrase::key(known) != stored.id);
        let id = if has_own_id && placeholders.is_empty() { stored.id.clone() } else { phrase::key(new) };

        let signs = if stored.id == old_key { phrase::signs(&old.phrase) } else { String::new() };
        let signs = if stored.entries.iter().any(|entry| entry.context.signs == signs) { signs } else { String::new() };
        let is_old = |known: &String| {
            phrase::key(known) == old_key && phrase::signs(&clean_phrase(known)) == phrase::signs(&old.phrase)
        };
        let (_, source) = drafts.entry(stored.id.clone()).or_insert_with(|| (Some(file), stored.clone()));
        source.phrases.retain(|known| *is_shared || !is_old(known));
        if !is_shared && (source.phrases.is_empty() || !has_own_id) {
            source.entries.retain(|entry| entry.context.signs != signs);
        }
        let new_signs = if id == phrase::key(new) { phrase::signs(new) } else { String::new() };
        let (_, binding) = drafts.entry(id.clone()).or_insert_with(|| (None, Binding::new(&id)));
        for entry in stored.entries.iter().filter(|entry| entry.context.signs == signs) {
            let mut entry = reworded(entry, rewording);
            entry.context.signs.clone_from(&new_signs);
            binding.keep(new, entry);
        }
    }

    /// A binding that was emptied gives its file to one that is new.
    fn as_changes(&self, drafts: Drafts) -> Result<Vec<FileChange>, String> {
        let (emptied, filled): (Vec<_>, Vec<_>) = drafts.into_values().partition(|(_, it)| it.entries.is_empty());
        let mut vacated = emptied.into_iter().filter_map(|(file, _)| file);
        let change = |(own, binding): (Option<File>, Binding)| {
            let path = tidy(&Path::new(&self.config().bindings.dir).join(Binding::path(&binding.id)).to_string_lossy());
            let new_path = own.is_none().then(|| self.free_path(path.clone())).transpose()?;
            let file = own.or_else(|| vacated.next());
            let whole = Span::new(0, file.map_or(0, |file| file.text(&self.db).len()));
            Ok(FileChange {
                path: file.map_or(path, |file| file.path(&self.db).to_owned()),
                is_new: file.is_none(),
                edits: vec![(whole, binding.to_text())],
                moves_to: if file.is_some() { new_path } else { None },
            })
        };
        filled.into_iter().map(change).collect()
    }
}

fn reworded(entry: &Entry, rewording: &Rewording) -> Entry {
    let mut entry = entry.clone();
    for text in entry.texts_mut() {
        *text = rewording.placeholders.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
    }
    for candidate in entry.candidates.iter_mut().filter(|candidate| candidate.by == By::Phrase) {
        candidate.value = Some(rewording.new.to_owned());
    }
    entry
}
