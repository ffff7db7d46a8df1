//! Gives a sentence's facts the shape of a step, and marks where each name in it stands.

use serde_json::Number;
use yam_formats::config::request::JsonPath;
use yam_formats::plan::step::*;
use yam_formats::plan::value;
use yam_formats::plan::value::{ValueRef, is_name, unescaped};
use yam_formats::{Code, Diagnostic, SortedMap, Span, canonical};

use crate::grammar::{Fact, Part};
use crate::pattern::Slot;
use crate::phrase;
use crate::token::{Kind, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Target,
    /// Between the braces.
    Reference,
    /// With its quotes.
    Literal,
    Capture,
    /// Between the quotes.
    Story,
    /// Between the quotes.
    Request,
    /// The name of an input that is passed.
    Argument,
    /// The name of an output that is taken.
    Output,
}

/// Words of a phrase that mark its step as one that costs money or destroys something.
const WEIGHTY_WORDS: [&str; 11] =
    ["pay", "purchase", "buy", "order", "charge", "refund", "transfer", "delete", "destroy", "deploy", "publish"];
const MAX_SLEEP_SECONDS: f64 = 86_400.0;
const MAX_WINDOW_SIDE: f64 = 10_000.0;

pub(crate) type Lowered<T> = Result<T, Box<Diagnostic>>;

