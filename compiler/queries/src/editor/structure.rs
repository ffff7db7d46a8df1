//! A flow's parts, for an outline, folds, colours and hints.

use yam_formats::run::StepResult;
use yam_formats::{Lines, Span};
use yam_syntax::editing::{Colour, highlight};
use yam_syntax::{Block, BlockKind, MarkKind};

use super::mentions::{Symbol, mentions};
use crate::Compiler;
use crate::db::Project;
use crate::dictionary::dictionary;
use crate::requests::request_file;
use crate::stories::{outline, parsed, stories};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Story,
    Composition,
    /// A `test:` or `run:` block.
    Order,
    Input,
    Capture,
    Request,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    pub name_span: Span,
    pub span: Span,
    pub children: Vec<Item>,
}

impl Item {
    fn leaf(kind: ItemKind, name: &str, span: Span) -> Self {
        Self { kind, name: name.to_owned(), name_span: span, span, children: Vec::new() }
    }

    fn of(block: &Block) -> Self {
        let kind = match block.kind {
            BlockKind::Story | BlockKind::Scenario => ItemKind::Story,
            BlockKind::Compose => ItemKind::Composition,
            BlockKind::Test | BlockKind::Run => ItemKind::Order,
        };
        Self { span: block.span, ..Self::leaf(kind, &block.name.text, block.name.span) }
    }
}

impl Compiler {
    pub fn is_flow(&self, path: &str) -> bool {
        self.flow(path).is_some()
    }

    /// A flow's blocks, each story with its inputs and captures.
    pub fn items(&self, path: &str) -> Vec<Item> {
        let Some(file) = self.flow(path) else { return Vec::new() };
        let db = &self.db;
        let mut items: Vec<Item> = outline(db, file).blocks.iter().map(Item::of).collect();
        for (item, story) in items.iter_mut().filter(|item| item.kind == ItemKind::Story).zip(stories(db, file)) {
            let parsed = parsed(db, *story);
            let inputs = parsed.inputs.iter().map(|input| (ItemKind::Input, input.span));
            let captures = parsed.steps.iter().flat_map(|step| step.marked(MarkKind::Capture));
            let leaf = |(kind, span): (_, Span)| {
                Item::leaf(kind, &story.text(db)[span.range()], span.shifted(story.offset(db)))
            };
            item.children = inputs.chain(captures.map(|span| (ItemKind::Capture, span))).map(leaf).collect();
            item.children.retain(|child| !child.name.is_empty());
        }
        items.retain(|item| !item.name.is_empty());
        items
    }

    /// The project's stories, compositions and requests whose names have each word of the query, with their files.
    pub fn search(&self, query: &str) -> impl Iterator<Item = (&str, Item)> {
        let db = &self.db;
        let project = Project::get(&self.db);
        let blocks = project
            .flows(db)
            .iter()
            .flat_map(move |file| outline(db, *file).blocks.iter().map(move |block| (file.path(db), Item::of(block))));
        let requests = project.requests(db).iter().map(move |file| {
            let request = &request_file(db, *file).value;
            (file.path(db), Item::leaf(ItemKind::Request, &request.name, request.name_span.unwrap_or_default()))
        });
        let query = query.to_lowercase();
        blocks.chain(requests).filter(move |(_, item)| {
            let name = item.name.to_lowercase();
            item.kind != ItemKind::Order && !name.is_empty() && query.split_whitespace().all(|word| name.contains(word))
        })
    }

    pub fn colours(&self, path: &str) -> Vec<(Span, Colour)> {
        let Some(file) = self.flow(path) else { return Vec::new() };
        let db = &self.db;
        let stories = stories(db, file).iter().map(|story| (parsed(db, *story), story.offset(db)));
        highlight(file.text(db), outline(db, file), stories)
    }

    /// The phrases of a flow that have no binding.
    pub fn unbound(&self, path: &str) -> Vec<Span> {
        let known = &dictionary(&self.db).value;
        let is_bound = |phrase| {
            known.element(&yam_formats::plan::step::Target::new(phrase)).is_some_and(|it| it.binding.is_some())
        };
        if self.is_alone {
            return Vec::new();
        }
        let all = self.flow(path).into_iter().flat_map(|file| mentions(&self.db, file));
        all.filter_map(|mention| {
            matches!(mention.symbol, Symbol::Phrase(phrase) if !is_bound(phrase.clone())).then_some(mention.span)
        })
        .collect()
    }

    /// Where a step of an earlier run stands in a flow now, unless it has been reworded since.
    pub fn step_of(&self, path: &str, result: &StepResult) -> Option<Span> {
        let db = &self.db;
        let story = *stories(db, self.flow(path)?).iter().find(|story| story.name(db) == result.story)?;
        let steps = parsed(db, story).steps.iter().zip(1..).filter(|(step, _)| step.step.text == result.text);
        let place: usize = result.step_id.rsplit('#').next()?.parse().ok()?;
        let (step, _) = steps.min_by_key(|(_, own): &(_, usize)| own.abs_diff(place))?;
        Some(step.span.shifted(story.offset(db)))
    }

    /// The first and last line, from 0, of each block and each run of comment lines, with whether it is a comment.
    pub fn folds(&self, path: &str) -> Vec<(usize, usize, bool)> {
        let Some(file) = self.flow(path) else { return Vec::new() };
        let lines = Lines::new(file.text(&self.db));
        let blocks = outline(&self.db, file).blocks.iter();
        let blocks = blocks.map(|block| (lines.index_at(block.span.start), lines.index_at(block.span.end), false));
        let comments: Vec<usize> = (0..)
            .zip(lines.iter())
            .filter(|(_, line)| yam_syntax::is_comment(line.trim()))
            .map(|(index, _)| index)
            .collect();
        let comments =
            comments.chunk_by(|above, below| above + 1 == *below).map(|run| (run[0], run[run.len() - 1], true));
        blocks.chain(comments).filter(|(first, last, _)| first < last).collect()
    }
}
