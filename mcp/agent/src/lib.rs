//! `yam mcp`: an agent drives applications by ref, and turns what it did into a reviewed flow.

mod catalogue;
mod guides;
mod project;
mod server;
mod surface;

pub use server::{Options, serve};
