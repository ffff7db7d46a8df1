//! Reads the notation of the [table](crate::table) into trees.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::iter::Peekable;
use std::sync::{Arc, LazyLock};

use logos::Logos;
use rustc_hash::FxHashMap;
use yam_formats::plan::step::{Action, Noun};

use crate::table::{CONDITIONS, EVERYDAY_PREDICATES, Form, LEAD_INS, OWN_LIMIT, PREDICATES, RULES, TOPICS};
use crate::token::{Kind, Token};

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    /// The first spelling is the one to print and to suggest.
    Word(Vec<String>),
    Slot(Slot, &'static str),
    Fact(&'static str, &'static str),
    /// Marks a wording that a custom step may take over. Without it, a line that fits both is an error.
    Yields,
    /// Marks a wording that editors do not offer, since a plainer one says the same.
    Unoffered,
    Sequence(Arc<[Pattern]>),
    Choice(Arc<[Pattern]>),
    Optional(Box<Pattern>),
    Repeated(Box<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Target,
    /// A name of one or more words, which is no element's.
    Words,
    /// Quoted text or a reference.
    Value,
    /// A value or a number.
    Operand,
    Quoted,
    Reference,
    Number,
    /// A number in digits or as a word, or a reference.
    Count,
    Name,
    /// A value, or a path or a URL with no quotes.
    Address,
    /// A key's name with no quotes, as in `Enter` or `Control+A`.
    Key,
}

impl Slot {
    /// Whether one token fills it.
    pub(crate) fn takes(self, token: &Token) -> bool {
        match token.kind {
            Kind::Quoted => matches!(self, Self::Value | Self::Operand | Self::Quoted | Self::Address),
            Kind::Reference => {
                matches!(self, Self::Value | Self::Operand | Self::Reference | Self::Count | Self::Address)
            }
            Kind::Number => matches!(self, Self::Number | Self::Operand | Self::Count),
            Kind::Word => match self {
                Self::Count => token.number_word().is_some(),
                Self::Address => token.is_address,
                Self::Operand => token.is_amount,
                Self::Key => token.may_be_a_key(),
                _ => self == Self::Name,
            },
            Kind::Json => matches!(self, Self::Value | Self::Operand),
            Kind::Unclosed => false,
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Target => "an element, such as the Save button",
            Self::Value | Self::Operand | Self::Address => "a value in double quotes",
            Self::Quoted => "a name in double quotes",
            Self::Reference => "a {reference}",
            Self::Number | Self::Count => "a number",
            Self::Key => "the name of a key",
            Self::Name | Self::Words => "a name",
        }
    }
}

/// Each way to say each form, in the table's order.
pub(crate) static SENTENCES: LazyLock<Vec<(&Form, Pattern)>> = LazyLock::new(|| {
    let mut sentences = Vec::new();
    for (form, is_everyday) in TOPICS.iter().flat_map(|topic| topic.forms.iter().map(|form| (form, topic.is_everyday)))
    {
        for mut reading in readings(form.pattern) {
            if matches!(form.action, Action::Expect | Action::WaitFor) {
                reading = Pattern::Sequence([reading, read(OWN_LIMIT, false)].into());
            }
            sentences.push((form, if is_everyday { unoffered(reading) } else { reading }));
        }
    }
    sentences
});

pub(crate) static CONDITION: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::Choice(CONDITIONS.iter().map(|clause| read(clause.pattern, false)).collect()));

/// In the table's order.
pub(crate) static LEAD_IN_CLAUSES: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| LEAD_INS.iter().map(|clause| read(clause.pattern, false)).collect());

/// The name of every slot and fact in the table.
pub(crate) static KEYS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    SENTENCES.iter().map(|(_, pattern)| pattern).chain(LEAD_IN_CLAUSES.iter()).flat_map(Pattern::keys).collect()
});

fn unoffered(pattern: Pattern) -> Pattern {
    Pattern::Sequence([Pattern::Unoffered, pattern].into())
}

