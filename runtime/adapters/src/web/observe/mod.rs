//! What is read from a page besides its elements: its activity, pictures and storage.

pub(super) mod picture;

mod activity;
mod copy;
mod incidents;
mod indexed_db;
mod painting;
mod shadows;
mod storage;
