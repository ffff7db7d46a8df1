//! The readings of a phrase. `the Sign in button in the header` can be cut at either `in`, and the page decides
//! between them.

use yam_formats::plan::phrase::is_article;

use super::kinds;
use super::kinds::Kind;
use super::phrase::{Piece, Text, word, words_of};
use crate::vocabulary::words;

pub(super) const MAX_PLACES: usize = 4;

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

fn starts_with(pieces: &[Piece], keywords: &str) -> Option<usize> {
    let length = keywords.split(' ').count();
    (pieces.len() > length && keywords.split(' ').zip(pieces).all(|(keyword, piece)| word(piece) == keyword))
        .then_some(length)
}

pub(super) fn relation(pieces: &[Piece]) -> Option<(Relation, usize)> {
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
pub(super) fn containing(pieces: &[Piece]) -> Option<(Text, usize)> {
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

pub(super) fn readings(pieces: &[Piece], places_left: usize) -> Vec<Description> {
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
pub(super) fn simple(pieces: &[Piece]) -> Vec<Description> {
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
