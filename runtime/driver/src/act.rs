//! The actions that an adapter can be asked to deliver.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Ref;

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Navigate(String),
    Back,
    Forward,
    Refresh,
    Click(Click),
    /// Clicks, and saves what that downloads in the folder.
    Download(Ref, PathBuf),
    /// Touches the screen, and lets go.
    Tap(Ref),
    Hover(Ref, Option<Offset>),
    Hold(Ref),
    Release(Option<Ref>),
    Drag(Ref, Ref),
    /// Presses at the first point, moves through the others, and lets go at the last.
    DragAlong(Ref, Vec<Offset>),
    /// Replaces the field's content with the text.
    Type(Ref, String),
    /// Types wherever the focus is.
    TypeAtFocus(String),
    /// Selects from the start of the first text to the end of the last. Without any, it selects all.
    SelectText(Ref, Vec<String>),
    Press(Option<Ref>, String),
    KeyDown(String),
    KeyUp(String),
    Submit(Ref),
    Upload(Ref, Vec<PathBuf>),
    Drop(Ref, Vec<PathBuf>),
    Select {
        target: Ref,
        choice: Choice,
        selected: bool,
    },
    ScrollIntoView(Ref),
    /// Scrolls to this text, if it is transparent and out of view. Some pages fade content in on the way.
    RevealText(String),
    /// Scrolls to this element, if it is transparent and out of view.
    Reveal(Ref),
    /// Scrolls what is inside the element to one end.
    ScrollInside {
        target: Ref,
        to_bottom: bool,
    },
    ScrollToTop,
    ScrollToBottom,
    SwitchWindow(Window),
    CloseOtherWindows,
    /// Closes the current tab, and goes back to the one that the session was in before.
    CloseWindow,
    ClearCookies,
    EnterFrame(Ref),
    LeaveFrames,
    Resize(u32, u32),
    /// Runs a script, and gives what it returns. With an element, the script sees it as `element`.
    Evaluate(String, Option<Ref>),
    /// Calls a tool that the page declares, and gives its answer.
    SiteTool(String, Map<String, Value>),
    /// Moves the pages' clock on, and fires the timers that fall due.
    AdvanceClock(Duration),
    Quit,
}

impl Act {
    /// Whether the page can take the action for new input from the user. The other actions only look elsewhere, or
    /// finish an earlier action, whose requests are therefore still awaited after them.
    pub fn is_input(&self) -> bool {
        !matches!(
            self,
            Self::Hover(..)
                | Self::KeyUp(_)
                | Self::RevealText(_)
                | Self::Reveal(_)
                | Self::SwitchWindow(_)
                | Self::CloseOtherWindows
                | Self::CloseWindow
                | Self::ClearCookies
                | Self::EnterFrame(_)
                | Self::LeaveFrames
                | Self::Resize(..)
        )
    }

    pub fn loads_a_page(&self) -> bool {
        matches!(self, Self::Navigate(_) | Self::Back | Self::Forward | Self::Refresh)
    }

    pub fn click(target: Ref) -> Self {
        Self::Click(Click::on(target))
    }
}

/// A distance from an element's top left corner, across and then down.
pub type Offset = [f64; 2];

#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    pub target: Ref,
    pub button: Button,
    pub count: u8,
    /// The keys that are held down meanwhile.
    pub keys: Option<String>,
    /// Without it, any free point of the element will do.
    pub at: Option<Offset>,
}

impl Click {
    pub fn on(target: Ref) -> Self {
        Self { target, button: Button::Left, count: 1, keys: None, at: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "by", content = "is", rename_all = "lowercase")]
pub enum Choice {
    Label(String),
    Value(String),
    Index(u32),
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Window {
    Main,
    /// The newest tab that the session has not been in yet.
    New,
    Index(usize),
}

/// The result of an action that was delivered.
#[derive(Clone, Debug, PartialEq)]
pub enum Acted {
    Done,
    /// A page has loaded, and was answered with this status.
    Loaded(u16),
    Downloaded(PathBuf),
    /// The field does not hold the very text that was typed.
    Typed(Typed),
    /// What a script, a site's tool or a program that was ended gave back.
    Returned(Value),
}

impl Acted {
    /// The result as a value that a step can capture.
    pub fn into_value(self) -> Value {
        if let Self::Returned(value) = self { value } else { Value::Null }
    }
}

/// What a field holds when that is not what was typed.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub holds: String,
    /// Some of the text is missing or out of order. Otherwise the page has only formatted it, or taken it away.
    pub is_cut_short: bool,
}

/// How far a search through the page's lists has got.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Sweep {
    Moved,
    /// A list is at its end, and may be fetching more.
    End,
    /// Every list has been gone through, and is back where it stood.
    Done,
}
