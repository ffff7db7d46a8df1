//! Windows has Unix sockets too. Neither the standard library nor tokio has a type for them there, but their TCP streams
//! work on any stream socket.

use std::io;
pub use std::net::TcpStream as BlockingSocket;
use std::path::Path;
use std::time::Duration;

use socket2::{Domain, SockAddr, Type};
pub use tokio::net::TcpStream as Socket;

const PAUSE_BETWEEN_LOOKS: Duration = Duration::from_millis(5);

fn listen(path: &Path) -> io::Result<socket2::Socket> {
    let socket = socket2::Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.bind(&SockAddr::unix(path)?)?;
    socket.listen(128).map(|()| socket)
}

fn for_tokio(socket: BlockingSocket) -> io::Result<Socket> {
    socket.set_nonblocking(true)?;
    Socket::from_std(socket)
}

pub struct Listener(socket2::Socket);

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let socket = listen(path)?;
        socket.set_nonblocking(true).map(|()| Self(socket))
    }

    /// It polls, because tokio's own listener would take the caller's address for an IP address.
    pub async fn accept(&self) -> io::Result<Socket> {
        loop {
            match self.0.accept() {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    tokio::time::sleep(PAUSE_BETWEEN_LOOKS).await
                }
                accepted => return for_tokio(accepted?.0.into()),
            }
        }
    }
}

pub async fn connect(path: &Path) -> io::Result<Socket> {
    for_tokio(connect_blocking(path)?)
}

pub fn connect_blocking(path: &Path) -> io::Result<BlockingSocket> {
    let socket = socket2::Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.connect(&SockAddr::unix(path)?).map(|()| socket.into())
}

pub(super) fn pair() -> io::Result<(BlockingSocket, BlockingSocket)> {
    let folder = super::files::private_temporary_folder("yam-")?;
    let path = folder.path().join("socket");
    let listener = listen(&path)?;
    Ok((connect_blocking(&path)?, listener.accept()?.0.into()))
}

/// Only this user can reach the folders that Yam's sockets lie in.
pub fn is_own_users(_socket: &Socket) -> bool {
    true
}
