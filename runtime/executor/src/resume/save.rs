//! Writing a checkpoint.

use std::collections::HashMap;

use tokio::time::timeout;
use yam_driver::{Fault, Quiet, State, Tree, roles};
use yam_formats::plan::step::Step;
use yam_formats::run::Status;
use yam_formats::run::checkpoint::{Checkpoint, Fields};
use yam_formats::{SCHEMA_VERSION, Time};

use super::tracker::{PageNow, Performed};
use crate::run::SIGN_IN_FLOW;
use crate::run::flow::FlowRunner;
use crate::secrets::Secrets;
use crate::step::session::LONGEST_WRITE;

/// Storage is read and written after every step, so a larger IndexedDB database is left out.
const LARGEST_DATABASE: u32 = 256 << 10;

impl FlowRunner<'_> {
    pub(super) fn track_actions_sent(&mut self) {
        for (act, document) in self.session.actions_sent.iter_mut().flat_map(std::mem::take) {
            self.tracker.note_action(&act, document);
        }
    }

    /// `done` is the step that has just been performed, with its place in the running story.
    pub(crate) async fn checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        self.track_actions_sent();
        // Going on from beyond a failure would pass over it.
        let is_wanted = self.flow.name != SIGN_IN_FLOW && self.end.status < Status::Failed;
        let (Some(checkpoints), true) = (&self.state.checkpoints, is_wanted) else { return };
        if !matches!(timeout(self.session.step_limit(), self.track(step_id, done)).await, Ok(Ok(()))) {
            // With no checkpoint, the audit still stops a resumed run from repeating the step.
            self.tracker.session.unsaved.obstacle = Some(step_id.to_owned());
            return;
        }
        if self.session.expects_a_dialog() {
            return;
        }
        self.tracker.seq += 1;
        self.tracker.session.unsaved.is_complete = true;
        let mut checkpoint = Checkpoint {
            schema_version: SCHEMA_VERSION.to_owned(),
            run_id: self.state.run.id.clone(),
            flow: self.flow.name.clone(),
            story: self.session.scope.story.clone(),
            step_id: step_id.to_owned(),
            at: Time::now(),
            plan_hash: self.shared.project.plan.hash().to_owned(),
            bindings_hash: checkpoints.bindings_hash.clone(),
            seq: self.tracker.seq,
            audit_seq: self.shared.journal.next_audit_seq(),
            position: self.position(),
            scope: self.session.scope.clone(),
            outputs: self.end.outputs.clone(),
            session: self.tracker.session.clone(),
        };
        self.seal(&mut checkpoint);
        self.shared.journal.require(checkpoints.write(&checkpoint));
    }

    async fn track(&mut self, step_id: &str, done: Option<(usize, &Step)>) -> Result<(), Fault> {
        let surface = self.session.surface()?;
        surface.settle(Quiet::Writes, LONGEST_WRITE).await;
        let (tree, storage) = loop {
            let tree =
                if surface.page_state().is_some() { surface.screen()?.tree(None).await.map(Some) } else { Ok(None) };
            match (tree, surface.storage(LARGEST_DATABASE).await) {
                (Err(Fault::Stale | Fault::NotYet(_)), _) | (_, Err(Fault::Stale | Fault::NotYet(_))) => {
                    surface.changed().await
                }
                (tree, storage) => break (tree?, storage?),
            }
        };
        let page_state = surface.page_state();
        self.tracker.session.storage = storage;
        if let Some((tree, page_state)) = tree.zip(page_state) {
            let fields = fields_of(&tree, &self.shared.secrets);
            let performed = done.map(|(index, step)| Performed { index, step, scope: &self.session.scope });
            self.tracker.advance(step_id, performed, PageNow { url: tree.url, page_state, fields });
        }
        Ok(())
    }
}

/// What each field holds, by a name that a page which is opened again gives it too.
pub(super) fn fields_of(tree: &Tree, secrets: &Secrets) -> Fields {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let nodes = tree.elements().map(|at| &tree[at]);
    let fields =
        nodes.filter(|node| roles::is_field(&node.role) || node.is(State::Checked) || node.is(State::Unchecked));
    fields
        .map(|node| {
            let name = secrets.text(&format!("the {} \"{}\"", node.role, node.name));
            let nth = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let value = match node.value.as_deref().unwrap_or_default() {
                _ if node.is(State::Checked) => "checked".to_owned(),
                _ if node.is(State::Unchecked) => String::new(),
                text => secrets.text(text),
            };
            (if nth == 1 { name } else { format!("{name} ({nth})") }, value)
        })
        .collect()
}
