//! Renames one thing everywhere, or nowhere. The edits are tried in the database first, and refused unless the project
//! then means what it meant.

use std::path::Path;

use yam_formats::plan::phrase;
use yam_formats::plan::step::{Target, TargetStatus};
use yam_formats::plan::value::{ValueRef, escaped, is_name};
use yam_formats::{Code, Diagnostic, Lines, Span, collapsed, disk};
use yam_syntax::clean_phrase;

use super::mentions::{Mention, Spelling, Symbol, mentions};
use super::{FileChange, edited};
use crate::db::File;
use crate::dictionary::dictionary;
use crate::loading::Overlay;
use crate::stories::{Named, all_stories, named, parsed};
use crate::{Compiler, Strictness, files};

impl Symbol {
    fn name(&self) -> &str {
        match self {
            Self::Data(path) => path.rsplit('.').next().unwrap_or(path),
            Self::Story(name) | Self::Phrase(name) | Self::Request(name) => name,
            Self::Input { name, .. } | Self::Capture { name, .. } => name,
        }
    }

    fn renamed(&self, typed: &str) -> Result<Self, String> {
        let name = collapsed(typed);
        let is_key = || !name.contains('.') && ValueRef::reference(&format!("data.{name}")).is_some();
        Ok(match self {
            _ if name.is_empty() => return Err("the new name is empty".to_owned()),
            Self::Input { .. } | Self::Capture { .. } if !is_name(&name) => {
                return Err("a name has English letters, digits and `_`, and does not start with a digit".to_owned());
            }
            Self::Data(_) if !is_key() => return Err("a key has letters, digits, `_` and `-`".to_owned()),
            Self::Data(path) => Self::Data(format!("{}{name}", &path[..path.len() - self.name().len()])),
            Self::Input { story, .. } => Self::Input { story: story.clone(), name },
            Self::Capture { story, .. } => Self::Capture { story: story.clone(), name },
            Self::Story(_) => Self::Story(name),
            Self::Request(_) => Self::Request(name),
            Self::Phrase(_) => Self::Phrase(clean_phrase(&name)),
        })
    }
}

/// What a rename must leave as it is.
struct Meaning {
    /// Of every step, in order, as the dictionary resolves them.
    targets: Vec<Target>,
    mentions: usize,
    faults: Vec<Diagnostic>,
}

impl Compiler {
    /// The name at the offset, and where it stands.
    pub fn renamable(&self, path: &str, offset: u32) -> Result<(Span, String), String> {
        let mention = self.to_rename(path, offset)?;
        Ok((mention.span, mention.symbol.name().to_owned()))
    }

    fn to_rename(&self, path: &str, offset: u32) -> Result<Mention, String> {
        let mention = self.mention_at(path, offset).ok_or("there is no name here to rename")?;
        let name = mention.symbol.name();
        if let Symbol::Input { story, .. } = &mention.symbol
            && let Some(Named::Story(story)) = named(&self.db, story)
            && let meta = &parsed(&self.db, story).meta
            && let Some(rows) = meta.file_path.as_ref().or(meta.data_provider.as_ref())
        {
            return Err(format!("`{name}` is also a column of {rows}, so rename both by hand"));
        }
        if matches!(mention.symbol, Symbol::Phrase(_)) || !self.declarations(&mention.symbol).is_empty() {
            Ok(mention)
        } else {
            Err(format!("nothing declares `{name}`"))
        }
    }

    pub fn rename(&mut self, path: &str, offset: u32, typed: &str) -> Result<Vec<FileChange>, String> {
        let old = self.to_rename(path, offset)?.symbol;
        let new = old.renamed(typed)?;
        if old.name() == new.name() {
            return Ok(Vec::new());
        }
        if !old.is(&new) && !self.declarations(&new).is_empty() {
            return Err(format!("`{}` is taken", new.name()));
        }
        if let Some(path) = self.excluded_user(&old) {
            return Err(format!("{path} uses `{}` too, but is excluded; include it for the rename", old.name()));
        }
        let mut changes = Vec::new();
        for file in self.files.values() {
            changes.extend(self.renamed_in(*file, &old, &new)?);
        }
        let before = self.meaning(&old);
        let reworded = self.trying(self.overlay_of(&changes), |renamed| renamed.targets());
        let would_break = |why: &str| format!("`{}` cannot be used here: {why}", new.name());
        if reworded.len() == before.targets.len() {
            changes.extend(self.rebind(&before.targets, &reworded, matches!(old, Symbol::Phrase(_)))?);
        }
        let after = self.trying(self.overlay_of(&changes), |renamed| renamed.meaning(&new));
        let count = |faults: &[Diagnostic], code| faults.iter().filter(|fault| fault.code == code).count();
        let is_new = |fault: &&Diagnostic| count(&after.faults, fault.code) > count(&before.faults, fault.code);
        let stays_bound =
            |(old, new): (&Target, &Target)| old.status != TargetStatus::Bound || new.status == old.status;
        match after.faults.iter().find(is_new) {
            Some(fault) => Err(would_break(&format!("in {}, {}", fault.file, fault.message))),
            None if after.mentions > before.mentions => Err(would_break("something else is called that")),
            None if after.mentions < before.mentions || after.targets.len() != before.targets.len() => {
                Err(would_break("a line would come to mean something else"))
            }
            None if !before.targets.iter().zip(&after.targets).all(stays_bound) => {
                Err(would_break("a phrase would lose its binding"))
            }
            None => Ok(changes),
        }
    }

