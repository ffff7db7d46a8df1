//! A custom step's template: reading it, fitting a line to it, and filling in its sentences.

use std::collections::HashSet;
use std::ops::Range;

use yam_formats::plan::custom::{Body, Custom, Declaration, Placeholder};
use yam_formats::plan::step::{Step, StepKind, Target};
use yam_formats::plan::value::{ValueRef, escaped, is_name};
use yam_formats::{Code, Diagnostic, near};

use crate::lower::{Lowered, Mark, MarkKind, mark_references};
use crate::pattern::{Pattern, Slot};
use crate::sentence::{MAX_WORDS, parse_sentence};
use crate::token;
use crate::token::{Kind, Words, word_id};

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub id: String,
    pub declaration: Declaration,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Word(u64),
    Hole(String, Placeholder),
}

/// What is wrong with a declaration, and the path of the key that it is about.
pub struct Flaw(pub String, pub String);

/// A placeholder with the words that fill it.
struct Filled<'a> {
    name: &'a str,
    kind: Placeholder,
    words: Words<'a>,
}

impl Template {
    pub fn new(id: String, declaration: Declaration) -> Result<Self, Flaw> {
        let flaw = |message: String| Flaw("template".to_owned(), message);
        let tokens = token::tokens(&declaration.template, &declaration.template);
        let words = Words { source: &declaration.template, tokens: &tokens };
        let pieces = (0..words.len()).map(|at| piece(words.text(at)).map_err(flaw)).collect::<Result<_, _>>()?;
        let template = Self { id, declaration, pieces };
        let names: Vec<&str> = template.holes().map(|(name, _)| name).collect();
        if names.len() == template.pieces.len() || template.pieces.len() > MAX_WORDS {
            return Err(flaw(format!("a template needs a word of its own, and holds at most {MAX_WORDS}")));
        }
        if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
            return Err(flaw(format!("the placeholder `{name}` stands twice")));
        }
        if template.declaration.sentences.is_empty() == template.declaration.command.is_empty() {
            return Err(flaw("a custom step needs either `sentences` or `command`".to_owned()));
        }
        let sample = |kind| match kind {
            Placeholder::Target => "the first button",
            Placeholder::Number => "1",
            _ => "\"a\"",
        };
        let samples: Vec<_> =
            template.holes().map(|(name, kind)| (name, kind, token::tokens(sample(kind), sample(kind)))).collect();
        let filled = samples.iter().map(|(name, kind, tokens)| Filled {
            name,
            kind: *kind,
            words: Words { source: sample(*kind), tokens },
        });
        template.sentences(&filled.collect::<Vec<_>>())?;
        Ok(template)
    }

    pub fn holes(&self) -> impl Iterator<Item = (&str, Placeholder)> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Hole(name, kind) => Some((name.as_str(), *kind)),
            Piece::Word(_) => None,
        })
    }

    /// For completion, which treats it like a sentence of the table.
    pub(crate) fn pattern(&self) -> Pattern {
        let template = &self.declaration.template;
        let word = |text: &str| Pattern::Word(vec![text.to_owned()]);
        let part = |(piece, token): (&Piece, token::Token)| match piece {
            Piece::Word(_) => word(&template[token.span.range()]),
            Piece::Hole(_, Placeholder::Target) => Pattern::Slot(Slot::Target, ""),
            Piece::Hole(_, Placeholder::Number) => Pattern::Slot(Slot::Number, ""),
            Piece::Hole(_, Placeholder::String | Placeholder::Value) => Pattern::Slot(Slot::Operand, ""),
            Piece::Hole(_, Placeholder::Boolean) => {
                let flag = |flag| Pattern::Sequence([word(flag), Pattern::Fact("flag", flag)].into());
                Pattern::Choice([flag("true"), flag("false")].into())
            }
        };
        Pattern::Sequence(self.pieces.iter().zip(token::tokens(template, template)).map(part).collect())
    }

    pub(crate) fn starts_like(&self, words: Words) -> bool {
        self.pieces.first() == Some(&Piece::Word(word_id(words.text(0))))
    }

    /// The words of each placeholder, if the line fits.
    pub(crate) fn fit(&self, words: Words) -> Option<Vec<Range<usize>>> {
        let mut found = Vec::new();
        self.fits_from(words, (0, 0), &mut found, &mut HashSet::new()).then_some(found)
    }

    fn fits_from(
        &self,
        words: Words,
        (piece, at): (usize, usize),
        found: &mut Vec<Range<usize>>,
        tried: &mut HashSet<(usize, usize)>,
    ) -> bool {
        let kind = match self.pieces.get(piece) {
            None => return at == words.len(),
            Some(_) if at == words.len() => return false,
            Some(Piece::Word(word)) => {
                return *word == word_id(words.text(at)) && self.fits_from(words, (piece + 1, at + 1), found, tried);
            }
            Some(Piece::Hole(_, kind)) => *kind,
        };
        let last_end = match (kind, words.kind(at)) {
            _ if !tried.insert((piece, at)) => at,
            (Placeholder::Target, _) => words.len(),
            (_, Some(Kind::Reference))
            | (Placeholder::String | Placeholder::Value, Some(Kind::Quoted))
            | (Placeholder::Number | Placeholder::Value, Some(Kind::Number)) => at + 1,
            (Placeholder::Boolean, _) if words.is(at, "true false") => at + 1,
            _ => at,
        };
        (at + 1..=last_end).any(|end| {
            found.push(at..end);
            self.fits_from(words, (piece + 1, end), found, tried) || found.pop().is_none()
        })
    }

    pub(crate) fn step(&self, words: Words, ranges: Vec<Range<usize>>, marks: &mut Vec<Mark>) -> Lowered<Step> {
        let filled: Vec<Filled> = self
            .holes()
            .zip(ranges)
            .map(|((name, kind), range)| Filled { name, kind, words: words.slice(range) })
            .collect();
        let steps = self.sentences(&filled).map_err(|Flaw(_, why)| {
            Diagnostic::new(Code::NoMatch, words.span(), format!("with these words, {why}"))
                .label(format!("this is {}", self.id))
        })?;
        let kinds = self.holes().map(|(name, kind)| (name.to_owned(), kind)).collect();
        let body = Body { steps, command: self.declaration.command.clone(), kinds };
        let mut custom = Custom { id: self.id.clone(), params: Default::default(), targets: Default::default(), body };
        for Filled { name, kind, words } in filled {
            mark_references(words, marks);
            if kind == Placeholder::Target {
                marks.push(Mark { kind: MarkKind::Target, span: words.span() });
                custom.targets.insert(name, Target::new(words.clean()));
                continue;
            }
            let value = match words.kind(0) {
                Some(Kind::Quoted) => Some(ValueRef::quoted(words.inside(0))),
                Some(Kind::Reference) => ValueRef::reference(words.inside(0)),
                _ => Some(ValueRef::literal(words.text(0).to_lowercase())),
            };
            let malformed =
                || Diagnostic::new(Code::NoMatch, words.span(), format!("`{}` is not a reference", words.text(0)));
            custom.params.insert(name, value.ok_or_else(malformed)?);
        }
        Ok(Step {
            side_effect: self.declaration.side_effect,
            timeout_ms: self.declaration.timeout_ms.map_or(0, |millis| millis.get()),
            ..Step::new(StepKind::Custom(custom.into()))
        })
    }

    fn sentences(&self, filled: &[Filled]) -> Result<Vec<Step>, Flaw> {
        let read = |(index, sentence): (usize, &String)| {
            let flaw = |why: &str| Flaw(format!("sentences.{index}"), format!("`{sentence}` cannot be used: {why}"));
            // A number is a value in quotes to `Type`, and bare to `Wait`.
            let step = parse_sentence(&expanded(sentence, filled, true))
                .or_else(|_| parse_sentence(&expanded(sentence, filled, false)));
            match step.map_err(|error| flaw(&error.message))? {
                step if step.story_call().is_some() => Err(flaw("a custom step cannot run a story")),
                step if step.lead_in.is_some() => Err(flaw("put its first clause before the custom step instead")),
                step => Ok(step),
            }
        };
        self.declaration.sentences.iter().enumerate().map(read).collect()
    }
}

