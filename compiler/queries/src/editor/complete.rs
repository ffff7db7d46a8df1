//! Fills in the names that the language says may come next.

use std::collections::BTreeSet;

use yam_formats::plan::phrase;
use yam_formats::plan::value::escaped;
use yam_formats::{Lines, Span};
use yam_syntax::MarkKind;
use yam_syntax::editing::{Want, offers};

use crate::Compiler;
use crate::config::data;
use crate::db::{Db, File};
use crate::dictionary::dictionary;
use crate::requests::requests;
use crate::stories::{Named, Story, index, interface, named, outline, parsed, stories, story_at};
use crate::templates::templates;

/// Of each kind of name. The editor asks again after the next letter.
const MOST_NAMES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Words,
    Phrase,
    Input,
    Capture,
    Data,
    Story,
    Request,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub kind: CompletionKind,
    pub label: String,
    /// What it replaces.
    pub span: Span,
    pub text: String,
    /// The text with tab stops, if it has any.
    pub snippet: Option<String>,
    pub detail: String,
}

impl Compiler {
    /// Best first.
    pub fn completions(&self, path: &str, offset: u32) -> Vec<Completion> {
        self.completions_on_page(path, offset, &Vec::new)
    }

    /// As [`completions`](Self::completions), with the phrases of an open page before all others. Those are asked for
    /// only where a phrase may stand.
    pub fn completions_on_page(&self, path: &str, offset: u32, on_page: &dyn Fn() -> Vec<String>) -> Vec<Completion> {
        let db: &dyn Db = &self.db;
        let Some(file) = self.flow(path) else { return Vec::new() };
        let lines = Lines::new(file.text(db));
        let before = lines.before(offset);
        let after = lines.get(lines.index_at(offset)).and_then(|line| line.get(before.len()..)).unwrap_or_default();
        let line_start = offset - before.len() as u32;
        let block = outline(db, file).blocks.iter().rfind(|block| block.span.start < line_start);
        let offers = offers(before, block.map(|block| block.kind), &templates(db).value);
        let mut all = Vec::new();
        for (want, start) in &offers.wants {
            let span = Span { start: line_start + *start as u32, end: offset };
            let starts_line = before[..*start].trim().is_empty();
            let mut names = Names { db, file, typed: &before[*start..], after, span, on_page, found: Vec::new() };
            names.gather(want, starts_line);
            all.append(&mut names.found);
        }
        let span = Span { start: line_start + offers.start as u32, end: offset };
        let words = offers.snippets.into_iter().map(|snippet| Completion {
            kind: CompletionKind::Words,
            label: snippet.label,
            span,
            snippet: (snippet.text != snippet.plain).then_some(snippet.text),
            text: snippet.plain,
            detail: snippet.doc,
        });
        let mut words: Vec<_> = words.collect();
        let has_typed = span.start < span.end;
        words.sort_by_key(|it| (it.label.contains("not "), has_typed.then(|| it.label.split(' ').count())));
        if before.trim().is_empty() { [words, all].concat() } else { [all, words].concat() }
    }
}

struct Names<'db> {
    db: &'db dyn Db,
    file: File,
    /// What stands in `span`, which ends at the cursor.
    typed: &'db str,
    after: &'db str,
    span: Span,
    on_page: &'db dyn Fn() -> Vec<String>,
    found: Vec<Completion>,
}

impl<'db> Names<'db> {
    fn gather(&mut self, want: &Want, starts_line: bool) {
        let db = self.db;
        match want {
            Want::Phrase => self.phrases(starts_line),
            Want::Reference => self.references(),
            Want::Story => {
                self.stories(false, |names, name, path| names.enclosed(CompletionKind::Story, '"', name, path))
            }
            Want::BareStory { compositions_too } => self.stories(*compositions_too, |names, name, path| {
                names.add(CompletionKind::Story, name, path);
            }),
            Want::User => {
                for name in crate::config::config(self.db).users.keys() {
                    self.enclosed(CompletionKind::Data, '"', name, "a user");
                }
            }
            Want::Request => {
                for (name, file) in &requests(db).value {
                    self.enclosed(CompletionKind::Request, '"', name, file.path(db));
                }
            }
            Want::InputOf(callee) | Want::OutputOf(callee) => {
                let Some(Named::Story(callee)) = named(db, callee) else { return };
                let parsed = parsed(db, callee);
                let is_input = matches!(want, Want::InputOf(_));
                let line = Lines::new(self.file.text(db)).before(self.span.start);
                let is_given =
                    |name: &str| is_input && line.split([' ', ',']).any(|word| word.split('=').next() == Some(name));
                for declared in (if is_input { &parsed.inputs } else { &parsed.outputs }).iter() {
                    let kind = if is_input { CompletionKind::Input } else { CompletionKind::Capture };
                    if !is_given(&declared.name)
                        && let Some(added) = self.add(kind, &declared.name, &declared.parameter.to_string())
                        && is_input
                    {
                        added.text.push('=');
                        added.snippet = Some(format!("{}\"$1\"", added.text));
                    }
                }
            }
        }
    }

    /// Whether each word that is typed starts a word of the name, in order.
    fn fits(&self, name: &str) -> bool {
        let typed = self.typed.to_lowercase();
        let name = name.to_lowercase();
        let is_gap = |character: char| !character.is_alphanumeric();
        let mut words = name.split(is_gap);
        typed.split(is_gap).filter(|part| !part.is_empty()).all(|part| words.any(|word| word.starts_with(part)))
    }

    fn add(&mut self, kind: CompletionKind, name: &str, detail: &str) -> Option<&mut Completion> {
        if self.found.len() >= MOST_NAMES || !self.fits(name) {
            return None;
        }
        let label = name.to_owned();
        let text = name.to_owned();
        let detail = detail.to_owned();
        self.found.push(Completion { kind, label, span: self.span, text, snippet: None, detail });
        self.found.last_mut()
    }

