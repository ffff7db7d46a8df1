//! Finds the element that a phrase means, with no model. Evidence comes in tiers: the best tier wins, and a tie is
//! refused, because a wrong element is worse than none.

pub mod absence;

mod containers;
mod counting;
mod evidence;
mod found;
mod inference;
mod nearness;
mod places;
mod placing;
mod purpose;
mod ranking;
mod said;
mod search;

pub(crate) use found::Tier;
pub use found::{Found, Grounding, Match};
pub use purpose::{Use, suits};
pub use search::{ground, ground_on, pointed_at};

pub use crate::phrase::Phrase;
