//! What an adapter reports when it is asked to look.

use serde::{Deserialize, Serialize};
use yam_formats::plan::step::Impact;

use crate::Ref;

/// What tells whether opening the page's address again would bring its state back.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageState {
    /// The document's id, which changes with every load.
    pub document: String,
    /// How many requests that change something, and messages on a WebSocket, the page has sent.
    pub writes: u64,
    /// The document is the answer to a form's POST, so its address alone leads to another.
    pub was_posted: bool,
    /// The session has a second tab open, or holds a key or a button down.
    pub is_midway: bool,
}

/// How much of the page's activity a wait is for. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quiet {
    /// The load of the page that a link or a form leads to.
    Arrival,
    /// Requests that change something.
    Writes,
    /// All requests that a script is waiting for.
    Requests,
    /// Changes to the page.
    Page,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Page {
    pub url: String,
    pub title: String,
    #[serde(default)]
    pub exit_code: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Located {
    pub url: String,
    /// The matches of each candidate, in the candidates' order.
    pub matches: Vec<Matches>,
    /// The application has set out for another view, and some match dates from before that.
    pub may_be_leaving: bool,
    /// The last action is still under way, and some match dates from before it or is a field that it may fill.
    pub unfinished: Option<Unfinished>,
}

/// The kind of the last action, while it has not ended.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Unfinished {
    Typing,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Matches {
    /// How many elements match. Those that are transparent or behind a dialog count only when no others do.
    pub count: usize,
    /// The first few of the matches.
    pub found: Vec<Brief>,
    /// How many match but are hidden by more than their opacity.
    pub hidden: usize,
    /// The candidate is a selector that cannot be read.
    #[serde(default, rename = "isMalformed")]
    pub is_malformed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Brief {
    pub handle: Ref,
    pub tag: String,
    pub role: String,
    /// The accessible name, or else the start of the text.
    pub name: String,
    pub password: bool,
    /// False for an element that is transparent.
    pub visible: bool,
    /// It is on the page itself, and a dialog is open over that.
    pub under_dialog: bool,
    /// What its icon draws, if it has no name.
    pub shape: Option<String>,
}

/// The costly parts of a [`Reading`], which are read only when asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Probe {
    pub text: bool,
    pub notation: bool,
    pub attribute: Option<String>,
    pub style: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reading {
    pub tag: String,
    pub role: String,
    /// The text as it is shown, and then as the page spells it if CSS changes its capitals.
    pub text: Vec<String>,
    pub value: Option<String>,
    pub attribute: Option<String>,
    pub style: Option<String>,
    pub visible: bool,
    pub disabled: bool,
    /// `None` for what cannot be ticked, and for a mixed state.
    pub checked: Option<bool>,
    pub checkable: bool,
    pub selected: bool,
    /// `None` for what does not open and close.
    pub expanded: Option<bool>,
    pub invalid: bool,
    pub readonly: bool,
    pub required: bool,
    pub focused: bool,
    /// The element, or the list that it is an option of, takes several choices.
    pub multiple: bool,
    pub password: bool,
    pub rect: [f64; 4],
    /// `None` where the page does not name its language.
    pub notation: Option<Notation>,
}

/// The signs with which a language writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Notation {
    pub decimal: char,
    pub group: char,
}

/// The one element of a screen that has no others to choose from.
#[derive(Clone, Copy, Debug)]
pub struct SoleElement {
    pub handle: Ref,
    /// Its role, which is also what messages call it.
    pub role: &'static str,
    /// Other words that a phrase may use for the element.
    pub other_names: &'static [&'static str],
}

/// A colour that no design uses.
pub const IGNORED_COLOUR: [u8; 4] = [0xfe, 0x01, 0xfd, 0xff];

/// An accessibility rule that some elements break.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Violation {
    pub rule: String,
    pub impact: Option<Impact>,
    /// What the rule asks for.
    pub help: String,
    pub count: usize,
    /// The start of the first one's markup.
    pub example: String,
}

/// What a picture shows.
#[derive(Clone, Copy)]
pub enum Extent {
    View,
    WholePage,
    Element(Ref),
}

pub struct Picture {
    pub bytes: Vec<u8>,
    pub extension: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FailureEvidence {
    pub url: Option<String>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
    /// The names of the files that the page has offered.
    pub downloads: Vec<String>,
    /// Why the session is over, where that is known.
    pub loss: Option<String>,
}
