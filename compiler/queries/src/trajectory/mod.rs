//! Drafts a story from a trajectory. Every call becomes steps or a comment that asks for review; none is lost.

mod echoes;
mod from_calls;
mod requests;
mod values;
mod writer;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use yam_formats::config::request::Request;
use yam_formats::trajectory::{CallKind, Line, Named, latest_job};
use yam_formats::{counted, disk};

use self::writer::Writer;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub first_intent: Option<String>,
    /// Sentences and comments.
    pub lines: Vec<String>,
    pub inputs: BTreeMap<String, DraftInput>,
    /// What the agent read from the page.
    pub outputs: Vec<String>,
    pub elements: Vec<Named>,
    pub requests: Vec<Request>,
    /// How many calls should have become steps.
    pub calls: usize,
    pub review: Vec<Doubt>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DraftInput {
    /// With the trajectory's number for its secret.
    Secret(Option<usize>),
    /// With the value that the exploration used.
    Plain(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Doubt {
    pub intent: String,
    pub why: String,
}

/// The story for the [latest job](latest_job) in a trajectory. The error says why the file cannot be read.
pub fn draft(path: &Path, session: Option<&str>) -> Result<Draft, String> {
    // A crash may have cut the last line off in the middle of a character.
    let text = disk::read_text_lossily(path).map_err(|error| error.to_string())?;
    let mut lines: Vec<Line> = Vec::new();
    let mut cut_short = Vec::new();
    for (text, number) in text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
        match serde_json::from_str(text) {
            Ok(line) => lines.push(line),
            Err(error) if error.is_eof() => cut_short.push(number),
            Err(error) => {
                return Err(format!(
                    "line {number}: {}",
                    error.to_string().split(" at line ").next().unwrap_or_default()
                ));
            }
        }
    }
    let is_a_step = |line: &&Line| line.call != CallKind::Snapshot;
    let all_calls = lines.iter().filter(is_a_step).count();
    let lines = latest_job(lines, session);
    let other_calls = all_calls - lines.iter().filter(is_a_step).count();

    let mut writer = Writer::default();
    lines.into_iter().for_each(|line| writer.take(line));
    for number in cut_short {
        writer.note(format!("line {number} of the trajectory was cut short, and its call is missing"));
    }
    let mut draft = writer.finish();
    if other_calls > 0 {
        draft.notes.push(format!("it leaves out {} of other sessions or earlier jobs", counted(other_calls, "call")));
    }
    Ok(draft)
}
