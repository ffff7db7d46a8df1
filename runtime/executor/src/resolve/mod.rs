//! Finds a step's element: by its entry where it has one, or else by its phrase. A match counts only if it is the
//! only one, and is still the element that was recorded.

pub(crate) mod explain;

mod by_entry;
mod by_phrase;
mod finder;
mod heal;
mod hydration;
mod look;
mod new_entry;
mod old_view;
mod record;
mod replay;
mod sought;

pub(crate) use finder::{Finder, Mode, Resolver};
pub(crate) use sought::{Lookup, Sought, Wanted};
