//! What an expectation, a wait or a guard says.

use serde_json::Number;

use super::{SentRequests, Target};
use crate::plan::noun::Noun;
use crate::plan::value::ValueRef;
use crate::spelled;

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub kind: CheckKind,
    /// The sentence has a `not`. In `Every …` and `No …` it applies to each member.
    pub is_negated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CheckKind {
    /// `The Save button should be enabled`
    Element { target: Target, test: ElementTest },
    /// `Every button in the toolbar should be enabled`
    Members { quantifier: Quantifier, set: Set, test: ElementTest },
    /// `There should be at least 2 rows`
    Count { set: Set, op: Op, number: Number },
    /// `The orders table should have 3 rows`. Unlike in a [`Count`](Self::Count), only rows of data count.
    Holds { set: Set, op: Op, number: ValueRef },
    /// `The Name column in the orders table should be "Ann", "Bob"`
    Listing(Box<Listing>),
    /// `The file {report} should contain "Ann"`. Without a path it is the last download.
    File { path: Option<ValueRef>, part: FilePart, test: TextTest },
    /// `The page should look like "basket"`
    Looks { of: Option<Target>, baseline: ValueRef, ignoring: Vec<Target> },
    /// `The page should have no accessibility violations`
    Accessible { of: Option<Target>, least_impact: Option<Impact>, ignored_rules: Vec<ValueRef> },
    /// `The URL should contain "/rooms"`
    Page { part: PagePart, test: TextTest },
    /// `The dialog should be absent`
    Dialog { is_present: bool },
    /// `A POST request to "/api/rooms" should have been sent`
    Sent(Box<SentRequests>),
    /// `Wait for the page to load`
    Quiet,
    /// `There should be no console errors`
    NoConsoleErrors,
    /// `{total} should be greater than 0`
    Values { left: ValueRef, op: Op, right: ValueRef },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementTest {
    State(ElementState),
    Text(TextTest),
    Value(ValueRef),
    /// Of the one number in its text.
    Number {
        op: Op,
        expected: ValueRef,
    },
    Tag(ValueRef),
    Attribute {
        name: String,
        expected: ValueRef,
    },
    Style {
        name: String,
        expected: ValueRef,
    },
    /// The top left corner.
    Location([Number; 2]),
    Size([Number; 2]),
    /// The top left corner, and then the size.
    Box([Number; 4]),
}

spelled! {
    ElementState {
        Visible = "visible", Hidden = "hidden", Enabled = "enabled", Disabled = "disabled",
        Checked = "checked", Unchecked = "unchecked", Selected = "selected", MultiSelect = "multiSelect",
        Present = "present", Absent = "absent", Empty = "empty", Focused = "focused",
        Expanded = "expanded", Collapsed = "collapsed", Invalid = "invalid", Readonly = "readonly", Required = "required",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextTest {
    pub relation: TextRelation,
    pub expected: ValueRef,
}

spelled! {
    TextRelation { Equals = "text", Contains = "textContains", Matches = "textMatches" }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PagePart {
    Text,
    Title,
    Url,
    Status,
    /// Of a terminal program.
    ExitCode,
}

spelled! {
    Op { Eq = "eq", Gt = "gt", Lt = "lt", AtLeast = "gte", AtMost = "lte", Contains = "contains", Matches = "matches" }
}

spelled! {
    Quantifier { Every = "every", No = "no" }
}

/// All the visible elements of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Set {
    pub of: Noun,
    /// Without one, the set is of the whole page.
    pub container: Option<Target>,
}

/// A claim about the texts of a set's members, in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub set: Set,
    /// With one, it is about each row's cell under this heading.
    pub column: Option<ValueRef>,
    pub test: ListTest,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ListTest {
    Is(Vec<ValueRef>),
    Sorted(Order),
}

spelled! {
    Order { Ascending = "ascending", Descending = "descending" }
}

spelled! {
    FilePart { Text = "file", Name = "fileName" }
}

spelled! {
    /// As axe-core rates a violation, least first.
    Impact { Minor = "minor", Moderate = "moderate", Serious = "serious", Critical = "critical" }
}

spelled! {
    GuardMode { OnlyIf = "onlyIf", Unless = "unless" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    pub mode: GuardMode,
    pub check: Check,
}

impl Check {
    /// Whether it is true of an element that is missing. That is hidden, absent and not visible, and nothing else.
    pub fn holds_of_nothing(&self) -> bool {
        use ElementState::{Absent, Hidden, Present, Visible};
        match self.element_test() {
            Some(ElementTest::State(Hidden | Absent)) => !self.is_negated,
            Some(ElementTest::State(Visible | Present)) => self.is_negated,
            _ => false,
        }
    }

    pub fn needs_a_page(&self) -> bool {
        !matches!(self.kind, CheckKind::Values { .. } | CheckKind::File { path: Some(_), .. })
    }

    /// What it says of its element, or of each member of its set.
    pub fn element_test(&self) -> Option<&ElementTest> {
        match &self.kind {
            CheckKind::Element { test, .. } | CheckKind::Members { test, .. } => Some(test),
            _ => None,
        }
    }

    /// Its element, or its set's container.
    pub fn target(&self) -> Option<&Target> {
        match &self.kind {
            CheckKind::Element { target, .. } => Some(target),
            CheckKind::Members { set, .. } | CheckKind::Count { set, .. } | CheckKind::Holds { set, .. } => {
                set.container.as_ref()
            }
            CheckKind::Listing(listing) => listing.set.container.as_ref(),
            CheckKind::Looks { of, .. } | CheckKind::Accessible { of, .. } => of.as_ref(),
            CheckKind::Page { .. } | CheckKind::Dialog { .. } | CheckKind::Values { .. } => None,
            CheckKind::Sent(_) | CheckKind::NoConsoleErrors | CheckKind::Quiet | CheckKind::File { .. } => None,
        }
    }

    /// The value that something is compared with.
    pub fn expected(&self) -> Option<&ValueRef> {
        match &self.kind {
            CheckKind::Element { test, .. } | CheckKind::Members { test, .. } => test.expected(),
            CheckKind::Page { test, .. } | CheckKind::File { test, .. } => Some(&test.expected),
            CheckKind::Values { right, .. } => Some(right),
            _ => None,
        }
    }
}

/// The name of the file that holds the baseline of this name.
pub fn baseline_file(name: &str) -> Result<String, &'static str> {
    let stem = name.trim().trim_end_matches(".png");
    if stem.is_empty()
        || stem.starts_with('.')
        || stem.contains(|sign: char| sign.is_control() || "/\\:*?\"<>|".contains(sign))
    {
        return Err("it becomes the name of a file, so it needs some letters and none of / \\ : * ? \" < > |");
    }
    Ok(format!("{stem}.png"))
}

impl ElementTest {
    pub fn expected(&self) -> Option<&ValueRef> {
        match self {
            Self::Text(TextTest { expected, .. })
            | Self::Value(expected)
            | Self::Number { expected, .. }
            | Self::Tag(expected)
            | Self::Attribute { expected, .. }
            | Self::Style { expected, .. } => Some(expected),
            Self::State(_) | Self::Location(_) | Self::Size(_) | Self::Box(_) => None,
        }
    }

    /// Whether it is about the element's text, or a field's content.
    pub fn reads_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Value(_) | Self::Number { .. } | Self::State(ElementState::Empty))
    }
}
