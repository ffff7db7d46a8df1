//! The DevTools protocol: its events, and the commands that set a target up.

pub(super) mod emulation;
pub(super) mod events;
mod footprint;
mod history;
mod interception;
pub(super) mod overrides;
pub(super) mod router;