    fn excluded_user(&self, symbol: &Symbol) -> Option<String> {
        let uses = |path: &String| {
            let alone = Self::alone(path, disk::read_text(&self.absolute(path)).unwrap_or_default());
            !alone.mentions_of(symbol, alone.flow(path)).is_empty()
        };
        let all = if self.is_alone { Vec::new() } else { files::walk(&self.root, &self.config().flows.dir) };
        all.into_iter()
            .filter(|path| files::has_extension(path, &["flow"]) && !self.files.contains_key(path))
            .find(uses)
    }

    fn renamed_in(&self, file: File, old: &Symbol, new: &Symbol) -> Result<Option<FileChange>, String> {
        let path = file.path(&self.db);
        let text = file.text(&self.db);
        let all = mentions(&self.db, file);
        let mut change = FileChange { path: path.to_owned(), ..FileChange::default() };
        for Mention { span, spelling, .. } in all.iter().filter(|mention| mention.symbol.is(old)) {
            let refusal = |why: &str| format!("{path}:{} {why}", Lines::new(text).position(span.start).0);
            if all.iter().any(|other| other.span == *span && !other.symbol.is(old) && *spelling != Spelling::Fixed) {
                return Err(refusal(&format!("uses `{}` for something else too, so rename it by hand", old.name())));
            }
            let name = new.name();
            let written = &text[span.range()];
            let starts_sentence = written.split_once(' ').is_some_and(|(first, _)| ["The", "A", "An"].contains(&first));
            let is_plain = name.starts_with(char::is_alphabetic)
                && name != "null"
                && name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
            let replacement = match spelling {
                Spelling::Bare if matches!(old, Symbol::Phrase(_)) && starts_sentence => with_capital_article(name),
                Spelling::Scalar if !is_plain || written.starts_with(['"', '\'']) => {
                    serde_json::Value::from(name).to_string()
                }
                Spelling::Bare | Spelling::Scalar => name.to_owned(),
                Spelling::Quoted => escaped(name),
                Spelling::FileName if name.contains(['/', '\\']) => {
                    return Err(refusal("needs a `name:` to be called that"));
                }
                Spelling::FileName => {
                    let extension = Path::new(path).extension().unwrap_or_default().display();
                    let moved = Path::new(path).with_file_name(format!("{name}.{extension}"));
                    change.moves_to = Some(self.free_path(moved.to_string_lossy().into_owned())?);
                    continue;
                }
                Spelling::Recorded => continue,
                Spelling::Fixed => {
                    return Err(refusal(&format!("spells `{}` in a way that only you can change", old.name())));
                }
            };
            change.edits.push((*span, replacement));
        }
        change.edits.sort();
        change.edits.dedup();
        Ok(Some(change).filter(|change| !change.edits.is_empty() || change.moves_to.is_some()))
    }

    pub(super) fn free_path(&self, path: String) -> Result<String, String> {
        if self.files.contains_key(&path) || self.absolute(&path).exists() {
            Err(format!("{path} exists already"))
        } else {
            Ok(path)
        }
    }

    fn overlay_of(&self, changes: &[FileChange]) -> Overlay {
        let mut overlay = Overlay::new();
        for change in changes {
            let text = edited(self.source(&change.path).unwrap_or_default(), &change.edits);
            overlay.insert(change.path.clone(), None);
            overlay.insert(change.moves_to.clone().unwrap_or_else(|| change.path.clone()), Some(text));
        }
        overlay
    }

    fn targets(&self) -> Vec<Target> {
        let steps = all_stories(&self.db).flat_map(|story| &parsed(&self.db, story).steps);
        let mut targets: Vec<Target> =
            steps.flat_map(|step| step.step.with_parts()).flat_map(|step| step.targets()).cloned().collect();
        targets.iter_mut().for_each(|target| dictionary(&self.db).value.resolve(target));
        targets
    }

    fn meaning(&self, symbol: &Symbol) -> Meaning {
        let all = self.mentions_of(symbol, self.files.values().copied());
        let mut faults = self.diagnostics(Strictness::Compile);
        faults.retain(|fault| fault.is_error() || fault.code == Code::AmbiguousTarget);
        let mentions = all.iter().filter(|(_, mention)| mention.spelling != Spelling::Recorded).count();
        Meaning { targets: self.targets(), mentions, faults }
    }
}

fn with_capital_article(phrase: &str) -> String {
    let mut capital = phrase.to_owned();
    if phrase::without_article(phrase) != phrase {
        capital[..1].make_ascii_uppercase();
    }
    capital
}
