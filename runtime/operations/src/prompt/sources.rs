//! The project's flows as the compiler sees them during a pause: the files on disk, with what has been typed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use yam_formats::plan::Story;
use yam_formats::{Code, Diagnostic, Lines, Span};

use crate::project::change::Change;
use crate::project::workspace::Workspace;

pub(super) struct Sources {
    pub workspace: Workspace,
    /// A name may be captured again, and then has the newer value.
    pub allows_recapture: bool,
    /// What each file that has been edited here says on disk. `None` for one that is not there yet.
    on_disk: BTreeMap<String, Option<String>>,
}

impl Sources {
    pub(super) fn new(workspace: Workspace) -> Self {
        Self { workspace, allows_recapture: false, on_disk: BTreeMap::new() }
    }

    pub(super) fn text(&self, path: &str) -> &str {
        self.workspace.compiler.source(path).unwrap_or_default()
    }

    pub(super) fn story(&self, name: &str) -> Option<Arc<Story>> {
        self.workspace.compiler.plan().stories.iter().find(|story| story.name == name).cloned()
    }

    pub(super) fn errors_in(&self, path: &str) -> Vec<Diagnostic> {
        let is_allowed = |error: &Diagnostic| self.allows_recapture && error.code == Code::VarRedefined;
        let all = self.workspace.compiler.diagnostics_of(path);
        all.into_iter().filter(|found| found.is_error() && !is_allowed(found)).collect()
    }

    pub(super) fn set_text(&mut self, path: &str, text: String) {
        let compiler = &mut self.workspace.compiler;
        self.on_disk.entry(path.to_owned()).or_insert_with(|| compiler.source(path).map(str::to_owned));
        compiler.edit(path, text);
    }

    pub(super) fn replace(&mut self, path: &str, span: Span, new: &str) {
        let mut text = self.text(path).to_owned();
        text.replace_range(span.range(), new);
        self.set_text(path, text);
    }

    /// Adds a line before the story's step at `index`, or after its last. Gives the offset at which the sentence starts.
    pub(super) fn insert(&mut self, story: &Story, index: usize, sentence: &str) -> usize {
        let text = self.text(&story.file);
        let lines = Lines::new(text);
        let neighbour = story.steps.get(index).or(story.steps.last());
        let beside = neighbour.and_then(|step| lines.get(step.line as usize - 1));
        let indent = beside.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
        let ending = lines.ending();
        let (at, lead, tail) = match beside {
            Some(line) if index < story.steps.len() => (Span::of(line, text).range().start, "", ending),
            Some(line) => (Span::of(line, text).range().end, ending, ""),
            // Only a story that is being written here has no step, and an empty line follows its header.
            None => (text.find(&ending.repeat(2)).unwrap_or(text.len()), ending, ""),
        };
        let start = at + lead.len() + indent.len();
        let line = format!("{lead}{indent}{sentence}{tail}");
        self.replace(&story.file, Span::new(at, at), &line);
        start
    }

    /// Drops all edits, and reads the project again.
    pub(super) fn reset(&mut self) {
        let compiler = &mut self.workspace.compiler;
        std::mem::take(&mut self.on_disk).keys().for_each(|path| compiler.release(path));
        compiler.sync();
    }

    pub(super) fn changes(&self) -> Vec<Change> {
        let change = |(path, before): (&String, &Option<String>)| Change {
            path: path.clone(),
            before: before.clone(),
            after: self.text(path).to_owned(),
        };
        self.on_disk.iter().map(change).filter(|change| change.before.as_ref() != Some(&change.after)).collect()
    }
}
