//! Snapshots and descriptions.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::timeout;
use yam_driver::{Fault, Ref, Tree};
use yam_formats::trajectory::{CallKind, Line};
use yam_formats::{canonical, shortened};
use yam_matching::describe::lines;
use yam_matching::features::fingerprint;

use super::effects::TIME_TO_SETTLE;
use super::{Call, Live};
use crate::answer::{Answer, Refusal, new_id};
use crate::commands::Snapshot;
use crate::view::{Baseline, Budget, Element, MOST_ITEMS_READ, Narrowing, Refs, Row, View, Written};

const MOST_NODES_REMEMBERED: usize = 10_000;

impl Live {
    /// Reads a view from the frame that the session is in. A page that changes meanwhile is read again.
    async fn read_view(&mut self, frames: &[Ref], most_alike: Option<usize>, with_inner_frames: bool) -> Answer<View> {
        let limit = self.session.step_limit();
        let surface = self.session.surface()?;
        let reading = async {
            loop {
                match View::read(surface.screen()?, frames, most_alike, with_inner_frames).await {
                    Err(Fault::Stale) if frames.is_empty() => surface.changed().await,
                    other => return other,
                }
            }
        };
        match timeout(limit, reading).await {
            Ok(Err(Fault::Stale)) => Err(self.lost_frame()),
            Ok(view) => Ok(view?),
            Err(_) => {
                surface.recover().await;
                Err(Refusal::unanswered())
            }
        }
    }

    /// The page, or the frame that the caller has switched into, with the frames in it.
    pub(super) async fn view(&mut self, most_alike: Option<usize>) -> Answer<Arc<View>> {
        self.leave_frames();
        self.read_view(&self.frames.clone(), most_alike, true).await.map(Arc::new)
    }

    /// The whole tree of the frame that has been entered.
    pub(super) async fn tree(&mut self) -> Answer<Tree> {
        Ok(self.read_view(&[], None, false).await?.documents.pop().map(|document| document.tree).unwrap_or_default())
    }

    /// Keeps a view that the caller has been told of. An older one stays only if it has elements that this one lacks.
    pub(super) fn remember(&mut self, view: Arc<View>) {
        let now: HashSet<_> = view.nodes().map(|node| node.handle).collect();
        self.views.retain(|older| {
            older.is_of_the_same_document(&view) && older.nodes().any(|node| !now.contains(&node.handle))
        });
        self.views.push_front(view);
        let mut nodes = 0;
        self.views.retain(|view| {
            let is_kept = nodes < MOST_NODES_REMEMBERED;
            nodes += view.nodes().count();
            is_kept
        });
    }

    pub(super) fn forget_elements(&mut self) {
        self.refs = Refs::default();
        self.views.clear();
        self.last_snapshot = Arc::default();
        self.frames.clear();
        self.frame_names.clear();
    }

    pub(super) async fn snapshot(&mut self, asked: Snapshot, call: &Call) -> Answer {
        let answer = call.finish(self.take_snapshot(&asked)).await;
        let mut line = Line { intent: asked.intent.clone(), ..Line::new(CallKind::Snapshot, json!(asked)) };
        if let Ok(answer) = &answer {
            line.snapshot_hash = answer["hash"].as_str().map(str::to_owned);
            line.url = answer["url"].as_str().map(str::to_owned);
        }
        self.recorded(line, answer)
    }

