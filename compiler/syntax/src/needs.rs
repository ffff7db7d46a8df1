//! The keywords that a line must have to fit each form. They rule out most forms before a parser is built or run.

use std::sync::{LazyLock, OnceLock};

use crate::pattern::{Pattern, SENTENCES};
use crate::token::word_id;

/// Words by their hashes. Two words may share a bit, which only lets a form be tried in vain.
#[derive(Clone, Copy, Default)]
pub(crate) struct WordSet([u64; 16]);

impl WordSet {
    pub(crate) fn of(words: impl Iterator<Item = u64>) -> Self {
        let mut set = Self::default();
        for word in words {
            set.0[(word >> 6) as usize % set.0.len()] |= 1 << (word % 64);
        }
        set
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

/// A line that fits the pattern has a word of each set.
fn needs_of(pattern: &Pattern) -> Vec<WordSet> {
    match pattern {
        Pattern::Word(spellings) => vec![WordSet::of(spellings.iter().map(|spelling| word_id(spelling)))],
        Pattern::Sequence(parts) => parts.iter().flat_map(needs_of).collect(),
        Pattern::Choice(parts) => {
            let each: Vec<_> = parts.iter().map(needs_of).collect();
            let of_any = |pick: fn(&[WordSet]) -> Option<&WordSet>| {
                each.iter().try_fold(WordSet::default(), |all, needs| Some(all.union(*pick(needs)?)))
            };
            [of_any(<[_]>::first), of_any(<[_]>::last)].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

/// `place` is among the sentences.
pub(crate) fn are_met(place: usize, words: &WordSet) -> bool {
    static NEEDS: LazyLock<Vec<OnceLock<Vec<WordSet>>>> =
        LazyLock::new(|| SENTENCES.iter().map(|_| OnceLock::new()).collect());
    NEEDS[place].get_or_init(|| needs_of(&SENTENCES[place].1)).iter().all(|need| need.meets(words))
}
