//! Follows a pattern through a line that is not finished. The parser only says whether a whole line fits.

use yam_formats::plan::phrase::is_article;

use crate::pattern::{Pattern, Slot};
use crate::token::{Words, word_id};

/// What is left of a pattern, as a stack.
pub(super) type Pending<'p> = Vec<&'p Pattern>;

/// Each way in which the words can be the start of a pattern.
#[derive(Default)]
pub(super) struct Readings<'p> {
    pub pending: Vec<Pending<'p>>,
    /// The tokens at which a phrase that has not ended may have begun.
    pub open_phrases: Vec<usize>,
}

impl<'p> Readings<'p> {
    pub(super) fn of(pattern: &'p Pattern, words: Words) -> Self {
        let mut readings = Self::default();
        readings.follow(vec![pattern], words, 0);
        readings
    }

    fn follow(&mut self, mut pending: Pending<'p>, words: Words, mut at: usize) {
        while let Some(token) = words.tokens.get(at) {
            let Some(next) = pending.pop() else { return };
            let mut branch = |parts: &[&'p Pattern]| self.follow([&pending, parts].concat(), words, at);
            match next {
                Pattern::Word(spellings) if spellings.iter().any(|word| word_id(word) == token.word) => at += 1,
                Pattern::Slot(Slot::Target | Slot::Words, _) => return self.phrase(pending, words, at),
                Pattern::Slot(_, "argument") if words.is(at, "and remember save") => return,
                Pattern::Slot(slot, _) if slot.takes(token) => at += 1,
                Pattern::Word(_) | Pattern::Slot(..) | Pattern::Unoffered => return,
                Pattern::Fact(..) | Pattern::Yields => {}
                Pattern::Sequence(parts) => pending.extend(parts.iter().rev()),
                Pattern::Choice(parts) => return parts.iter().for_each(|part| branch(&[part])),
                Pattern::Optional(inner) => branch(&[inner]),
                Pattern::Repeated(inner) => branch(&[next, inner]),
            }
        }
        self.pending.push(pending);
    }

    /// As in the parser, a phrase ends at the first place from which the rest fits.
    fn phrase(&mut self, pending: Pending<'p>, words: Words, start: usize) {
        self.open_phrases.push(start);
        let known = (self.pending.len(), self.open_phrases.len());
        for end in start + 1 + usize::from(is_article(words.text(start)))..=words.len() {
            self.follow(pending.clone(), words, end);
            if (self.pending.len(), self.open_phrases.len()) != known {
                return;
            }
        }
    }
}
