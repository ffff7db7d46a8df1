//! Reads an audit for the side effect that a run's end has left in doubt.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::Value;
use yam_formats::Problem;
use yam_formats::run::checkpoint::{Checkpoint, Flow};

use super::store::damaged;

/// A side effect that was announced after its flow's last checkpoint. It may or may not have happened.
pub(super) struct InFlight {
    pub flow: String,
    pub story: String,
    pub index: usize,
    /// The steps of the side effects that the flow announced after this one.
    pub later: Vec<String>,
}

pub(super) fn step_id(story: &str, index: usize) -> String {
    format!("{story}#{}", index.saturating_add(1))
}

pub(super) fn story_and_index(step_id: &str) -> Option<(&str, usize)> {
    let (story, number) = step_id.rsplit_once('#')?;
    Some((story, number.parse::<usize>().ok()?.checked_sub(1)?))
}

impl InFlight {
    /// The first of them.
    pub(super) fn find(audit: &Path, flows: &[Flow], checkpoints: &[Checkpoint]) -> Result<Option<Self>, Problem> {
        let saved: BTreeMap<&str, u64> =
            checkpoints.iter().map(|checkpoint| (checkpoint.flow.as_str(), checkpoint.audit_seq)).collect();
        let mut lines =
            BufReader::new(File::open(audit).map_err(|error| damaged(audit, error))?).split(b'\n').peekable();
        let (mut sent, mut count): (Vec<Value>, u64) = (Vec::new(), 0);
        while let Some(line) = lines.next() {
            let line: Value = match serde_json::from_slice(&line.map_err(|error| damaged(audit, error))?) {
                Ok(line) => line,
                // A line that a crash cut short was never followed by its action.
                Err(_) if lines.peek().is_none() => break,
                Err(error) => return Err(damaged(audit, error)),
            };
            let flow = line["flow"].as_str().unwrap_or_default();
            let is_unsaved =
                flows.iter().any(|own| own.name == flow) && count >= saved.get(flow).copied().unwrap_or_default();
            count += 1;
            if is_unsaved && line["sideEffect"] == true {
                sent.push(line);
            } else if line["delivered"] == false {
                let own = sent.iter().rposition(|sending| sending["flow"] == flow);
                own.filter(|at| sent[*at]["call"] == line["call"]).map(|at| sent.remove(at));
            }
        }
        if saved.values().any(|seq| *seq > count) {
            return Err(damaged(audit, "it is shorter than it was"));
        }
        let Some(first) = sent.first() else { return Ok(None) };
        let (story, index) = first["stepId"]
            .as_str()
            .and_then(story_and_index)
            .ok_or_else(|| damaged(audit, "a side effect in it names no step"))?;
        let later = sent[1..].iter().filter(|line| line["flow"] == first["flow"]);
        Ok(Some(Self {
            flow: first["flow"].as_str().unwrap_or_default().to_owned(),
            story: story.to_owned(),
            index,
            later: later.map(|line| line["stepId"].as_str().unwrap_or_default().to_owned()).collect(),
        }))
    }
}
