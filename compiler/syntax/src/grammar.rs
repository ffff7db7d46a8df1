//! Builds chumsky parsers from the table's patterns, one for each form, as they are first needed.
//!
//! Each part of a pattern is built around the parser for all that follows it. That gives full backtracking, and
//! lets a phrase end at the first place from which the rest of the sentence fits.

use std::cell::{LazyCell, RefCell};
use std::ops::Range;
use std::sync::LazyLock;

use chumsky::error::RichPattern;
use chumsky::input::Stream;
use chumsky::label::LabelError;
use chumsky::prelude::*;
use rustc_hash::FxHashMap;

use crate::needs::{self, WordSet};
use crate::pattern::{CONDITION, LEAD_IN_CLAUSES, Pattern, SENTENCES, Slot};
use crate::token::{Kind, NUMBER_WORDS, Token, word_id};

/// The key of the fact that a [`Pattern::Yields`] states.
pub(crate) const YIELDS: &str = "yields";

/// The key of the fact that names a sentence's form, by its example.
pub(crate) const FORM: &str = "form";

/// What a sentence says, before it has the shape of a step.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub key: &'static str,
    pub part: Part,
}

impl Fact {
    pub(crate) fn tokens(&self) -> Option<Range<usize>> {
        match &self.part {
            Part::Filled(_, range) => Some(range.clone()),
            Part::Stated(_) => None,
        }
    }

    /// The fact in a line that has this many more tokens at its start.
    pub(crate) fn shifted(mut self, by: usize) -> Self {
        if let Part::Filled(_, range) = &mut self.part {
            *range = range.start + by..range.end + by;
        }
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Stated(&'static str),
    /// The tokens that filled a slot.
    Filled(Slot, Range<usize>),
}

/// Owning its tokens is what lets a parser be kept between lines.
type Tokens = Stream<std::vec::IntoIter<Token>>;
type Built<Error> = Boxed<'static, 'static, Tokens, Vec<Fact>, extra::Err<Error>>;

trait ParseError: chumsky::error::Error<'static, Tokens> + LabelError<'static, Tokens, String> + 'static {
    /// A phrase then ends at the first keyword, so that the error is where the reader went wrong.
    const EXPLAINS: bool;
}

impl ParseError for EmptyErr {
    const EXPLAINS: bool = false;
}

impl ParseError for Rich<'static, Token> {
    const EXPLAINS: bool = true;
}

/// A parser for the rest of a line, and the keywords that it can start with.
struct Rest<Error: ParseError> {
    /// Gives its facts last first.
    parser: Built<Error>,
    keywords: Vec<u64>,
    /// It can start with nothing but those.
    needs_a_keyword: bool,
}

impl<Error: ParseError> Clone for Rest<Error> {
    fn clone(&self) -> Self {
        Self { parser: self.parser.clone(), keywords: self.keywords.clone(), needs_a_keyword: self.needs_a_keyword }
    }
}

fn noting(mut facts: Vec<Fact>, key: &'static str, part: Part) -> Vec<Fact> {
    facts.push(Fact { key, part });
    facts
}

impl<Error: ParseError> Rest<Error> {
    fn without_keywords(parser: Built<Error>) -> Self {
        Self { parser, keywords: Vec::new(), needs_a_keyword: false }
    }

    fn end() -> Self {
        Self::without_keywords(end().map(|()| Vec::with_capacity(8)).boxed())
    }

    fn any_of(mut alternatives: Vec<Self>) -> Self {
        if alternatives.len() == 1 {
            return alternatives.remove(0);
        }
        let keywords = alternatives.iter().flat_map(|rest| rest.keywords.iter().copied()).collect();
        let needs_a_keyword = alternatives.iter().all(|rest| rest.needs_a_keyword);
        let parser = if Error::EXPLAINS {
            choice(alternatives.into_iter().map(|rest| rest.parser).collect::<Vec<_>>()).boxed()
        } else {
            Self::by_next_word(alternatives)
        };
        Self { parser, keywords, needs_a_keyword }
    }

    /// A choice that tries only the alternatives which the next word can start.
    fn by_next_word(alternatives: Vec<Self>) -> Built<Error> {
        custom(move |input| {
            let start = input.save();
            let next = input.peek().map_or(0, |token: Token| token.word);
            for rest in alternatives.iter().filter(|rest| !rest.needs_a_keyword || rest.keywords.contains(&next)) {
                match input.parse(&rest.parser) {
                    Ok(facts) => return Ok(facts),
                    Err(_) => input.rewind(start.clone()),
                }
            }
            Err(<Error as LabelError<_, String>>::expected_found([], None, input.span_since(start.cursor())))
        })
        .boxed()
    }

