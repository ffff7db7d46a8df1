//! The arguments of a read and of a check, and the steps that they stand for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};
use serde_with::skip_serializing_none;

use super::schema::{Arguments, rename};
use super::{BadCall, Elements, ensure_all_used, invalid, needed};
use crate::plan::phrase::camel_case;
use crate::plan::step::{self, *};
use crate::plan::value::{ValueRef, is_name};
use crate::spelled;

spelled! {
    ReadKind { Text = "text", Value = "value", Attribute = "attribute", Title = "title", Url = "url", Result = "result" }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    pub kind: ReadKind,
    /// The attribute. For the other kinds, the name of the flow's output.
    pub name: Option<String>,
}

impl Arguments for Read {
    fn respell(given: &mut Map<String, Value>) -> Result<(), BadCall> {
        rename(given, "target", "ref")
    }
}

impl Read {
    pub fn step(self, mut elements: Elements) -> Result<Step, BadCall> {
        let kind = self.kind;
        let step = Step::new(self.kind(&mut elements)?);
        elements.ensure_all_used(kind.as_str()).map(|()| step)
    }

    /// Without a name, the capture is left empty for [`name_capture`].
    pub(super) fn kind(mut self, elements: &mut Elements) -> Result<StepKind, BadCall> {
        let source = match self.kind {
            ReadKind::Title => ReadSource::Title,
            ReadKind::Url => ReadSource::Url,
            ReadKind::Text | ReadKind::Result => ReadSource::Text(elements.needed()?),
            ReadKind::Value => ReadSource::Value(elements.needed()?),
            ReadKind::Attribute => ReadSource::Attribute(elements.needed()?, needed(&mut self.name, "name")?),
        };
        let capture = self.name.map(|name| if is_name(&name) { name } else { camel_case(&name, "") });
        Ok(StepKind::Read { source, capture: capture.unwrap_or_default() })
    }
}

/// Names what a read captures after its element, unless it has a name.
pub fn name_capture(step: &mut Step) {
    let what = step.written().capture.map_or("", |capture| capture.from);
    let name = camel_case(&format!("{} {what}", step.target().map_or("page", |target| &target.phrase)), "reading");
    if let StepKind::Read { capture, .. } = &mut step.kind
        && capture.is_empty()
    {
        *capture = name;
    }
}

spelled! {
    Subject { Ref = "ref", Page = "page", Dialog = "dialog", Response = "response" }
}

spelled! {
    PredicateKind {
        Visible = "visible", Hidden = "hidden", Enabled = "enabled", Disabled = "disabled", Checked = "checked",
        Unchecked = "unchecked", Selected = "selected", Present = "present", Absent = "absent", Empty = "empty",
        Focused = "focused", Expanded = "expanded", Collapsed = "collapsed", Invalid = "invalid", MultiSelect = "multiSelect",
        Text = "text", TextContains = "textContains", Value = "value", Tag = "tag", Attribute = "attribute", Css = "css",
        Title = "title", TitleContains = "titleContains", Url = "url", UrlContains = "urlContains",
        Location = "location", Size = "size", Box = "box", Status = "status", ExitCode = "exitCode", Expr = "expr",
    }
}

