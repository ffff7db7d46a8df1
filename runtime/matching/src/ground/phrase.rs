//! A target phrase as words and quoted texts, with the values of its references.

use yam_formats::collapsed;
use yam_formats::plan::phrase::is_article;
use yam_formats::plan::value::ValueRef;

use super::kinds;
use super::readings::{Description, MAX_PLACES, containing, readings, relation, simple};
use crate::vocabulary::words;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Word(String),
    Quoted(Text),
}

/// A quoted text, with its references filled in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Text {
    pub text: String,
    /// It comes from a value, so it is data and must match to the letter.
    pub is_value: bool,
}

/// A phrase whose references have their values. A value is one piece whatever it holds, so it is never read as a
/// keyword.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pieces: Vec<Piece>,
    /// Each placeholder, with its value.
    values: Vec<(String, String)>,
}

impl Phrase {
    pub fn new<E>(phrase: &str, mut value_of: impl FnMut(&ValueRef) -> Result<String, E>) -> Result<Self, E> {
        let mut built = Self { pieces: Vec::new(), values: Vec::new() };
        let mut rest = phrase.trim();
        while !rest.is_empty() {
            let (value, length) = next_value(rest).unzip();
            let length = length.unwrap_or_else(|| word_length(rest));
            let piece = match value {
                Some(value) => Piece::Quoted(built.filled(&value, &mut value_of)?),
                None => Piece::Word(rest[..length].to_owned()),
            };
            built.pieces.push(piece);
            rest = rest[length..].trim_start();
        }
        Ok(built)
    }

    /// A phrase that has no references.
    pub fn plain(phrase: &str) -> Self {
        let Ok(phrase) = Self::new(phrase, |reference| Ok::<_, std::convert::Infallible>(reference.to_string()));
        phrase
    }

    fn filled<E>(
        &mut self,
        value: &ValueRef,
        value_of: &mut impl FnMut(&ValueRef) -> Result<String, E>,
    ) -> Result<Text, E> {
        let mut text = String::new();
        for part in value.parts() {
            match part.as_literal() {
                Some(literal) => text += literal,
                None => {
                    let filled = collapsed(&value_of(part)?);
                    text += &filled;
                    self.values.push((part.to_string(), filled));
                }
            }
        }
        Ok(Text { text: collapsed(&text), is_value: value.as_literal().is_none() })
    }

    /// Each placeholder, such as `{input.user}`, with its value.
    pub fn values(&self) -> &[(String, String)] {
        &self.values
    }

    pub fn quoted_texts(&self) -> impl Iterator<Item = &str> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Quoted(quoted) = piece { Some(quoted.text.as_str()) } else { None })
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// The text with this phrase's placeholders filled in, in one pass, so that a value is never read again.
    pub fn fill(&self, text: &str) -> String {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((at, (placeholder, value))) =
            self.values.iter().filter_map(|pair| Some((rest.find(&pair.0)?, pair))).min()
        {
            filled.extend([&rest[..at], value]);
            rest = &rest[at + placeholder.len()..];
        }
        filled + rest
    }

    /// The text with this phrase's values turned back into placeholders.
    pub fn generalise(&self, text: &str) -> String {
        let find = |(placeholder, value): &(String, String)| {
            let at = words::find_whole(text, value).or(text.eq_ignore_ascii_case(value).then_some(0))?;
            Some((at, std::cmp::Reverse(value.len()), placeholder.clone()))
        };
        match self.values.iter().filter_map(find).min() {
            Some((at, length, placeholder)) => {
                format!("{}{placeholder}{}", &text[..at], self.generalise(&text[at + length.0..]))
            }
            None => text.to_owned(),
        }
    }

    /// The pieces before any that say where the element is.
    fn head(&self) -> &[Piece] {
        let after_kind = |at: &usize| {
            kinds::named(&[word(&self.pieces[at - 1]).to_lowercase()]).is_some()
                || self.pieces[at - 1..].iter().any(|piece| matches!(piece, Piece::Quoted(_)))
        };
        let cuts = |at: &usize| relation(&self.pieces[*at..]).is_some() || containing(&self.pieces[*at..]).is_some();
        &self.pieces[..(1..self.pieces.len()).filter(after_kind).find(cuts).unwrap_or(self.pieces.len())]
    }

    /// Whether it gives the element's exact name.
    pub fn is_quoted(&self) -> bool {
        self.head().iter().any(|piece| matches!(piece, Piece::Quoted(_)))
    }

    pub fn name_has_values(&self) -> bool {
        self.head().iter().any(|piece| matches!(piece, Piece::Quoted(text) if text.is_value))
    }

    pub fn names_a_control(&self) -> bool {
        simple(self.head()).iter().any(|reading| reading.kind.is_some_and(|kind| kind.is_control()))
    }

    /// Whether it says which of several alike elements it means.
    pub fn is_placed(&self) -> bool {
        self.head().len() < self.pieces.len() || simple(self.head()).iter().any(|reading| reading.nth.is_some())
    }

    pub(crate) fn words(&self) -> Vec<String> {
        words_of(&self.pieces)
    }

    /// The words about the element itself, without the article.
    pub(crate) fn own_words(&self) -> Vec<String> {
        words_of(self.head()).into_iter().filter(|word| !is_article(word)).collect()
    }

    /// The same without the noun for its kind.
    pub(crate) fn naming_words(&self) -> Vec<String> {
        let readings = simple(self.head());
        let shortest = readings.into_iter().min_by_key(|reading| reading.words.len());
        words::of_name(
            &shortest.map(|reading| reading.quoted.map_or(reading.written, |quoted| quoted.text)).unwrap_or_default(),
        )
    }

    /// The words that say where the element is, without those that only join them.
    pub(crate) fn placing_words(&self) -> Vec<String> {
        let rest = &self.pieces[self.head().len()..];
        let is_joint = |at: usize| {
            relation(&rest[at..]).is_some() || is_article(word(&rest[at])) || word(&rest[at]) == "containing"
        };
        (0..rest.len()).filter(|at| !is_joint(*at)).flat_map(|at| words_of(&rest[at..=at])).collect()
    }

    pub(crate) fn readings(&self) -> Vec<Description> {
        readings(&self.pieces, MAX_PLACES)
    }
}

fn word_length(text: &str) -> usize {
    text.char_indices().skip(1).find(|(_, character)| " \"{".contains(*character)).map_or(text.len(), |(at, _)| at)
}

/// The quoted text or the reference that `text` starts with, and its length.
fn next_value(text: &str) -> Option<(ValueRef, usize)> {
    if let Some(inside) = text.strip_prefix('{') {
        let end = inside.find('}')?;
        return Some((ValueRef::reference(&inside[..end])?, end + 2));
    }
    let inside = text.strip_prefix('"')?;
    let mut escaped = false;
    let end = inside.find(|character| {
        let closes = character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        closes
    })?;
    Some((ValueRef::quoted(&inside[..end]), end + 2))
}

pub(super) fn word(piece: &Piece) -> &str {
    match piece {
        Piece::Word(word) => word,
        Piece::Quoted(_) => "",
    }
}

pub(super) fn words_of(pieces: &[Piece]) -> Vec<String> {
    let text = |piece: &Piece| match piece {
        Piece::Word(word) => words::of(word),
        Piece::Quoted(quoted) => words::of(&quoted.text),
    };
    pieces.iter().flat_map(text).collect()
}
