//! Writing a checkpoint.

use std::collections::HashMap;

use tokio::time::timeout;
use yam_driver::{Act, Fault, Quiet, State, Tree, roles};
use yam_formats::plan::step::Step;
use yam_formats::run::Status;
use yam_formats::run::checkpoint::{Checkpoint, Fields};
use yam_formats::{SCHEMA_VERSION, Time};

use super::tracker::{PageNow, Performed};
use crate::run::SIGN_IN_FLOW;
use crate::run::flow::{LONGEST_WRITE, Runner};

/// Storage is read and written after every step, so a larger IndexedDB database is left out.
const LARGEST_DATABASE: u32 = 256 << 10;

impl Runner<'_> {
    /// Notes which document an action is about to be sent to. One may load at any time, even in the middle of a step.
    pub(crate) async fn track_action(&mut self, act: &Act) -> Result<(), Fault> {
        if self.shared.checkpoints.is_none() {
            return Ok(());
        }
        let surface = self.surface()?;
        // These name no element, so they would go to a document that is still on its way.
        if matches!(act, Act::Press(None, _) | Act::Evaluate(..) | Act::SiteTool(..)) {
            surface.page().await?;
        }
        if let Some(page_state) = surface.page_state() {
            self.tracker.note_action(act, page_state.document);
        }
        Ok(())
    }

    /// `done` is the step that has just been performed, with its place in the running story.
    pub(crate) async fn checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        // Going on from beyond a failure would pass over it.
        let is_wanted = self.flow.name != SIGN_IN_FLOW && self.end.status < Status::Failed;
        let Some(checkpoints) = self.shared.checkpoints.as_ref().filter(|_| is_wanted) else { return };
        if !matches!(timeout(self.step_limit(), self.track(step_id, done)).await, Ok(Ok(()))) {
            // With no checkpoint, the audit still stops a resumed run from repeating the step.
            self.tracker.session.unsaved.obstacle = Some(step_id.to_owned());
            return;
        }
        if self.standby.is_some() || self.surface().is_ok_and(|surface| !surface.dialogs().armed().is_empty()) {
            return;
        }
        self.tracker.seq += 1;
        self.tracker.session.unsaved.is_complete = true;
        let mut checkpoint = Checkpoint {
            schema_version: SCHEMA_VERSION.to_owned(),
            run_id: self.shared.run.id.clone(),
            flow: self.flow.name.clone(),
            story: self.scope.story.clone(),
            step_id: step_id.to_owned(),
            at: Time::now(),
            plan_hash: self.shared.project.plan.hash().to_owned(),
            bindings_hash: checkpoints.bindings_hash.clone(),
            seq: self.tracker.seq,
            audit_seq: self.shared.journal.next_audit_seq(),
            position: self.position.clone(),
            scope: self.scope.clone(),
            outputs: self.end.outputs.clone(),
            session: self.tracker.session.clone(),
        };
        self.seal(&mut checkpoint);
        self.shared.journal.require(checkpoints.write(&checkpoint));
    }

    async fn track(&mut self, step_id: &str, done: Option<(usize, &Step)>) -> Result<(), Fault> {
        let surface = self.surface()?;
        surface.settle(Quiet::Writes, LONGEST_WRITE).await;
        let (tree, storage) = loop {
            let tree = if surface.page_state().is_some() { surface.tree(None).await.map(Some) } else { Ok(None) };
            match (tree, surface.storage_up_to(LARGEST_DATABASE).await) {
                (Err(Fault::Stale | Fault::NotYet(_)), _) | (_, Err(Fault::Stale | Fault::NotYet(_))) => {
                    surface.changed().await
                }
                (tree, storage) => break (tree?, storage?),
            }
        };
        let page_state = surface.page_state();
        self.tracker.session.storage = storage;
        if let Some((tree, page_state)) = tree.zip(page_state) {
            let fields = self.fields_of(&tree);
            let performed = done.map(|(index, step)| Performed { index, step, scope: &self.scope });
            self.tracker.advance(step_id, performed, PageNow { url: tree.url, page_state, fields });
        }
        Ok(())
    }

    pub(super) fn fields_of(&self, tree: &Tree) -> Fields {
        let mut seen: HashMap<String, usize> = HashMap::new();
        let nodes = tree.elements().map(|at| &tree[at]);
        let fields =
            nodes.filter(|node| roles::is_field(&node.role) || node.is(State::Checked) || node.is(State::Unchecked));
        fields
            .map(|node| {
                let name = self.shared.secrets.text(&format!("the {} \"{}\"", node.role, node.name));
                let nth = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                let value = match node.value.as_deref().unwrap_or_default() {
                    _ if node.is(State::Checked) => "checked".to_owned(),
                    _ if node.is(State::Unchecked) => String::new(),
                    text => self.shared.secrets.text(text),
                };
                (if nth == 1 { name } else { format!("{name} ({nth})") }, value)
            })
            .collect()
    }
}
