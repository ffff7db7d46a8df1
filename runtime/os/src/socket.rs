//! Sockets between processes on one machine. They open no port.

pub use std::os::unix::net::UnixStream as BlockingSocket;

pub use tokio::net::{UnixListener as Listener, UnixStream as Socket};

/// Whether the process at the other end belongs to this user.
pub fn is_own_users(socket: &Socket) -> bool {
    socket.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}