    fn after(self, pattern: &Pattern) -> Self {
        match pattern {
            Pattern::Word(spellings) => self.after_word(spellings),
            Pattern::Slot(slot @ (Slot::Target | Slot::Words), key) => self.after_phrase(*slot, key),
            Pattern::Slot(slot, key) => self.after_token(*slot, key),
            &Pattern::Fact(key, value) => {
                Self { parser: self.parser.map(move |facts| noting(facts, key, Part::Stated(value))).boxed(), ..self }
            }
            Pattern::Yields => self.after(&Pattern::Fact(YIELDS, "")),
            // An explanation lists the plain wordings only.
            Pattern::Unoffered if Error::EXPLAINS => {
                Self::without_keywords(any().filter(|_| false).to(Vec::new()).boxed())
            }
            Pattern::Unoffered => self,
            Pattern::Sequence(parts) => parts.iter().rev().fold(self, Self::after),
            Pattern::Choice(parts) => Self::any_of(parts.iter().map(|part| self.clone().after(part)).collect()),
            Pattern::Optional(inner) => Self::any_of(vec![self.clone().after(inner), self]),
            Pattern::Repeated(inner) => {
                let once = Self::without_keywords(empty().map(|()| Vec::new()).boxed()).after(inner);
                let parser = once.parser.repeated().foldr(self.parser, |earlier, later| [later, earlier].concat());
                let needs_a_keyword = once.needs_a_keyword && self.needs_a_keyword;
                Self { parser: parser.boxed(), keywords: [once.keywords, self.keywords].concat(), needs_a_keyword }
            }
        }
    }

    fn after_word(self, spellings: &[String]) -> Self {
        let keywords: Vec<u64> = spellings.iter().map(|spelling| word_id(spelling)).collect();
        let first = keywords[0];
        let last = keywords[keywords.len() - 1];
        let word = any().filter(move |token: &Token| token.word == first || token.word == last);
        let parser = if Error::EXPLAINS {
            word.labelled(format!("`{}`", spellings[0])).ignore_then(self.parser).boxed()
        } else {
            word.ignore_then(self.parser).boxed()
        };
        Self { parser, keywords, needs_a_keyword: true }
    }

    fn after_token(self, slot: Slot, key: &'static str) -> Self {
        let token = any().filter(move |token: &Token| slot.takes(token)).to_span();
        if Error::EXPLAINS {
            self.after_slot(token.labelled(slot.description().to_owned()), slot, key)
        } else {
            self.after_slot(token, slot, key)
        }
    }

    fn after_phrase(self, slot: Slot, key: &'static str) -> Self {
        if Error::EXPLAINS {
            let keywords = [&self.keywords[..], &[word_id("should")]].concat();
            let inner = any().filter(move |token: &Token| !keywords.contains(&token.word));
            let phrase = any().labelled(slot.description().to_owned()).then(inner.repeated());
            return self.after_slot(phrase.to_span(), slot, key);
        }
        let keywords = self.keywords.clone();
        let ordinary = any().filter(move |token: &Token| token.kind == Kind::Word && !keywords.contains(&token.word));
        let phrase = any().then(ordinary.or(any().and_is(self.parser.clone().not())).repeated());
        self.after_slot(phrase.to_span(), slot, key)
    }

    fn after_slot(
        self,
        tokens: impl Parser<'static, Tokens, SimpleSpan, extra::Err<Error>> + 'static,
        slot: Slot,
        key: &'static str,
    ) -> Self {
        let note = move |(span, facts): (SimpleSpan, _)| noting(facts, key, Part::Filled(slot, span.into_range()));
        let keywords = if slot == Slot::Count { NUMBER_WORDS.split(' ').map(word_id).collect() } else { Vec::new() };
        Self { parser: tokens.then(self.parser).map(note).boxed(), keywords, needs_a_keyword: false }
    }
}

/// Which sentences a word can start. `None` holds those that start with their subject.
static OPENED_BY: LazyLock<FxHashMap<Option<u64>, Vec<usize>>> = LazyLock::new(|| {
    let mut index: FxHashMap<Option<u64>, Vec<usize>> = FxHashMap::default();
    for (place, (_, pattern)) in SENTENCES.iter().enumerate() {
        let mut openings = Vec::new();
        pattern.openings(&mut openings);
        for opening in openings {
            let places = index.entry(opening.map(word_id)).or_default();
            places.extend((places.last() != Some(&place)).then_some(place));
        }
    }
    for places in index.iter_mut().filter_map(|(opening, places)| opening.and(Some(places))) {
        places.sort_by_key(|place| SENTENCES[*place].0.rank());
    }
    index
});

