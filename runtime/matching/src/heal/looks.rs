//! An element's traits, cut into words, and what rules one element out from being another.

use yam_driver::roles;
use yam_formats::bindings::{Trait, Traits};

use crate::features::is_generic;
use crate::features::traits::BETWEEN_TEXTS;
use crate::vocabulary::{Vocabulary, words};

/// A longer name is a text, whose words say little of what the element does.
const LONGEST_LABEL: usize = 6;

pub(super) struct Looks {
    traits: Traits,
    /// Its name, and then its caption.
    pub names: Vec<Vec<String>>,
    pub id: Vec<String>,
    pub data: Vec<String>,
    pub marks: Vec<String>,
    /// What its icon looks like and is used for.
    pub icon_terms: Vec<Vec<String>>,
    /// The words of its names, its ids and its marks together.
    pub all_words: Vec<String>,
    pub label: Vec<String>,
    /// Nearest first.
    pub sections: Vec<Vec<String>>,
    pub region: Vec<String>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// Elements of one family pass for each other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Password,
    File,
    Frame,
    Choice,
    Slider,
    Field,
    Radio,
    Switch,
    List,
    Pressed,
    Content,
}

impl Looks {
    pub(super) fn new(traits: Traits, vocabulary: &Vocabulary) -> Self {
        let get = |key| traits.get(&key).map_or("", String::as_str);
        let name = |key| words::of_name(get(key));
        let names: Vec<_> =
            [Trait::Name, Trait::Caption].into_iter().map(name).filter(|name| !name.is_empty()).collect();
        let telling = |text: &str| -> Vec<String> {
            words::of_identifier(text).into_iter().filter(|word| !is_generic(word)).collect()
        };
        let id = telling(if get(Trait::TestId).is_empty() { get(Trait::Id) } else { get(Trait::TestId) });
        let marks = words::of(get(Trait::Marks));
        let short_names = names.iter().filter(|name| name.len() <= 2 * LONGEST_LABEL).flatten().cloned();
        Self {
            all_words: short_names.chain(id.clone()).chain(marks.clone()).chain(telling(get(Trait::Field))).collect(),
            // Without the namespace of a command, as in `editor:cut-line`.
            data: telling(get(Trait::Data).rsplit(':').next().unwrap_or_default()),
            icon_terms: vocabulary.icon(get(Trait::Icon)).into_iter().flat_map(|icon| icon.terms().cloned()).collect(),
            label: name(Trait::Label),
            sections: get(Trait::Section)
                .split(BETWEEN_TEXTS)
                .map(words::of_name)
                .filter(|title| !title.is_empty())
                .collect(),
            region: words::of(get(Trait::Region)),
            before: name(Trait::Before),
            after: name(Trait::After),
            names,
            id,
            marks,
            traits,
        }
    }

    pub(super) fn get(&self, key: Trait) -> &str {
        self.traits.get(&key).map_or("", String::as_str)
    }

    /// `None` unless both have the trait.
    pub(super) fn has_the_same(&self, other: &Self, key: Trait) -> Option<bool> {
        let (own, others) = (self.get(key), other.get(key));
        (!own.is_empty() && !others.is_empty()).then_some(own == others)
    }

    pub(super) fn family(&self) -> Family {
        match (self.get(Trait::Role), self.get(Trait::Type)) {
            (_, "password") => Family::Password,
            (_, "file") => Family::File,
            (_, "iframe") => Family::Frame,
            ("combobox", _) | ("listbox", "text" | "input") => Family::Choice,
            ("slider", _) => Family::Slider,
            (role, _) if roles::is_field(role) => Family::Field,
            ("radio" | "menuitemradio", _) => Family::Radio,
            (role, _) if roles::is_checkable(role) => Family::Switch,
            ("listbox", _) => Family::List,
            (role, tag) if roles::is_control(role) || tag == "a" => Family::Pressed,
            _ => Family::Content,
        }
    }

    /// Whether a redesign could have made this out of the old one.
    pub(super) fn is_of_the_kind_of(&self, old: &Self) -> bool {
        use Family::*;
        let has_role = |role: &str| [old, self].iter().any(|looks| looks.get(Trait::Role) == role);
        match (old.family(), self.family()) {
            (Content, Pressed)
            | (Pressed, Content)
            | (Choice, Field | Pressed | List)
            | (Field | Pressed | List, Choice) => true,
            (Switch, Pressed) | (Pressed, Switch) => has_role("switch"),
            (old, new) => old == new,
        }
    }

    /// Whether it is in the row that the old one was known by, where both are in rows.
    pub(super) fn is_in_the_record_of(&self, old: &Self) -> Option<bool> {
        let (wanted, said) = (old.get(Trait::Record), self.get(Trait::Record));
        (!wanted.is_empty() && !said.is_empty())
            .then(|| said.split(BETWEEN_TEXTS).any(|text| text.to_lowercase() == wanted.to_lowercase()))
    }

    /// Whether what it says or shows is the opposite of what the old one did, far graver, aimed at something else, or
    /// unrelated.
    pub(super) fn contradicts(&self, old: &Self, phrase: &[String], vocabulary: &Vocabulary) -> bool {
        let icon = |looks: &Self| words::of(looks.get(Trait::Icon));
        if vocabulary.are_opposed(&old.all_words, &self.all_words)
            || vocabulary.are_opposed(&icon(old), &icon(self))
            || self.has_an_unrelated_label(old, vocabulary)
        {
            return true;
        }
        let Some(new) = self.names.iter().min_by_key(|name| name.len()).filter(|name| name.len() <= LONGEST_LABEL)
        else {
            return false;
        };
        let known = [old.all_words.as_slice(), phrase, &old.icon_terms.concat()].concat();
        let now = [self.all_words.as_slice(), &self.icon_terms.concat()].concat();
        let has_lost_meaning = |name: &Vec<String>| name.len() <= LONGEST_LABEL && vocabulary.adds_meaning(&now, name);
        let aims_elsewhere = |name: &Vec<String>| vocabulary.changes_object((name, &known), (new, &self.all_words));
        vocabulary.adds_meaning(&known, new)
            || old.names.first().is_some_and(|name| aims_elsewhere(name) || has_lost_meaning(name))
    }

    /// An id outlives a change of purpose, so it cannot vouch for a label that has nothing of the old one. An address can.
    fn has_an_unrelated_label(&self, old: &Self, vocabulary: &Vocabulary) -> bool {
        let has_words = |looks: &Self| looks.get(Trait::Name).chars().filter(|it| it.is_alphabetic()).count() > 1;
        let is_related = |was: &Vec<String>| self.names.iter().any(|name| vocabulary.likeness(was, name) > 0.0);
        let leads_to_the_same = self.has_the_same(old, Trait::Address) == Some(true);
        has_words(old) && has_words(self) && !old.names.iter().any(is_related) && !leads_to_the_same
    }
}
