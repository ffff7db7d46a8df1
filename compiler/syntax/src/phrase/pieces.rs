//! A phrase as words and quoted texts, with the values of its references.

use yam_formats::collapsed;
use yam_formats::plan::value::ValueRef;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Word(String),
    Quoted(Text),
}

/// A quoted text, with its references filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: String,
    /// It comes from a value, so it is data and must match to the letter.
    pub is_value: bool,
}

impl Piece {
    /// Empty for a quoted text, which is never read as a keyword.
    pub(super) fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            Self::Quoted(_) => "",
        }
    }
}

/// A value is one piece whatever it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Pieces {
    pub(super) pieces: Vec<Piece>,
    /// Each placeholder, such as `{input.user}`, with its value.
    pub values: Vec<(String, String)>,
}

impl Pieces {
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

    /// Each word and each quoted text, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|piece| match piece {
            Piece::Word(word) => word.as_str(),
            Piece::Quoted(quoted) => &quoted.text,
        })
    }

    pub fn quoted_texts(&self) -> impl Iterator<Item = &str> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Quoted(quoted) = piece { Some(quoted.text.as_str()) } else { None })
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
