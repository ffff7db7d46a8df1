//! How a browser is had: started here, taken from a Grid, or lent by another program.

pub(super) mod bridge;
pub(super) mod grid;
pub(super) mod launch;
pub(super) mod lease;
