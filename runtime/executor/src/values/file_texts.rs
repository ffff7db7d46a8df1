//! The text of a file that a step checks. A PDF is read in a process of its own, since a malformed one can hang or
//! crash its parser.

use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tokio::process::Command;
use yam_formats::{collapsed, disk};

const LONGEST_READING: Duration = Duration::from_secs(20);
const LARGEST_PDF: u64 = 64 << 20;

/// The file's text, and then the same as a person would write it: without a CSV's quotes or JSON's escapes. The error
/// says why it has none.
pub(crate) async fn texts_of(path: &Path) -> Result<Vec<String>, String> {
    let mut start = [0; 5];
    let is_pdf =
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"%PDF-";
    if is_pdf {
        return Ok(vec![text_of_pdf(path).await?]);
    }
    let text = disk::read_text(path).map_err(|error| error.to_string())?;
    let other_spellings = match serde_json::from_str::<Value>(&text) {
        Ok(json) => vec![json.to_string(), format!("{json:#}"), strings_in(&json).join("\n")],
        Err(_) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")) => {
            [b',', b';'].map(|separator| unquoted(&text, separator)).into()
        }
        Err(_) => Vec::new(),
    };
    Ok([text].into_iter().chain(other_spellings).collect())
}

fn strings_in(json: &Value) -> Vec<&str> {
    match json {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

fn unquoted(text: &str, separator: u8) -> String {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let line = |record: csv::StringRecord| record.iter().collect::<Vec<_>>().join(&char::from(separator).to_string());
    reader.records().flatten().map(line).collect::<Vec<_>>().join("\n")
}

async fn text_of_pdf(path: &Path) -> Result<String, String> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_PDF) {
        return Err(format!("it is larger than {} MB", LARGEST_PDF >> 20));
    }
    let mut command = Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
    command.arg("pdf-text").arg(path).stdin(Stdio::null()).kill_on_drop(true);
    let Ok(Ok(output)) = tokio::time::timeout(LONGEST_READING, command.output()).await else {
        return Err(format!("reading the PDF was stopped after {LONGEST_READING:?}"));
    };
    // The parser prints remarks of its own, so the answer is the last line.
    let answer = output.stdout.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    match serde_json::from_slice::<String>(answer) {
        Ok(text) if text.trim().is_empty() => Err("the PDF has only pictures".to_owned()),
        Ok(text) => Ok(collapsed(&text)),
        Err(_) => Err("the PDF is damaged, or locked with a password".to_owned()),
    }
}

/// Reads a PDF in the child process, and gives up by itself if its parent has been killed.
pub fn pdf_text_for_parent(path: &Path) -> Option<String> {
    let path = path.to_owned();
    let (sender, answer) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pdf_extract::extract_text(path).ok()));
    answer.recv_timeout(LONGEST_READING * 2).ok()?
}
