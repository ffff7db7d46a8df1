//! Tells elements apart: by a phrase, by a binding's candidates, and by a fingerprint.
//!
//! Everything here is a pure function of a [`yam_driver::Tree`], so it needs no browser. Each module uses only those
//! before it in this list:
//!
//! | Module | Knows |
//! |---|---|
//! | `vocabulary` | How words compare, and which mean the same |
//! | `icons` | Which icon a shape is |
//! | `phrase` | A target phrase with its values |
//! | `layout` | What is a row, a column, a label or a title, by where it is drawn |
//! | `features` | All that one element is known by |
//! | `kinds` | Which elements a noun can mean |
//! | `locate` | What a binding's candidates match |
//! | `ground` | Which element a phrase means |
//! | `bind` | The candidates for an element |
//! | `identity` | Whether an element is still the one that was recorded |
//! | `heal` | Where a recorded element has gone |
//! | `describe` | The phrase for an element, and the outline of a page |

pub mod bind;
pub mod describe;
pub mod features;
pub mod ground;
pub mod heal;
pub mod identity;
pub mod kinds;
pub mod layout;
pub mod locate;

mod icons;
mod phrase;
mod vocabulary;

pub use phrase::Phrase;
pub use vocabulary::Vocabulary;
pub use vocabulary::words::find_whole;
