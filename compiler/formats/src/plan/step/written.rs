//! A step as `plan.json` writes it: an action with named arguments. Fields stand in alphabetical order, so that a step
//! serializes as canonical JSON.

use serde::{Serialize, Serializer};
use serde_json::Number;

use super::*;
use crate::{SortedMap, is_false};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenStep<'a> {
    pub action: Action,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub args: Args<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture: Option<WrittenCapture<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    custom: Option<&'a Custom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<WrittenCheck<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<WrittenGuard<'a>>,
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    invoke: Option<Invoke<'a>>,
    line: u32,
    pub origin: Origin<'a>,
    #[serde(skip_serializing_if = "is_false")]
    side_effect: bool,
    story_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<&'a Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target2: Option<&'a Target>,
    text: &'a str,
    timeout_ms: u64,
}

/// In the order of their names.
pub type Args<'a> = Vec<(&'a str, Arg<'a>)>;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Arg<'a> {
    Flag(bool),
    Number(Number),
    Value(&'a ValueRef),
    /// One that the sentence implies, as `accept`. It is written as a literal value.
    #[serde(serialize_with = "as_literal")]
    Word(&'static str),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenCapture<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<&'a str>,
    pub from: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json_path: Option<&'a str>,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a str>,
}

#[derive(Serialize)]
pub struct WrittenCheck<'a> {
    pub predicate: Predicate<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<WrittenSet>,
    pub subject: &'static str,
}

#[derive(Serialize)]
pub struct WrittenSet {
    pub of: Noun,
    pub quantifier: &'static str,
}

#[derive(Serialize)]
pub struct WrittenGuard<'a> {
    mode: GuardMode,
    #[serde(flatten)]
    pub check: WrittenCheck<'a>,
    /// Left out when it is the step's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<&'a Target>,
}

#[derive(Default, Serialize)]
pub struct Predicate<'a> {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<&'a ValueRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "is_false")]
    pub negate: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub numbers: &'a [Number],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<&'a ValueRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<&'a ValueRef>,
}

#[derive(Serialize)]
struct Invoke<'a> {
    inputs: &'a SortedMap<ValueRef>,
    story: &'a str,
}

#[derive(Serialize)]
pub struct Origin<'a> {
    pub confidence: u8,
    rule: &'a str,
    /// 0 for a custom step, 1 for the grammar.
    pub tier: u8,
}

impl Origin<'_> {
    pub fn of_grammar(action: Action) -> Self {
        Self { confidence: 1, rule: action.as_str(), tier: 1 }
    }
}

fn as_map<S: Serializer>(args: &Args, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(args.iter().map(|(name, arg)| (name, arg)))
}

fn as_literal<S: Serializer>(word: &str, serializer: S) -> Result<S::Ok, S::Error> {
    ValueRef::literal(word).serialize(serializer)
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.written().serialize(serializer)
    }
}

impl Step {
    pub fn written(&self) -> WrittenStep<'_> {
        let mut args = args_of(&self.kind);
        args.extend(self.within().map(|seconds| ("within", Arg::Number(seconds.clone()))));
        WrittenStep {
            action: self.action(),
            args,
            capture: capture_of(self),
            custom: self.custom(),
            expect: expectation_of(&self.kind),
            guard: self.guard.as_ref().map(|guard| WrittenGuard {
                mode: guard.mode,
                check: guard.check.written(),
                target: self.guarded_target(),
            }),
            id: &self.id,
            invoke: self.story_call().map(|call| Invoke { inputs: &call.inputs, story: &call.story }),
            line: self.line,
            origin: match self.custom() {
                Some(custom) => Origin { confidence: 1, rule: &custom.id, tier: 0 },
                None => Origin::of_grammar(self.action()),
            },
            side_effect: self.side_effect,
            story_name: &self.story_name,
            target: self.target(),
            target2: self.destination(),
            text: &self.text,
            timeout_ms: self.timeout_ms,
        }
    }
}

