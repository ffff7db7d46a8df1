//! Watches a flow, and writes a checkpoint after each of its steps.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;
use tokio::time::timeout;
use yam_driver::{Fault, Quiet, State, Tree, roles};
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Checkpoint, Fields, MAIN_USER, Position, Values};
use yam_formats::{SCHEMA_VERSION, Time};

use super::seal::seal;
use super::store::Checkpoints;
use super::tracker::{PageNow, PerformedStep, Tracker};
use crate::blocking::off_thread;
use crate::secrets::Secrets;
use crate::step::{LONGEST_WRITE, Session};

/// The largest IndexedDB database that a checkpoint holds. It is small because storage is saved after every step.
const LARGEST_DATABASE: u32 = 256 << 10;

pub(crate) struct Checkpointer<'a> {
    store: Arc<Checkpoints>,
    pub(super) run_id: &'a str,
    flow: &'a str,
    /// The number of the flow's last checkpoint.
    pub(super) seq: u64,
    /// By user.
    trackers: BTreeMap<String, Tracker>,
}

/// How far a flow has got.
pub(crate) struct Progress<'a> {
    pub step_id: &'a str,
    /// The step that has just been performed, with its place in the running story.
    pub done: Option<(usize, &'a Step)>,
    pub position: Position,
    /// The inputs of the flow's own story that is running.
    pub inputs: Values,
    pub outputs: &'a BTreeMap<String, Value>,
}

impl<'a> Checkpointer<'a> {
    pub(crate) fn new(store: Arc<Checkpoints>, run_id: &'a str, flow: &'a str, session: &mut Session) -> Self {
        session.keep_track_of_actions();
        Self { store, run_id, flow, seq: 0, trackers: BTreeMap::new() }
    }

    /// The tracker of the user whose turn it is.
    pub(super) fn tracker_of(&mut self, session: &Session) -> &mut Tracker {
        self.trackers.entry(session.user().to_owned()).or_default()
    }

    pub(super) fn track_actions_sent(&mut self, session: &mut Session) {
        for (act, document) in session.take_actions_sent() {
            self.tracker_of(session).note_action(&act, document);
        }
    }

    pub(crate) async fn save(&mut self, session: &mut Session, progress: Progress<'_>) {
        let acting = session.user().to_owned();
        let mut is_complete = true;
        for user in session.users() {
            session.take_seat(&user);
            self.track_actions_sent(session);
            let is_tracked = matches!(timeout(session.step_limit(), self.track(session, &progress)).await, Ok(Ok(())));
            let unsaved = &mut self.tracker_of(session).session.unsaved;
            unsaved.is_complete = true;
            if !is_tracked {
                unsaved.obstacle = Some(progress.step_id.to_owned());
            }
            is_complete &= is_tracked && !session.expects_a_dialog();
        }
        session.take_seat(&acting);
        // With no checkpoint, the audit still stops a resumed run from repeating the step. But only a checkpoint says
        // which clean-ups are left.
        if !is_complete && progress.position.cleaning.is_none() {
            return;
        }
        self.seq += 1;
        let mut users: BTreeMap<_, _> =
            self.trackers.iter().map(|(user, it)| (user.clone(), it.session.clone())).collect();
        let shared = session.shared();
        let mut checkpoint = Checkpoint {
            schema_version: SCHEMA_VERSION.to_owned(),
            run_id: self.run_id.to_owned(),
            flow: self.flow.to_owned(),
            story: session.scope().story.clone(),
            step_id: progress.step_id.to_owned(),
            at: Time::now(),
            plan_hash: shared.project.plan.hash().to_owned(),
            bindings_hash: self.store.bindings_hash.clone(),
            seq: self.seq,
            audit_seq: shared.journal.next_audit_seq().await,
            position: progress.position,
            scope: session.scope().clone(),
            outputs: progress.outputs.clone(),
            session: users.remove(MAIN_USER).unwrap_or_default(),
            users,
            user: acting,
            page_errors: session.page_errors().to_vec(),
        };
        seal(&mut checkpoint, shared, &progress.inputs);
        let store = self.store.clone();
        shared.journal.require(off_thread(move || store.write(&checkpoint)).await);
    }

    async fn track(&mut self, session: &mut Session, progress: &Progress<'_>) -> Result<(), Fault> {
        let surface = session.surface()?;
        surface.settle(Quiet::Writes, LONGEST_WRITE).await;
        let (tree, storage) = loop {
            let has_a_page = surface.page_state().is_some();
            let tree = if has_a_page { surface.screen()?.tree(None).await.map(Some) } else { Ok(None) };
            match (tree, surface.storage(LARGEST_DATABASE).await) {
                (Err(Fault::Stale | Fault::NotYet(_)), _) | (_, Err(Fault::Stale | Fault::NotYet(_))) => {
                    surface.changed().await
                }
                (tree, storage) => break (tree?, storage?),
            }
        };
        let page_state = surface.page_state();
        self.tracker_of(session).session.storage = storage;
        self.tracker_of(session).note_overrides(session.overrides());
        if let Some((tree, page_state)) = tree.zip(page_state) {
            let fields = fields_of(&tree, &session.shared().secrets);
            let performed = progress.done.map(|(index, step)| PerformedStep { index, step, scope: session.scope() });
            self.tracker_of(session).advance(
                progress.step_id,
                performed,
                PageNow { url: tree.url, page_state, fields },
            );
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
