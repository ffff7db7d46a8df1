//! The trajectory file. Each line is written as its call ends, so that a crash loses none.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use yam_formats::trajectory::Line;
use yam_formats::{Problem, canonical};

pub(crate) struct Trail {
    pub path: PathBuf,
    state: Mutex<State>,
}

struct State {
    calls: u64,
    /// The file ends in the middle of a line.
    is_torn: bool,
}

impl Trail {
    /// Goes on from the end of a file that is there.
    pub(crate) fn new(path: PathBuf) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let calls = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).count() as u64;
        Self { path, state: Mutex::new(State { calls, is_torn: bytes.last().is_some_and(|last| *last != b'\n') }) }
    }

    pub(crate) fn calls(&self) -> u64 {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).calls
    }

    pub(crate) fn append(&self, line: &Line) -> Result<(), Problem> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let line = canonical::to_value(&Line { seq: state.calls + 1, ..line.clone() });
        let text = format!("{}{line}\n", if state.is_torn { "\n" } else { "" });
        let opened = self
            .path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::options().create(true).append(true).mode(0o600).open(&self.path));
        let written = opened.and_then(|mut file| file.write_all(text.as_bytes()));
        (state.is_torn, state.calls) = (written.is_err(), state.calls + u64::from(written.is_ok()));
        written.map_err(|error| Problem::cannot_write(&self.path, &error))
    }
}