fn args_of(kind: &StepKind) -> Args<'_> {
    match kind {
        StepKind::Element { action, .. } => arg_of_element_action(action).into_iter().collect(),
        StepKind::Page(action) => args_of_page_action(action),
        StepKind::SiteTool { inputs, .. } => inputs.iter().map(|(name, value)| (name, Arg::Value(value))).collect(),
        StepKind::WaitForAnswer(wait) => {
            vec![("jsonPath", Arg::Value(&wait.json_path)), ("request", Arg::Value(&wait.request))]
        }
        StepKind::Sleep { seconds } => vec![("seconds", Arg::Number(seconds.clone()))],
        StepKind::Dialog(reply) => {
            let mut args = vec![("action", Arg::Word(if reply.accepts { "accept" } else { "dismiss" }))];
            args.extend(reply.text.iter().map(|text| ("text", Arg::Value(text))));
            args
        }
        StepKind::Screenshot { name, .. } => name.iter().map(|name| ("name", Arg::Value(name))).collect(),
        StepKind::Request(call) => {
            let mut args = vec![("request", Arg::Value(&call.name))];
            if call.cookies != Cookies::Jar {
                args.push(("withSessionCookies", Arg::Flag(call.cookies == Cookies::Browser)));
            }
            args
        }
        StepKind::Expect(_) | StepKind::WaitFor(_) | StepKind::Read { .. } => Vec::new(),
        StepKind::CallStory(_) | StepKind::Custom(_) => Vec::new(),
    }
}

fn arg_of_element_action(action: &ElementAction) -> Option<(&'static str, Arg<'_>)> {
    use ElementAction::*;
    Some(match action {
        Type(text) => ("value", Arg::Value(text)),
        Press(keys) => ("key", Arg::Value(keys)),
        Upload(path) => ("path", Arg::Value(path)),
        SetChecked(checked) => ("checked", Arg::Flag(*checked)),
        Select(choice) | Deselect(choice) => match choice {
            OptionChoice::Label(label) => ("label", Arg::Value(label)),
            OptionChoice::Value(value) => ("value", Arg::Value(value)),
            OptionChoice::Index(index) => ("index", Arg::Number((*index).into())),
        },
        Click | DoubleClick | RightClick | Hover | HoverAndClick | PressAndHold | Release | DragTo(_) => return None,
        Download { .. } | Clear | Submit | DeselectAll | ScrollIntoView | EnterFrame => return None,
    })
}

fn args_of_page_action(action: &PageAction) -> Args<'_> {
    use PageAction::*;
    match action {
        Navigate(url) => vec![("url", Arg::Value(url))],
        Press(keys) | KeyDown(keys) | KeyUp(keys) => vec![("key", Arg::Value(keys))],
        SwitchToNewTab => vec![("which", Arg::Word("new"))],
        SwitchToMainTab | LeaveFrames => vec![("which", Arg::Word("main"))],
        Resize { width, height } => {
            vec![("height", Arg::Number((*height).into())), ("width", Arg::Number((*width).into()))]
        }
        Evaluate { script, .. } => vec![("script", Arg::Value(script))],
        Back | Forward | Refresh | ScrollToTop | ScrollToBottom | CloseOtherTabs | Quit => Vec::new(),
    }
}

fn capture_of(step: &Step) -> Option<WrittenCapture<'_>> {
    let name = step.capture()?;
    let from = |from| WrittenCapture { attribute: None, from, json_path: None, name, output: None };
    Some(match &step.kind {
        StepKind::Read { source, .. } => match source {
            ReadSource::Title => from("title"),
            ReadSource::Url => from("url"),
            ReadSource::Text(_) => from("text"),
            ReadSource::Value(_) => from("value"),
            ReadSource::Attribute(_, attribute) => WrittenCapture { attribute: Some(attribute), ..from("attribute") },
        },
        StepKind::Element { .. } => from("download"),
        StepKind::Request(call) => WrittenCapture { json_path: call.json_path.as_deref(), ..from("response") },
        StepKind::CallStory(call) => WrittenCapture { output: Some(&call.capture.as_ref()?.output), ..from("output") },
        _ => from("result"),
    })
}