pub(crate) struct Lowering<'a> {
    words: Words<'a>,
    facts: &'a [Fact],
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(words: Words<'a>, facts: &'a [Fact]) -> Self {
        Self { words, facts }
    }

    pub(crate) fn step(&self) -> Lowered<Step> {
        let mut step = Step::new(self.stated("action").and_then(Action::parse).unwrap_or(Action::Custom));
        let mut arguments = SortedMap::default();
        for (index, Fact { key, part }) in self.facts.iter().enumerate() {
            match (*key, part) {
                ("target", _) => step.target = Some(self.target(part)),
                ("target2", _) => step.target2 = Some(self.target(part).into()),
                ("tool", _) => step.target = Some(Target::new(format!("the {} site tool", self.inside(part)))),
                ("frame", _) => {
                    let target = Target::new(format!("the {} frame", yam_formats::collapsed(self.inside(part))));
                    step.target = Some(Target { scope: Some(TargetScope::Frame), ..target });
                }
                ("checked", Part::Stated(flag)) => step.args.insert("checked", Arg::Flag(*flag == "true")),
                ("cookies", Part::Stated(flag)) => step.args.insert("withSessionCookies", Arg::Flag(*flag == "true")),
                ("answer", _) => step.args.insert("action", Arg::Value(self.value(part)?)),
                ("which", _) | ("url" | "key" | "value" | "path" | "label" | "text" | "script" | "name", _) => {
                    step.args.insert(*key, Arg::Value(self.value(part)?));
                }
                ("request", _) => step.args.insert(*key, Arg::Value(self.value(part)?)),
                ("jsonPath", _) => step.args.insert(*key, Arg::Value(self.json_path(part)?)),
                ("index" | "seconds" | "within" | "width" | "height", _) => {
                    step.args.insert(*key, self.quantity(key, part)?);
                }
                ("argument", _) => self.argument(part, &self.facts[index + 1].part, &mut arguments)?,
                _ => {}
            }
        }
        match self.part("story") {
            Some(story) => {
                step.invoke =
                    Some(Invoke { story: yam_formats::collapsed(&self.plain(story)), inputs: arguments }.into())
            }
            None => arguments.iter().for_each(|(name, value)| step.args.insert(name, Arg::Value(value.clone()))),
        }
        if let Some(seconds) = step.number("within") {
            step.timeout_ms = (seconds * 1000.0).ceil() as u64;
        }
        step.capture = self.capture()?.map(Box::new);
        if let Some((subject, predicate)) = self.claim()? {
            let set =
                self.stated("of").and_then(Noun::parse).zip(self.stated("quantifier").and_then(Quantifier::parse));
            let set = set.map(|(of, quantifier)| Set { of, quantifier });
            step.expect = Some(Expectation { subject, predicate, set }.into());
        }
        let side_effect = step.targets().any(|target| is_weighty(&target.phrase));
        Ok(Step { side_effect, ..step })
    }

    pub(crate) fn guard(&self, mode: GuardMode) -> Lowered<Option<Guard>> {
        let target = self.part("guarded").map(|part| self.target(part));
        Ok(self.claim()?.map(|(subject, predicate)| Guard { mode, subject, predicate, target }))
    }

    pub(crate) fn marks(&self, marks: &mut Vec<Mark>) {
        for Fact { key, part } in self.facts {
            let Part::Filled(slot, range) = part else { continue };
            let words = self.words.slice(range.clone());
            let inside = || Span::of(words.inside(0), words.source);
            marks.extend(match (*key, slot, words.kind(0)) {
                (_, Slot::Target, _) => Some(Mark { kind: MarkKind::Target, span: words.span() }),
                ("capture", ..) => Some(Mark { kind: MarkKind::Capture, span: words.span() }),
                ("argument", ..) => Some(Mark { kind: MarkKind::Argument, span: words.span() }),
                ("output", ..) => Some(Mark { kind: MarkKind::Output, span: words.span() }),
                ("story", ..) => Some(Mark { kind: MarkKind::Story, span: inside() }),
                ("frame" | "tool", ..) => Some(Mark { kind: MarkKind::Target, span: inside() }),
                ("request", _, Some(Kind::Quoted)) => Some(Mark { kind: MarkKind::Request, span: inside() }),
                (.., Some(Kind::Quoted)) => Some(Mark { kind: MarkKind::Literal, span: words.span() }),
                _ => None,
            });
            if *slot != Slot::Quoted || matches!(*key, "frame" | "tool") {
                mark_references(words, marks);
            }
        }
    }

    fn part(&self, key: &str) -> Option<&'a Part> {
        self.facts.iter().find(|fact| fact.key == key).map(|fact| &fact.part)
    }

    fn stated(&self, key: &str) -> Option<&'static str> {
        match self.part(key)? {
            Part::Stated(word) => Some(word),
            Part::Filled(..) => None,
        }
    }

    fn filled(&self, part: &Part) -> Words<'a> {
        self.words.slice(match part {
            Part::Filled(_, range) => range.clone(),
            Part::Stated(_) => 0..0,
        })
    }

    /// The part as written, without its quotes.
    fn inside(&self, part: &Part) -> &'a str {
        match (part, self.filled(part)) {
            (Part::Stated(word), _) => word,
            (_, words) if words.is_value(0) => words.inside(0),
            (_, words) => words.text(0),
        }
    }

    fn plain(&self, part: &Part) -> String {
        unescaped(self.inside(part))
    }

    fn error(&self, code: Code, part: &Part, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.filled(part).span(), message)
    }

    fn target(&self, part: &Part) -> Target {
        Target::new(phrase::stored(self.filled(part)))
    }

    fn value(&self, part: &Part) -> Lowered<ValueRef> {
        let inside = self.inside(part);
        match self.filled(part).kind(0) {
            Some(Kind::Quoted) => Ok(ValueRef::quoted(inside)),
            Some(Kind::Reference) => ValueRef::reference(inside).ok_or_else(|| {
                let error = self.error(Code::NoMatch, part, format!("`{{{inside}}}` is not a reference"));
                match ValueRef::reference(inside.trim()) {
                    Some(reference) => error.did_you_mean(&reference.to_string()),
                    None => error.label("write {name}, {input.name}, {data.path} or {Story name.capture}"),
                }
                .into()
            }),
            _ => Ok(ValueRef::literal(inside)),
        }
    }

    fn number(&self, part: &Part) -> Number {
        canonical::number(self.inside(part).parse().unwrap_or_default())
    }

    fn quantity(&self, key: &str, part: &Part) -> Lowered<Arg> {
        let number: f64 = self.inside(part).parse().unwrap_or(f64::NAN);
        let (fits, expected) = match key {
            "seconds" => ((0.0..=MAX_SLEEP_SECONDS).contains(&number), "from 0 seconds to a day"),
            "within" => (number > 0.0 && number <= MAX_SLEEP_SECONDS, "more than 0 seconds, and at most a day"),
            "index" => (number >= 0.0 && number.fract() == 0.0, "a whole number; the first option is 0"),
            _ => ((1.0..=MAX_WINDOW_SIDE).contains(&number) && number.fract() == 0.0, "from 1 to 10000 whole pixels"),
        };
        if fits {
            Ok(Arg::Number(self.number(part)))
        } else {
            Err(self
                .error(Code::NoMatch, part, "this number is out of range")
                .label(format!("expected {expected}"))
                .into())
        }
    }

    fn json_path(&self, part: &Part) -> Lowered<ValueRef> {
        let path = self.value(part)?;
        let Some((written, Err(why))) = path.as_literal().map(|path| (path, JsonPath::parse(path))) else {
            return Ok(path);
        };
        let error = self.error(Code::Pattern, part, "this is not a JSON path");
        let rooted = format!("$.{}", written.trim_start_matches('.'));
        Err(match JsonPath::parse(&rooted) {
            Ok(_) => error.did_you_mean(&ValueRef::literal(rooted).to_string()),
            Err(_) => error.label(why),
        }
        .into())
    }

    fn argument(&self, name: &Part, given: &Part, arguments: &mut SortedMap<ValueRef>) -> Lowered<()> {
        let key = self.inside(name);
        if let Some(first) = self.facts.iter().find(|fact| fact.key == "argument" && self.inside(&fact.part) == key)
            && arguments.get(key).is_some()
        {
            let error = self.error(Code::NoMatch, name, format!("`{key}` is given twice")).label("given again here");
            return Err(error.beside(self.filled(&first.part).span(), "first given here").into());
        }
        arguments.insert(key, self.value(given)?);
        Ok(())
    }

    fn capture(&self) -> Lowered<Option<Capture>> {
        let source = self.stated("from").and_then(CaptureSource::parse);
        let Some((part, from)) = self.part("capture").zip(source) else { return Ok(None) };
        let name = self.inside(part);
        if !is_name(name) {
            let error = self.error(Code::NoMatch, part, format!("`{name}` cannot name a capture"));
            return Err(crate::signature::with_better_name(error, name).into());
        }
        self.part("pick").map(|path| self.json_path(path)).transpose()?;
        let plain = |key| self.part(key).map(|part| self.plain(part));
        Ok(Some(Capture {
            name: name.to_owned(),
            from,
            attribute: plain("attribute"),
            json_path: plain("pick"),
            output: plain("output"),
        }))
    }

    /// What an expectation, a wait or a guard holds to be true.
    fn claim(&self) -> Lowered<Option<(Subject, Predicate)>> {
        let kind = self.stated("kind").and_then(PredicateKind::parse);
        let Some((subject, kind)) = self.stated("subject").and_then(Subject::parse).zip(kind) else { return Ok(None) };
        let value = |key| self.part(key).map(|part| self.value(part)).transpose();
        let with_key = |key| self.facts.iter().filter(move |fact| fact.key == key);
        let mut predicate = Predicate {
            kind: ABOUT_THE_PAGE
                .iter()
                .find(|(about, of_text, _)| self.stated("about") == Some(about) && *of_text == kind)
                .map_or(kind, |(.., of_page)| *of_page),
            left: value("left")?,
            name: self.part("property").map(|part| self.plain(part)),
            negate: with_key("negate").count() % 2 == 1,
            numbers: with_key("n").map(|fact| self.number(&fact.part)).collect(),
            op: self.stated("op").and_then(Op::parse),
            right: value("right")?,
            value: value("expected")?,
        };
        if predicate.negate && kind == PredicateKind::Expr && predicate.op == Some(Op::Eq) {
            (predicate.op, predicate.negate) = (Some(Op::Ne), false);
        }
        if let Some(edge) = self.stated("edge") {
            predicate.value = predicate.value.map(|text| anchored(&text, edge == "start"));
        } else if kind == PredicateKind::TextMatches || predicate.op == Some(Op::Matches) {
            self.part("expected").or(self.part("right")).map(|part| self.regular_expression(part)).transpose()?;
        }
        Ok(Some((subject, predicate)))
    }

    fn regular_expression(&self, part: &Part) -> Lowered<()> {
        match self.value(part)?.as_literal().map(regress::Regex::new) {
            Some(Err(why)) => Err(self
                .error(Code::Pattern, part, "this is not a regular expression")
                .label(why.text.to_lowercase())
                .into()),
            _ => Ok(()),
        }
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

/// A comparison of text has a kind of its own when it is about the title or the URL.
pub(crate) const ABOUT_THE_PAGE: [(&str, PredicateKind, PredicateKind); 6] = [
    ("title", PredicateKind::Text, PredicateKind::Title),
    ("title", PredicateKind::TextContains, PredicateKind::TitleContains),
    ("title", PredicateKind::TextMatches, PredicateKind::TitleMatches),
    ("url", PredicateKind::Text, PredicateKind::Url),
    ("url", PredicateKind::TextContains, PredicateKind::UrlContains),
    ("url", PredicateKind::TextMatches, PredicateKind::UrlMatches),
];

pub(crate) fn mark_references(words: Words, marks: &mut Vec<Mark>) {
    for index in (0..words.len()).filter(|index| words.is_value(*index)) {
        let inside = words.inside(index);
        let span = Span::of(inside, words.source);
        if words.kind(index) == Some(Kind::Reference) {
            marks.extend(ValueRef::reference(inside).map(|_| Mark { kind: MarkKind::Reference, span }));
            continue;
        }
        marks.extend(ValueRef::references_in(inside).map(|(braced, _)| Mark {
            kind: MarkKind::Reference,
            span: Span { start: braced.start + 1, end: braced.end - 1 }.shifted(span.start),
        }));
    }
}

fn is_weighty(phrase: &str) -> bool {
    let is = |word: &str, stem: &str| {
        word.eq_ignore_ascii_case(stem)
            || word.strip_suffix(['s', 'S']).is_some_and(|rest| rest.eq_ignore_ascii_case(stem))
    };
    let mut previous = "";
    phrase.split(' ').map(|word| word.trim_matches('"')).any(|word| {
        let runs_build = std::mem::replace(&mut previous, word).eq_ignore_ascii_case("run") && is(word, "build");
        runs_build || WEIGHTY_WORDS.iter().any(|stem| is(word, stem))
    })
}