fn piece(text: &str) -> Result<Piece, String> {
    let Some(inside) = text.trim_matches('"').strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        return Ok(Piece::Word(word_id(text)));
    };
    let (name, kind) = inside.split_once(':').map_or((inside, ""), |(name, kind)| (name.trim(), kind.trim()));
    let kinds = || near::listed(Placeholder::ALL.iter().map(|kind| kind.as_str()), "or");
    match Placeholder::parse(kind) {
        Some(kind) if is_name(name) => Ok(Piece::Hole(name.to_owned(), kind)),
        _ => Err(format!("write {text} as {{name:type}}, with the type {}", kinds())),
    }
}

fn expanded(sentence: &str, filled: &[Filled], quotes_numbers: bool) -> String {
    let tokens = token::tokens(sentence, sentence);
    let mut text = String::new();
    let mut done = 0;
    for (span, _) in ValueRef::references_in(sentence) {
        let name = &sentence[span.range().start + 1..span.range().end - 1];
        let Some(Filled { kind, words, .. }) = filled.iter().find(|filled| filled.name == name) else { continue };
        let is_quoted = tokens.iter().any(|token| token.kind == Kind::Quoted && token.span.contains(span.start));
        let written = words.clean();
        text += &sentence[done..span.range().start];
        text += &match (kind, words.kind(0), is_quoted) {
            (Placeholder::Target, _, true) => escaped(&written),
            (Placeholder::Target, ..) | (_, Some(Kind::Reference), _) | (_, Some(Kind::Quoted), false) => written,
            (_, Some(Kind::Quoted), true) => written[1..written.len() - 1].to_owned(),
            (_, Some(Kind::Number), false) if !quotes_numbers => written,
            (.., true) => written,
            (.., false) => format!("\"{written}\""),
        };
        done = span.range().end;
    }
    text + &sentence[done..]
}
