//! What words mean to matching. The words themselves are data, in `built_in.yaml` and a project's configuration.

pub(crate) mod words;

mod known;
mod label_change;

pub(crate) use known::Icon;
pub use known::Vocabulary;
