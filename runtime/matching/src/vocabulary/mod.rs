//! Words: how texts are cut into them, which mean the same, and which change what a label means.

pub(crate) mod label_change;
pub(crate) mod synonyms;
pub(crate) mod words;
