//! The pages that `fixtures/matching/capture.mjs` stores.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use serde::Deserialize;
use yam_driver::{Node, Ref, State, Tree};

pub(crate) struct Application {
    pub name: String,
    pub pages: Vec<StoredPage>,
}

#[derive(Deserialize)]
pub(crate) struct StoredPage {
    pub name: String,
    pub phrases: Vec<String>,
    pub old: Version,
    pub new: Version,
}

#[derive(Deserialize)]
pub(crate) struct Version {
    nodes: Vec<Node>,
    view: [f64; 2],
    /// For each phrase, the element that it means and then those that serve as well.
    pub right: Vec<Vec<Ref>>,
}

impl Application {
    pub(crate) fn read(file: &Path) -> Result<Self, Box<dyn Error>> {
        let mut json = String::new();
        GzDecoder::new(File::open(file)?).read_to_string(&mut json)?;
        let name = file.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, pages: serde_json::from_str(&json)? })
    }
}

impl Version {
    pub(crate) fn tree(&self) -> Tree {
        Tree { view: self.view, ..Tree::new(String::new(), self.nodes.clone()) }
    }

    /// The page after a small change to one element: its label gains a word, its ids and classes go, and in every other
    /// case a link becomes a button or the reverse.
    pub(crate) fn tree_retouched(&self, whole: &Tree, node: usize) -> Tree {
        let mut nodes = self.nodes.clone();
        if let Some(last) = whole.texts(node).last() {
            nodes[last].text += " now";
        }
        let changed = &mut nodes[node];
        changed.attrs.retain(|(key, _)| matches!(key.as_str(), "type" | "placeholder" | "title"));
        if !changed.name.is_empty() {
            changed.name += " now";
        }
        let other = [("link", "button", "button"), ("button", "link", "a")]
            .into_iter()
            .find(|(role, ..)| changed.role == *role);
        if let (Some((_, role, tag)), 0) = (other, node % 2) {
            changed.role = role.to_owned();
            changed.tag = tag.to_owned();
        }
        Tree { view: self.view, ..Tree::new(String::new(), nodes) }
    }

    /// The page without the elements that are right for a phrase. Their later siblings move up, as in a browser.
    pub(crate) fn tree_without(&self, whole: &Tree, case: usize) -> Tree {
        let right: Vec<usize> = self.right[case].iter().filter_map(|handle| whole.find(*handle)).collect();
        let mut nodes = self.nodes.clone();
        let is_gone = |at: usize| right.iter().any(|gone| whole.subtree(*gone).contains(&at));
        for gone in right.iter().copied().filter(|at| !whole[*at].parent.is_some_and(is_gone)) {
            let Some(next) = whole.siblings_after(gone).next() else { continue };
            let is_in_the_flow = !whole[gone].is(State::Floating) && !whole[next].is(State::Floating);
            let shift =
                [0, 1].map(|axis| if is_in_the_flow { whole[gone].rect[axis] - whole[next].rect[axis] } else { 0.0 });
            for sibling in whole.siblings_after(gone) {
                nodes[sibling].nth -= u32::from(whole[sibling].tag == whole[gone].tag);
                for node in &mut nodes[whole.subtree(sibling)] {
                    for rect in [&mut node.rect].into_iter().chain(&mut node.ink) {
                        (rect[0], rect[1]) = (rect[0] + shift[0], rect[1] + shift[1]);
                    }
                }
            }
        }
        let mut places = Vec::new();
        let mut kept = Vec::new();
        for (at, node) in nodes.into_iter().enumerate() {
            places.push(kept.len());
            if !is_gone(at) {
                kept.push(Node { parent: node.parent.map(|parent| places[parent]), ..node });
            }
        }
        Tree { view: self.view, ..Tree::new(String::new(), kept) }
    }
}
