//! A check as `plan.json` writes it: a subject and a predicate.

use super::args::args_of_sent;
use super::{Arg, Args, Predicate, WrittenCheck, WrittenSet};
use crate::plan::step::*;
use crate::plan::value::ValueRef;

pub(super) fn expectation_of(kind: &StepKind) -> Option<WrittenCheck<'_>> {
    match kind {
        StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => Some(expectation.check.written()),
        StepKind::WaitForAnswer(wait) => {
            let predicate = Predicate { negate: wait.is_negated, ..of_text(&wait.test) };
            Some(about("api", predicate))
        }
        StepKind::Dialog(reply) => Some(about("dialog", comparing("text", reply.must_say.as_ref()?))),
        _ => None,
    }
}

impl Check {
    pub fn written(&self) -> WrittenCheck<'_> {
        let about_set = |set: &Set, quantifier, predicate| WrittenCheck {
            set: Some(WrittenSet { of: set.of, quantifier }),
            ..about("set", predicate)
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
            CheckKind::Sent(sent) => WrittenCheck { args: args_of_sent(sent), ..about("requests", bare("sent")) },
            CheckKind::Holds { set, op, number } => WrittenCheck {
                args: vec![("members", Arg::Count(number)), ("of", Arg::Word(set.of.as_str()))],
                ..about(page_or(&set.container), Predicate { op: Some(op.as_str()), ..bare("holds") })
            },
            CheckKind::Listing(listing) => of_listing(listing),
            CheckKind::File { path, part, test } => WrittenCheck {
                args: path.iter().map(|path| ("file", Arg::Value(path))).collect(),
                ..about(part.as_str(), of_text(test))
            },
            CheckKind::Looks { of, baseline, ignoring } => WrittenCheck {
                args: listed("ignored", ignoring.iter().map(Arg::Target)).into_iter().collect(),
                ..about(page_or(of), comparing("looksLike", baseline))
            },
            CheckKind::Accessible { of, least_impact, ignored_rules } => {
                let impact = least_impact.map(|impact| ("impact", Arg::Word(impact.as_str())));
                let args = impact.into_iter().chain(listed("rule", ignored_rules.iter().map(Arg::Value))).collect();
                WrittenCheck { args, ..about(page_or(of), bare("accessible")) }
            }
            CheckKind::Quiet => about("quiet", bare("quiet")),
            CheckKind::NoConsoleErrors => about("consoleErrors", bare("absent")),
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
        written.args.sort_by_key(|(name, _)| *name);
        written
    }
}

fn about<'a>(subject: &'static str, predicate: Predicate<'a>) -> WrittenCheck<'a> {
    WrittenCheck { args: Args::new(), predicate, set: None, subject }
}

fn page_or(target: &Option<Target>) -> &'static str {
    if target.is_some() { "target" } else { "page" }
}

/// An argument that is a list, unless that is empty.
fn listed<'a>(name: &'a str, items: impl Iterator<Item = Arg<'a>>) -> Option<(&'a str, Arg<'a>)> {
    let items: Vec<Arg> = items.collect();
    (!items.is_empty()).then_some((name, Arg::List(items)))
}

fn of_listing(Listing { set, column, test }: &Listing) -> WrittenCheck<'_> {
    let what = column.as_ref().map_or(("of", Arg::Word(set.of.as_str())), |name| ("column", Arg::Value(name)));
    let (kind, claim) = match test {
        ListTest::Is(texts) => ("list", ("entry", Arg::List(texts.iter().map(Arg::Value).collect()))),
        ListTest::Sorted(order) => ("sorted", ("order", Arg::Word(order.as_str()))),
    };
    WrittenCheck { args: vec![what, claim], ..about("listing", bare(kind)) }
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
        ElementTest::Number { op, expected } => Predicate { op: Some(op.as_str()), ..comparing("number", expected) },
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
