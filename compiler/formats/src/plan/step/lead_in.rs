//! The clauses before a sentence that say when and how often it is performed.

use crate::plan::value::ValueRef;

/// The most turns that a loop may have.
pub const MOST_TURNS: u32 = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeadIn {
    /// `Afterwards, …`
    pub is_cleanup: bool,
    pub repetition: Option<Repetition>,
    /// The step's guard stands before these clauses, so it is judged once, when its line is reached. After them it is
    /// judged each time that the sentence is performed.
    pub guard_comes_first: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Repetition {
    Times(ValueRef),
    ForEach { item: String, list: ValueRef },
}

impl LeadIn {
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut ValueRef> {
        self.repetition.iter_mut().map(|repetition| match repetition {
            Repetition::Times(value) | Repetition::ForEach { list: value, .. } => value,
        })
    }
}
