//! What is read from a page besides its elements: its activity, pictures and storage.

pub(super) mod picture;
pub(super) mod storage;

mod activity;
mod incidents;
mod indexed_db;
mod shadows;
