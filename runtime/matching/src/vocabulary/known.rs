//! Yam's own words together with a project's, ready to be looked up.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use yam_formats::config::vocabulary::Vocabulary as Written;
use yam_formats::plan::noun::Noun;
use yam_formats::{Code, yaml};
use yam_syntax::phrase::Nouns;

use super::words;

#[derive(Debug, Default, PartialEq)]
pub struct Vocabulary {
    nouns: BTreeMap<Noun, Vec<String>>,
    /// For each word, the numbers of the lists of synonyms that it is in.
    meanings: HashMap<String, Vec<usize>>,
    /// Each pair both ways round.
    pub(super) opposites: Vec<(String, String)>,
    pub(super) decisive: HashSet<String>,
    pub(super) denials: HashSet<String>,
    icons: Vec<Icon>,
}

/// The terms for one icon, each cut into words.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Icon {
    pub name: String,
    pub looks: Vec<Vec<String>>,
    pub does: Vec<Vec<String>>,
    /// Characters that draw it, as `×` does.
    pub signs: Vec<String>,
}

static WRITTEN: LazyLock<Written> =
    LazyLock::new(|| yaml::read(include_str!("built_in.yaml"), Code::Config).value.unwrap_or_default());
static BUILT_IN: LazyLock<Arc<Vocabulary>> = LazyLock::new(|| Arc::new(Vocabulary::of(&[&WRITTEN])));

impl Vocabulary {
    pub fn built_in() -> &'static Arc<Self> {
        &BUILT_IN
    }

    /// Yam's own, with what a project adds.
    pub fn with(added: &Written) -> Arc<Self> {
        if *added == Written::default() { BUILT_IN.clone() } else { Arc::new(Self::of(&[&WRITTEN, added])) }
    }

    fn of(sources: &[&Written]) -> Self {
        let one_word = |written: &String| words::of(written).concat();
        let mut all = Self::default();
        for (number, synonyms) in sources.iter().flat_map(|source| &source.synonyms).enumerate() {
            for word in synonyms {
                all.meanings.entry(one_word(word)).or_default().push(number);
            }
        }
        for source in sources {
            all.nouns.extend(source.nouns.clone());
            for [one, other] in &source.opposites {
                all.opposites.extend([(one_word(one), one_word(other)), (one_word(other), one_word(one))]);
            }
            all.decisive.extend(source.decisive.iter().map(one_word));
            all.denials.extend(source.denials.iter().map(one_word));
            for (name, written) in &source.icons {
                let icon = all.icon_mut(name);
                let (worded, signs): (Vec<_>, Vec<_>) = written.looks.iter().partition(|it| !words::of(it).is_empty());
                icon.looks.extend(worded.into_iter().map(|term| words::of(term)));
                icon.signs.extend(signs.into_iter().cloned());
                icon.does.extend(written.does.iter().map(|term| words::of(term)));
            }
        }
        all
    }

    fn icon_mut(&mut self, name: &str) -> &mut Icon {
        let place = self.icons.iter().position(|icon| icon.name == name).unwrap_or(self.icons.len());
        if place == self.icons.len() {
            self.icons.push(Icon { name: name.to_owned(), ..Icon::default() });
        }
        &mut self.icons[place]
    }

    pub(crate) fn nouns(&self) -> Nouns<'_> {
        Nouns(&self.nouns)
    }

    pub(crate) fn icons(&self) -> &[Icon] {
        &self.icons
    }

    pub(crate) fn icon(&self, name: &str) -> Option<&Icon> {
        self.icons.iter().find(|icon| icon.name == name)
    }

    /// Whether a person who says one could as well have said the other.
    pub(crate) fn say_the_same(&self, a: &str, b: &str) -> bool {
        let meanings = |word: &str| self.meanings.get(word).or_else(|| self.meanings.get(word.strip_suffix('s')?));
        words::same(a, b) || meanings(a).is_some_and(|a| meanings(b).is_some_and(|b| a.iter().any(|it| b.contains(it))))
    }

    /// The share of `part` that `whole` has, in the same words or in others.
    pub(crate) fn share(&self, part: &[String], whole: &[String]) -> f64 {
        let is_there = |at: &usize| {
            let is_it = |other: &String| {
                words::is_in_compound(part, *at, other)
                    || words::share_a_stem(other, &part[*at])
                    || self.say_the_same(other, &part[*at])
            };
            whole.iter().any(is_it) || (0..whole.len()).any(|other| words::is_in_compound(whole, other, &part[*at]))
        };
        (0..part.len()).filter(is_there).count() as f64 / part.len().max(1) as f64
    }

    /// How much two texts have in common, from 0 to 1.
    pub(crate) fn likeness(&self, a: &[String], b: &[String]) -> f64 {
        self.share(a, b).midpoint(self.share(b, a))
    }
}

impl Icon {
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Vec<String>> {
        self.looks.iter().chain(&self.does)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_file_has_no_mistake() {
        assert_eq!(yaml::read::<Written>(include_str!("built_in.yaml"), Code::Config).errors, []);
        assert!(Vocabulary::built_in().say_the_same("remove", "delete"));
        assert!(!Vocabulary::built_in().say_the_same("next", "previous"));
    }
}
