//! Making and keeping bindings: recording, healing, and the store that both write to.

pub(crate) mod bindings;
mod by_hand;
pub(crate) mod capture;
pub(crate) mod drafting;
pub(crate) mod heal;
pub(crate) mod login;
pub(crate) mod record;
pub(crate) mod store;
