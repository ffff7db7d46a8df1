//! How any browser is had and spoken to: its program and profile, a Grid's lease, and the messages in and out.

pub(crate) mod connection;
pub(crate) mod grid;
pub(crate) mod lease;
pub(crate) mod profile;
pub(crate) mod settings;
pub(crate) mod spares;
pub(crate) mod transport;