spelled! {
    Comparison { Eq = "eq", Ne = "ne", Gt = "gt", Lt = "lt", Matches = "matches" }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Predicate {
    pub kind: PredicateKind,
    #[schemars(length(min = 0))]
    pub value: Option<String>,
    /// The attribute, or the CSS property.
    pub name: Option<String>,
    pub negate: Option<bool>,
    /// For location, size and box.
    pub numbers: Option<Vec<Number>>,
    pub left: Option<String>,
    pub op: Option<Comparison>,
    pub right: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub predicate: Predicate,
    pub subject: Option<Subject>,
}

impl Arguments for Check {
    fn respell(given: &mut Map<String, Value>) -> Result<(), BadCall> {
        // A value may come as `{kind: "literal", value}`.
        for (_, value) in given.get_mut("predicate").and_then(Value::as_object_mut).into_iter().flatten() {
            if value["kind"] == "literal" {
                *value = value["value"].take();
            }
        }
        rename(given, "target", "ref")
    }
}

impl Check {
    pub fn step(self, mut elements: Elements) -> Result<Step, BadCall> {
        let Self { mut predicate, subject } = self;
        let name = predicate.kind.as_str();
        let is_negated = (predicate.negate.take() == Some(true)) != (predicate.op == Some(Comparison::Ne));
        let kind = predicate.check(subject.unwrap_or(Subject::Ref), &mut elements)?;
        let mut left_over = serde_json::json!(predicate);
        left_over["kind"].take();
        ensure_all_used(&left_over, name)
            .or_else(|why| invalid(format!("{why}; for the opposite, pass `negate: true`")))?;
        elements.ensure_all_used(name)?;
        Ok(Step::new(StepKind::Expect(Expectation { check: step::Check { kind, is_negated }, within: None }.into())))
    }
}

impl Predicate {
    fn expected(&mut self) -> Result<ValueRef, BadCall> {
        needed(&mut self.value, "value").map(ValueRef::literal)
    }

    fn numbers<const COUNT: usize>(&mut self) -> Result<[Number; COUNT], BadCall> {
        needed(&mut self.numbers, "numbers")?.try_into().or_else(|_| invalid(format!("it needs {COUNT} `numbers`")))
    }

    fn check(&mut self, subject: Subject, elements: &mut Elements) -> Result<CheckKind, BadCall> {
        use PredicateKind as Kind;
        use TextRelation::{Contains, Equals, Matches};
        let (part, relation) = match (self.kind, subject) {
            (Kind::Title, _) => (PagePart::Title, Equals),
            (Kind::TitleContains, _) => (PagePart::Title, Contains),
            (Kind::Url, _) => (PagePart::Url, Equals),
            (Kind::UrlContains, _) => (PagePart::Url, Contains),
            (Kind::Status, _) => (PagePart::Status, Equals),
            (Kind::ExitCode, _) => (PagePart::ExitCode, Equals),
            (Kind::Expr, _) => return self.comparison(),
            (Kind::Present | Kind::Absent, Subject::Dialog) => {
                return Ok(CheckKind::Dialog { is_present: self.kind == Kind::Present });
            }
            (Kind::TextContains, Subject::Page) => (PagePart::Text, Contains),
            (Kind::TextContains, Subject::Ref) if elements.named.is_empty() && elements.implied.is_none() => {
                (PagePart::Text, Contains)
            }
            (Kind::Text, Subject::Page) => {
                self.value = self.value.take().map(|text| format!("^{}$", regress::escape(&text)));
                (PagePart::Text, Matches)
            }
            (_, Subject::Ref) => {
                return Ok(CheckKind::Element { target: elements.needed()?, test: self.element_test()? });
            }
            (kind, subject) => return invalid(format!("`{kind}` cannot be asked of the {subject}")),
        };
        Ok(CheckKind::Page { part, test: TextTest { relation, expected: self.expected()? } })
    }

    fn element_test(&mut self) -> Result<ElementTest, BadCall> {
        use PredicateKind as Kind;
        Ok(match self.kind {
            Kind::Text => ElementTest::Text(TextTest { relation: TextRelation::Equals, expected: self.expected()? }),
            Kind::TextContains => {
                ElementTest::Text(TextTest { relation: TextRelation::Contains, expected: self.expected()? })
            }
            Kind::Value => ElementTest::Value(self.expected()?),
            Kind::Tag => ElementTest::Tag(self.expected()?),
            Kind::Attribute => {
                ElementTest::Attribute { name: needed(&mut self.name, "name")?, expected: self.expected()? }
            }
            Kind::Css => ElementTest::Style { name: needed(&mut self.name, "name")?, expected: self.expected()? },
            Kind::Location => ElementTest::Location(self.numbers()?),
            Kind::Size => ElementTest::Size(self.numbers()?),
            Kind::Box => ElementTest::Box(self.numbers()?),
            other => match ElementState::parse(other.as_str()) {
                Some(state) => ElementTest::State(state),
                None => return invalid(format!("`{other}` cannot be asked of an element")),
            },
        })
    }

    fn comparison(&mut self) -> Result<CheckKind, BadCall> {
        let op = match needed(&mut self.op, "op")? {
            Comparison::Eq | Comparison::Ne => Op::Eq,
            Comparison::Gt => Op::Gt,
            Comparison::Lt => Op::Lt,
            Comparison::Matches => Op::Matches,
        };
        let left = ValueRef::literal(needed(&mut self.left, "left")?);
        Ok(CheckKind::Values { left, op, right: ValueRef::literal(needed(&mut self.right, "right")?) })
    }
}