pub(crate) fn opens_sentence(token: &Token) -> bool {
    OPENED_BY.contains_key(&Some(token.word))
}

fn one_sentence<Error: ParseError>(place: usize) -> Rest<Error> {
    let (form, pattern) = &SENTENCES[place];
    Rest::end()
        .after(pattern)
        .after(&Pattern::Fact("action", form.action.as_str()))
        .after(&Pattern::Fact(FORM, form.example))
}

fn sentences<Error: ParseError>(opening: Option<u64>) -> Option<Built<Error>> {
    Some(Rest::any_of(OPENED_BY.get(&opening)?.iter().copied().map(one_sentence).collect()).parser)
}

thread_local! {
    /// By their place among the sentences.
    static SENTENCE_PARSERS: RefCell<FxHashMap<usize, Built<EmptyErr>>> = RefCell::default();
    static LEAD_IN_PARSER: LazyCell<Rest<EmptyErr>> =
        LazyCell::new(|| Rest::any_of(LEAD_IN_CLAUSES.iter().map(|clause| Rest::end().after(clause)).collect()));
    static CONDITION_PARSER: LazyCell<Built<EmptyErr>> = LazyCell::new(|| Rest::end().after(&CONDITION).parser);
}

fn stream(tokens: &[Token]) -> Tokens {
    Stream::from_iter(Vec::from(tokens))
}

fn run(parser: &Built<EmptyErr>, tokens: &[Token]) -> Option<Vec<Fact>> {
    let mut facts = parser.parse(stream(tokens)).into_output()?;
    facts.reverse();
    Some(facts)
}

/// The readings of a sentence: by its first word, then as one that starts with its subject.
pub(crate) fn sentence(tokens: &[Token]) -> impl Iterator<Item = Vec<Fact>> {
    let words = WordSet::of(tokens.iter().map(|token| token.word));
    let openings = tokens.first().into_iter().flat_map(|first| [Some(first.word), None]);
    let places = openings.filter_map(|opening| OPENED_BY.get(&opening)).flatten();
    places.filter(move |place| needs::are_met(**place, &words)).filter_map(move |place| {
        let parser = SENTENCE_PARSERS
            .with_borrow_mut(|parsers| parsers.entry(*place).or_insert_with(|| one_sentence(*place).parser).clone());
        run(&parser, tokens)
    })
}

/// The facts of the lead-in that the tokens start with, and how many tokens it takes.
pub(crate) fn lead_in(tokens: &[Token]) -> Option<(Vec<Fact>, usize)> {
    const LONGEST: usize = 8;
    LEAD_IN_PARSER.with(|lead_in| {
        if !lead_in.keywords.contains(&tokens.first()?.word) {
            return None;
        }
        (1..=tokens.len().min(LONGEST)).rev().find_map(|end| Some((run(&lead_in.parser, &tokens[..end])?, end)))
    })
}

pub(crate) fn condition(tokens: &[Token]) -> Option<Vec<Fact>> {
    CONDITION_PARSER.with(|parser| run(parser, tokens))
}

/// The token at which a line stopped fitting, and what could have stood there.
#[derive(Default)]
pub(crate) struct Stop {
    pub at: usize,
    pub expected: Vec<String>,
}

pub(crate) fn explain_sentence(tokens: &[Token], opening: Option<u64>) -> Stop {
    sentences(opening).map(|parser| explain(&parser, tokens)).unwrap_or_default()
}

pub(crate) fn explain_condition(tokens: &[Token]) -> Stop {
    explain(&Rest::end().after(&CONDITION).parser, tokens)
}

fn explain(parser: &Built<Rich<'static, Token>>, tokens: &[Token]) -> Stop {
    let errors = parser.parse(stream(tokens)).into_errors();
    let Some(error) = errors.first() else { return Stop::default() };
    let described = error.expected().filter_map(|expected| match expected {
        RichPattern::Label(label) => Some(label.to_string()),
        RichPattern::EndOfInput => Some("the end of the line".to_owned()),
        _ => None,
    });
    Stop { at: error.span().start, expected: described.collect() }
}
