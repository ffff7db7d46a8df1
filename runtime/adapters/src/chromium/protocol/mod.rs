//! The DevTools protocol: messages in and out, and what its events have said so far.

pub(super) mod connection;
pub(super) mod events;
pub(super) mod router;
pub(super) mod transport;
pub(super) mod world;
