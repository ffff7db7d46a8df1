//! The flow of a paused run, as a person changes it. The files on disk stay the person's: what was typed here is laid
//! over them anew each time that they are read, so an edit in an editor is never lost.

use std::sync::Arc;

use yam_executor::{Paused, Project, Recorded};
use yam_formats::Diagnostic;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_queries::editor::Completion;

use super::repl::NewStory;
use super::sources::Sources;
use crate::project::workspace::Workspace;

pub struct LiveFlow {
    pub(super) sources: Sources,
    /// The story that is being written from nothing, if one is.
    new_story: Option<NewStory>,
    /// The edits that are not on disk, oldest first.
    pub(super) edits: Vec<Edit>,
    pub(super) recorded: Vec<Recorded>,
}

#[derive(Clone)]
pub(super) struct Edit {
    pub story: String,
    pub index: usize,
    kind: EditKind,
}

#[derive(Clone)]
enum EditKind {
    /// A new line, in a story that had `steps_before` steps without it.
    Line {
        sentence: String,
        steps_before: usize,
    },
    Phrase {
        old: String,
        new: String,
    },
}

/// Why the flow cannot be changed so.
pub enum Obstacle {
    /// They are about the files as [`LiveFlow::workspace`] has them, until the next call.
    Errors(Vec<Diagnostic>),
    Other(String),
}

impl LiveFlow {
    pub fn new(workspace: Workspace, new_story: Option<NewStory>) -> Self {
        let mut flow = Self { sources: Sources::new(workspace), new_story, edits: Vec::new(), recorded: Vec::new() };
        flow.read_again();
        flow
    }

    /// For sentences that a program supplies, which may well repeat one in a loop.
    pub(crate) fn allowing_recapture(mut self) -> Self {
        self.sources.allows_recapture = true;
        self
    }

    pub fn workspace(&self) -> &Workspace {
        &self.sources.workspace
    }

    pub(crate) fn project(&self) -> Project {
        self.workspace().project_with(self.workspace().compiler.plan())
    }

    /// The text of a flow file, with what has been typed.
    pub fn text(&self, path: &str) -> &str {
        self.sources.text(path)
    }

    /// The sentences that have been typed and not saved.
    pub fn unsaved(&self) -> Vec<&str> {
        let sentences = self.edits.iter().filter_map(|edit| match &edit.kind {
            EditKind::Line { sentence, .. } => Some(sentence.as_str()),
            EditKind::Phrase { .. } => None,
        });
        sentences.collect()
    }

    pub(super) fn read_again(&mut self) {
        self.sources.reset();
        if let Some(new) = self.new_story.as_ref().filter(|new| self.sources.text(&new.path).is_empty()) {
            self.sources.set_text(&new.path, new.text.clone());
        }
        for edit in std::mem::take(&mut self.edits) {
            if !self.is_in_the_file(&edit) {
                self.apply(&edit);
                self.edits.push(edit);
            }
        }
    }

    /// Whether the person has made the same edit in the file.
    fn is_in_the_file(&self, edit: &Edit) -> bool {
        let (Some(story), EditKind::Line { sentence, steps_before }) = (self.sources.story(&edit.story), &edit.kind)
        else {
            return false;
        };
        story.steps.len() > *steps_before && story.steps.get(edit.index).is_some_and(|step| step.text == *sentence)
    }

    fn apply(&mut self, edit: &Edit) -> Option<()> {
        let story = self.sources.story(&edit.story)?;
        match &edit.kind {
            EditKind::Line { sentence, .. } => _ = self.sources.insert(&story, edit.index, sentence),
            EditKind::Phrase { old, new } => {
                let line = story.steps.get(edit.index)?.line as usize;
                let span = self.workspace().compiler.phrase_on_line(&story.file, line, old)?;
                let starts_large = self.text(&story.file)[span.range()].starts_with(char::is_uppercase);
                let mut new = new.clone();
                if starts_large && let Some(first) = new.get_mut(..1) {
                    first.make_ascii_uppercase();
                }
                self.sources.replace(&story.file, span, &new);
            }
        }
        Some(())
    }

    /// The paused story as it is now written, provided that it compiles and begins with the steps that are done.
    fn current(&self, paused: &dyn Paused) -> Result<Arc<Story>, Obstacle> {
        let old = paused.story();
        let errors = self.sources.errors_in(&old.file);
        if !errors.is_empty() && !old.steps.is_empty() {
            return Err(Obstacle::Errors(errors));
        }
        let gone = || Obstacle::Other(format!("the story \"{}\" is no longer in the project", old.name));
        let story = self.sources.story(&old.name).ok_or_else(gone)?;
        let is_changed =
            |(index, done): &(usize, &Step)| story.steps.get(*index).is_none_or(|now| now.text != done.text);
        match old.steps.iter().take(paused.index()).enumerate().find(is_changed) {
            Some((_, done)) => Err(Obstacle::Other(format!(
                "{} has changed at or above `{}`, which has been done already; take that edit back, or start again",
                old.file, done.text
            ))),
            None => Ok(story),
        }
    }

