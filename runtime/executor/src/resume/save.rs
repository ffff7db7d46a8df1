//! Writing a checkpoint, and keeping track of what the page holds that its address does not.

use std::collections::HashMap;

use tokio::time::timeout;
use yam_formats::checkpoint::{Checkpoint, Fields, Fill, Session, Unsaved};
use yam_formats::run::Status;
use yam_formats::step::{Action, Step};
use yam_formats::{SCHEMA_VERSION, Time};
use yam_surface::{Fault, Footing, Quiet, State, Tree, roles};

use crate::flow::{LONGEST_WRITE, Runner};
use crate::run::SIGN_IN_FLOW;

/// The session as of the flow's last checkpoint.
#[derive(Default)]
pub(crate) struct Tracker {
    pub(super) seq: u64,
    pub(super) session: Session,
    pub(super) footing: Footing,
}

impl Runner<'_> {
    /// `done` is the step that has just been performed, with its place in the running story.
    pub(crate) async fn checkpoint(&mut self, step_id: &str, done: Option<(usize, &Step)>) {
        // Going on from beyond a failure would pass over it.
        let is_wanted = self.flow.name != SIGN_IN_FLOW && self.end.status < Status::Failed;
        let Some(checkpoints) = self.shared.checkpoints.as_ref().filter(|_| is_wanted) else { return };
        if !matches!(timeout(self.step_limit(), self.track(done)).await, Ok(Ok(()))) {
            // With no checkpoint, the audit still stops a resumed run from repeating the step.
            self.tracker.session.unsaved.obstacle = Some(step_id.to_owned());
            return;
        }
        if self.standby.is_some() || self.surface().is_ok_and(|surface| !surface.dialogs().armed().is_empty()) {
            return;
        }
        self.tracker.seq += 1;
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

    async fn track(&mut self, done: Option<(usize, &Step)>) -> Result<(), Fault> {
        let surface = self.surface()?;
        surface.settle(Quiet::Writes, LONGEST_WRITE).await;
        let (tree, storage) = loop {
            let tree = if surface.footing().is_some() { surface.tree(None).await.map(Some) } else { Ok(None) };
            match (tree, surface.storage().await) {
                (Err(Fault::Stale | Fault::NotYet(_)), _) | (_, Err(Fault::Stale | Fault::NotYet(_))) => {
                    surface.changed().await
                }
                (tree, storage) => break (tree?, storage?),
            }
        };
        let footing = surface.footing();
        self.tracker.session.storage = storage;
        if let Some((tree, footing)) = tree.zip(footing) {
            let fields = self.fields_of(&tree);
            let fill = |step, changed| Fill { step, scope: self.scope.clone(), changed };
            self.tracker.advance(done, (tree.url, footing, fields), fill);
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

impl Tracker {
    fn advance(
        &mut self,
        done: Option<(usize, &Step)>,
        (url, footing, fields): (String, Footing, Fields),
        fill: impl FnOnce(usize, Fields) -> Fill,
    ) {
        let unsaved = &mut self.session.unsaved;
        let (has_loaded, has_written) =
            (footing.document != self.footing.document, footing.writes != self.footing.writes);
        let is_command = |step: &Step| step.custom.as_ref().is_some_and(|custom| !custom.body.command.is_empty());
        match done.filter(|(_, step)| step.action.can_change_things() && !is_command(step)) {
            _ if has_loaded => *unsaved = Unsaved::default(),
            // One that has sent something by itself is not repeated; comparing the fields shows whether it must be.
            Some((index, step)) if step.action.fills_a_field() => {
                let changed =
                    fields.clone().into_iter().filter(|(name, value)| unsaved.fields.get(name) != Some(value));
                unsaved.fills.extend((!has_written).then(|| fill(index, changed.collect())));
                unsaved.since.get_or_insert(step.id.clone());
            }
            _ if footing.own_writes != self.footing.own_writes => {
                unsaved.fills.retain(|fill| !fill.changed.is_empty());
                (unsaved.obstacle, unsaved.since) = (None, None);
            }
            // Another site may have saved a click, or only counted it, so it can be neither left out nor repeated.
            step if has_written => {
                unsaved.obstacle = unsaved.obstacle.take().or(step.map(|(_, step)| step.id.clone()));
                unsaved.since.take_if(|_| unsaved.obstacle.is_some());
            }
            // A link within a single-page application, whose new address says it all.
            Some((_, step))
                if step.action == Action::Click
                    && unsaved.since.is_none()
                    && self.session.url.as_ref() != Some(&url) => {}
            Some((_, step)) => {
                unsaved.obstacle.get_or_insert(step.id.clone());
                unsaved.since.get_or_insert(step.id.clone());
            }
            None => {}
        }
        if let Some((_, step)) = done.filter(|_| footing.is_midway) {
            unsaved.obstacle.get_or_insert(step.id.clone());
        }
        let is_held = |(name, value): (&String, &String)| fields.get(name) == Some(value);
        unsaved.fills.retain(|fill| fill.changed.is_empty() || fill.changed.iter().any(is_held));
        (unsaved.fields, self.session.url, self.footing) = (fields, Some(url), footing);
    }
}
