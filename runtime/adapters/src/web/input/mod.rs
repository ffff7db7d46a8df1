//! Real keys, presses and files, and what became of them.

mod delivery;
mod drops;
mod files;
mod keyboard;
mod person;
mod pointer;
mod typing;