    async fn take_snapshot(&mut self, asked: &Snapshot) -> Answer {
        let wants_changes = asked.changes == Some(true);
        let is_usual = asked.find.is_none() && asked.root.is_none() && asked.max_nodes.is_none() && !wants_changes;
        let mut view = Arc::default();
        if self.can.has_screen {
            self.session.await_quiet(TIME_TO_SETTLE).await;
            view = self.view(is_usual.then_some(MOST_ITEMS_READ)).await?;
        }
        let root = asked.root.as_ref().map(|name| {
            view.find(self.refs.find(name)?.element.handle)
                .ok_or_else(|| Refusal::stale(name, "is no longer on the page"))
        });
        let root = root.transpose()?;
        let baseline = wants_changes.then(|| Baseline::of(&self.last_snapshot));
        let narrowing = match (&asked.find, &baseline) {
            (Some(_), Some(_)) => return Err(Refusal::invalid("give `find` or `changes`, and not both")),
            (Some(text), _) => Narrowing::Matching(text),
            (_, Some(baseline)) => Narrowing::NewSince(baseline),
            _ if is_usual => Narrowing::Usual,
            _ => Narrowing::All,
        };
        let secrets = self.session.secrets().clone();
        let (rows, left_out) = view.rows(root, narrowing, asked.interactive_only == Some(true), &secrets);
        let written =
            self.refs.write(&rows, left_out, asked.max_nodes.map_or(Budget::USUAL, |most| Budget::of_rows(most.get())));
        let text = match narrowing {
            Narrowing::Matching(_) if rows.is_empty() => "(nothing matches)",
            Narrowing::NewSince(_) if rows.is_empty() => "(nothing new)",
            _ => &written.text,
        };
        let mut answer = Value::from(self.news());
        answer["text"] = text.into();
        answer["tokensEstimate"] = text.len().div_ceil(4).into();
        answer["hash"] = hash_of_shape(&rows[..written.refs.len()]).into();
        answer["snapshotId"] = new_id("snap").into();
        answer["generation"] = self.generation.into();
        answer["truncated"] = written.is_truncated.into();
        if self.can.is_browser {
            answer["url"] = secrets.text(view.url()).into();
        }
        if wants_changes {
            answer["removed"] = self.last_snapshot.rows_gone_in(&view, &secrets).len().into();
        }
        if asked.nodes == Some(true) {
            answer["nodes"] = nodes(&rows, &written).into();
        }
        self.last_snapshot = view.clone();
        self.remember(view);
        Ok(answer)
    }

    pub(super) async fn describe(&mut self, name: &str) -> Answer {
        let known = self.refs.find(name)?;
        self.leave_frames();
        let view = self.read_view(&known.frames, None, false).await?;
        let place = view
            .find(known.element.handle)
            .filter(|(document, index)| Element::at(&document.tree, *index) == known.element);
        let (document, index) =
            place.ok_or_else(|| Refusal::stale(name, "is gone, or stands for something else now"))?;
        let mut description = self.description(&document.tree, index, name);
        description["phrase"] = json!(self.phrase_for_pointing(&document.tree, index));
        Ok(description)
    }

    pub(super) fn description(&self, tree: &Tree, index: usize, name: &str) -> Value {
        let node = &tree[index];
        let mut description = json!(fingerprint::of(tree, index));
        description["name"] = node.name.as_str().into();
        description["text"] = node.text.as_str().into();
        description["value"] = json!(node.value);
        for key in ["name", "text", "value", "attrs", "neighbours"] {
            description[key] = self.session.secrets().redacted(&description[key]);
        }
        description["ref"] = name.into();
        description["role"] = node.role_or_generic().into();
        description["states"] = json!(lines::states(node));
        description
    }
}

/// The same for two pages that differ only in their words.
fn hash_of_shape(rows: &[Row]) -> String {
    let shape = |row: &Row| {
        let length = match row.name.chars().count() {
            0 => "0",
            1..=8 => "1-8",
            9..=32 => "9-32",
            _ => "33+",
        };
        let states = lines::states(row.node());
        let states = if states.is_empty() { String::new() } else { format!(" [{}]", states.join(",")) };
        format!("{}{} {length}{states}", "  ".repeat(row.depth), row.role())
    };
    canonical::sha256(rows.iter().map(shape).collect::<Vec<_>>().join("\n"))
}

fn nodes(rows: &[Row], written: &Written) -> Vec<Value> {
    let mut open: Vec<&Option<String>> = Vec::new();
    let mut nodes = Vec::new();
    for (row, name) in rows.iter().zip(&written.refs) {
        open.truncate(row.depth);
        let mut node = json!({
            "ref": name, "role": row.role(), "name": shortened(&row.name, 500), "value": row.value,
            "states": lines::states(row.node()), "box": row.node().rect, "depth": row.depth, "parent": open.last(),
        });
        if let Some(fields) = node.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && *value != "");
        }
        nodes.push(node);
        open.push(name);
    }
    nodes
}
