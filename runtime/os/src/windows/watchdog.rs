//! Windows ends the processes of a job when the job's last handle closes, which it does however Yam ends.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};

use super::process::{lead_own_group, stop_group};
use crate::Stop;

pub struct Watchdog(Job);

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        Ok(Self(Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?))
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        lead_own_group(command);
        let mut child = command.spawn()?;
        self.0.assign_process(child.as_raw_handle() as isize).inspect_err(|_| drop(child.kill()))?;
        Ok(child)
    }

    pub fn spawn_async(&self, command: &mut tokio::process::Command) -> io::Result<tokio::process::Child> {
        lead_own_group(command.as_std_mut());
        let mut child = command.spawn()?;
        let assigned = child.raw_handle().map(|handle| self.0.assign_process(handle as isize)).transpose();
        assigned.inspect_err(|_| drop(child.start_kill()))?;
        Ok(child)
    }

    pub fn ask_to_stop(&self) {
        for process in self.0.query_process_id_list().unwrap_or_default() {
            stop_group(process as u32, Stop::Ask);
        }
    }

    pub fn dismiss(self) {
        let _ = self.0.set_extended_limit_info(&ExtendedLimitInfo::new());
    }
}

/// Here the next run removes what a killed one has left.
pub struct Sweeper;

impl Sweeper {
    pub fn start(_folder: &Path) -> io::Result<Self> {
        Ok(Self)
    }
}
