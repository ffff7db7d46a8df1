//! The run's `traces` folder.

use std::fs;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use yam_formats::disk::{self, Keep};
use yam_formats::run::trace::{self, FlowTrace, Message, Request};
use yam_formats::{Problem, SCHEMA_VERSION, Time, canonical, shortened};

use super::Tracer;
use super::redacting::redact;
use crate::secrets::Secrets;

/// In characters.
const LONGEST_BODY: usize = 16_000;

pub(crate) struct TraceFolder {
    path: PathBuf,
    secrets: Secrets,
    /// Each file that holds text, with the [version](Secrets::version) of the secrets that it was redacted by.
    written: Mutex<Vec<(PathBuf, usize)>>,
}

impl TraceFolder {
    pub(crate) fn new(run_directory: &Path, secrets: Secrets) -> Self {
        Self { path: run_directory.join(trace::FOLDER), secrets, written: Mutex::default() }
    }

    pub(crate) fn write(&self, mut tracer: Tracer, flow: &str, retry: u32) -> Result<(), Problem> {
        let version = self.secrets.version();
        // An application's own credentials show as such in its requests, and are then taken out everywhere.
        let credentials = Secrets::apart();
        tracer.hand_out_history(&credentials);
        let mut trace = FlowTrace {
            schema_version: SCHEMA_VERSION.to_owned(),
            flow: flow.to_owned(),
            documents: tracer.documents.iter().map(|json| serde_json::from_str(json).unwrap_or_default()).collect(),
            steps: tracer.steps,
            notes: tracer.notes.into_iter().map(str::to_owned).collect(),
            ..FlowTrace::default()
        };
        for (address, bytes) in tracer.files {
            trace.files.insert(address, self.write_file(bytes, version)?);
        }
        redact(&mut trace, &[&self.secrets, &credentials]);
        // A body is cut only now, so that no half of a secret stays.
        let requests = trace.steps.iter_mut().flat_map(|step| &mut step.requests);
        for body in requests.flat_map(|it| [&mut it.request_body, &mut it.response_body]).flatten() {
            *body = shortened(body, LONGEST_BODY);
        }
        let path = self.path.join(trace::file_name(flow, retry));
        write_trace(&path, &trace)?;
        self.written.lock().push((path, version));
        Ok(())
    }

    /// Gives its name.
    fn write_file(&self, bytes: Vec<u8>, version: usize) -> Result<String, Problem> {
        let hash = canonical::sha256(&bytes);
        let text = std::str::from_utf8(&bytes).ok();
        let ending = match text {
            Some(text) if text.trim_start().starts_with('<') => "svg",
            Some(_) => "css",
            None => "bin",
        };
        let name = format!("{}.{ending}", &hash[..24]);
        let path = self.path.join(trace::FILES).join(&name);
        match text {
            _ if path.exists() => {}
            Some(text) => {
                disk::replace(&path, self.redacted_file(&path, text), Keep::Shared)?;
                self.written.lock().push((path, version));
            }
            None => disk::replace(&path, &bytes, Keep::Shared)?,
        }
        Ok(name)
    }

    /// A drawing may show any text, and a style sheet is nearly all structure.
    fn redacted_file(&self, path: &Path, text: &str) -> String {
        if path.extension() == Some("svg".as_ref()) { self.secrets.text(text) } else { self.secrets.name(text) }
    }

    /// Redacts again what was written before the run knew all its secrets. A file that cannot be is removed.
    pub(crate) fn redact_again(&self) {
        let version = self.secrets.version();
        for (path, _) in self.written.lock().iter().filter(|(_, then)| *then != version) {
            if self.redact_file_again(path).is_none() {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn redact_file_again(&self, path: &Path) -> Option<()> {
        let text = fs::read_to_string(path).ok()?;
        if path.extension() != Some("json".as_ref()) {
            return disk::replace(path, self.redacted_file(path, &text), Keep::Shared).ok();
        }
        let mut trace = serde_json::from_str(&text).ok()?;
        redact(&mut trace, &[&self.secrets]);
        write_trace(path, &trace).ok()
    }
}

fn write_trace(path: &Path, trace: &FlowTrace) -> Result<(), Problem> {
    disk::replace(path, serde_json::to_vec(trace).unwrap_or_default(), Keep::Shared)
}

impl Tracer {
    /// Gives each request and message to the step that was the last to begin before it.
    fn hand_out_history(&mut self, credentials: &Secrets) {
        if self.history.has_forgotten_requests() {
            self.note("There were too many requests to keep them all, so the earliest are missing.");
        }
        let starts: Vec<Time> = self.steps.iter().map(|step| step.started_at).collect();
        let place_at = |at: Time| starts.partition_point(|start| *start <= at).saturating_sub(1);
        for logged in self.history.requests() {
            [&logged.body, &logged.response_body]
                .into_iter()
                .flatten()
                .for_each(|it| credentials.add_credentials_in_body(it));
            let Some(step) = self.steps.get_mut(place_at(logged.at)) else { continue };
            step.requests.push(Request {
                at: logged.at,
                ms: logged.ended_at.map(|ended| ended.millis() - logged.at.millis()),
                method: logged.method,
                url: logged.url,
                status: logged.status,
                failure: logged.failure,
                is_call: logged.is_call,
                request_body: logged.body,
                // A page's source has the hidden fields and scripts that its copy leaves out.
                response_body: if logged.is_load { None } else { logged.response_body },
            });
        }
        for logged in self.history.console() {
            let Some(step) = self.steps.get_mut(place_at(logged.at)) else { continue };
            step.console.push(Message { at: logged.at, level: logged.level, text: logged.text, stack: logged.stack });
        }
    }
}
