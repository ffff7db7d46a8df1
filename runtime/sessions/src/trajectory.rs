//! The trajectory file. Each line is written as its call ends, so that a crash loses none.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::{Value, json};
use yam_executor::Secrets;
use yam_formats::disk::Keep;
use yam_formats::trajectory::{CallKind, Line, WITHHELD, latest_job};
use yam_formats::{Problem, canonical, disk, shortened};

use crate::answer::{Answer, Refusal};
use crate::withholding::withhold_from_every_field;

const MOST_LISTED: usize = 100;

pub(crate) struct Trajectory {
    pub path: PathBuf,
    /// Credentials that an API has answered with. The agent is shown them, since it has to send them back.
    pub received: Secrets,
    /// Several sessions may write to one file, so it is kept free of the secrets of all.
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

impl Trajectory {
    /// Goes on from the end of a file that is there.
    pub(crate) fn new(path: PathBuf) -> Self {
        let secrets = Secrets::of_process().marked(WITHHELD);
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
        if self.rewrite(|line| withhold_from_every_field(line, &self.secrets)).is_ok() {
            state.redacted_for = version;
        }
    }

    /// Changes each line that can be read. The caller holds the state's lock.
    fn rewrite(&self, change: impl Fn(&mut Value)) -> Result<(), Problem> {
        let Ok(old) = fs::read(&self.path) else { return Ok(()) };
        let changed = |text: &[u8]| match serde_json::from_slice::<Value>(text) {
            Ok(mut line) => {
                change(&mut line);
                line.to_string().into_bytes()
            }
            Err(_) => text.to_vec(),
        };
        let new = old.split(|byte| *byte == b'\n').map(changed).collect::<Vec<_>>().join(&b'\n');
        if new == old { Ok(()) } else { disk::replace(&self.path, new, Keep::Private) }
    }

    /// The calls that a draft would be made of.
    fn latest_job(&self, session: Option<&str>) -> Vec<Line> {
        let text = disk::read_text_lossily(&self.path).unwrap_or_default();
        let mut lines = latest_job(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(), session);
        lines.retain(|line| line.call != CallKind::Snapshot && !line.dropped);
        lines
    }

    pub(crate) fn summary(&self, session: Option<&str>) -> Value {
        let lines = self.latest_job(session);
        let step = |line: &Line| {
            let sentences = line.steps.as_deref().unwrap_or_default().join(". ");
            let text = if sentences.is_empty() { line.intent.as_deref().unwrap_or_default() } else { &sentences };
            let mut step = json!({"step": line.seq, "text": shortened(text, 200)});
            if line.error.is_some() {
                step["failed"] = true.into();
            }
            step
        };
        let steps: Vec<Value> = lines[lines.len().saturating_sub(MOST_LISTED)..].iter().map(step).collect();
        json!({"path": self.path.to_string_lossy(), "calls": self.state.lock().calls, "steps": steps})
    }

    /// Takes a call out of the draft: the one with that number, or else the last. What it did stays done.
    pub(crate) fn drop_step(&self, session: Option<&str>, step: Option<u64>) -> Answer<()> {
        let _state = self.state.lock();
        let dropped = self.latest_job(session).into_iter().rfind(|line| step.is_none_or(|step| line.seq == step));
        let seq = dropped.ok_or_else(|| Refusal::invalid("the draft has no such step; the trajectory lists them"))?.seq;
        Ok(self.rewrite(|line| {
            if line["seq"] == seq {
                line["dropped"] = true.into();
            }
        })?)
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
