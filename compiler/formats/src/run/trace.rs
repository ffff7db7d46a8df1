//! `traces/`: for each step of a flow, the page as it was, with the step's requests, console messages and values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Status;
use crate::plan::phrase;
use crate::{Time, canonical, is_false};

pub const FOLDER: &str = "traces";
/// In the folder. It holds the style sheets, images and fonts of all the run's traces, each named by its hash.
pub const FILES: &str = "files";

/// The name of the file with that attempt at the flow.
pub fn file_name(flow: &str, retry: u32) -> String {
    let words: String = phrase::slug(flow).chars().filter(char::is_ascii).take(80).collect();
    format!("{words}-{}-{retry}.json", &canonical::sha256(flow)[..8])
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FlowTrace {
    pub schema_version: String,
    pub flow: String,
    pub steps: Vec<TracedStep>,
    pub documents: Vec<Document>,
    /// The name in [`FILES`] of what each address held. An inline style sheet has a made-up address.
    pub files: BTreeMap<String, String>,
    /// What had to be left out.
    pub notes: Vec<String>,
}

#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TracedStep {
    pub step_id: String,
    pub file: String,
    pub line: u32,
    pub text: String,
    pub status: Status,
    pub started_at: Time,
    pub ended_at: Time,
    /// Why it failed.
    pub message: Option<String>,
    pub view: Option<View>,
    /// What its references stood for, and what it captured.
    pub values: BTreeMap<String, String>,
    pub requests: Vec<Request>,
    pub console: Vec<Message>,
}

/// The page at one moment.
#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    /// The page itself comes first, and each frame after the one that holds it.
    pub frames: Vec<Frame>,
    pub element: Option<Place>,
    /// It was taken just before the step's input, and not at the step's end.
    pub is_before: bool,
}

#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    /// Its place among the trace's documents.
    pub document: usize,
    pub holder: Option<Place>,
}

/// A node of one of a view's frames.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub frame: usize,
    pub node: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub url: String,
    /// What its relative addresses start from.
    pub base: String,
    pub title: String,
    pub size: [u32; 2],
    pub is_quirky: bool,
    /// In document order. The first is the root element.
    pub nodes: Vec<Node>,
    /// It was too large, so only its start is here.
    pub is_cut: bool,
}

/// An element, a shadow root or a text. Scripts, handlers and the values of password and hidden fields are never copied.
#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub parent: Option<usize>,
    /// `#shadow` for a shadow root, and none for a text.
    pub tag: Option<String>,
    pub text: Option<String>,
    /// For an element that is not HTML.
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<(String, String)>,
    /// What a field holds.
    pub value: Option<String>,
    /// Of a box or an option.
    #[serde(skip_serializing_if = "is_false")]
    pub checked: bool,
    /// Nothing in it is rendered.
    #[serde(skip_serializing_if = "is_false")]
    pub hidden: bool,
    pub scroll: Option<[f64; 2]>,
    /// `modal` or `popover`, for an element in the top layer.
    pub layer: Option<String>,
    /// The address of its style sheet or its picture.
    pub file: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub at: Time,
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub ms: Option<i64>,
    /// It is a page's load or a script's call, and not for an image or the like.
    pub is_call: bool,
    pub request_body: Option<String>,
    pub response_body: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    pub at: Time,
    pub level: String,
    pub text: String,
    pub stack: Vec<String>,
}
