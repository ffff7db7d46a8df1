//! Target phrases: the words that name an element, as in `the Edit button in the row for Ann`.
//!
//! A phrase can often be read in several ways, and only the page can decide between them. So [`readings`] gives them all.

mod head;
mod nouns;
mod pieces;
mod reading;
mod readings;
mod stray;

pub(crate) use head::{head_noun, is_about_no_element, is_of_kinds};
pub(crate) use nouns::is_element_noun;
pub use nouns::{Nouns, words_for};
pub use pieces::{Pieces, Text};
pub use reading::{Name, Place, Reading, Relation, Side};
pub use readings::readings;
pub(crate) use stray::stray_word;
use yam_formats::plan::phrase::is_article;

use crate::token::{self, Words};

/// The phrase as the plan keeps it: clean, and with its article in lower case.
pub(crate) fn stored(words: Words) -> String {
    let mut phrase = words.clean();
    if words.len() > 1 && is_article(words.text(0)) {
        phrase[..words.text(0).len()].make_ascii_lowercase();
    }
    phrase
}

/// The stored form of a phrase as a flow spells it.
pub fn clean_phrase(written: &str) -> String {
    stored(Words { source: written, tokens: &token::tokens(written, written) })
}
