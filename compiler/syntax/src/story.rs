//! Reads one story. Every span and line is relative to the story's own text.

use yam_formats::plan::custom::Custom;
use yam_formats::plan::step::{Guard, Step};
use yam_formats::plan::{Meta, Signature};
use yam_formats::{Code, Diagnostic, Lines, Span};

use crate::lower::{Mark, MarkKind, mark_references};
use crate::meta::parse_meta;
use crate::outline::{Name, header, significant_lines};
use crate::sentence::{Line, guard_opening, guarded, read_line, second_guard};
use crate::signature::{Declared, signature_line};
use crate::template::Template;
use crate::token;
use crate::token::Words;

/// Past this many, a story is probably not a flow at all, and its other lines are not explained.
const MAX_ERRORS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedStory {
    pub meta: Meta,
    pub compensation: Option<Name>,
    /// Where the header names its `dataProvider`.
    pub provider: Option<Span>,
    pub inputs: Vec<Declared>,
    pub outputs: Vec<Declared>,
    pub steps: Vec<ParsedStep>,
    /// The captures and references that broken lines seem to hold, so that one mistake raises one error.
    pub guesses: Vec<Mark>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParsedStep {
    /// Its `line` counts from the header, which is 0. Its id, story and timeout are not set.
    pub step: Box<Step>,
    pub span: Span,
    pub marks: Box<[Mark]>,
}

impl ParsedStep {
    pub fn marked(&self, kind: MarkKind) -> impl Iterator<Item = Span> {
        self.marks.iter().filter(move |mark| mark.kind == kind).map(|mark| mark.span)
    }

    /// Where a reference names the item of this step's `For each`, as `{room}` and `{room.name}` do. `text` is the
    /// story's.
    pub fn item_read_by(&self, text: &str, reference: Span) -> Option<Span> {
        let item = self.step.loop_item()?;
        // The first reference after the item's name is the list.
        let declared = self.marked(MarkKind::Item).next()?;
        let list = self.marked(MarkKind::Reference).find(|span| span.start > declared.end)?;
        let is_it = reference.start > list.end && text[reference.range()].split('.').next() == Some(item);
        is_it.then_some(Span { end: reference.start + item.len() as u32, ..reference })
    }
}

impl ParsedStory {
    /// The custom steps, each with its place.
    pub fn customs(&self) -> impl Iterator<Item = (Span, &Custom)> {
        self.steps.iter().filter_map(|step| Some((step.span, step.step.custom()?)))
    }

    pub fn signature(&self) -> Signature {
        let map = |declared: &[Declared]| declared.iter().map(|d| (d.name.clone(), d.parameter.clone())).collect();
        Signature { inputs: map(&self.inputs), outputs: map(&self.outputs) }
    }
}

/// `text` starts with the story's header.
pub fn parse_story(text: &str, templates: &[Template]) -> ParsedStory {
    let lines = Lines::new(text);
    let mut lines = significant_lines(&lines);
    let mut reader = StoryReader { text, templates, story: ParsedStory::default(), marks: Vec::new(), guard: None };
    if let Some(written) = lines.next().and_then(|(_, line)| header(line)?.meta) {
        let parsed = parse_meta(written, text);
        reader.story.meta = parsed.meta;
        reader.story.compensation = parsed.compensation;
        reader.story.provider = parsed.provider;
        reader.story.diagnostics = parsed.diagnostics;
    }
    for (index, line) in lines {
        if reader.story.diagnostics.len() < MAX_ERRORS {
            reader.line(index as u32, line);
        }
    }
    reader.orphan_guard(None);
    reader.story.steps.shrink_to_fit();
    reader.story
}

struct StoryReader<'a> {
    text: &'a str,
    templates: &'a [Template],
    story: ParsedStory,
    /// Those of the step being read, its guard's included.
    marks: Vec<Mark>,
    /// A guard on a line of its own, waiting for its step.
    guard: Option<(Box<Guard>, Span)>,
}

impl StoryReader<'_> {
    fn line(&mut self, index: u32, line: &str) {
        if let Some(signature) = signature_line(line) {
            if let Some(first) = self.story.steps.first() {
                let message = format!("`{}:` must come before the steps", signature.keyword);
                let error = Diagnostic::new(Code::Signature, Span::of(signature.keyword, self.text), message);
                self.story.diagnostics.push(error.label("move this line up").beside(first.span, "the first step"));
            }
            let declared = if signature.is_inputs { &mut self.story.inputs } else { &mut self.story.outputs };
            return signature.read(self.text, declared, &mut self.story.diagnostics);
        }
        let tokens = token::tokens(self.text, line);
        let words = Words { source: self.text, tokens: &tokens };
        if tokens.is_empty() {
            return;
        }
        if guard_opening(words).is_some() {
            self.orphan_guard(Some(words.span()));
        }
        match read_line(words, self.templates, &mut self.marks) {
            Ok(Line::Guard(guard)) => return self.guard = Some((guard, words.span())),
            Ok(Line::Step(mut step)) => {
                if let Some((guard, place)) = self.guard.take() {
                    if step.guard.is_some() {
                        self.story.diagnostics.push(second_guard(words.span(), place));
                    }
                    *step = guarded(*step, *guard);
                }
                step.line = index;
                self.story.steps.push(ParsedStep { step, span: words.span(), marks: self.marks.as_slice().into() });
            }
            Err(error) => {
                self.story.diagnostics.push(*error);
                self.guard = None;
                self.guess(words);
            }
        }
        self.marks.clear();
    }

    fn guess(&mut self, words: Words) {
        self.story.guesses.append(&mut self.marks);
        mark_references(words, &mut self.story.guesses);
        for at in (1..words.len()).filter(|at| words.is(at - 1, "as") || at + 1 == words.len()) {
            let name = if words.is_value(at) { words.inside(at) } else { words.text(at) };
            self.story.guesses.push(Mark { kind: MarkKind::Capture, span: Span::of(name, self.text) });
        }
    }

    fn orphan_guard(&mut self, next_guard: Option<Span>) {
        let Some((_, span)) = self.guard.take() else { return };
        self.story.guesses.append(&mut self.marks);
        let error = Diagnostic::new(Code::GuardOrphan, span, "this guard has no step");
        self.story.diagnostics.push(match next_guard {
            Some(next) => error.label("a step takes only one guard").beside(next, "the next line has its own"),
            None => error.label("the story ends after it"),
        });
    }
}
