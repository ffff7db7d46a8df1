//! The clauses before a sentence that say when, how often and by whom it is performed.

use crate::plan::value::ValueRef;

/// The most turns that a loop may have.
pub const MOST_TURNS: u32 = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeadIn {
    /// `Afterwards, …`
    pub is_cleanup: bool,
    pub repetition: Option<Repetition>,
    /// `As "bob", …`
    pub user: Option<User>,
    /// The step's guard stands before these clauses, so it is judged once, when its line is reached. After them it is
    /// judged each time that the sentence is performed.
    pub guard_comes_first: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Repetition {
    Times(ValueRef),
    ForEach { item: String, list: ValueRef },
}

#[derive(Clone, Debug, PartialEq)]
pub enum User {
    /// The one that a flow starts as.
    Main,
    Named(ValueRef),
}

impl User {
    pub(super) fn name_mut(&mut self) -> Option<&mut ValueRef> {
        match self {
            Self::Main => None,
            Self::Named(name) => Some(name),
        }
    }
}

impl LeadIn {
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut ValueRef> {
        let repeated = self.repetition.iter_mut().map(|repetition| match repetition {
            Repetition::Times(value) | Repetition::ForEach { list: value, .. } => value,
        });
        repeated.chain(self.user.iter_mut().filter_map(User::name_mut))
    }
}
