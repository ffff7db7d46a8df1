//! The actions that an adapter can be asked to deliver.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::Ref;

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Navigate(String),
    Back,
    Forward,
    Refresh,
    Click {
        target: Ref,
        button: Button,
        count: u8,
    },
    /// Clicks, and saves what that downloads in the folder. Gives the file's path.
    Download(Ref, PathBuf),
    Hover(Ref),
    Hold(Ref),
    Release(Option<Ref>),
    Drag(Ref, Ref),
    /// Replaces the content. Gives what the field then holds, if that is not the text.
    Type(Ref, String),
    Press(Option<Ref>, String),
    KeyDown(String),
    KeyUp(String),
    Submit(Ref),
    Upload(Ref, Vec<PathBuf>),
    Select {
        target: Ref,
        choice: Choice,
        selected: bool,
    },
    ScrollIntoView(Ref),
    ScrollToTop,
    ScrollToBottom,
    SwitchWindow(Window),
    CloseOtherWindows,
    EnterFrame(Ref),
    LeaveFrames,
    Resize(u32, u32),
    /// Gives what the script returns. With an element, the script sees it as `element`.
    Evaluate(String, Option<Ref>),
    /// Calls a tool that the page declares, and gives its answer.
    SiteTool(String, Map<String, Value>),
    Quit,
}

impl Act {
    pub fn click(target: Ref) -> Self {
        Self::Click { target, button: Button::Left, count: 1 }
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
    /// The last one opened that the session has not been in yet.
    New,
    Index(usize),
}
