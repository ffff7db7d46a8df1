//! Ends the programs that Yam starts when Yam ends, however that happens, and removes what they leave.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::process::stop_group;
use crate::Stop;

/// Kills the group once standard input closes, which it does when Yam ends, even by SIGKILL. The trap lets the shell
/// survive a request to its group to stop.
const SCRIPT: &str = "trap '' HUP INT TERM; read _; kill -KILL 0";

/// The leader of a process group. A program that is started in the group is watched from its first moment, with all
/// that it starts in its turn. Dropping the watchdog kills the group.
pub struct Watchdog {
    shell: Child,
    spares_the_group: bool,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { shell: command.process_group(0).spawn()?, spares_the_group: false })
    }

    /// Starts the program in the watchdog's group.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.shell.id().cast_signed()).spawn()
    }

    pub fn spawn_async(&self, command: &mut tokio::process::Command) -> io::Result<tokio::process::Child> {
        command.process_group(self.shell.id().cast_signed()).spawn()
    }

    pub fn ask_to_stop(&self) {
        stop_group(self.shell.id(), Stop::Ask);
    }

    /// Lets whatever is still in the group live on.
    pub fn dismiss(mut self) {
        self.spares_the_group = true;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if self.spares_the_group {
            let _ = self.shell.kill();
        } else {
            stop_group(self.shell.id(), Stop::Force);
        }
        let _ = self.shell.wait();
    }
}

/// Waits for standard input to close, gives the programs that use the folder a moment to die, and removes it.
const SWEEPER_SCRIPT: &str = r#"trap '' HUP INT TERM; read _; sleep 1; rm -rf -- "$0""#;

/// Removes a folder if Yam is killed before it can. Dropping the sweeper calls that off.
pub struct Sweeper(Child);

impl Sweeper {
    pub fn start(folder: &Path) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SWEEPER_SCRIPT]).arg(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(0).spawn().map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
