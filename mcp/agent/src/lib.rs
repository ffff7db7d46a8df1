//! `yam mcp`: an agent drives applications by ref, and turns what it did into a reviewed flow.

mod catalogue;
mod envelope;
mod guides;
mod options;
mod project;
mod server;
mod surface;
mod trajectory;
mod withholding;

pub use options::Options;
pub use server::serve;
