//! Sockets between processes on one machine. They open no port.

use std::io;
pub use std::os::unix::net::UnixStream as BlockingSocket;
use std::path::Path;

use tokio::net::UnixListener;
pub use tokio::net::UnixStream as Socket;

pub struct Listener(UnixListener);

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        UnixListener::bind(path).map(Self)
    }

    pub async fn accept(&self) -> io::Result<Socket> {
        Ok(self.0.accept().await?.0)
    }
}

pub async fn connect(path: &Path) -> io::Result<Socket> {
    Socket::connect(path).await
}

pub fn connect_blocking(path: &Path) -> io::Result<BlockingSocket> {
    BlockingSocket::connect(path)
}

/// Whether the process at the other end belongs to this user.
pub fn is_own_users(socket: &Socket) -> bool {
    socket.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}
