//! What an expectation, a wait or a guard says, as a [`Check`].

use serde_json::Number;
use yam_formats::plan::step::*;
use yam_formats::plan::value::{self, ValueRef};
use yam_formats::{Code, Diagnostic};

use super::{Lowered, Lowering};
use crate::phrase::head_noun;

impl Lowering<'_> {
    /// `target_key` is the name of the slot that holds the check's element.
    pub(super) fn check(&self, target_key: &str) -> Lowered<Check> {
        let of = || self.optional_target(target_key);
        let kind = match self.stated("subject") {
            Some("target" | "page") if self.stated("kind") == Some("holds") => CheckKind::Holds {
                set: Set { of: self.stated_as("of", Noun::parse)?, container: of() },
                op: self.stated_as("op", Op::parse)?,
                number: self.count("members", 0..=1_000_000)?,
            },
            _ if self.stated("kind") == Some("looksLike") => {
                if self.is_negated() {
                    let error = Diagnostic::new(
                        Code::NoMatch,
                        self.words.span(),
                        "a picture cannot be checked for being different",
                    );
                    return Err(error.label("almost any page would pass").into());
                }
                let ignoring = self.parts("ignored").map(|part| self.target_of(part)).collect();
                CheckKind::Looks { of: of(), baseline: self.baseline()?, ignoring }
            }
            _ if self.stated("kind") == Some("accessible") => CheckKind::Accessible {
                of: of(),
                least_impact: self.stated("impact").and_then(Impact::parse),
                ignored_rules: self.values("rule")?,
            },
            Some("listing") => CheckKind::Listing(self.listing()?.into()),
            Some("file" | "fileName") => CheckKind::File {
                path: self.optional_value("file")?,
                part: self.stated_as("subject", FilePart::parse)?,
                test: self.text_test()?,
            },
            Some("target") => {
                CheckKind::Element { target: self.target(target_key)?, test: self.element_test(target_key)? }
            }
            Some("quiet") => CheckKind::Quiet,
            Some("set") => self.set_check()?,
            Some("page") => self.page_check()?,
            Some("dialog") => CheckKind::Dialog { is_present: self.stated("kind") == Some("present") },
            Some("requests") => CheckKind::Sent(self.sent_requests()?.into()),
            Some("consoleErrors") => CheckKind::NoConsoleErrors,
            _ => self.values_check()?,
        };
        Ok(Check { kind, is_negated: self.is_negated() })
    }

    /// Two cancel out, as in `should not have a name`, where `have a name` denies an empty one.
    pub(super) fn is_negated(&self) -> bool {
        self.facts.iter().filter(|fact| fact.key == "negate").count() % 2 == 1
    }

    fn listing(&self) -> Lowered<Listing> {
        let test = match self.stated("order").and_then(Order::parse) {
            Some(order) => ListTest::Sorted(order),
            None => ListTest::Is(self.values("entry")?),
        };
        let column = self.part("column").map(|part| self.words_as_value(part)).transpose()?;
        let of = self.stated("of").and_then(Noun::parse).unwrap_or(Noun::Row);
        Ok(Listing { set: Set { of, container: self.optional_target("target") }, column, test })
    }

    fn baseline(&self) -> Lowered<ValueRef> {
        let name = self.value("expected")?;
        match name.as_literal().map(baseline_file) {
            Some(Err(why)) => Err(self
                .error(Code::Pattern, self.required("expected")?, "this cannot name a baseline")
                .label(why)
                .into()),
            _ => Ok(name),
        }
    }

    fn set_check(&self) -> Lowered<CheckKind> {
        if self.part("members").is_some() {
            let error =
                Diagnostic::new(Code::NoMatch, self.words.span(), "each of several elements cannot be counted in");
            return Err(error.label("name the one element whose members are to be counted").into());
        }
        let set = Set { of: self.stated_as("of", Noun::parse)?, container: self.optional_target("target") };
        if let Some(quantifier) = self.stated("quantifier").and_then(Quantifier::parse) {
            return Ok(CheckKind::Members { quantifier, set, test: self.element_test("")? });
        }
        let [number] = self.numbers()?;
        Ok(CheckKind::Count { set, op: self.stated_as("op", Op::parse)?, number })
    }

    fn page_check(&self) -> Lowered<CheckKind> {
        let part = match (self.stated("about"), self.stated("kind")) {
            (Some("title"), _) => PagePart::Title,
            (Some("url"), _) => PagePart::Url,
            (_, Some("status")) => PagePart::Status,
            (_, Some("exitCode")) => PagePart::ExitCode,
            _ => PagePart::Text,
        };
        Ok(CheckKind::Page { part, test: self.text_test()? })
    }

    fn values_check(&self) -> Lowered<CheckKind> {
        let op = self.stated_as("op", Op::parse)?;
        let left = self.value("left")?;
        let right = if op == Op::Matches { self.pattern("right")? } else { self.value("right")? };
        Ok(CheckKind::Values { left, op, right })
    }

    fn element_test(&self, target_key: &str) -> Lowered<ElementTest> {
        let noun = || head_noun(self.filled(self.part(target_key)?));
        let comes_and_goes = || matches!(noun(), Some(Noun::Dialog | Noun::Drawer | Noun::Tooltip | Noun::Message));
        let kind = match self.stated("kind").unwrap_or_default() {
            "open" if comes_and_goes() => "visible",
            "closed" if comes_and_goes() => "hidden",
            "open" => "expanded",
            "closed" => "collapsed",
            kind => kind,
        };
        if let Some(state) = ElementState::parse(kind) {
            return Ok(ElementTest::State(state));
        }
        let property = || self.required("property").map(|part| self.plain(part));
        Ok(match kind {
            "value" => ElementTest::Value(self.value("expected")?),
            "number" => ElementTest::Number { op: self.stated_as("op", Op::parse)?, expected: self.value("expected")? },
            "tag" => ElementTest::Tag(self.value("expected")?),
            "attribute" => ElementTest::Attribute { name: property()?, expected: self.value("expected")? },
            "css" => ElementTest::Style { name: property()?, expected: self.value("expected")? },
            "location" => ElementTest::Location(self.numbers()?),
            "size" => ElementTest::Size(self.numbers()?),
            "box" => ElementTest::Box(self.numbers()?),
            _ => ElementTest::Text(self.text_test()?),
        })
    }

    pub(super) fn text_test(&self) -> Lowered<TextTest> {
        let relation = self.stated("kind").and_then(TextRelation::parse).unwrap_or(TextRelation::Equals);
        let expected =
            if relation == TextRelation::Matches { self.pattern("expected")? } else { self.value("expected")? };
        Ok(TextTest { relation, expected })
    }

    fn numbers<const COUNT: usize>(&self) -> Lowered<[Number; COUNT]> {
        let numbers = self.facts.iter().filter(|fact| fact.key == "n").map(|fact| self.number(&fact.part));
        numbers.collect::<Vec<_>>().try_into().map_err(|_| self.missing("n"))
    }

    /// The regular expression that `match` is given, or the one that `start with` or `end with` stands for.
    fn pattern(&self, key: &str) -> Lowered<ValueRef> {
        let pattern = self.value(key)?;
        if let Some(edge) = self.stated("edge") {
            return Ok(anchored(&pattern, edge == "start"));
        }
        if let Some(Err(why)) = pattern.as_literal().map(regress::Regex::new) {
            let error = self.error(Code::Pattern, self.required(key)?, "this is not a regular expression");
            return Err(error.label(why.text.to_lowercase()).into());
        }
        Ok(pattern)
    }
}

/// The regular expression for a text at the start or at the end. References are escaped when they get their values.
fn anchored(text: &ValueRef, is_at_start: bool) -> ValueRef {
    let written = |part: &ValueRef| match part.as_literal() {
        Some(literal) => value::escaped(&regress::escape(literal)),
        None => part.to_string(),
    };
    let inside: String = text.parts().iter().map(written).collect();
    ValueRef::quoted(&if is_at_start { format!("^{inside}") } else { format!("{inside}$") })
}
