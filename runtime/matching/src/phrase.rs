//! A target phrase whose references have their values.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use yam_formats::plan::noun::Noun;
use yam_formats::plan::value::ValueRef;
use yam_syntax::phrase::{Name, Pieces, Reading, readings};

use crate::vocabulary::{Vocabulary, words};

#[derive(Clone, Debug)]
pub struct Phrase {
    pieces: Pieces,
    vocabulary: Arc<Vocabulary>,
    /// A replay that finds its element at once never needs them.
    readings: OnceLock<Vec<Reading>>,
}

impl Phrase {
    pub fn new<E>(
        phrase: &str,
        vocabulary: &Arc<Vocabulary>,
        value_of: impl FnMut(&ValueRef) -> Result<String, E>,
    ) -> Result<Self, E> {
        Ok(Self { pieces: Pieces::new(phrase, value_of)?, vocabulary: vocabulary.clone(), readings: OnceLock::new() })
    }

    /// A phrase that has no references, in Yam's own vocabulary.
    pub fn plain(phrase: &str) -> Self {
        let Ok(phrase) =
            Self::new(phrase, Vocabulary::built_in(), |reference| Ok::<_, Infallible>(reference.to_string()));
        phrase
    }

    /// Each placeholder, such as `{input.user}`, with its value.
    pub fn values(&self) -> &[(String, String)] {
        &self.pieces.values
    }

    pub fn quoted_texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.quoted_texts()
    }

    pub fn has_values(&self) -> bool {
        !self.values().is_empty()
    }

    /// The text with this phrase's placeholders filled in, in one pass, so that a value is never read again.
    pub fn fill(&self, text: &str) -> String {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((at, (placeholder, value))) =
            self.values().iter().filter_map(|pair| Some((rest.find(&pair.0)?, pair))).min()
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
        match self.values().iter().filter_map(find).min() {
            Some((at, length, placeholder)) => {
                format!("{}{placeholder}{}", &text[..at], self.generalise(&text[at + length.0..]))
            }
            None => text.to_owned(),
        }
    }

    pub(crate) fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.vocabulary
    }

    pub(crate) fn readings(&self) -> &[Reading] {
        self.readings.get_or_init(|| readings(&self.pieces, self.vocabulary.nouns()))
    }

    /// The reading that a person would take with no page to look at. It has a noun if any has, and a place if the
    /// noun or the quotes show where the name ends.
    pub(crate) fn likeliest(&self) -> Option<&Reading> {
        let likelihood = |reading: &&Reading| {
            let is_closed = reading.noun.is_some() || matches!(reading.name, Some(Name::Quoted(_)));
            (
                !reading.is_implied,
                is_closed,
                is_closed && reading.is_placed(),
                !reading.has_unknown_noun(),
                reading.noun_words.len(),
            )
        };
        self.readings().iter().rev().max_by_key(likelihood)
    }

    fn name(&self) -> Option<&Name> {
        self.likeliest()?.name.as_ref()
    }

    /// Whether it gives the element's exact name.
    pub fn is_quoted(&self) -> bool {
        matches!(self.name(), Some(Name::Quoted(_)))
    }

    pub fn name_has_values(&self) -> bool {
        self.has_values() && self.name().is_some_and(Name::is_value)
    }

    pub(crate) fn noun(&self) -> Option<Noun> {
        self.likeliest()?.noun
    }

    pub fn names_a_control(&self) -> bool {
        self.noun().is_some_and(Noun::is_control)
    }

    /// Whether it says which of several alike elements it means.
    pub fn is_placed(&self) -> bool {
        self.likeliest().is_some_and(Reading::is_placed)
    }

    /// Whether it may go by a position, as `the first row` does, so that it may mean another element next time.
    pub(crate) fn counts(&self) -> bool {
        self.readings().iter().any(Reading::counts)
    }

    pub(crate) fn words(&self) -> Vec<String> {
        self.pieces.texts().flat_map(words::of).collect()
    }

    /// The words about the element itself: its name and its noun.
    pub(crate) fn own_words(&self) -> Vec<String> {
        let noun = self.likeliest().map_or("", |reading| &reading.noun_words);
        [self.name().map_or("", Name::text), noun].into_iter().flat_map(words::of).collect()
    }

    /// The words of its name alone.
    pub(crate) fn naming_words(&self) -> Vec<String> {
        words::of_name(self.name().map_or("", Name::text))
    }
}
