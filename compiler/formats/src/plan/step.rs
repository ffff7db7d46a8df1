//! One step of a plan. Fields stand in alphabetical order, so that a step serializes as canonical JSON.

use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::custom::Custom;
use super::phrase;
use super::value::ValueRef;
use crate::{SortedMap, is_false, spelled};

spelled! {
    Action {
        Navigate = "navigate", Back = "back", Forward = "forward", Refresh = "refresh",
        Click = "click", DoubleClick = "doubleClick", RightClick = "rightClick", Hover = "hover",
        HoverAndClick = "hoverAndClick", PressAndHold = "pressAndHold", Release = "release", DragTo = "dragTo",
        Type = "type", Clear = "clear", Press = "press", KeyDown = "keyDown", KeyUp = "keyUp",
        Submit = "submit", Upload = "upload",
        SelectOption = "selectOption", DeselectOption = "deselectOption", DeselectAll = "deselectAll",
        SetChecked = "setChecked",
        ScrollIntoView = "scrollIntoView", ScrollToTop = "scrollToTop", ScrollToBottom = "scrollToBottom",
        Sleep = "sleep", WaitFor = "waitFor",
        SwitchWindow = "switchWindow", CloseOtherWindows = "closeOtherWindows", SwitchFrame = "switchFrame",
        ResizeWindow = "resizeWindow", Quit = "quit", Dialog = "dialog",
        Read = "read", Expect = "expect", Evaluate = "evaluate", Screenshot = "screenshot",
        Api = "api", Custom = "custom", Invoke = "invoke",
    }
}

impl Action {
    /// It sets what a field holds, so doing it again on a fresh page changes nothing else.
    pub fn fills_a_field(self) -> bool {
        use Action::*;
        matches!(self, Type | Clear | SelectOption | DeselectOption | DeselectAll | SetChecked | Upload)
    }

    /// A click, key, submit, script or command. Whether a request can depends on its method.
    pub fn can_change_things(self) -> bool {
        use Action::*;
        let points = matches!(self, Click | DoubleClick | RightClick | HoverAndClick | PressAndHold | Release | DragTo);
        points || self.fills_a_field() || matches!(self, Press | KeyDown | KeyUp | Submit | Evaluate | Refresh | Custom)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub action: Action,
    #[serde(default, skip_serializing_if = "SortedMap::is_empty")]
    pub args: SortedMap<Arg>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture: Option<Box<Capture>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom: Option<Box<Custom>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Box<Expectation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<Box<Guard>>,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invoke: Option<Box<Invoke>>,
    pub line: u32,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "is_false")]
    pub side_effect: bool,
    pub story_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target2: Option<Box<Target>>,
    pub text: String,
    pub timeout_ms: u64,
}

impl Step {
    /// A step that has no place in a story yet.
    pub fn new(action: Action) -> Self {
        Self {
            action,
            args: SortedMap::default(),
            capture: None,
            custom: None,
            expect: None,
            guard: None,
            id: String::new(),
            invoke: None,
            line: 0,
            origin: Origin { confidence: 1, rule: action.as_str().into(), tier: 1 },
            side_effect: false,
            story_name: String::new(),
            target: None,
            target2: None,
            text: String::new(),
            timeout_ms: 0,
        }
    }

    pub fn value(&self, key: &str) -> Option<&ValueRef> {
        match self.args.get(key)? {
            Arg::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn literal(&self, key: &str) -> Option<&str> {
        self.value(key)?.as_literal()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        match self.args.get(key)? {
            Arg::Number(number) => number.as_f64(),
            _ => None,
        }
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.args.get(key)? {
            Arg::Flag(flag) => Some(*flag),
            _ => None,
        }
    }

    /// Every target, in the order in which they are looked for.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let guarded = self.guard.iter().flat_map(|guard| &guard.target);
        let custom = self.custom.iter().flat_map(|custom| custom.targets.values());
        guarded.chain(&self.target).chain(self.target2.as_deref()).chain(custom)
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        let guarded = self.guard.iter_mut().flat_map(|guard| &mut guard.target);
        let custom = self.custom.iter_mut().flat_map(|custom| custom.targets.values_mut());
        guarded.chain(&mut self.target).chain(self.target2.as_deref_mut()).chain(custom)
    }

    /// Every value outside the target phrases.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut ValueRef> {
        let args = self.args.values_mut().filter_map(|arg| match arg {
            Arg::Value(value) => Some(value),
            _ => None,
        });
        let expected = self.expect.iter_mut().map(|expect| &mut expect.predicate);
        let predicates = expected.chain(self.guard.iter_mut().map(|guard| &mut guard.predicate));
        args.chain(predicates.flat_map(|p| [&mut p.left, &mut p.right, &mut p.value]).flatten())
            .chain(self.invoke.iter_mut().flat_map(|invoke| invoke.inputs.values_mut()))
            .chain(self.custom.iter_mut().flat_map(|custom| custom.params.values_mut()))
    }

