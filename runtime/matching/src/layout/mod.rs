//! How a page is arranged.

pub mod records;
