//! The trajectory file. Each line is written as its call ends, so that a crash loses none.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::Value;
use yam_executor::Secrets;
use yam_formats::disk::Keep;
use yam_formats::trajectory::{Line, WITHHELD};
use yam_formats::{Problem, canonical, disk};

use crate::withholding::withhold_from_every_field;

pub(crate) struct TrajectoryWriter {
    pub path: PathBuf,
    /// Credentials that an API has answered with. The agent is shown them, since it has to send them back.
    pub received: Secrets,
    secrets: Secrets,
    state: Mutex<FileState>,
}

struct FileState {
    calls: u64,
    /// The file ends in the middle of a line.
    is_torn: bool,
    /// The [version](Secrets::version) of the secrets that the file is free of.
    redacted_for: usize,
}

impl TrajectoryWriter {
    /// Goes on from the end of a file that is there.
    pub(crate) fn new(path: PathBuf, secrets: Secrets) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let calls = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).count() as u64;
        let state = FileState { calls, is_torn: bytes.last().is_some_and(|last| *last != b'\n'), redacted_for: 0 };
        Self { path, received: Secrets::apart().marked(WITHHELD), secrets, state: Mutex::new(state) }
    }

    /// Takes secrets that have only now become known out of the earlier lines, such as a password that an intent named
    /// before it was typed. A file that cannot be rewritten is tried again after the next call.
    pub(crate) fn redact_again(&self) {
        let mut state = self.state.lock();
        let version = self.secrets.version();
        if state.redacted_for == version {
            return;
        }
        let Ok(old) = fs::read(&self.path) else { return };
        let redacted = |text: &[u8]| match serde_json::from_slice::<Value>(text) {
            Ok(mut line) => {
                withhold_from_every_field(&mut line, &self.secrets);
                line.to_string().into_bytes()
            }
            Err(_) => text.to_vec(),
        };
        let new = old.split(|byte| *byte == b'\n').map(redacted).collect::<Vec<_>>().join(&b'\n');
        if new == old || disk::replace(&self.path, new, Keep::Private).is_ok() {
            state.redacted_for = version;
        }
    }

    pub(crate) fn calls(&self) -> u64 {
        self.state.lock().calls
    }

    pub(crate) fn append(&self, line: &Line) -> Result<(), Problem> {
        let mut state = self.state.lock();
        let mut line = canonical::to_value(&Line { seq: state.calls + 1, ..line.clone() });
        withhold_from_every_field(&mut line, &self.secrets);
        self.received.redact_names(&mut line);
        let text = format!("{}{line}\n", if state.is_torn { "\n" } else { "" });
        let opened = self
            .path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| yam_os::files::append_privately(&self.path));
        let written = opened.and_then(|mut file| file.write_all(text.as_bytes()));
        state.is_torn = written.is_err();
        state.calls += u64::from(written.is_ok());
        written.map_err(|error| Problem::cannot_write(&self.path, &error))
    }
}
