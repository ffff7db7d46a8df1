//! Starts programs apart from Yam, and ends them together with all that they have started.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal};

use super::socket::BlockingSocket;
use crate::Stop;

/// Makes the program the leader of a new group. A Ctrl-C in the terminal then reaches Yam alone.
pub fn lead_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Lets the program outlive Yam's terminal.
pub fn detach(command: &mut Command) {
    lead_own_group(command);
}

/// Stops every process in the group that `leader` leads. A group that has already ended is no error.
pub fn stop_group(leader: u32, how: Stop) {
    let signal = match how {
        Stop::Ask => Signal::TERM,
        Stop::Force => Signal::KILL,
    };
    if let Some(leader) = pid_of(leader) {
        let _ = rustix::process::kill_process_group(leader, signal);
    }
}

/// Sends one process what Ctrl-C would.
pub fn interrupt(process: u32) {
    if let Some(process) = pid_of(process) {
        let _ = rustix::process::kill_process(process, Signal::INT);
    }
}

/// Has this process asked to stop once `parent` has gone, even by `kill -9`. Does nothing if its parent is another.
pub fn stop_with(parent: u32) {
    let is_there = move || std::os::unix::process::parent_id() == parent;
    if is_there() {
        std::thread::spawn(move || {
            while is_there() {
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
            let _ = rustix::process::kill_process(rustix::process::getpid(), Signal::TERM);
        });
    }
}

fn pid_of(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

/// Gives Chromium one end of a socket in the way that `--remote-debugging-pipe` expects, and starts it. Gives the other
/// end too.
pub fn spawn_with_debugging_pipe(mut command: Command) -> io::Result<(Child, BlockingSocket)> {
    /// Chromium reads commands from the first and writes to the second.
    const DESCRIPTORS: [i32; 2] = [3, 4];
    let (ours, theirs) = BlockingSocket::pair()?;
    let mut mappings = Vec::new();
    for descriptor in DESCRIPTORS {
        mappings.push(FdMapping { parent_fd: OwnedFd::from(theirs.try_clone()?), child_fd: descriptor });
    }
    command.fd_mappings(mappings).map_err(io::Error::other)?;
    Ok((command.spawn()?, ours))
}

/// Turns this process into the command. It returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn is_superuser() -> bool {
    rustix::process::geteuid().is_root()
}
