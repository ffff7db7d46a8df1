//! The background process that holds sessions for shell commands and for `yam mcp --shared`.
//!
//! It listens on a socket in a folder that only its user can enter. Each connection carries one call, as three lines of
//! JSON: the broker's [`Greeting`], the client's [`Message`], and a [`Reply`](crate::Reply). A client sends nothing
//! before it has been greeted, so it may try again until then, and never does afterwards.

mod client;
mod server;

use std::io;
use std::path::PathBuf;

pub use client::{call, stop};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use server::{idle_limit, serve};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{Caller, Tool};

/// Rises whenever a message changes its shape.
const PROTOCOL: u32 = 1;
const LONGEST_MESSAGE: u64 = 32 << 20;

/// Every version keeps this shape, so that any client can tell that it is not its own.
#[derive(Serialize, Deserialize)]
struct Greeting {
    version: String,
    pid: u32,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Call { caller: Caller, tool: Tool, arguments: Value },
    Stop,
}

fn version() -> String {
    format!("{} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION"))
}

fn path_of(name: &str) -> io::Result<PathBuf> {
    Ok(yam_os::files::users_own_folder()?.join(name))
}

async fn send(writer: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    writer.write_all(&line).await
}

async fn receive<T: DeserializeOwned>(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    reader.take(LONGEST_MESSAGE).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