fn expectation_of(kind: &StepKind) -> Option<WrittenCheck<'_>> {
    match kind {
        StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => Some(expectation.check.written()),
        StepKind::WaitForAnswer(wait) => {
            let predicate = Predicate { negate: wait.is_negated, ..of_text(&wait.test) };
            Some(WrittenCheck { predicate, set: None, subject: "api" })
        }
        StepKind::Dialog(reply) => {
            Some(WrittenCheck { predicate: comparing("text", reply.must_say.as_ref()?), set: None, subject: "dialog" })
        }
        _ => None,
    }
}

impl Check {
    pub fn written(&self) -> WrittenCheck<'_> {
        let about = |subject, predicate| WrittenCheck { predicate, set: None, subject };
        let about_set = |set: &Set, quantifier, predicate| WrittenCheck {
            predicate,
            set: Some(WrittenSet { of: set.of, quantifier }),
            subject: "set",
        };
        let mut written = match &self.kind {
            CheckKind::Element { test, .. } => about("target", of_element(test)),
            CheckKind::Members { quantifier, set, test } => about_set(set, quantifier.as_str(), of_element(test)),
            CheckKind::Count { set, op, number } => {
                let numbers = std::slice::from_ref(number);
                about_set(set, "count", Predicate { op: Some(op.as_str()), numbers, ..bare("count") })
            }
            CheckKind::Page { part, test } => about("page", comparing(page_kind(*part, test.relation), &test.expected)),
            CheckKind::Dialog { is_present } => about("dialog", bare(if *is_present { "present" } else { "absent" })),
            CheckKind::Values { left, op, right } => about(
                "scope",
                Predicate { left: Some(left), op: Some(op.as_str()), right: Some(right), ..bare("expr") },
            ),
        };
        if self.is_negated && matches!(self.kind, CheckKind::Values { op: Op::Eq, .. }) {
            written.predicate.op = Some("ne");
        } else {
            written.predicate.negate = self.is_negated;
        }
        written
    }
}

fn bare<'a>(kind: &'static str) -> Predicate<'a> {
    Predicate { kind, ..Predicate::default() }
}

fn comparing<'a>(kind: &'static str, expected: &'a ValueRef) -> Predicate<'a> {
    Predicate { value: Some(expected), ..bare(kind) }
}

fn of_text(test: &TextTest) -> Predicate<'_> {
    comparing(test.relation.as_str(), &test.expected)
}

fn of_element(test: &ElementTest) -> Predicate<'_> {
    match test {
        ElementTest::State(state) => bare(state.as_str()),
        ElementTest::Text(test) => of_text(test),
        ElementTest::Value(expected) => comparing("value", expected),
        ElementTest::Tag(expected) => comparing("tag", expected),
        ElementTest::Attribute { name, expected } => Predicate { name: Some(name), ..comparing("attribute", expected) },
        ElementTest::Style { name, expected } => Predicate { name: Some(name), ..comparing("css", expected) },
        ElementTest::Location(numbers) => Predicate { numbers, ..bare("location") },
        ElementTest::Size(numbers) => Predicate { numbers, ..bare("size") },
        ElementTest::Box(numbers) => Predicate { numbers, ..bare("box") },
    }
}

fn page_kind(part: PagePart, relation: TextRelation) -> &'static str {
    match (part, relation) {
        (PagePart::Text, relation) => relation.as_str(),
        (PagePart::Title, TextRelation::Equals) => "title",
        (PagePart::Title, TextRelation::Contains) => "titleContains",
        (PagePart::Title, TextRelation::Matches) => "titleMatches",
        (PagePart::Url, TextRelation::Equals) => "url",
        (PagePart::Url, TextRelation::Contains) => "urlContains",
        (PagePart::Url, TextRelation::Matches) => "urlMatches",
        (PagePart::Status, _) => "status",
        (PagePart::ExitCode, _) => "exitCode",
    }
}
