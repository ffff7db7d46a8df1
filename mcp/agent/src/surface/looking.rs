//! Snapshots and descriptions.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use yam_driver::{Fault, Quiet, Tree};
use yam_formats::trajectory::Line;
use yam_formats::{canonical, collapsed, counted};
use yam_matching::describe::outline::Item;
use yam_matching::describe::{lines, narrowing, outline};
use yam_matching::features::fingerprint;

use super::refs::{Element, stale};
use super::session::SessionState;
use crate::envelope::{Refusal, ToolResult, arguments, new_id};

/// How many items of each long list a plain snapshot reads. It shows only the start of such a list.
const MOST_ITEMS_READ: usize = 100;
const MOST_NODES_REMEMBERED: usize = 10_000;
const DEFAULT_BYTES: usize = 14_000;
/// The largest size of a snapshot, however many nodes the agent asks for.
const MOST_BYTES: usize = 400_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SnapshotArguments {
    interactive_only: bool,
    max_nodes: Option<NonZeroUsize>,
    root: Option<String>,
    find: Option<String>,
    changes: bool,
    nodes: bool,
}

pub(super) fn unanswered() -> Refusal {
    Refusal::failed("TIMEOUT", "the page does not answer; try again, or call surface_close")
}

impl SessionState {
    pub(super) async fn tree(&mut self) -> Result<Tree, Refusal> {
        self.look(false).await
    }

    async fn look(&mut self, is_partial: bool) -> Result<Tree, Refusal> {
        let limit = self.limit();
        let surface = self.session.surface()?;
        let reading = async {
            loop {
                let screen = surface.screen()?;
                match if is_partial {
                    screen.drawn_tree_in(&[], Some(MOST_ITEMS_READ)).await
                } else {
                    screen.drawn_tree().await
                } {
                    Err(Fault::Stale) => surface.changed().await,
                    other => return other,
                }
            }
        };
        match tokio::time::timeout(limit, reading).await {
            Ok(tree) => Ok(tree?),
            Err(_) => {
                surface.recover().await;
                Err(unanswered())
            }
        }
    }

    fn written(&self, tree: &Tree, item: Item) -> (String, Option<String>) {
        let (name, value) = lines::words(tree, item);
        (self.session.secrets().text(&name), value.map(|value| self.session.secrets().text(&value)))
    }

