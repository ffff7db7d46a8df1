//! Starts programs apart from Yam, and ends them together with all that they have started.

use std::io;
use std::net::Shutdown;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, Stdio};

use interprocess::os::windows::unnamed_pipe::CreationOptions;

use super::socket::{self, BlockingSocket};
use crate::Stop;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const DETACHED_PROCESS: u32 = 0x8;

pub fn lead_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | DETACHED_PROCESS);
}

pub fn stop_group(leader: u32, how: Stop) {
    let mut command = Command::new("taskkill");
    command.args(["/T", "/PID", &leader.to_string()]).args(matches!(how, Stop::Force).then_some("/F"));
    let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
}

/// Windows cannot send Ctrl-C to a process in another group, so the process is ended.
pub fn interrupt(process: u32) {
    stop_group(process, Stop::Force);
}

/// Here Node keeps its children in a job, which ends with it.
pub fn stop_with(_parent: u32) {}

/// Here Chromium takes two inherited pipes, by their handles. Two threads join them to the socket.
pub fn spawn_with_debugging_pipe(mut command: Command) -> io::Result<(Child, BlockingSocket)> {
    let (to_browser, its_input) = CreationOptions::new().inheritable(true).create()?;
    let (its_output, from_browser) = CreationOptions::new().inheritable(true).create()?;
    // Yam's own ends must not be inherited, or the browser would never see its pipe close.
    let mut to_browser = not_inherited(to_browser.into())?;
    let mut from_browser = not_inherited(from_browser.into())?;
    let handles = [its_input.as_raw_handle(), its_output.as_raw_handle()].map(|handle| handle as usize);
    let child = command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0], handles[1])).spawn()?;
    let (ours, mut commands) = socket::pair()?;
    let mut answers = commands.try_clone()?;
    std::thread::spawn(move || io::copy(&mut commands, &mut to_browser));
    std::thread::spawn(move || (io::copy(&mut from_browser, &mut answers), answers.shutdown(Shutdown::Both)));
    Ok((child, ours))
}

/// A copy of a handle is never inherited.
fn not_inherited(handle: std::os::windows::io::OwnedHandle) -> io::Result<std::fs::File> {
    handle.try_clone().map(Into::into)
}

pub fn replace_with(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Chromium's sandbox works for an administrator too.
pub fn is_superuser() -> bool {
    false
}
