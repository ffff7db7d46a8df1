//! Reads an audit for the side effect that a run's end has left in doubt.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::Value;
use yam_formats::Problem;
use yam_formats::run::audit::{CallOutcome, Delivery, StoredLine};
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

/// A side effect that the audit has announced.
struct Announced {
    flow: String,
    step_id: String,
    call: Value,
}

/// The side effects since each flow's last checkpoint, without those that are known not to have been delivered.
fn unsaved_side_effects(audit: &Path, flows: &[Flow], checkpoints: &[Checkpoint]) -> Result<Vec<Announced>, Problem> {
    let saved: BTreeMap<&str, u64> =
        checkpoints.iter().map(|checkpoint| (checkpoint.flow.as_str(), checkpoint.audit_seq)).collect();
    let mut lines = BufReader::new(File::open(audit).map_err(|error| damaged(audit, error))?).split(b'\n').peekable();
    let mut announced: Vec<Announced> = Vec::new();
    let mut count = 0;
    while let Some(line) = lines.next() {
        let line = match serde_json::from_slice(&line.map_err(|error| damaged(audit, error))?) {
            Ok(line) => line,
            // A line that a crash cut short was never followed by its action.
            Err(error) if lines.peek().is_none() && !error.is_data() => break,
            Err(error) => return Err(damaged(audit, error)),
        };
        count += 1;
        let StoredLine::Surface { flow, step_id, delivery } = line else { continue };
        let is_resumed = flows.iter().any(|own| own.name == flow);
        let is_after_checkpoint = count > saved.get(flow.as_str()).copied().unwrap_or_default();
        match delivery {
            Delivery::Sending { side_effect: true, call, .. } if is_resumed && is_after_checkpoint => {
                announced.push(Announced { flow, step_id, call });
            }
            Delivery::Ended { call, outcome: CallOutcome::Error { delivered: false, .. }, .. } => {
                if let Some(last) = announced.iter().rposition(|sent| sent.flow == flow)
                    && announced[last].call == call
                {
                    announced.remove(last);
                }
            }
            _ => {}
        }
    }
    if saved.values().any(|seq| *seq > count) {
        return Err(damaged(audit, "it is shorter than it was"));
    }
    Ok(announced)
}

impl InFlight {
    /// The first side effect of each flow that is in doubt.
    pub(super) fn find(audit: &Path, flows: &[Flow], checkpoints: &[Checkpoint]) -> Result<Vec<Self>, Problem> {
        let mut found: Vec<Self> = Vec::new();
        for Announced { flow, step_id, .. } in unsaved_side_effects(audit, flows, checkpoints)? {
            if let Some(first) = found.iter_mut().find(|first| first.flow == flow) {
                first.later.push(step_id);
                continue;
            }
            let (story, index) =
                story_and_index(&step_id).ok_or_else(|| damaged(audit, "a side effect in it names no step"))?;
            found.push(Self { flow, story: story.to_owned(), index, later: Vec::new() });
        }
        Ok(found)
    }
}
