//! The run directory. Each line is written as it happens, so that a crash loses none.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use yam_formats::disk::Keep;
use yam_formats::run::audit::AuditEvent;
use yam_formats::run::{StepResult, Summary};
use yam_formats::{Problem, Time, canonical, disk, numbered};

use crate::blocking::off_thread;
use crate::secrets::Secrets;

/// The keys of an audit line whose texts are Yam's own words or the project's ids.
const AUDIT_STRUCTURE: &[&str] =
    &["action", "element", "invoker", "method", "outcome", "phase", "policy", "ref", "type"];
/// The keys that [`AuditLine`] itself gives a line. Resuming relies on them.
const AUDIT_HEADER: &[&str] = &["runId", "at", "kind", "flow", "story", "stepId"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audit {
    Off,
    Plain,
    /// A line about a side effect is on the disk before the effect is sent.
    Durable,
}

pub(crate) struct Journal {
    pub directory: PathBuf,
    run_id: String,
    secrets: Secrets,
    /// The [version](Secrets::version) of the secrets before the first line.
    first_version: usize,
    /// Whether a line about a side effect must be on the disk before the effect is sent.
    is_durable: bool,
    files: Mutex<Files>,
}

struct Files {
    results: Option<Lines>,
    audit: Option<Lines>,
    sequence: u64,
    /// The first write that failed. No side effect is sent after it.
    broken: Option<Problem>,
}

struct Lines {
    path: PathBuf,
    file: Arc<File>,
    length: u64,
}

impl Lines {
    fn create(path: PathBuf) -> Result<Self, Problem> {
        let file = File::create(&path).map_err(|error| Problem::cannot_write(&path, &error))?;
        Ok(Self { path, file: Arc::new(file), length: 0 })
    }

    fn append(&mut self, line: &impl Serialize) -> Result<(), Problem> {
        let mut bytes = serde_json::to_vec(line).unwrap_or_default();
        bytes.push(b'\n');
        if let Err(error) = self.file.write_all(&bytes) {
            // Half a line would spoil the file for its readers.
            let _ = self.file.set_len(self.length);
            return Err(Problem::cannot_write(&self.path, &error));
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Replaces the file if that changes a line. Nothing can be appended afterwards.
    fn rewrite<T>(&self, keep: Keep, change: impl Fn(&mut T)) -> Result<(), Problem>
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned,
    {
        let old = fs::read_to_string(&self.path).map_err(|error| Problem::cannot_write(&self.path, &error))?;
        let mut new = String::with_capacity(old.len());
        for text in old.lines() {
            let changed = serde_json::from_str::<T>(text).ok().and_then(|line| {
                let mut changed = line.clone();
                change(&mut changed);
                if changed == line { None } else { serde_json::to_string(&changed).ok() }
            });
            new.extend([changed.as_deref().unwrap_or(text), "\n"]);
        }
        if new == old { Ok(()) } else { disk::replace(&self.path, new, keep) }
    }
}

/// Whom an audit line is about.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct About<'a> {
    pub flow: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub story: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub step_id: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub user: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AuditLine<'a> {
    run_id: &'a str,
    at: Time,
    seq: u64,
    kind: Value,
    #[serde(flatten)]
    about: About<'a>,
    #[serde(flatten)]
    fields: Value,
}

impl Journal {
    pub(crate) fn create(directory: &Path, run_id: &str, audit: Audit, secrets: Secrets) -> Result<Self, Problem> {
        fs::create_dir_all(directory).map_err(|error| Problem::cannot_write(directory, &error))?;
        let mut journal = Self::unkept(directory, secrets);
        journal.run_id = run_id.to_owned();
        journal.is_durable = audit == Audit::Durable;
        let files = journal.files.get_mut();
        if audit != Audit::Off {
            files.audit = Some(Lines::create(directory.join("audit.jsonl"))?);
        }
        files.results = Some(Lines::create(directory.join("results.jsonl"))?);
        Ok(journal)
    }

    /// A journal that saves attachments, but writes no results and no audit.
    pub(crate) fn unkept(directory: &Path, secrets: Secrets) -> Self {
        Self {
            directory: directory.to_owned(),
            run_id: String::new(),
            first_version: secrets.version(),
            secrets,
            is_durable: false,
            files: Mutex::new(Files { results: None, audit: None, sequence: 0, broken: None }),
        }
    }

    fn write(&self, write: impl FnOnce(&mut Files) -> Result<(), Problem>) {
        let mut files = self.files.lock();
        if files.broken.is_none() {
            files.broken = write(&mut files).err();
        }
    }

    pub(crate) fn broken(&self) -> Option<Problem> {
        self.files.lock().broken.clone()
    }

    /// Takes the result of another write that the run's record needs. After a failed one, no side effect is sent.
    pub(crate) fn require(&self, written: Result<(), Problem>) {
        self.write(|_| written);
    }

    /// The number of the next audit line, once those before it are on the disk.
    pub(crate) async fn next_audit_seq(&self) -> u64 {
        let sequence = self.files.lock().sequence;
        self.sync_audit().await;
        sequence
    }

    async fn sync_audit(&self) {
        let audit = self.files.lock().audit.as_ref().map(|audit| (audit.path.clone(), audit.file.clone()));
        if let Some((path, file)) = audit {
            let synced = off_thread(move || file.sync_data()).await;
            self.require(synced.map_err(|error| Problem::cannot_write(&path, &error)));
        }
    }

    /// Audits an action before it is sent. In a durable audit, the line of a side effect is on the disk when this
    /// returns.
    pub(crate) async fn announce(&self, about: About<'_>, event: &AuditEvent) {
        self.audit(about, event);
        if self.is_durable && event.announces_a_side_effect() {
            self.sync_audit().await;
        }
    }

    pub(crate) fn result(&self, result: &StepResult) {
        self.write(|files| files.results.as_mut().map_or(Ok(()), |results| results.append(result)));
    }

    pub(crate) fn audit(&self, about: About, event: &AuditEvent) {
        let mut fields = json!(event);
        // The kind is part of the line's header, which is never redacted.
        let kind = fields.as_object_mut().and_then(|fields| fields.remove("kind")).unwrap_or_default();
        self.secrets.redact_message(&mut fields, AUDIT_STRUCTURE);
        self.write(|files| {
            let line = AuditLine { run_id: &self.run_id, at: Time::now(), seq: files.sequence, kind, about, fields };
            files.sequence += 1;
            files.audit.as_mut().map_or(Ok(()), |audit| audit.append(&line))
        });
    }

    /// Saves a file under a name that no other has, and gives its path.
    pub(crate) fn attach(&self, folder: &str, name: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf, Problem> {
        let stem = file_stem(name);
        let mut paths =
            numbered(&stem, ".").map(|name| self.directory.join(folder).join(format!("{name}.{extension}")));
        let path = paths.find(|path| !path.exists()).unwrap_or_default();
        disk::replace(&path, bytes, Keep::Shared).map(|()| path)
    }

    /// Redacts the files again at the run's end, since secrets may have become known after their lines were written.
    pub(crate) fn redact_again(&self, redact_result: impl Fn(&mut StepResult)) {
        if self.secrets.version() == self.first_version {
            return;
        }
        let redact_audit = |line: &mut Map<String, Value>| {
            let (header, fields): (Map<_, _>, Map<_, _>) =
                std::mem::take(line).into_iter().partition(|(key, _)| AUDIT_HEADER.contains(&key.as_str()));
            let mut fields = Value::Object(fields);
            self.secrets.redact_message(&mut fields, AUDIT_STRUCTURE);
            line.extend(header.into_iter().chain(fields.as_object().cloned().unwrap_or_default()));
        };
        // A resumed run relies on the audit, and a private file is on the disk before it replaces the old one.
        let keep = if self.is_durable { Keep::Private } else { Keep::Shared };
        self.write(|files| {
            files.results.iter().try_for_each(|results| results.rewrite(Keep::Shared, &redact_result))?;
            files.audit.iter().try_for_each(|audit| audit.rewrite(keep, redact_audit))
        });
    }

    pub(crate) fn finish(&self, summary: &Summary) -> Result<(), Problem> {
        self.broken().map_or(Ok(()), Err)?;
        disk::replace(&self.directory.join("summary.json"), canonical::file_text(summary), Keep::Shared)
    }
}

/// A step's id as a file name: `Check in#3` becomes `Check-in-3`.
pub(crate) fn file_stem(name: &str) -> String {
    let pieces =
        name.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).filter(|piece| !piece.is_empty());
    let stem = pieces.collect::<Vec<_>>().join("-");
    let stem = stem[stem.len().saturating_sub(200)..].trim_matches(['-', '.']);
    if stem.is_empty() { "unnamed".to_owned() } else { stem.to_owned() }
}