    /// Every reference that the step reads, those in its phrases too.
    pub fn references(&self) -> Vec<ValueRef> {
        let in_phrases = self.targets().flat_map(|target| ValueRef::references_in(&target.phrase));
        let mut references: Vec<ValueRef> = in_phrases.map(|(_, reference)| reference).collect();
        for value in self.clone().values_mut() {
            references.extend(value.parts().iter().filter(|part| part.as_literal().is_none()).cloned());
        }
        references
    }

    /// The step, and then the sentences that it is made of if it is a custom one.
    pub fn with_parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.custom.iter().flat_map(|custom| &custom.body.steps))
    }

    /// Whether its action does, whatever its guard looks at.
    pub fn needs_a_page(&self) -> bool {
        match (&self.expect, &self.custom) {
            (Some(expect), _) => !matches!(expect.subject, Subject::Scope | Subject::Api),
            (_, Some(custom)) => custom.body.steps.iter().any(Self::needs_a_page),
            _ => !matches!(self.action, Action::Api | Action::Invoke | Action::Sleep),
        }
    }

    /// Whether a page commonly opens a dialog in answer to this step.
    pub fn may_open_dialog(&self) -> bool {
        use Action::*;
        self.with_parts().any(|step| {
            matches!(step.action, Click | DoubleClick | RightClick | HoverAndClick | Press | Submit | Navigate)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Arg {
    Flag(bool),
    Number(Number),
    Value(ValueRef),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub confidence: u8,
    pub rule: std::borrow::Cow<'static, str>,
    /// 0 for a custom step, 1 for the grammar.
    pub tier: u8,
}

spelled! {
    TargetStatus { Bound = "bound", Unbound = "unbound", Ambiguous = "ambiguous" }
}

spelled! {
    TargetScope { Page = "page", Dialog = "dialog", Frame = "frame", Desktop = "desktop", Window = "window" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub phrase: String,
    #[serde(rename = "ref")]
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<TargetScope>,
    pub status: TargetStatus,
}

impl Target {
    /// The target of a phrase that no dictionary has been asked about.
    pub fn new(phrase: impl Into<String>) -> Self {
        let phrase = phrase.into();
        Self { id: phrase::key(&phrase), phrase, scope: None, status: TargetStatus::Unbound }
    }

    /// The name of the page's own tool that this target stands for, if it does.
    pub fn site_tool(&self) -> Option<&str> {
        self.phrase.strip_prefix("the ")?.strip_suffix(" site tool")
    }
}

spelled! {
    Subject { Target = "target", Page = "page", Dialog = "dialog", Scope = "scope", Api = "api", Set = "set" }
}

spelled! {
    PredicateKind {
        Visible = "visible", Hidden = "hidden", Enabled = "enabled", Disabled = "disabled",
        Checked = "checked", Unchecked = "unchecked", Selected = "selected", MultiSelect = "multiSelect",
        Present = "present", Absent = "absent", Empty = "empty", Focused = "focused",
        Expanded = "expanded", Collapsed = "collapsed", Invalid = "invalid",
        Text = "text", TextContains = "textContains", TextMatches = "textMatches", Value = "value",
        Title = "title", TitleContains = "titleContains", TitleMatches = "titleMatches",
        Url = "url", UrlContains = "urlContains", UrlMatches = "urlMatches",
        Tag = "tag", Attribute = "attribute", Css = "css",
        Location = "location", Size = "size", Box = "box",
        Count = "count", ExitCode = "exitCode", Status = "status", Expr = "expr",
    }
}

spelled! {
    Op {
        Eq = "eq", Ne = "ne", Gt = "gt", Lt = "lt", AtLeast = "gte", AtMost = "lte",
        Contains = "contains", Matches = "matches",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predicate {
    pub kind: PredicateKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<ValueRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub negate: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<Op>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<ValueRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<ValueRef>,
}

impl Predicate {
    pub fn new(kind: PredicateKind) -> Self {
        Self { kind, left: None, name: None, negate: false, numbers: Vec::new(), op: None, right: None, value: None }
    }

    /// A missing element is hidden, absent and not visible. Every other state of it is false.
    pub fn holds_of_nothing(&self) -> bool {
        use PredicateKind::*;
        matches!((self.kind, self.negate), (Hidden | Absent, false) | (Visible | Present, true))
    }
}

spelled! {
    Quantifier { Every = "every", No = "no", Count = "count" }
}

spelled! {
    Noun {
        Control = "control", Button = "button", Link = "link", Field = "field", Row = "row", Cell = "cell",
        Heading = "heading", Item = "item", Tab = "tab", Checkbox = "checkbox", Text = "text", Element = "element",
        Option = "option",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub of: Noun,
    pub quantifier: Quantifier,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub predicate: Predicate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<Set>,
    pub subject: Subject,
}

spelled! {
    GuardMode { OnlyIf = "onlyIf", Unless = "unless" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub mode: GuardMode,
    pub predicate: Predicate,
    pub subject: Subject,
    /// Left out when it is the step's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

spelled! {
    CaptureSource {
        Text = "text", Value = "value", Attribute = "attribute", Title = "title", Url = "url",
        Result = "result", Response = "response", Output = "output", Download = "download",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    pub from: CaptureSource,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json_path: Option<String>,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invoke {
    pub inputs: SortedMap<ValueRef>,
    pub story: String,
}