    /// Adds a name in quotes or braces, of which the editor may have typed one or both.
    fn enclosed(&mut self, kind: CompletionKind, opener: char, name: &str, detail: &str) {
        let closer = if opener == '{' { '}' } else { '"' };
        let is_open = self.typed.starts_with(opener);
        let closes = |at: &usize| match opener {
            '{' => !self.after[..*at].contains(['{', '"']),
            _ => self.after.matches('"').count() % 2 == 1,
        };
        let closed_at = self.after.find(closer).filter(|at| is_open && closes(at));
        if !is_open && !self.typed.is_empty() {
            return;
        }
        let Some(added) = self.add(kind, name, detail) else { return };
        added.text = if opener == '"' { escaped(name) } else { name.to_owned() };
        added.text.extend(closed_at.is_none().then_some(closer));
        added.span.end += closed_at.unwrap_or(0) as u32;
        if is_open {
            added.span.start += 1
        } else {
            added.text.insert(0, opener);
            added.label.clone_from(&added.text);
        }
    }

    fn stories(&mut self, compositions_too: bool, add: impl Fn(&mut Self, &str, &str)) {
        let db = self.db;
        let all = index(db).0.iter().filter(|(_, named)| compositions_too || matches!(named, Named::Story(_)));
        let mut fitting: Vec<_> = all.filter(|(name, _)| self.fits(name)).collect();
        fitting.sort_unstable_by_key(|(name, _)| *name);
        fitting.into_iter().take(MOST_NAMES).for_each(|(name, named)| add(self, name, named.file(db).path(db)));
    }

    /// Those of this file come first, recorded or not.
    fn phrases(&mut self, starts_line: bool) {
        let db = self.db;
        let span = self.span;
        let known = &dictionary(db).value;
        let steps = stories(db, self.file).iter().flat_map(|story| {
            let steps = parsed(db, *story).steps.iter();
            steps.filter(move |step| !step.span.shifted(story.offset(db)).contains(span.start))
        });
        let own = steps.flat_map(|step| step.step.targets()).map(|target| (&target.phrase, known.element(target)));
        let all = known.elements.values().flat_map(|element| element.phrases.iter().map(move |it| (it, Some(element))));
        // A phrase that goes on after the cursor is replaced whole.
        let marks = story_at(db, self.file, span.end).into_iter().flat_map(|story| {
            let marks = parsed(db, story).steps.iter().flat_map(|step| step.marked(MarkKind::Target));
            marks.map(move |mark| mark.shifted(story.offset(db)))
        });
        self.span.end = marks.filter(|mark| mark.start == span.start).fold(span.end, |end, mark| end.max(mark.end));
        let mut offered = BTreeSet::new();
        let on_page = (self.on_page)();
        for (phrase, element) in on_page.iter().map(|phrase| (phrase, None)).chain(own).chain(all) {
            let is_recorded = element.is_some_and(|element| element.binding.is_some());
            let is_typed = self.typed.trim_end().eq_ignore_ascii_case(phrase);
            if is_typed || phrase.ends_with(" site tool") || offered.contains(phrase) || self.found.len() >= MOST_NAMES
            {
                continue;
            }
            if let Some(added) =
                self.add(CompletionKind::Phrase, phrase, if is_recorded { "recorded" } else { "not recorded" })
            {
                if starts_line && phrase::without_article(phrase) != phrase {
                    added.text[..1].make_ascii_uppercase();
                    added.label.clone_from(&added.text);
                }
                offered.insert(phrase);
            }
        }
    }

    fn references(&mut self) {
        let db = self.db;
        let story = story_at(db, self.file, self.span.start);
        if let Some(story) = story {
            self.own_values(story);
        }
        let data = &data(db).value;
        for path in data.keys.keys() {
            self.enclosed(
                CompletionKind::Data,
                '{',
                &format!("data.{path}"),
                if data.is_secret(path) { "secret" } else { "" },
            );
        }
        // Other stories' captures are many, so they wait for the story's name unless it is in this file.
        let typed_story = self.typed.trim_start_matches('{').rsplit_once('.').and_then(|(name, _)| named(db, name));
        let owners = match typed_story {
            Some(Named::Story(owner)) => vec![owner],
            _ => stories(db, self.file).iter().copied().filter(|other| Some(*other) != story).collect(),
        };
        if !self.typed.is_empty() {
            for owner in owners {
                for capture in &interface(db, owner).captures {
                    self.enclosed(CompletionKind::Capture, '{', &format!("{}.{capture}", owner.name(db)), "");
                }
            }
        }
    }

    fn own_values(&mut self, story: Story<'db>) {
        let parsed = parsed(self.db, story);
        let offset = story.offset(self.db);
        let earlier = parsed.steps.iter().take_while(|step| step.span.shifted(offset).end < self.span.start);
        let parts = earlier.flat_map(|step| step.step.with_parts());
        let captures: Vec<_> = parts.filter_map(|step| step.written().capture).collect();
        for capture in captures {
            self.enclosed(CompletionKind::Capture, '{', capture.name, &format!("captured {}", capture.from));
        }
        let line = self.file.text(self.db)[..self.span.range().start].rsplit('\n').next().unwrap_or_default();
        if let Some(item) = yam_syntax::editing::loop_item(line) {
            self.enclosed(CompletionKind::Capture, '{', item, "the item of this turn");
        }
        for input in &parsed.inputs {
            self.enclosed(CompletionKind::Input, '{', &format!("input.{}", input.name), &input.parameter.to_string());
        }
    }
}
