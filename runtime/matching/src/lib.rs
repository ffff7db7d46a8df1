//! Tells elements apart: by a phrase, by a binding's candidates, and by a fingerprint.
//!
//! Everything here is a pure function of a [`yam_driver::Tree`], so it needs no browser.

pub mod describe;
pub mod features;
pub mod ground;
pub mod heal;
pub mod identity;
pub mod layout;
pub mod locate;

mod vocabulary;
