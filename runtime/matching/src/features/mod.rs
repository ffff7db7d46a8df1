//! The one extractor of what an element is known by. Binding, identity, healing and naming all ask a [`Page`].

pub mod fingerprint;

pub(crate) mod bystanders;
pub(crate) mod stable;
pub(crate) mod traits;

mod marks;
mod names;
mod page;

pub(crate) use marks::{icon_classes, is_generic, region_words};
pub use names::headline;
pub(crate) use names::{Known, host};
pub(crate) use page::Label;
pub use page::Page;
