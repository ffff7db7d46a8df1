//! What a step does. Each variant holds exactly what its sentence gives, so an incomplete step cannot be built.

use serde_json::Number;

use super::{Action, Check, Computation, Mocking, ResponseWait, Set, Setting, Target, TextTest, TimeUnit, User};
use crate::SortedMap;
use crate::config::request::Method;
use crate::plan::custom::Custom;
use crate::plan::value::ValueRef;

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Element {
        target: Target,
        action: ElementAction,
    },
    Page(PageAction),
    /// Calls a tool that the page declares. The target gives the tool a binding.
    SiteTool {
        name: String,
        target: Target,
        inputs: SortedMap<ValueRef>,
    },
    Expect(Box<Expectation>),
    /// An expectation that may take as long as a step.
    WaitFor(Box<Expectation>),
    WaitForAnswer(Box<AnswerWait>),
    WaitForResponse(Box<ResponseWait>),
    Mock(Box<Mocking>),
    SetOffline(bool),
    Emulate(Box<Setting>),
    Sleep {
        seconds: Number,
    },
    Dialog(DialogReply),
    SwitchUser(User),
    Read {
        source: ReadSource,
        capture: String,
    },
    Compute {
        value: Box<Computation>,
        capture: String,
    },
    Screenshot {
        name: Option<ValueRef>,
        of: Option<Target>,
    },
    Request(Box<RequestCall>),
    CallStory(Box<StoryCall>),
    Custom(Box<Custom>),
}

/// A distance from an element's top left corner, across and then down.
pub type Point = [Number; 2];

