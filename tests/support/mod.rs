//! What the tests share.

mod desktop;
mod editor;
mod grid;
mod https;
mod processes;
mod project;
mod pty;
mod site;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use self::desktop::Desktop;
pub(crate) use self::editor::Editor;
pub(crate) use self::grid::Grid;
pub(crate) use self::https::HttpsSite;
pub(crate) use self::processes::{kill, processes_with};
pub(crate) use self::project::{Done, Project};
pub(crate) use self::pty::Pty;
pub(crate) use self::site::{Site, free_port};

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Something that `scripts/setup tests` installs. A test that lacks it fails.
pub(crate) fn tool(path: &str) -> PathBuf {
    let tool = repository(path);
    assert!(tool.exists(), "{path} is missing; run `scripts/setup tests`");
    tool
}

/// Waits for something that must happen, however slow the machine.
pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
