//! Real keys, presses and files, and what became of them.

pub(super) mod delivery;
pub(super) mod drops;
pub(super) mod files;
pub(super) mod keyboard;
pub(super) mod keys;
pub(super) mod person;
pub(super) mod pointer;
pub(super) mod typing;
