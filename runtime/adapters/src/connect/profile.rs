//! The temporary folder in which a browser that Yam starts keeps all its files.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use yam_formats::{Exit, Problem};
use yam_os::Sweeper;
use yam_os::files::{private_temporary_folder, short_temporary_folder};

const PREFIX: &str = "yam-profile-";

/// Dropping it removes the folder, so the browser must have been ended by then.
pub(crate) struct Profile {
    folder: TempDir,
    /// A lock that marks the profile as in use. The system releases it however Yam ends.
    _lock: File,
    _sweeper: Sweeper,
}

impl Profile {
    pub(crate) fn create() -> io::Result<Self> {
        let folder = private_temporary_folder(PREFIX)?;
        let lock = File::create(folder.path().join("starting"))?;
        lock.lock()?;
        fs::rename(folder.path().join("starting"), folder.path().join("in-use"))?;
        remove_abandoned_profiles();
        Ok(Self { _sweeper: Sweeper::start(folder.path())?, folder, _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A command whose program gets none of the shell's keys, and writes its log and its temporary files here.
    pub(crate) fn command(&self, program: &Path) -> io::Result<Command> {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(crate::environment::scrubbed())
            .envs([("TMPDIR", self.path()), ("XDG_CONFIG_HOME", self.path())])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(self.path().join("log"))?);
        Ok(command)
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // A process that is still dying can add a file while the folder is being emptied.
        for _ in 0..20 {
            if fs::remove_dir_all(self.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Removes the profiles that a machine has kept after losing its power.
fn remove_abandoned_profiles() {
    let entries = fs::read_dir(short_temporary_folder()).into_iter().flatten().flatten();
    for folder in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(folder.path().join("in-use")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}

pub(crate) fn ensure_display(headless: bool) -> Result<(), Problem> {
    if !headless && !yam_os::has_display() {
        let next = "run it on a desktop or under `xvfb-run`, or leave out `--headed`; if an MCP host starts Yam, give \
                DISPLAY in the `env` of its entry for Yam";
        return Err(Problem::new(
            Exit::FAILED,
            "no-display",
            "a visible browser needs a display, and there is none",
            next,
        ));
    }
    Ok(())
}
