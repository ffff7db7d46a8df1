//! Sockets between processes on one machine. They open no port.

pub use std::os::unix::net::UnixStream as BlockingSocket;

pub use tokio::net::{UnixListener as Listener, UnixStream as Socket};
