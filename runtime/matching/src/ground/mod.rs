//! Finds the element that a phrase means, with no model. Evidence comes in tiers: the best tier wins, and a tie is
//! refused, because a wrong element is worse than none.

pub mod absence;

mod counting;
mod evidence;
mod found;
mod nearness;
mod places;
mod purpose;
mod search;

pub use found::{Found, Grounding, Match};
pub use purpose::{Use, suits};
pub use search::{explaining, ground, ground_on};

pub use crate::phrase::Phrase;
