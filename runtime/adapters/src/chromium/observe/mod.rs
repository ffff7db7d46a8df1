//! What is read from a page besides its elements: its activity, pictures and storage.

pub(super) mod activity;
pub(super) mod indexed_db;
pub(super) mod picture;
pub(super) mod shadows;
pub(super) mod storage;
