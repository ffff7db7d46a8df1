//! Finds the processes that a test's own command started.

use std::path::Path;

use rustix::process::{Pid, Signal};

/// The live processes whose command line or working directory is in the folder, each with its command line.
pub(crate) fn processes_with(folder: &Path) -> Vec<(u32, String)> {
    let describe = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let command = String::from_utf8_lossy(&std::fs::read(entry.path().join("cmdline")).ok()?).replace('\0', " ");
        let works_there = std::fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder));
        (works_there || command.contains(folder.to_str()?)).then_some((pid, command))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

pub(crate) fn kill(pid: u32, signal: Signal) {
    // It may have ended by itself since it was listed.
    let _ = rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}
