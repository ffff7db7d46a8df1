//! Everything that can be wrong with a flow once it has been parsed.

mod blocks;
mod calls;
mod lints;
mod loops;
mod unknown;
mod values;

use yam_formats::{Code, Diagnostic, Span, near};
use yam_syntax::{MarkKind, ParsedStep, ParsedStory};

use crate::config::config;
use crate::db::{Db, File};
use crate::dictionary::dictionary;
use crate::stories::{Story, outline, parsed, stories};

pub(crate) use blocks::configured_story_errors;
pub(crate) use unknown::unknown_data;
use unknown::unknown_story;

/// In one file. Past this many it is probably no flow at all, and looking for the nearest names would take long.
const MAX_ERRORS: usize = 200;

#[salsa::tracked(returns(deref))]
pub(crate) fn flow_diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let of_blocks = outline(db, file).diagnostics.iter().cloned().chain(blocks::check(db, file));
    let mut all: Vec<_> = of_blocks.map(|diagnostic| diagnostic.placed(file.path(db), 0)).collect();
    all.extend(of_stories(db, file, |story| check_story(db, story)));
    all.sort_by_key(|diagnostic| diagnostic.span);
    all
}

#[salsa::tracked(returns(deref))]
pub(crate) fn flow_lints(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    of_stories(db, file, |story| lints::lint_story(db, story))
}

fn of_stories<'db>(db: &'db dyn Db, file: File, query: impl Fn(Story<'db>) -> &'db [Diagnostic]) -> Vec<Diagnostic> {
    let placed = |story: &Story<'db>| {
        let story = *story;
        query(story).iter().map(move |diagnostic| diagnostic.clone().placed(file.path(db), story.offset(db)))
    };
    let mut errors = 0;
    let is_within_limit = |diagnostic: &Diagnostic| {
        errors += usize::from(diagnostic.is_error());
        errors <= MAX_ERRORS
    };
    stories(db, file).iter().flat_map(placed).take_while(is_within_limit).collect()
}

/// Spans are relative to the story.
#[salsa::tracked(returns(deref))]
fn check_story<'db>(db: &'db dyn Db, story: Story<'db>) -> Vec<Diagnostic> {
    let mut checker = Checker::new(db, story);
    checker.found.extend(checker.parsed.diagnostics.iter().cloned());
    checker.check_values();
    checker.check_loops();
    checker.check_calls();
    checker.check_targets();
    checker.check_users();
    checker.found
}

struct Checker<'db> {
    db: &'db dyn Db,
    story: Story<'db>,
    text: &'db str,
    parsed: &'db ParsedStory,
    found: Vec<Diagnostic>,
}

impl<'db> Checker<'db> {
    fn new(db: &'db dyn Db, story: Story<'db>) -> Self {
        Self { db, story, text: story.text(db), parsed: parsed(db, story), found: Vec::new() }
    }

    fn has_room(&self) -> bool {
        self.found.len() < MAX_ERRORS || self.found.iter().filter(|found| found.is_error()).nth(MAX_ERRORS).is_none()
    }

    fn written(&self, span: Span) -> &'db str {
        &self.text[span.range()]
    }

    fn phrase_span(&self, step: &ParsedStep, phrase: &str) -> Span {
        let is_it = |span: &Span| yam_syntax::clean_phrase(self.written(*span)) == phrase;
        step.marked(MarkKind::Target).find(is_it).unwrap_or(step.span)
    }

    fn check_users(&mut self) {
        for span in self.parsed.steps.iter().flat_map(|step| step.marked(MarkKind::User)) {
            let users = &config(self.db).users;
            let name = self.written(span);
            if !users.contains_key(name)
                && let Some(near) = near::nearest(name, users.keys().map(String::as_str))
            {
                let message = format!("no user is configured as \"{name}\", so they start signed out");
                self.found.push(Diagnostic::new(Code::UnknownUser, span, message).did_you_mean(near).guessing());
            }
        }
    }

    fn check_targets(&mut self) {
        let dictionary = &dictionary(self.db).value;
        for step in &self.parsed.steps {
            for target in step.step.targets() {
                let Some(claims) = dictionary.claims(target).filter(|claims| claims.len() > 1) else { continue };
                let ids = near::listed(claims.keys().map(String::as_str), "and");
                let message = format!("{ids} are each called {}", target.phrase);
                let warning = Diagnostic::new(Code::AmbiguousTarget, self.phrase_span(step, &target.phrase), message);
                let warning = warning.label("the first of them is used").help("give each element a phrase of its own");
                self.found.push(claims.iter().fold(warning, |warning, (id, (file, span))| {
                    warning.elsewhere(file.path(self.db), *span, format!("`{id}` claims it here"))
                }));
            }
        }
    }
}
