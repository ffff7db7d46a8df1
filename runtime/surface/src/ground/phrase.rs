//! Takes a target phrase apart. `the Sign in button in the header` can be cut at either `in`, so a phrase has
//! several readings, and the page decides between them.

use yam_formats::collapsed;
use yam_formats::phrase::is_article;
use yam_formats::value::ValueRef;

use super::kinds::{self, Kind};
use crate::words;

const MAX_PLACES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
enum Piece {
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Inside,
    /// `for`, `beside`, `under`: in the same row or section as some text.
    Near,
    Above,
    Below,
    After,
    /// Right before, or else above.
    Before,
}

/// One reading of a phrase, or of the part of it that says where the element is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Description {
    pub nth: Option<i32>,
    pub quoted: Option<Text>,
    /// The words that name it, without its kind.
    pub words: Vec<String>,
    /// The same as they were written, for telling `+` from `-` and a label from a description.
    pub written: String,
    pub kind: Option<&'static Kind>,
    /// The words that gave the kind.
    pub noun: Vec<String>,
    /// Its words can only be a name, since another reading accounts for them better as anything else.
    pub is_literal: bool,
    /// It gives no kind, though its last word could be one.
    pub ends_in_a_kind: bool,
    pub containing: Option<Text>,
    pub place: Option<(Relation, Box<Description>)>,
}

impl Description {
    /// Whether it gives only a kind.
    pub(crate) fn is_bare(&self) -> bool {
        !self.is_named() && self.nth.is_none() && self.containing.is_none() && self.place.is_none()
    }

    pub(crate) fn is_named(&self) -> bool {
        self.quoted.is_some() || !self.written.is_empty()
    }

    pub(crate) fn has_values(&self) -> bool {
        [&self.quoted, &self.containing].into_iter().flatten().any(|text| text.is_value)
            || self.place.as_ref().is_some_and(|(_, place)| place.has_values())
    }

    /// `the Choose all link for groups` may be the link that says "Choose all groups".
    fn with_its_object(&self, object: &[Piece]) -> Option<Self> {
        let is_plain = self.quoted.is_none() && self.is_named() && object.iter().all(|piece| !word(piece).is_empty());
        let written = [self.written.as_str()].into_iter().chain(object.iter().map(word)).collect::<Vec<_>>().join(" ");
        is_plain.then(|| Self { words: words::of(&written), written, is_literal: true, ..self.clone() })
    }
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

fn word(piece: &Piece) -> &str {
    match piece {
        Piece::Word(word) => word,
        Piece::Quoted(_) => "",
    }
}

fn words_of(pieces: &[Piece]) -> Vec<String> {
    let text = |piece: &Piece| match piece {
        Piece::Word(word) => words::of(word),
        Piece::Quoted(quoted) => words::of(&quoted.text),
    };
    pieces.iter().flat_map(text).collect()
}

fn starts_with(pieces: &[Piece], keywords: &str) -> Option<usize> {
    let length = keywords.split(' ').count();
    (pieces.len() > length && keywords.split(' ').zip(pieces).all(|(keyword, piece)| word(piece) == keyword))
        .then_some(length)
}

fn relation(pieces: &[Piece]) -> Option<(Relation, usize)> {
    use Relation::*;
    const KEYWORDS: [(&str, Relation); 18] = [
        ("inside of", Inside),
        ("in", Inside),
        ("inside", Inside),
        ("within", Inside),
        ("of", Inside),
        ("on", Inside),
        ("from", Inside),
        ("for", Near),
        ("next to", Near),
        ("beside", Near),
        ("near", Near),
        ("under", Below),
        ("below", Below),
        ("beneath", Below),
        ("after", After),
        ("above", Above),
        ("before", Before),
        ("over", Above),
    ];
    KEYWORDS.iter().find_map(|(keywords, relation)| Some((*relation, starts_with(pieces, keywords)?)))
}

/// The text that follows `containing`, and how many pieces that takes.
fn containing(pieces: &[Piece]) -> Option<(Text, usize)> {
    let keywords = [
        "containing the text",
        "containing",
        "that contains",
        "which contains",
        "with the text",
        "with text",
        "that says",
        "with",
    ];
    let start = keywords.iter().find_map(|keywords| starts_with(pieces, keywords))?;
    match &pieces[start] {
        Piece::Quoted(text) => Some((text.clone(), start + 1)),
        Piece::Word(_) if word(&pieces[0]) == "with" && start == 1 => None,
        Piece::Word(_) => {
            let end = (start + 1..pieces.len())
                .find(|at| starts_with(&pieces[*at..], "in the").is_some())
                .unwrap_or(pieces.len());
            Some((
                Text { text: pieces[start..end].iter().map(word).collect::<Vec<_>>().join(" "), is_value: false },
                end,
            ))
        }
    }
}

fn readings(pieces: &[Piece], places_left: usize) -> Vec<Description> {
    let mut all = unplaced(pieces);
    let cuts = (1..pieces.len()).filter_map(|at| Some((at, relation(&pieces[at..])?)));
    for (at, (relation, length)) in cuts.take(if places_left == 0 { 0 } else { MAX_PLACES }) {
        let places = readings(&pieces[at + length..], places_left - 1);
        for head in unplaced(&pieces[..at]) {
            all.extend(head.with_its_object(&pieces[at + length..]).filter(|_| word(&pieces[at]) == "for"));
            all.extend(
                places
                    .iter()
                    .map(|place| Description { place: Some((relation, place.clone().into())), ..head.clone() }),
            );
        }
    }
    all.truncate(200);
    all
}

fn unplaced(pieces: &[Piece]) -> Vec<Description> {
    let ends_in_text = |at: usize| {
        containing(&pieces[at..]).filter(|(_, length)| at + length == pieces.len()).map(|(text, _)| (at, text))
    };
    let owner = pieces.first().and_then(|first| word(first).strip_suffix("'s"));
    let owner = owner.map(|owner| (&pieces[1..], Text { text: owner.to_owned(), is_value: false }));
    let owner = match pieces {
        [Piece::Quoted(text), Piece::Word(mark), rest @ ..] if mark == "'s" => Some((rest, text.clone())),
        _ => owner,
    };
    let holding = (1..pieces.len()).find_map(ends_in_text).map(|(at, text)| (&pieces[..at], text)).or(owner);
    let mut all = simple(pieces);
    if let Some((head, text)) = holding {
        all.extend(simple(head).into_iter().map(|head| Description { containing: Some(text.clone()), ..head }));
    }
    all
}

fn ordinal(word: &str) -> Option<i32> {
    const WORDS: [&str; 10] =
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
    let numbered =
        || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse::<i32>().ok()?.checked_sub(1));
    match word {
        "last" => Some(-1),
        _ => WORDS
            .iter()
            .position(|other| *other == word)
            .map(|place| place as i32)
            .or_else(numbered)
            .filter(|nth| *nth >= 0),
    }
}

