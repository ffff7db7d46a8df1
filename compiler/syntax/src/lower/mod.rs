//! Gives a sentence's facts the shape of a step. This file reads single facts.

mod checks;
mod computations;
mod kinds;
mod lead_ins;
mod marks;
mod requests;
mod settings;

use std::ops::RangeInclusive;

pub(crate) use marks::mark_references;
pub use marks::{Mark, MarkKind};
use serde_json::Number;
use yam_formats::config::request::JsonPath;
use yam_formats::plan::step::{Action, Guard, GuardMode, LeadIn, MOST_TURNS, Repetition, Step, Target};
use yam_formats::plan::value::{ValueRef, is_name, unescaped};
use yam_formats::{Code, Diagnostic, SortedMap, canonical};

use crate::grammar::{Fact, Part};
use crate::phrase;
use crate::token::{Kind, Token, Words};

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
        let mut step = Step::new(self.step_kind()?);
        if let Some(seconds) = step.within().and_then(Number::as_f64) {
            step.timeout_ms = (seconds * 1000.0).ceil() as u64;
        }
        if let Some(times) = self.optional_count("times", 1..=MOST_TURNS)? {
            step.lead_in = Some(Box::new(LeadIn { repetition: Some(Repetition::Times(times)), ..LeadIn::default() }));
        }
        let side_effect = step.targets().any(|target| is_weighty(&target.phrase));
        Ok(Step { side_effect, captures_a_secret: self.part("secret").is_some(), ..step })
    }

    pub(crate) fn action(&self) -> Lowered<Action> {
        self.stated_as("action", Action::parse)
    }

    pub(crate) fn guard(&self, mode: GuardMode) -> Lowered<Guard> {
        Ok(Guard { mode, check: self.check("guarded")? })
    }

    fn part(&self, key: &str) -> Option<&'a Part> {
        self.facts.iter().find(|fact| fact.key == key).map(|fact| &fact.part)
    }

    /// Every form of the table fills what its step needs, so users do not see this error.
    fn missing(&self, key: &str) -> Box<Diagnostic> {
        Diagnostic::new(Code::NoMatch, self.words.span(), format!("this sentence has no `{key}`")).into()
    }

    fn required(&self, key: &str) -> Lowered<&'a Part> {
        self.part(key).ok_or_else(|| self.missing(key))
    }

    /// A word that the form states, read as one of an enum's.
    fn stated_as<T>(&self, key: &str, parse: fn(&str) -> Option<T>) -> Lowered<T> {
        self.stated(key).and_then(parse).ok_or_else(|| self.missing(key))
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

    fn optional_target(&self, key: &str) -> Option<Target> {
        let own = self.target_of(self.part(key)?);
        Some(match (self.stated("part"), self.part("outer")) {
            (Some(button), _) => Target::new(format!("the {button} button in {}", own.phrase)),
            (_, Some(outer)) => Target::new(format!("the {} in {}", own.phrase, self.target_of(outer).phrase)),
            _ => own,
        })
    }

    fn target_of(&self, part: &Part) -> Target {
        Target::new(phrase::stored(self.filled(part)))
    }

    fn values(&self, key: &'a str) -> Lowered<Vec<ValueRef>> {
        self.parts(key).map(|part| self.value_of(part)).collect()
    }

    fn words_as_value(&self, part: &Part) -> Lowered<ValueRef> {
        let words = self.filled(part);
        if words.len() == 1 { self.value_of(part) } else { Ok(ValueRef::literal(words.clean())) }
    }

    fn target(&self, key: &str) -> Lowered<Target> {
        self.optional_target(key).ok_or_else(|| self.missing(key))
    }

    fn optional_value(&self, key: &str) -> Lowered<Option<ValueRef>> {
        self.part(key).map(|part| self.value_of(part)).transpose()
    }

    fn value(&self, key: &str) -> Lowered<ValueRef> {
        self.value_of(self.required(key)?)
    }

    fn value_of(&self, part: &Part) -> Lowered<ValueRef> {
        let inside = self.inside(part);
        match self.filled(part).kind(0) {
            Some(Kind::Quoted) => Ok(ValueRef::quoted(inside)),
            Some(Kind::Json) => Ok(ValueRef::quoted(&inside.replace('\\', "\\\\"))),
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

    /// The parts of a slot that a form repeats.
    fn parts(&self, key: &'a str) -> impl Iterator<Item = &'a Part> + use<'a> {
        self.facts.iter().filter(move |fact| fact.key == key).map(|fact| &fact.part)
    }

    /// A whole number in the range, or a reference.
    fn count(&self, key: &str, range: RangeInclusive<u32>) -> Lowered<ValueRef> {
        let part = self.required(key)?;
        let token = self.filled(part).tokens.first();
        if token.is_some_and(|token| token.kind == Kind::Reference) {
            return self.value_of(part);
        }
        let number = token.and_then(Token::number_word).map(|number| number as u32).or(self.inside(part).parse().ok());
        match number.filter(|number| range.contains(number)) {
            Some(number) => Ok(ValueRef::literal(number.to_string())),
            None => Err(self.out_of_range(part, &format!("a whole number from {} to {}", range.start(), range.end()))),
        }
    }

    fn optional_count(&self, key: &str, range: RangeInclusive<u32>) -> Lowered<Option<ValueRef>> {
        self.part(key).map(|_| self.count(key, range)).transpose()
    }

    /// A length of time, which may have been given in milliseconds or minutes.
    fn seconds(&self) -> Lowered<Number> {
        let amount = self.quantity("seconds")?;
        let in_seconds = |factor: f64| canonical::number(amount.as_f64().unwrap_or_default() * factor / 1000.0);
        Ok(match self.stated("secondsUnit") {
            Some("ms") => in_seconds(1.0),
            Some(_) => in_seconds(60_000.0),
            None => amount,
        })
    }

    fn out_of_range(&self, part: &Part, expected: &str) -> Box<Diagnostic> {
        self.error(Code::NoMatch, part, "this number is out of range").label(format!("expected {expected}")).into()
    }

    fn number(&self, part: &Part) -> Number {
        canonical::number(self.inside(part).parse().unwrap_or_default())
    }

    fn quantity(&self, key: &str) -> Lowered<Number> {
        let part = self.required(key)?;
        let number: f64 = self.inside(part).parse().unwrap_or(f64::NAN);
        let (fits, expected) = match key {
            "seconds" => ((0.0..=MAX_SLEEP_SECONDS).contains(&number), "from 0 seconds to a day"),
            "within" => (number > 0.0 && number <= MAX_SLEEP_SECONDS, "more than 0 seconds, and at most a day"),
            "decimals" => ((0.0..=20.0).contains(&number) && number.fract() == 0.0, "a whole number up to 20"),
            "index" => (number >= 0.0 && number.fract() == 0.0, "a whole number; the first option is 0"),
            _ => ((1.0..=MAX_WINDOW_SIDE).contains(&number) && number.fract() == 0.0, "from 1 to 10000 whole pixels"),
        };
        if fits { Ok(self.number(part)) } else { Err(self.out_of_range(part, expected)) }
    }

    fn whole_quantity(&self, key: &str) -> Lowered<u32> {
        Ok(self.quantity(key)?.as_f64().unwrap_or_default() as u32)
    }

    fn json_path(&self, part: &Part) -> Lowered<ValueRef> {
        let path = self.value_of(part)?;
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

    /// The JSON path of what a step captures from an answer.
    fn pick(&self) -> Lowered<Option<String>> {
        let Some(part) = self.part("pick") else { return Ok(None) };
        match self.json_path(part)?.as_literal() {
            Some(path) => Ok(Some(path.to_owned())),
            None => Err(self.error(Code::Pattern, part, "this JSON path cannot hold a reference").into()),
        }
    }

    /// The pairs of `with a="1", b="2"`.
    fn arguments(&self) -> Lowered<SortedMap<ValueRef>> {
        let mut arguments = SortedMap::default();
        let pairs = || self.facts.windows(2).filter(|pair| pair[0].key == "argument");
        for pair in pairs() {
            let name = self.inside(&pair[0].part);
            if arguments.get(name).is_some()
                && let Some(first) = pairs().find(|other| self.inside(&other[0].part) == name)
            {
                let error = self.error(Code::NoMatch, &pair[0].part, format!("`{name}` is given twice"));
                let first_span = self.filled(&first[0].part).span();
                return Err(error.label("given again here").beside(first_span, "first given here").into());
            }
            arguments.insert(name, self.value_of(&pair[1].part)?);
        }
        Ok(arguments)
    }

    fn required_capture(&self) -> Lowered<String> {
        self.capture()?.ok_or_else(|| self.missing("capture"))
    }

    /// The name after `as`.
    fn capture(&self) -> Lowered<Option<String>> {
        self.name("capture")
    }

    fn name(&self, key: &str) -> Lowered<Option<String>> {
        let Some(part) = self.part(key) else { return Ok(None) };
        let name = self.inside(part);
        if !is_name(name) {
            let error = self.error(Code::NoMatch, part, format!("`{name}` cannot name a capture"));
            return Err(crate::signature::with_better_name(error, name).into());
        }
        Ok(Some(name.to_owned()))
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