#[derive(Clone, Debug, PartialEq)]
pub enum ElementAction {
    Click,
    /// A touch on a device that has a touch screen, and otherwise a click.
    Tap,
    /// A click with keys held down, or at a point.
    ClickWith {
        keys: Option<ValueRef>,
        at: Option<Point>,
    },
    DoubleClick(Option<Point>),
    RightClick(Option<Point>),
    Hover(Option<Point>),
    HoverAndClick,
    PressAndHold,
    Release,
    DragTo(Target),
    /// Presses at the first point, moves through the others, and lets go at the last.
    DragAlong(Vec<Point>),
    /// Clicks, saves the file that this downloads, and may capture its path.
    Download {
        capture: Option<String>,
    },
    Type(ValueRef),
    /// Types, and then presses a key in the same field.
    TypeAndPress {
        text: ValueRef,
        keys: ValueRef,
    },
    Clear,
    Press(ValueRef),
    Submit,
    Upload(ValueRef),
    /// Drops a file.
    Drop(ValueRef),
    SelectText(TextRange),
    SetExpanded(bool),
    /// Scrolls what is inside it.
    ScrollToTop,
    ScrollToBottom,
    Select(OptionChoice),
    Deselect(OptionChoice),
    DeselectAll,
    SetChecked(bool),
    ScrollIntoView,
    EnterFrame,
    /// Runs a script that sees it as `element`.
    Evaluate {
        script: ValueRef,
        capture: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum TextRange {
    All,
    Exactly(ValueRef),
    /// From the start of one text to the end of another.
    Between(ValueRef, ValueRef),
}

#[derive(Clone, Debug, PartialEq)]
pub enum OptionChoice {
    Label(ValueRef),
    Value(ValueRef),
    /// From 0.
    Index(u32),
}

/// An action that names no element.
#[derive(Clone, Debug, PartialEq)]
pub enum PageAction {
    Navigate(ValueRef),
    Back,
    Forward,
    Refresh,
    Press(ValueRef),
    /// Types wherever the focus is, and replaces nothing.
    Type(ValueRef),
    KeyDown(ValueRef),
    KeyUp(ValueRef),
    /// Lifts the mouse button wherever the pointer is.
    Release,
    ScrollToTop,
    ScrollToBottom,
    SwitchToNewTab,
    SwitchToMainTab,
    /// The open tabs are counted from 1, in the order in which they opened.
    SwitchToTab(u32),
    CloseOtherTabs,
    CloseTab,
    ClearCookies,
    LeaveFrames,
    Resize {
        width: u32,
        height: u32,
    },
    Evaluate {
        script: ValueRef,
        capture: Option<String>,
    },
    AdvanceClock {
        amount: ValueRef,
        unit: TimeUnit,
    },
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub check: Check,
    /// The seconds of `within N seconds`.
    pub within: Option<Number>,
}

/// Repeats a request until a value in its answer passes the test.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerWait {
    pub request: ValueRef,
    pub json_path: ValueRef,
    pub test: TextTest,
    pub is_negated: bool,
    pub within: Option<Number>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DialogReply {
    pub accepts: bool,
    /// What to type into a prompt.
    pub text: Option<ValueRef>,
    pub must_say: Option<ValueRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReadSource {
    Title,
    Url,
    Text(Target),
    Value(Target),
    Attribute(Target, String),
    /// The number in the element's text, as the page's language writes it.
    Number(Target),
    /// How many members a set has, as `should have` counts them.
    Count(Set),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RequestCall {
    pub source: RequestSource,
    pub cookies: Cookies,
    pub capture: Option<String>,
    /// The part of the answer that is captured, if not all of it.
    pub json_path: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RequestSource {
    /// A request in `api/`, with values that only it can read.
    Named { name: ValueRef, inputs: SortedMap<ValueRef> },
    /// A request that the sentence spells out.
    Written { method: Method, url: ValueRef, body: Option<ValueRef> },
}

/// Which cookies go with a request, beneath those that it lists itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cookies {
    /// None, and none that the answer sets are kept.
    None,
    /// Those that earlier answers have set.
    Jar,
    /// The browser's, laid over the jar.
    Browser,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoryCall {
    pub story: String,
    pub inputs: SortedMap<ValueRef>,
    pub capture: Option<OutputCapture>,
    /// The story is run again if it fails, for as long as the step may take.
    pub until_it_passes: bool,
    pub within: Option<Number>,
}

/// `remember OUTPUT as NAME`
#[derive(Clone, Debug, PartialEq)]
pub struct OutputCapture {
    pub output: String,
    pub name: String,
}

impl StepKind {
    pub fn action(&self) -> Action {
        match self {
            Self::Element { action, .. } => action.name(),
            Self::Page(action) => action.name(),
            Self::SiteTool { .. } => Action::Click,
            Self::Expect(_) => Action::Expect,
            Self::WaitFor(_) | Self::WaitForAnswer(_) | Self::WaitForResponse(_) => Action::WaitFor,
            Self::Emulate(_) => Action::Emulate,
            Self::Mock(_) => Action::Mock,
            Self::SetOffline(_) => Action::SetOffline,
            Self::Sleep { .. } => Action::Sleep,
            Self::SwitchUser(_) => Action::SwitchUser,
            Self::Dialog(_) => Action::Dialog,
            Self::Read { .. } => Action::Read,
            Self::Compute { .. } => Action::Compute,
            Self::Screenshot { .. } => Action::Screenshot,
            Self::Request(_) => Action::Api,
            Self::CallStory(_) => Action::Invoke,
            Self::Custom(_) => Action::Custom,
        }
    }
}

impl ElementAction {
    fn name(&self) -> Action {
        match self {
            Self::Click | Self::Tap | Self::ClickWith { .. } | Self::Download { .. } => Action::Click,
            Self::DoubleClick(_) => Action::DoubleClick,
            Self::RightClick(_) => Action::RightClick,
            Self::Hover(_) => Action::Hover,
            Self::HoverAndClick => Action::HoverAndClick,
            Self::PressAndHold => Action::PressAndHold,
            Self::Release => Action::Release,
            Self::DragTo(_) | Self::DragAlong(_) => Action::DragTo,
            Self::Type(_) => Action::Type,
            Self::TypeAndPress { .. } => Action::TypeAndPress,
            Self::Clear => Action::Clear,
            Self::Press(_) => Action::Press,
            Self::Submit => Action::Submit,
            Self::Upload(_) => Action::Upload,
            Self::Drop(_) => Action::DropFile,
            Self::SelectText(_) => Action::SelectText,
            Self::SetExpanded(_) => Action::SetExpanded,
            Self::ScrollToTop => Action::ScrollToTop,
            Self::ScrollToBottom => Action::ScrollToBottom,
            Self::Select(_) => Action::SelectOption,
            Self::Deselect(_) => Action::DeselectOption,
            Self::DeselectAll => Action::DeselectAll,
            Self::SetChecked(_) => Action::SetChecked,
            Self::ScrollIntoView => Action::ScrollIntoView,
            Self::EnterFrame => Action::SwitchFrame,
            Self::Evaluate { .. } => Action::Evaluate,
        }
    }
}

impl PageAction {
    fn name(&self) -> Action {
        match self {
            Self::Navigate(_) => Action::Navigate,
            Self::Back => Action::Back,
            Self::Forward => Action::Forward,
            Self::Refresh => Action::Refresh,
            Self::Press(_) => Action::Press,
            Self::Type(_) => Action::TypeAtFocus,
            Self::KeyDown(_) => Action::KeyDown,
            Self::KeyUp(_) => Action::KeyUp,
            Self::Release => Action::Release,
            Self::ScrollToTop => Action::ScrollToTop,
            Self::ScrollToBottom => Action::ScrollToBottom,
            Self::SwitchToNewTab | Self::SwitchToMainTab | Self::SwitchToTab(_) => Action::SwitchWindow,
            Self::CloseOtherTabs => Action::CloseOtherWindows,
            Self::CloseTab => Action::CloseWindow,
            Self::ClearCookies => Action::ClearCookies,
            Self::LeaveFrames => Action::SwitchFrame,
            Self::Resize { .. } => Action::ResizeWindow,
            Self::Evaluate { .. } => Action::Evaluate,
            Self::AdvanceClock { .. } => Action::AdvanceClock,
            Self::Quit => Action::Quit,
        }
    }
}

impl ReadSource {
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Text(target) | Self::Value(target) | Self::Attribute(target, _) | Self::Number(target) => {
                Some(target)
            }
            Self::Count(set) => set.container.as_ref(),
            Self::Title | Self::Url => None,
        }
    }
}
