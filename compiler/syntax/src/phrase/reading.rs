//! One way to read a phrase.

use yam_formats::plan::noun::Noun;

use super::pieces::Text;

/// `the [second] [red] NAME [noun] [containing TEXT] [at the top right] [in PLACE]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub name: Option<Name>,
    pub noun: Option<Noun>,
    /// The words that gave the noun, in lower case. Without a noun they are a word that Yam does not know, as `folder`
    /// in `the Inbox folder`.
    pub noun_words: String,
    /// The name takes in a last word that another reading has as its noun.
    pub ends_in_a_noun: bool,
    /// From 0; -1 is the last.
    pub nth: Option<i32>,
    pub sides: Vec<Side>,
    /// The range of hues that a colour word stands for, in degrees. It may run through 0.
    pub hues: Option<(u16, u16)>,
    pub containing: Option<Text>,
    pub places: Vec<Place>,
    /// The words are taken in a way that no keyword asks for, as `sidebar` is a place in `the sidebar search box`.
    pub is_implied: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Quoted(Text),
    /// As they were written.
    Words(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub relation: Relation,
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// `in`, `of`, `on`
    Inside,
    /// `for`: in the same row or section as the place, or about it.
    For,
    Beside,
    LeftOf,
    RightOf,
    Above,
    Below,
    After,
    Before,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Top,
    Bottom,
    Left,
    Right,
    Middle,
}

impl Name {
    pub fn text(&self) -> &str {
        match self {
            Self::Quoted(quoted) => &quoted.text,
            Self::Words(words) => words,
        }
    }

    /// Whether it copies the page's own words, and does not describe. It does if it is quoted or starts with anything
    /// but a small letter, and if it is a code.
    pub fn is_verbatim(&self) -> bool {
        matches!(self, Self::Quoted(_)) || !self.text().starts_with(char::is_lowercase) || is_a_code(self.text())
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Quoted(Text { is_value: true, .. }))
    }
}

impl Reading {
    /// Whether it gives only a kind.
    pub fn is_bare(&self) -> bool {
        self.name.is_none() && !self.is_placed()
    }

    /// Whether it says which of several alike elements it means.
    pub fn is_placed(&self) -> bool {
        self.nth.is_some() || self.containing.is_some() || !self.places.is_empty() || !self.sides.is_empty()
    }

    pub fn has_unknown_noun(&self) -> bool {
        self.noun.is_none() && !self.noun_words.is_empty()
    }

    pub fn counts(&self) -> bool {
        self.nth.is_some() || self.places.iter().any(|place| place.reading.counts())
    }

    pub fn has_values(&self) -> bool {
        self.name.as_ref().is_some_and(Name::is_value)
            || self.containing.as_ref().is_some_and(|text| text.is_value)
            || self.places.iter().any(|place| place.reading.has_values())
    }
}

/// One word such as `c52e88a7` or `backup_db`, which is nobody's description of anything.
pub(super) fn is_a_code(word: &str) -> bool {
    !word.contains(' ') && word.contains(|letter: char| letter.is_numeric() || "_@.".contains(letter))
}