/// `[the] [second] NAME [kind]`, or `[the] kind named NAME`. `the first name field` has both readings.
fn simple(pieces: &[Piece]) -> Vec<Description> {
    let pieces = &pieces[usize::from(pieces.len() > 1 && is_article(word(&pieces[0])))..];
    let counted = pieces.split_first().and_then(|(first, rest)| Some((Some(ordinal(word(first))?), rest)));
    let starts = [(None, pieces)].into_iter().chain(counted).filter(|(_, rest)| !rest.is_empty());
    starts.flat_map(|(nth, rest)| named(rest).into_iter().map(move |reading| Description { nth, ..reading })).collect()
}

fn named(pieces: &[Piece]) -> Vec<Description> {
    let lower = |pieces: &[Piece]| pieces.iter().map(|piece| word(piece).to_lowercase()).collect::<Vec<_>>();
    let is_link_word =
        |piece: &Piece| ["named", "labelled", "labeled", "called", "titled", "to", "for"].contains(&word(piece));
    let kind_last = (1..=pieces.len().min(2)).map(|length| pieces.split_at(pieces.len() - length));
    let is_definite = |noun: &&[Piece]| kinds::named(&lower(noun)).is_some_and(Kind::is_definite);
    let noun_length = kind_last.clone().map(|(_, noun)| noun).rfind(is_definite).map_or(0, <[Piece]>::len);
    let ends_in_a_kind = kind_last.clone().any(|(_, noun)| kinds::named(&lower(noun)).is_some());
    let kind_first = (1..pieces.len().saturating_sub(1))
        .find(|at| is_link_word(&pieces[*at]))
        .map(|at| (&pieces[at + 1..], &pieces[..at]));
    let splits = kind_last
        .chain(kind_first)
        .filter(|(_, noun)| kinds::named(&lower(noun)).is_some())
        .chain([(pieces, &pieces[..0])]);
    let describe = |(name, noun): (&[Piece], &[Piece])| {
        let name = &name[usize::from(name.len() > 1 && word(&name[0]) == "the")..];
        let (quoted, rest) = match name {
            [Piece::Quoted(text), rest @ ..] if rest.len() <= 1 && rest.iter().all(|piece| !word(piece).is_empty()) => {
                (Some(text.clone()), rest)
            }
            _ if name.iter().any(|piece| matches!(piece, Piece::Quoted(_))) => return None,
            _ => (None, name),
        };
        Some(Description {
            quoted,
            words: words_of(rest),
            written: rest.iter().map(word).collect::<Vec<_>>().join(" "),
            kind: kinds::named(&lower(noun)),
            noun: words_of(noun),
            is_literal: noun.len() < noun_length,
            ends_in_a_kind: ends_in_a_kind && noun.is_empty(),
            ..Description::default()
        })
    };
    splits.filter_map(describe).collect()
}
