//! What an editor asks of the language alone: what may come next, what a sentence means, its colours and its layout.

mod explain;
mod follow;
mod format;
mod headers;
mod highlight;
mod offer;
mod snippet;

pub use explain::{Explanation, explain};
pub use format::format;
pub use highlight::{Colour, highlight};
pub use offer::{Offers, Want, loop_item, offers};
pub use snippet::Snippet;
