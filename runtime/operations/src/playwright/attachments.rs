//! Takes secrets out of the files that Playwright keeps for a test: its trace, its error context and its pictures.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use yam_executor::Secrets;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The keys by which the events of a trace refer to each other and to its files.
const TRACE_STRUCTURE: &str =
    "_file _sha1 callId class file frameId method pageId pageref parentId sha1 snapshotName stepId type";

#[derive(Deserialize)]
pub(super) struct Attachment {
    name: String,
    path: PathBuf,
}

impl Attachment {
    /// Redacts the file in place. One that cannot be redacted, such as a video, is removed.
    pub(super) fn redact(&self, secrets: &Secrets) {
        if secrets.plain().is_empty() || self.is_from_yam() {
            return;
        }
        let redacted = if self.path.extension().is_some_and(|extension| extension == "zip") {
            redacted_trace(&self.path, secrets)
        } else {
            fs::read_to_string(&self.path).map(|text| secrets.prose(&text, &[]).into_bytes())
        };
        if redacted.and_then(|bytes| fs::write(&self.path, bytes)).is_err() {
            let _ = fs::remove_file(&self.path);
        }
    }

    /// Whether it is one of Yam's own screenshots, whose secrets are covered already. `steps.js` attaches them under
    /// this name.
    fn is_from_yam(&self) -> bool {
        self.name == "the failed step"
    }
}

/// Redacts a trace. Only its texts stay, since a picture may show a secret.
fn redacted_trace(path: &Path, secrets: &Secrets) -> io::Result<Vec<u8>> {
    let mut old = ZipArchive::new(File::open(path)?)?;
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let mut entry = old.by_index(index)?;
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let name = entry.name()?;
        let holds_events = [".trace", ".network"].iter().any(|ending| name.ends_with(ending));
        let text = if holds_events { redacted_events(&text, secrets) } else { secrets.prose(&text, &[]) };
        new.start_file(name, SimpleFileOptions::default())?;
        new.write_all(text.as_bytes())?;
    }
    Ok(new.finish()?.into_inner())
}

fn redacted_events(lines: &str, secrets: &Secrets) -> String {
    let structure: Vec<&str> = TRACE_STRUCTURE.split(' ').collect();
    let mut kept = String::new();
    for mut event in lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        if event["type"] == "screencast-frame" {
            continue;
        }
        secrets.redact_message(&mut event, &structure);
        kept += &format!("{event}\n");
    }
    kept
}
