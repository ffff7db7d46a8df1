//! Writes what has been typed at a prompt into the flows and their bindings.

use std::collections::HashSet;

use yam_executor::Paused;
use yam_formats::Problem;

use super::live_flow::{Edit, LiveFlow};
use crate::project::rewrite::rewrite;
use crate::recording::store::Store;

#[derive(Default)]
pub struct Saved {
    pub flows: Vec<String>,
    pub bindings: usize,
}

impl LiveFlow {
    /// Notes the entries that the run has made, to be saved with the lines that use them.
    pub fn note_entries(&mut self, paused: &dyn Paused) {
        self.recorded = paused.recorded();
    }

    /// Writes the entries that the flows on disk use, and no flow.
    pub fn save_entries(&mut self) -> Result<usize, Problem> {
        let edits = std::mem::take(&mut self.edits);
        self.read_again();
        let saved = self.write_entries();
        self.edits = edits;
        self.read_again();
        saved
    }

    /// Writes what has been typed into the flows, and the entries that they use.
    pub fn save(&mut self) -> Result<Saved, Problem> {
        self.read_again();
        if self.edits.is_empty() {
            return Ok(Saved { flows: Vec::new(), bindings: self.write_entries()? });
        }
        let has_no_place = |edit: &Edit| self.sources.story(&edit.story).is_none_or(|it| it.steps.len() <= edit.index);
        if let Some(lost) = self.edits.iter().find(|edit| has_no_place(edit)) {
            let message = format!("\"{}\" has changed too much on disk to take what was typed", lost.story);
            return Err(Problem::usage("flow-changed", message, "add the sentences to it by hand"));
        }
        let changes = self.sources.changes();
        let flows = changes.iter().map(|change| change.path.clone()).collect();
        let bindings = self.write_entries()?;
        rewrite(changes, self.workspace().root())?;
        self.take_all_back();
        Ok(Saved { flows, bindings })
    }

    /// Gives the number of binding files that have changed.
    fn write_entries(&self) -> Result<usize, Problem> {
        let plan = self.workspace().compiler.plan();
        let store = Store::of(&self.workspace().project_without_flows());
        let mut changed = HashSet::new();
        for recorded in self.recorded.iter().filter(|recorded| plan.targets.get(&recorded.id).is_some()) {
            if store.save(recorded)? {
                changed.insert(&recorded.id);
            }
        }
        Ok(changed.len())
    }
}
