//! The name in a phrase, and whether a text spells it.

use yam_driver::{Node, State};
use yam_formats::plan::phrase::signs;
use yam_syntax::phrase::{Name, Reading};

use super::found::Match;
use crate::vocabulary::words;

/// A reading's name, ready to be compared with many.
pub(super) struct Said<'r> {
    pub name: &'r Name,
    pub words: Vec<String>,
    /// The words run together, and the same with the noun: the `Download link` may say "Download link".
    pub joined: String,
    joined_with_noun: String,
    signs: String,
}

fn telling_signs(text: &str) -> String {
    signs(text).replace(|sign: char| !"+#-<>=%$€£".contains(sign), "")
}

impl<'r> Said<'r> {
    pub(super) fn of(reading: &'r Reading) -> Option<Self> {
        let name = reading.name.as_ref()?;
        let words = words::of(name.text());
        let joined = words.concat();
        let joined_with_noun = joined.clone() + &words::of(&reading.noun_words).concat();
        Some(Self { name, words, joined, joined_with_noun, signs: telling_signs(name.text()) })
    }

    /// How a text that a page shows is this name, if it is.
    pub(super) fn spelt_by(&self, text: &str, text_words: &[String], node: &Node) -> Option<Match> {
        let wanted = self.name.text();
        if text == wanted {
            return Some(Match::Exact);
        }
        if let Name::Quoted(quoted) = self.name {
            let bare = text.trim_matches(|c: char| " :*".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c));
            let is_recased = |text: &str| text.to_lowercase() == wanted.to_lowercase();
            if node.is(State::Recased) && is_recased(text) {
                return Some(Match::Exact);
            }
            return (!quoted.is_value && (is_recased(text) || is_recased(bare))).then_some(Match::Trimmed);
        }
        if !self.is_spelt(text_words.iter()) {
            return self.is_nearly(text_words).then_some(Match::Trimmed);
        }
        match telling_signs(text) {
            signs if signs == self.signs => Some(Match::Exact),
            // `C#` is not `C++`, but `+ Add` is `Add`.
            signs => (signs.is_empty() || self.signs.is_empty()).then_some(Match::Trimmed),
        }
    }

    fn is_spelt<'w>(&self, words: impl Iterator<Item = &'w String> + Clone) -> bool {
        let spells =
            |joined: &str| words.clone().try_fold(joined, |rest, word| rest.strip_prefix(word.as_str())) == Some("");
        !self.joined.is_empty() && (spells(&self.joined) || spells(&self.joined_with_noun))
    }

    /// The words are the name's but for numbers, articles and plurals. A quoted name must be exact.
    pub(super) fn is_nearly(&self, words: &[String]) -> bool {
        if self.name.is_value() || self.words.is_empty() {
            return false;
        }
        if self.is_spelt(words.iter()) {
            return true;
        }
        let has_numbers = self.words.iter().any(|word| words::is_number(word));
        let weighty = words.iter().filter(|word| !words::is_slight(word) && (has_numbers || !words::is_number(word)));
        let said = self.words.iter().filter(|word| !words::is_slight(word));
        let is_alike = |(a, b): (&String, &String)| if self.name.is_verbatim() { a == b } else { words::same(a, b) };
        let has_the_words =
            weighty.clone().count() == said.clone().count() && weighty.clone().zip(said.clone()).all(is_alike);
        !matches!(self.name, Name::Quoted(_)) && (self.is_spelt(weighty) || (has_the_words && said.count() > 0))
    }
}
