//! What may stand at the end of a half-typed line. Words come from the table; names are left to whoever knows the
//! project.

use yam_formats::plan::value::unescaped;

use super::follow::Readings;
use super::headers;
use super::snippet::{Snippet, Speller};
use crate::grammar::opens_sentence;
use crate::outline::{BlockKind, is_comment};
use crate::pattern::{CONDITION, LEAD_IN_CLAUSES, Pattern, SENTENCES, Slot};
use crate::sentence::{MAX_LINE, MAX_WORDS, guard_opening, sentence_start};
use crate::table::LEAD_INS;
use crate::template::Template;
use crate::token;
use crate::token::{Kind, Words};

/// A kind of name.
#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    Phrase,
    /// In braces.
    Reference,
    /// In quotes.
    Story,
    /// In quotes.
    Request,
    /// In quotes.
    User,
    /// With no quotes, as in a list or a header.
    BareStory {
        compositions_too: bool,
    },
    InputOf(String),
    OutputOf(String),
}

#[derive(Debug, Default)]
pub struct Offers {
    pub snippets: Vec<Snippet>,
    /// Where in the line the snippets start.
    pub start: usize,
    /// Each with where in the line it starts, at its quote or brace if that is typed.
    pub wants: Vec<(Want, usize)>,
}

impl Offers {
    pub(super) fn want(&mut self, want: Want, start: usize) {
        if !self.wants.contains(&(want.clone(), start)) {
            self.wants.push((want, start));
        }
    }
}

/// `line` ends at the cursor, and stands in a block of this kind.
pub fn offers(line: &str, block: Option<BlockKind>, templates: &[Template]) -> Offers {
    if line.len() > MAX_LINE || is_comment(line.trim_start()) {
        return Offers::default();
    }
    if let Some(offers) = headers::within(line) {
        return offers;
    }
    let mut offers = Offers { start: line.len() - line.trim_start().len(), ..Offers::default() };
    match block {
        Some(kind) if kind.has_steps() => offers = in_a_step(line, templates),
        Some(_) => offers.want(Want::BareStory { compositions_too: true }, offers.start),
        None => {}
    }
    offers.snippets.extend(headers::openings(line, block));
    offers
}

fn in_a_step(line: &str, templates: &[Template]) -> Offers {
    let tokens = token::tokens(line, line);
    let words = Words { source: line, tokens: &tokens };
    let end = words.span().end as usize;
    if words.len() > MAX_WORDS || !matches!(line[end..].trim(), "" | ".") {
        return Offers::default();
    }
    let mut offers = Offers::default();
    let brace = line.rfind(['{', '}']).filter(|at| line[*at..].starts_with('{') && !line[*at..].contains('"'));
    if let Some(brace) = brace.filter(|at| !line[..*at].ends_with('\\')) {
        offers.want(Want::Reference, brace);
        return offers;
    }
    let last = words.len().saturating_sub(1);
    let is_in_a_word = end == line.len() && words.kind(last) == Some(Kind::Word) && !words.is(last, ", =");
    let quote = tokens.iter().position(|token| token.kind == Kind::Unclosed);
    let done = quote.or(is_in_a_word.then_some(last)).unwrap_or(words.len());
    if done == words.len() && end == line.len() && done > 0 && !words.is(last, "=") {
        return offers;
    }
    offers.start = tokens.get(done).map_or(line.len(), |token| token.span.start as usize);
    Continuing { words: words.slice(..done), offers: &mut offers }.line(templates);
    offers
}

struct Continuing<'a> {
    /// Those that are typed in full.
    words: Words<'a>,
    offers: &'a mut Offers,
}

impl Continuing<'_> {
    fn line(&mut self, templates: &[Template]) {
        let starts_line = self.words.len() == 0;
        self.words = self.words.slice(sentence_start(self.words)..);
        if let Some((_, length)) = guard_opening(self.words) {
            self.words = self.words.slice(length..);
            return self.pattern(&CONDITION, "", false);
        }
        let has_typed = self.offers.start < self.words.source.len() || self.words.len() > 0;
        let starts_with_verb = self.words.tokens.first().is_some_and(opens_sentence) && !self.words.is(0, "the");
        let mut previous = "";
        for (form, pattern) in SENTENCES.iter() {
            let is_rewording = std::mem::replace(&mut previous, form.pattern) == form.pattern;
            let mut openings = Vec::new();
            pattern.openings(&mut openings);
            if (has_typed || !is_rewording) && !(starts_with_verb && openings.contains(&None)) {
                self.pattern(pattern, form.doc, starts_line);
            }
        }
        for (clause, pattern) in LEAD_INS.iter().zip(LEAD_IN_CLAUSES.iter()) {
            self.pattern(pattern, clause.doc, starts_line);
        }
        for template in templates {
            self.pattern(&template.pattern(), &template.declaration.description, starts_line);
        }
    }

    fn pattern(&mut self, pattern: &Pattern, doc: &str, starts_line: bool) {
        let words = self.words;
        let start = self.offers.start;
        let readings = Readings::of(pattern, words);
        let typed = words.source[start..].to_lowercase();
        let snippets = std::mem::take(&mut self.offers.snippets);
        let mut speller = Speller { typed: &typed, starts_line, doc, snippets, slots: Vec::new() };
        readings.pending.into_iter().for_each(|pending| speller.spell(pending));
        self.offers.snippets = speller.snippets;
        for token in readings.open_phrases {
            self.offers.want(Want::Phrase, words.tokens[token].span.range().start);
        }
        let callee = || Some(unescaped(words.inside((0..words.len()).find(|at| words.is(at + 1, "story"))?)));
        for slot in speller.slots {
            let want = match slot {
                (Slot::Target, _) => Some(Want::Phrase),
                (_, "story") => Some(Want::Story),
                (_, "user") => Some(Want::User),
                (_, "request") => Some(Want::Request),
                (_, "argument") => callee().map(Want::InputOf),
                (_, "output") => callee().map(Want::OutputOf),
                (Slot::Value | Slot::Operand | Slot::Reference | Slot::Address, _) if typed.is_empty() => {
                    Some(Want::Reference)
                }
                _ => None,
            };
            if let Some(want) = want {
                self.offers.want(want, start);
            }
        }
    }
}

/// The name that a half-typed line has given to the item of its `For each`.
pub fn loop_item(line: &str) -> Option<&str> {
    let tokens = token::tokens(line, line);
    let words = Words { source: line, tokens: &tokens };
    let at = (0..sentence_start(words)).find(|at| words.is(*at, "for") && words.is(at + 1, "each every"))?;
    line.get(tokens.get(at + 2)?.span.range())
}