fn readings(notation: &'static str) -> Vec<Pattern> {
    let Some((subject, predicate)) = notation.split_once("=>") else { return vec![read(notation, false)] };
    let family = |lead: &'static str, link: &'static str, third_person: bool| {
        Pattern::Sequence(
            [read(lead, false), read(subject, false), read(link, false), read(predicate, third_person)].into(),
        )
    };
    vec![
        family("", "$should", false),
        family("Expect [that]", "to | not to {negate=true}", false),
        family("(Verify | Assert | Ensure | Make sure | Confirm | Check) [that]", "", true),
        unoffered(family("+ {isStatement=true}", "", true)),
    ]
}

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip " +")]
pub(crate) enum Sign<'a> {
    #[regex(r"[()\[\]|*~+]", |lexer| lexer.slice())]
    Mark(&'a str),
    #[regex(r"<[a-zA-Z0-9:]+>", |lexer| lexer.slice().trim_matches(['<', '>']))]
    Slot(&'a str),
    #[regex(r"\{[a-zA-Z0-9=]+\}", |lexer| lexer.slice().trim_matches(['{', '}']))]
    Fact(&'a str),
    #[regex(r"\$[a-z]+", |lexer| &lexer.slice()[1..])]
    Rule(&'a str),
    #[regex(r"@[a-z]+(/@[a-z]+)*", |lexer| &lexer.slice()[1..])]
    Verb(&'a str),
    #[regex(r"[a-zA-Z][a-zA-Z0-9':/-]*|[,=]", |lexer| lexer.slice())]
    Words(&'a str),
    #[regex(r"'[^' ]+'", |lexer| lexer.slice().trim_matches('\''))]
    Symbol(&'a str),
}

/// Many forms share a rule, so each notation is read once.
fn read(notation: &'static str, third_person: bool) -> Pattern {
    thread_local!(static KNOWN: RefCell<FxHashMap<(&'static str, bool), Pattern>> = RefCell::default());
    if let Some(known) = KNOWN.with_borrow(|known| known.get(&(notation, third_person)).cloned()) {
        return known;
    }
    let signs = Sign::lexer(notation).map(|sign| sign.unwrap_or_else(|()| panic!("bad notation in `{notation}`")));
    let pattern = choice(&mut signs.peekable(), third_person);
    KNOWN.with_borrow_mut(|known| known.insert((notation, third_person), pattern.clone()));
    pattern
}

/// Reads up to and including a closing bracket.
fn choice(signs: &mut Peekable<impl Iterator<Item = Sign<'static>>>, starts_in_third_person: bool) -> Pattern {
    let mut alternatives = Vec::new();
    let mut sequence = Vec::new();
    let mut third_person = starts_in_third_person;
    while let Some(sign) = signs.next() {
        match sign {
            Sign::Mark("(") => {
                let group = choice(signs, third_person);
                let repeats = signs.next_if_eq(&Sign::Mark("*")).is_some();
                sequence.push(if repeats { Pattern::Repeated(group.into()) } else { group });
            }
            Sign::Mark("[") => sequence.push(Pattern::Optional(choice(signs, third_person).into())),
            Sign::Mark("|") => {
                alternatives.push(Pattern::Sequence(std::mem::take(&mut sequence).into()));
                third_person = starts_in_third_person;
            }
            Sign::Mark("+") => sequence.push(Pattern::Yields),
            Sign::Mark("~") => third_person = true,
            Sign::Mark(_) => break,
            Sign::Slot(slot) => sequence.push(read_slot(slot)),
            Sign::Fact(fact) => sequence.extend(fact.split_once('=').map(|(key, value)| Pattern::Fact(key, value))),
            Sign::Rule(name) => sequence.push(rule(name, third_person)),
            Sign::Verb(verbs) => {
                sequence.push(Pattern::Choice(verbs.split("/@").map(|verb| inflected(verb, third_person)).collect()));
            }
            Sign::Symbol(symbol) => sequence.push(word(symbol)),
            Sign::Words(words) => sequence.push(Pattern::Choice(words.split('/').map(word).collect())),
        }
    }
    alternatives.push(Pattern::Sequence(sequence.into()));
    Pattern::Choice(alternatives.into())
}

fn read_slot(notation: &'static str) -> Pattern {
    let (kind, key) = notation.split_once(':').unwrap_or((notation, notation));
    let slot = match kind {
        "target" => Slot::Target,
        "key" => Slot::Key,
        "words" => Slot::Words,
        "value" => Slot::Value,
        "operand" => Slot::Operand,
        "quoted" => Slot::Quoted,
        "reference" => Slot::Reference,
        "number" => Slot::Number,
        "address" => Slot::Address,
        "count" => Slot::Count,
        "name" => Slot::Name,
        _ => panic!("the table has no slot `{kind}`"),
    };
    Pattern::Slot(slot, key)
}

fn rule(name: &str, third_person: bool) -> Pattern {
    let noun = |noun: &Noun| {
        let mut spellings = vec![noun.to_string(), with_s(noun.as_str())];
        spellings.rotate_left(usize::from(name == "nouns"));
        Pattern::Sequence([Pattern::Word(spellings), Pattern::Fact("of", noun.as_str())].into())
    };
    match (name, RULES.iter().find(|(other, _)| *other == name)) {
        (_, Some((_, notation))) => read(notation, third_person),
        ("noun" | "nouns", _) => Pattern::Choice(Noun::COUNTABLE.iter().map(noun).collect()),
        ("predicate", _) => {
            let plain = PREDICATES.iter().map(|clause| read(clause.pattern, third_person));
            let everyday = EVERYDAY_PREDICATES.iter().map(|clause| unoffered(read(clause.pattern, third_person)));
            Pattern::Choice(plain.chain(everyday).collect())
        }
        _ => panic!("the table has no rule `{name}`"),
    }
}

fn word(text: &str) -> Pattern {
    let is_leading_verb = text.starts_with(char::is_uppercase) && text.ends_with(char::is_lowercase);
    Pattern::Word([text.to_owned()].into_iter().chain(is_leading_verb.then(|| with_s(text))).collect())
}

/// A verb's third person, or a noun's plural.
pub(crate) fn with_s(word: &str) -> String {
    match word.strip_suffix('y') {
        _ if word == "have" => "has".to_owned(),
        Some(stem) if !stem.ends_with(['a', 'e']) => format!("{stem}ies"),
        _ if word.ends_with(['s', 'h', 'x', 'o']) => format!("{word}es"),
        _ => format!("{word}s"),
    }
}

fn inflected(verb: &'static str, third_person: bool) -> Pattern {
    let negated =
        |auxiliary| Pattern::Sequence([read(auxiliary, false), word(verb), Pattern::Fact("negate", "true")].into());
    match (verb, third_person) {
        (_, false) => Pattern::Choice([word(verb), negated("not")].into()),
        ("be", true) => {
            read("is/are | (is/are not | isn't/aren't | + is/are no longer) {negate=true} | + is/are still/now", false)
        }
        (_, true) => Pattern::Choice([word(&with_s(verb)), negated("does not | doesn't | + do not")].into()),
    }
}

impl Pattern {
    /// Calls `visit` on this pattern and on all inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Optional(inner) | Self::Repeated(inner) => inner.walk(visit),
            Self::Word(_) | Self::Slot(..) | Self::Fact(..) | Self::Yields | Self::Unoffered => {}
        }
    }

    /// The names of its slots and facts.
    pub(crate) fn keys(&self) -> Vec<&'static str> {
        let mut keys = Vec::new();
        self.walk(&mut |part| {
            if let Self::Slot(_, key) | Self::Fact(key, _) = part {
                keys.push(*key);
            }
        });
        keys
    }

    /// Adds the words that it can start with, and `None` if it can start with a slot. Says whether it can be empty.
    pub(crate) fn openings<'a>(&'a self, found: &mut Vec<Option<&'a str>>) -> bool {
        match self {
            Self::Word(spellings) => found.extend(spellings.iter().map(|spelling| Some(spelling.as_str()))),
            Self::Slot(..) => found.push(None),
            Self::Fact(..) | Self::Yields | Self::Unoffered => return true,
            Self::Sequence(parts) => return parts.iter().all(|part| part.openings(found)),
            Self::Choice(parts) => return parts.iter().filter(|part| part.openings(found)).count() > 0,
            Self::Optional(inner) | Self::Repeated(inner) => {
                inner.openings(found);
                return true;
            }
        }
        false
    }
}