    /// Reads the files again, and has the run go on in them.
    pub fn reload(&mut self, paused: &mut dyn Paused) -> Result<(), Obstacle> {
        self.read_again();
        let story = self.current(paused)?;
        paused.revise(story, paused.index(), &self.workspace().compiler.plan().stories);
        Ok(())
    }

    /// Adds the sentence at the paused place, and gives the story with it. [`Self::take_back`] must follow if it does
    /// not compile or does not pass.
    pub fn add_line(&mut self, paused: &dyn Paused, sentence: &str) -> Result<Arc<Story>, Obstacle> {
        let old = paused.story();
        let steps_before = self.sources.story(&old.name).map_or(0, |story| story.steps.len());
        let story = self.edit(paused, EditKind::Line { sentence: sentence.to_owned(), steps_before })?;
        match story.steps.get(paused.index()) {
            Some(step) if story.steps.len() == steps_before + 1 => {
                // The compiler may have tidied it, and it has to be known again in a file.
                if let Some(Edit { kind: EditKind::Line { sentence, .. }, .. }) = self.edits.last_mut() {
                    sentence.clone_from(&step.text);
                }
                Ok(story)
            }
            _ => Err(Obstacle::Other("that is not a step".to_owned())),
        }
    }

    /// Gives the paused step another phrase in the place of `old`. [`Self::take_back`] must follow if that fails.
    pub fn reword(&mut self, paused: &mut dyn Paused, old: &str, new: &str) -> Result<(), Obstacle> {
        let story = self.edit(paused, EditKind::Phrase { old: old.to_owned(), new: new.to_owned() })?;
        let shape = |story: &Story| story.steps.get(paused.index()).map(|step| (step.action(), step.targets().count()));
        if shape(&story) != shape(paused.story()) {
            return Err(Obstacle::Other(
                "with that, the sentence would do something else; give only a phrase".to_owned(),
            ));
        }
        paused.revise(story, paused.index(), &[]);
        Ok(())
    }

    fn edit(&mut self, paused: &dyn Paused, kind: EditKind) -> Result<Arc<Story>, Obstacle> {
        let edit = Edit { story: paused.story().name.clone(), index: paused.index(), kind };
        let applied = self.apply(&edit);
        self.edits.push(edit);
        applied.ok_or_else(|| Obstacle::Other("that is not written on this line of the flow".to_owned()))?;
        match self.sources.errors_in(&paused.story().file) {
            errors if errors.is_empty() => self.current(paused),
            errors => Err(Obstacle::Errors(errors)),
        }
    }

    /// Takes the last edit back.
    pub fn take_back(&mut self) {
        self.edits.pop();
        self.read_again();
    }

    /// Takes back every edit that has not been saved.
    pub fn take_all_back(&mut self) {
        self.edits.clear();
        self.read_again();
    }

    /// Takes the sentence that was typed last out of the flow, if the run stands right after it. Gives that sentence.
    pub fn undo(&mut self, paused: &mut dyn Paused) -> Option<String> {
        let Edit { story, index, kind: EditKind::Line { sentence, .. } } = self.edits.last()?.clone() else {
            return None;
        };
        if story != paused.story().name || index + 1 != paused.index() {
            return None;
        }
        self.take_back();
        paused.revise(self.sources.story(&story)?, index, &[]);
        Some(sentence)
    }

    /// What could come next in a sentence that is being typed before the story's step at `index`. The spans count from
    /// the sentence's start.
    pub fn completions(
        &mut self,
        (story, index): (&str, usize),
        sentence: &str,
        cursor: usize,
        on_page: &dyn Fn() -> Vec<String>,
    ) -> Vec<Completion> {
        let Some(story) = self.sources.story(story) else { return Vec::new() };
        let before = self.text(&story.file).to_owned();
        let start = self.sources.insert(&story, index, sentence) as u32;
        let mut all = self.workspace().compiler.completions_on_page(&story.file, start + cursor as u32, on_page);
        self.sources.set_text(&story.file, before);
        for Completion { span, .. } in &mut all {
            span.start = span.start.saturating_sub(start);
            span.end = span.end.saturating_sub(start);
        }
        all
    }
}
