//! The DevTools protocol: messages in and out.

pub(super) mod connection;
pub(super) mod emulation;
pub(super) mod events;
mod footprint;
mod history;
mod interception;
pub(super) mod overrides;
pub(super) mod router;
pub(super) mod transport;
