//! The files under a run's `checkpoints/`, from which it can be resumed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Behavior;
use super::overrides::{Overrides, PageError};
use super::storage::Storage;
use crate::{Time, is_false, spelled};

pub type Values = BTreeMap<String, Value>;

/// Stories that run in order, in one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub name: String,
    pub stories: Vec<String>,
    /// The one of `run.profiles` that it runs under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

impl Flow {
    pub fn new(name: impl Into<String>, stories: Vec<String>) -> Self {
        Self { name: name.into(), stories, profile: None }
    }

    pub fn under(&self, profile: &str) -> Self {
        Self { name: format!("{} [{profile}]", self.name), profile: Some(profile.to_owned()), ..self.clone() }
    }

    /// Its name without the profile's, which for most flows is the path of their file.
    pub fn plain_name(&self) -> &str {
        let stripped = self.profile.as_ref().and_then(|profile| self.name.strip_suffix(&format!(" [{profile}]")));
        stripped.unwrap_or(&self.name)
    }
}

/// `checkpoints/.run`: what the run set out to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResumeManifest {
    pub schema_version: String,
    pub behavior: Behavior,
    pub flows: Vec<Flow>,
    /// Without the secret ones.
    pub inputs: Values,
    /// The base URL, unless Yam serves the application.
    pub base_url: Option<String>,
    /// Of what the steps mean, whatever their lines, wording and bindings.
    pub steps_hash: String,
    pub resumed_by: Option<String>,
    /// `run.before` has passed, and `run.after` has not begun.
    #[serde(default, skip_serializing_if = "is_false")]
    pub is_set_up: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    pub schema_version: String,
    pub run_id: String,
    pub flow: String,
    pub story: String,
    /// The step that has just ended, or `<story>#0` at the start of a story.
    pub step_id: String,
    pub at: Time,
    pub plan_hash: String,
    pub bindings_hash: String,
    /// Rises through the flow.
    pub seq: u64,
    /// Audit lines from this one on came later.
    pub audit_seq: u64,
    pub position: Position,
    pub scope: Scope,
    /// Of the flow's finished stories.
    pub outputs: Values,
    /// The main user's session.
    pub session: SavedSession,
    /// The sessions of the other users who have acted so far.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub users: BTreeMap<String, SavedSession>,
    /// Whose turn it is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user: String,
    /// The errors that the pages have had since the flow's own story began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub page_errors: Vec<PageError>,
}

/// Stands for the main user where users go by their names.
pub const MAIN_USER: &str = "";

impl Checkpoint {
    pub fn sessions_mut(&mut self) -> impl Iterator<Item = &mut SavedSession> {
        [&mut self.session].into_iter().chain(self.users.values_mut())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    /// Among the flow's stories, from 0.
    pub story: usize,
    /// Among that story's data rows, from 0.
    pub row: usize,
    /// The stories that are running each other, outermost first.
    pub frames: Vec<Frame>,
    /// The clean-ups that have yet to run, in the order in which their lines were reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleanups: Vec<Cleanup>,
    /// Set once the flow's own story has ended and its clean-up has begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cleaning: Option<Cleaning>,
}

spelled! {
    Cleaning { AfterPassing = "afterPassing", AfterFailing = "afterFailing" }
}

/// An `Afterwards` line that has been reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    /// The stories that were running. The last is at the line.
    pub frames: Vec<Frame>,
    /// What the line's story had captured when it ended. `None` while it runs.
    pub captures: Option<Values>,
    /// Whose turn it was at the line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user: String,
    /// An earlier run ended in the middle of it, so it must not be tried again.
    #[serde(default, skip_serializing_if = "is_false")]
    pub is_in_doubt: bool,
}

impl Cleanup {
    pub fn at(frames: Vec<Frame>, user: &str) -> Self {
        Self { frames, user: user.to_owned(), captures: None, is_in_doubt: false }
    }
}

impl Position {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let cleanups = self.cleanups.iter_mut().flat_map(|Cleanup { frames, captures, .. }| {
            frames.iter_mut().flat_map(Frame::values_mut).chain(captures.iter_mut().flat_map(Values::values_mut))
        });
        self.frames.iter_mut().flat_map(Frame::values_mut).chain(cleanups)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub story: String,
    /// The step that is running or comes next, from 0.
    pub next: usize,
    pub inputs: Values,
    /// How far that step has got, if it is a loop that has begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turns: Option<Turns>,
    /// Whose turn it is again after that step, if `As` has begun it as someone else.
    #[serde(default, rename = "userAfter", skip_serializing_if = "Option::is_none")]
    pub user_after: Option<String>,
}

impl Frame {
    pub fn new(story: String, next: usize, inputs: Values) -> Self {
        Self { story, next, inputs, turns: None, user_after: None }
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.inputs.values_mut().chain(self.turns.iter_mut().flat_map(|turns| &mut turns.items))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turns {
    pub done: usize,
    pub count: usize,
    /// The list of a `For each`. It is kept, since the data file may have changed when the run is resumed.
    pub items: Vec<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    /// The story that is running.
    pub story: String,
    /// Its inputs.
    pub inputs: Values,
    /// What each story of the flow captured when it last ran.
    pub captures: BTreeMap<String, Values>,
}

impl Scope {
    pub fn capture(&mut self, name: &str, value: Value) {
        self.captures.entry(self.story.clone()).or_default().insert(name.to_owned(), value);
    }

    pub fn captured(&self, story: &str, name: &str) -> Option<&Value> {
        self.captures.get(story)?.get(name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.inputs.values_mut().chain(self.captures.values_mut().flat_map(BTreeMap::values_mut))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedSession {
    pub url: Option<String>,
    pub storage: Storage,
    pub unsaved: Unsaved,
    /// The width and height that a step gave the window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<(u32, u32)>,
    #[serde(default, skip_serializing_if = "Overrides::is_empty")]
    pub overrides: Overrides,
}

impl SavedSession {
    /// Whether it had yet to load a page.
    pub fn is_blank(&self) -> bool {
        self.url.as_deref().is_none_or(|url| url == "about:blank")
    }
}

/// Each field on a page, with what it holds.
pub type Fields = BTreeMap<String, String>;

/// What the page holds that opening its address again would not bring back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsaved {
    pub fields: Fields,
    /// The steps since the last load that a resumed run does again: those that fill in a field, hover or scroll.
    pub fills: Vec<Fill>,
    /// The first step since the last load that changed the page and cannot be done again.
    pub obstacle: Option<String>,
    /// A second tab is open, or a key or a button is held down. Loading another page does not end that.
    #[serde(default)]
    pub is_midway: bool,
    /// False in the checkpoints of Yam 0.1, which name no obstacle once the page has sent a request.
    #[serde(default)]
    pub is_complete: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fill {
    /// In the story of the scope, from 0.
    pub step: usize,
    pub scope: Scope,
    pub changed: Fields,
}
