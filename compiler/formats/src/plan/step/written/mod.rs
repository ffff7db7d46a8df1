//! A step as `plan.json` writes it: an action with named arguments. Fields stand in alphabetical order, so that a step
//! serializes as canonical JSON.

mod args;
mod checks;

use serde::{Serialize, Serializer};
use serde_json::Number;

use self::args::{args_of, args_of_lead_in};
use self::checks::expectation_of;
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
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub lead_in: Args<'a>,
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
    /// A number, or a reference to one.
    Count(&'a ValueRef),
    /// A text that can hold no reference.
    #[serde(serialize_with = "as_literal")]
    Text(&'a str),
    List(Vec<Arg<'a>>),
    Named(&'a SortedMap<ValueRef>),
    /// A name that the flow gives.
    Name(&'a str),
    Target(&'a Target),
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
    #[serde(skip_serializing_if = "is_false")]
    pub secret: bool,
}

#[derive(Serialize)]
pub struct WrittenCheck<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub args: Args<'a>,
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
        args.sort_by_key(|(name, _)| *name);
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
            lead_in: self.lead_in.as_deref().map(args_of_lead_in).unwrap_or_default(),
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

fn capture_of(step: &Step) -> Option<WrittenCapture<'_>> {
    let name = step.capture()?;
    let secret = step.captures_a_secret;
    let from = |from| WrittenCapture { attribute: None, from, json_path: None, name, output: None, secret };
    Some(match &step.kind {
        StepKind::Read { source, .. } => match source {
            ReadSource::Title => from("title"),
            ReadSource::Url => from("url"),
            ReadSource::Text(_) => from("text"),
            ReadSource::Value(_) => from("value"),
            ReadSource::Count(_) => from("count"),
            ReadSource::Number(_) => from("number"),
            ReadSource::Attribute(_, attribute) => WrittenCapture { attribute: Some(attribute), ..from("attribute") },
        },
        StepKind::Compute { value, .. } => from(match **value {
            Computation::Unique { .. } => "unique",
            Computation::Today { .. } => "today",
            Computation::OneTimeCode(_) => "oneTimeCode",
            Computation::Arithmetic(_) => "calculation",
            Computation::Copy(_) => "copy",
        }),
        StepKind::Element { action: ElementAction::Download { .. }, .. } => from("download"),
        StepKind::Request(call) => WrittenCapture { json_path: call.json_path.as_deref(), ..from("response") },
        StepKind::WaitForResponse(wait) => WrittenCapture { json_path: wait.json_path.as_deref(), ..from("response") },
        StepKind::CallStory(call) => WrittenCapture { output: Some(&call.capture.as_ref()?.output), ..from("output") },
        _ => from("result"),
    })
}