    pub(super) async fn snapshot(&mut self, line: &mut Line) -> ToolResult {
        let asked: SnapshotArguments = arguments(line.args.clone())?;
        let mut tree = Tree::default();
        if self.capabilities.has_screen {
            self.session.surface()?.settle(Quiet::Requests, Duration::from_secs(2)).await;
            let is_plain = asked.find.is_none() && asked.root.is_none() && asked.max_nodes.is_none() && !asked.changes;
            tree = self.look(is_plain).await?;
        }
        let root = asked.root.as_ref().map(|name| {
            tree.find(self.refs.element(name)?.handle).ok_or_else(|| stale(name, "is no longer on the page"))
        });
        let root = root.transpose()?;
        let items =
            outline::items(&tree, root.map_or(0..tree.nodes.len(), |root| tree.subtree(root)), asked.interactive_only);
        let kept = self.choose(&tree, &items, &asked);
        let is_whole_page = asked.find.is_none() && !asked.changes;
        let (most_nodes, most_bytes) =
            asked.max_nodes.map_or((usize::MAX, DEFAULT_BYTES), |most| (most.get(), MOST_BYTES));

        let mut text = String::new();
        let mut shape = Vec::new();
        let mut nodes = Vec::new();
        let mut names = vec![None; items.len()];
        let mut left_out: usize = tree.nodes.iter().map(|node| node.omitted as usize).sum();
        for (index, item) in items.iter().enumerate() {
            if !kept[index] || shape.len() >= most_nodes || text.len() >= most_bytes {
                left_out += usize::from(kept[index] || is_whole_page);
                continue;
            }
            let node = &tree[item.node];
            let (name, value) = self.written(&tree, *item);
            let indent = "  ".repeat(item.depth);
            let states = lines::states(node);
            // The options of a native list get no refs, because they are chosen by their text.
            if node.handle.is_some() && node.tag != "option" {
                names[index] = Some(self.refs.name(Element::at(&tree, item.node)));
            }
            let handle = names[index].as_ref().map(|name| format!(" [ref={name}]")).unwrap_or_default();
            text += &format!(
                "{indent}{}{handle}\n",
                lines::line(
                    item.role(&tree),
                    &name,
                    value.as_deref(),
                    &states.iter().map(|it| it.to_string()).collect::<Vec<_>>()
                )
            );
            let length = [(0, "0"), (8, "1-8"), (32, "9-32")]
                .into_iter()
                .find(|(most, _)| name.chars().count() <= *most)
                .map_or("33+", |(_, class)| class);
            shape.push(format!(
                "{indent}{} {length}{}",
                item.role(&tree),
                if states.is_empty() { String::new() } else { format!(" [{}]", states.join(",")) }
            ));
            if asked.nodes {
                let parent = item.parent.and_then(|parent| names[parent].clone());
                let name = yam_formats::shortened(&name, 500);
                nodes.push(json!({"ref": names[index], "role": item.role(&tree), "name": name, "value": value, "states": states, "box": node.rect, "depth": item.depth, "parent": parent}));
            }
        }
        if left_out > 0 {
            text += &format!(
                "(at least {} left out; narrow the snapshot with `find` or `root`, or raise `maxNodes`)",
                counted(left_out, "more node")
            );
        } else if shape.is_empty() && !is_whole_page {
            text += if asked.changes { "(nothing new)" } else { "(nothing matches)" };
        }
        let text = text.trim_end();
        let hash = canonical::sha256(shape.join("\n"));
        let mut answer = json!({"text": text, "tokensEstimate": text.len().div_ceil(4), "hash": hash, "snapshotId": new_id("snap"), "generation": self.generation, "truncated": left_out > 0});
        if self.capabilities.is_browser {
            answer["url"] = self.session.secrets().text(&tree.url).into();
        }
        if asked.changes {
            let now: HashSet<_> = tree.nodes.iter().filter_map(|node| node.handle).collect();
            let before = outline::items(&self.last_tree, 0..self.last_tree.nodes.len(), asked.interactive_only);
            answer["removed"] = before
                .iter()
                .filter(|item| self.last_tree[item.node].handle.is_some_and(|handle| !now.contains(&handle)))
                .count()
                .into();
        }
        if asked.nodes {
            nodes
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != ""));
            answer["nodes"] = nodes.into();
        }
        line.snapshot_hash = Some(hash);
        line.url = Some(tree.url.clone());
        self.remember(tree);
        Ok(answer)
    }

    fn remember(&mut self, tree: Tree) {
        let now: HashSet<_> = tree.nodes.iter().map(|node| node.handle).collect();
        let earlier = std::mem::replace(&mut self.last_tree, tree);
        if earlier.nodes.iter().any(|node| !now.contains(&node.handle)) {
            self.earlier_trees.insert(0, earlier);
        }
        let mut nodes = 0;
        self.earlier_trees.retain(|tree| {
            let is_kept = nodes < MOST_NODES_REMEMBERED && tree.url == self.last_tree.url;
            nodes += tree.nodes.len();
            is_kept
        });
    }

    fn choose(&self, tree: &Tree, items: &[Item], asked: &SnapshotArguments) -> Vec<bool> {
        if let Some(wanted) = asked.find.as_ref().map(|text| collapsed(text).to_lowercase()) {
            // The search runs on the redacted text. Otherwise repeated searches could spell out a secret letter by
            // letter.
            let matches = |index: usize| {
                let (name, value) = self.written(tree, items[index]);
                let row = if asked.interactive_only {
                    tree.ancestors(items[index].node).find(|at| tree[*at].role == "row")
                } else {
                    None
                };
                [Some(name), value, row.map(|row| self.session.secrets().text(&tree[row].text))]
                    .into_iter()
                    .flatten()
                    .any(|text| text.to_lowercase().contains(&wanted))
            };
            return narrowing::around(tree, items, matches, true);
        }
        if asked.changes {
            let look = |tree: &Tree, item: &Item| {
                (Element::at(tree, item.node), lines::words(tree, *item), lines::states(&tree[item.node]))
            };
            let before: HashSet<_> =
                outline::items(&self.last_tree, 0..self.last_tree.nodes.len(), asked.interactive_only)
                    .iter()
                    .map(|item| look(&self.last_tree, item))
                    .collect();
            // Lists that the last snapshot cut short are left out of the comparison.
            let cut_short: HashSet<_> =
                self.last_tree.nodes.iter().filter(|node| node.omitted > 0).map(|node| node.handle).collect();
            let is_far = |at: usize| {
                tree[at].nth as usize > MOST_ITEMS_READ
                    && tree[at].parent.is_some_and(|list| cut_short.contains(&tree[list].handle))
            };
            let is_new = |item: &Item| {
                !before.contains(&look(tree, item))
                    && ![item.node].into_iter().chain(tree.ancestors(item.node)).any(is_far)
            };
            return narrowing::around(tree, items, |index| is_new(&items[index]), false);
        }
        if asked.max_nodes.is_some() || asked.root.is_some() {
            vec![true; items.len()]
        } else {
            narrowing::without_long_lists(tree, items)
        }
    }

    pub(super) async fn describe(&mut self, given: &Value) -> ToolResult {
        let name = given["ref"].as_str().ok_or_else(|| Refusal::invalid("`ref` is missing"))?;
        let element = self.refs.element(name)?;
        let tree = self.tree().await?;
        let index = tree
            .find(element.handle)
            .filter(|index| Element::at(&tree, *index) == element)
            .ok_or_else(|| stale(name, "is gone, or stands for something else now"))?;
        Ok(self.description(&tree, index, name))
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
