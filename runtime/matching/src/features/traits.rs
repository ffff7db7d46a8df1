//! The traits by which elements are compared, taken from a live page or from a fingerprint.

use std::collections::{HashMap, HashSet};

use yam_driver::{State, Tree};
use yam_formats::bindings::{Fingerprint, Trait, Traits};
use yam_formats::shortened;

use super::marks::{self, is_generic, region_words};
use super::names::host;
use super::page::Page;
use super::{fingerprint, stable};
use crate::layout::records;
use crate::vocabulary::words;

/// Short, since a binding is committed and must not carry a page's data.
const LONGEST_TEXT: usize = 40;
/// A live row is given as all its texts, and a live element has the titles of several sections.
pub(crate) const BETWEEN_TEXTS: &str = "\n";
const MOST_TEXTS: usize = 24;
const MOST_SECTIONS: usize = 3;
const MOST_WORDS: usize = 8;
/// A mark that more kinds of element than this have tells none of them apart.
const MOST_SHARING: usize = 3;

/// Its classes and data attributes, and those of the icons inside it.
fn marks_on(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let is_icon = |at: &usize| !tree[*at].text.contains(char::is_alphanumeric);
    let inside = tree.below(index).take(if tree[index].is_control() { 6 } else { 0 }).filter(is_icon);
    host(tree, index).into_iter().chain([index]).chain(inside).flat_map(|at| marks::marks(&tree[at]))
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let is_telling = |word: &String| word.len() > 1 && !words::is_number(word) && !is_generic(word);
    all.filter(is_telling).filter(|word| seen.insert(word.clone())).collect()
}

impl Page<'_> {
    /// What it is, wherever it stands.
    pub(crate) fn own_traits(&self, index: usize) -> Traits {
        let node = &self.tree[index];
        let mut traits = of_attributes(&node.tag, node.role_or_generic(), node.label(), |key| node.attr(key));
        traits.extend(self.traits_beyond_attributes(index));
        traits
    }

    /// What it is, and where. For keeping, its row is given by the one text that tells it from the others.
    pub(crate) fn all_traits(&self, index: usize, for_keeping: bool) -> Traits {
        let around = fingerprint::neighbours(self.tree, index);
        let mut traits = self.own_traits(index);
        traits.extend(self.setting(index, for_keeping));
        traits.extend(of_place(&around.before, &around.after, self.tree[index].rect));
        traits
    }

    /// Those that the other fields of a fingerprint do not give.
    pub(crate) fn traits_to_keep(&self, index: usize) -> Traits {
        let mut traits = self.traits_beyond_attributes(index);
        traits.extend(self.setting(index, true));
        traits
    }

    fn traits_beyond_attributes(&self, index: usize) -> Traits {
        let (node, known) = (&self.tree[index], self.known(index));
        let label = self.labels(index).first();
        let is_unnamed_input = self.is_input(index) && (node.name.is_empty() || node.name == node.attr("placeholder"));
        let name = match label {
            Some(label) if is_unnamed_input && !label.is_column => &label.text,
            _ if known.shows_words() && words::of(&known.wording) != words::of_name(node.label()) => &known.wording,
            _ => node.label(),
        };
        // The name of `<button><img alt="settings">Save</button>` adds nothing to its words but its icon's name.
        let is_made_of_its_parts =
            |name: &str| known.shows_words() && name == node.name && node.attr("aria-label").is_empty();
        let other_names = known.names.iter().map(|(name, _)| name.as_str());
        let caption = other_names
            .filter(|other| *other != node.text && !is_made_of_its_parts(other))
            .find(|other| *other != name)
            .unwrap_or_default();
        let is_known_by_icon = !known.shows_words() && self.texts_in(index).len() <= 1;
        let icon = if is_known_by_icon { known.icons.first().map(|icon| icon.name.clone()) } else { None };
        let shape = if is_known_by_icon { known.shape } else { None };
        let label = label.map(|label| label.text.as_str()).filter(|label| *label != name);
        let mut traits = without_blanks([
            (Trait::Caption, shortened(caption, 2 * LONGEST_TEXT)),
            (Trait::Label, shortened(label.unwrap_or_default(), LONGEST_TEXT)),
            (Trait::Icon, icon.unwrap_or_default()),
            (Trait::Shape, shape.unwrap_or_default().to_owned()),
            (Trait::Marks, self.rare_marks(index).join(" ")),
            (Trait::Data, self.unique_data(index).to_owned()),
        ]);
        if name != node.label() {
            traits.insert(Trait::Name, shortened(name, 2 * LONGEST_TEXT));
        }
        if node.role.is_empty() && node.is_control() {
            traits.insert(Trait::Role, if node.is(State::Editable) { "textbox" } else { "button" }.to_owned());
        }
        traits
    }

    fn mark_words(&self, index: usize) -> Vec<String> {
        // What a link asks for is structure. The values that it gives may be data.
        let query = self.tree[index].attr("href").split_once('?').map_or("", |(_, query)| query);
        let asked = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0));
        // A bare `right` says where an icon goes, and `chevron-right` what it shows.
        let marks = marks_on(self.tree, index).filter(|mark| !self.vocabulary.has_an_opposite(mark));
        distinct(marks.chain(asked).flat_map(words::of_identifier))
    }

    /// How many different-looking elements are marked with the word.
    fn shared_by(&self, word: &str) -> usize {
        let count = || {
            let tree = self.tree;
            let mut looks = HashSet::new();
            let mut sharing = HashMap::new();
            for at in tree.elements().filter(|at| self.control_around(*at).is_none_or(|control| control == *at)) {
                let marks: Vec<&str> = marks_on(tree, at).collect();
                let is_marked = !marks.is_empty() || tree[at].attr("href").contains('?');
                if is_marked && looks.insert((marks, if tree[at].is_control() { tree[at].label() } else { "" })) {
                    for word in self.mark_words(at).into_iter().chain([format!("[{}]", tree[at].attr("marks"))]) {
                        *sharing.entry(word).or_default() += 1;
                    }
                }
            }
            sharing
        };
        self.sharing.get_or_init(count).get(word).copied().unwrap_or_default()
    }

    fn rare_marks(&self, index: usize) -> Vec<String> {
        let mut marks = self.mark_words(index);
        marks.retain(|word| self.shared_by(word) <= MOST_SHARING || self.vocabulary.has_an_opposite(word));
        marks.truncate(MOST_WORDS);
        marks
    }

    fn unique_data(&self, index: usize) -> &str {
        let data = self.tree[host(self.tree, index).unwrap_or(index)].attr("marks");
        if !data.is_empty() && self.shared_by(&format!("[{data}]")) <= 1 { data } else { "" }
    }

    /// The parts of the page that it is in.
    fn setting(&self, index: usize, for_keeping: bool) -> Traits {
        let tree = self.tree;
        let is_own = |text: &&str| tree.texts(index).any(|at| tree[at].text == *text);
        let has_other_texts = |record: &usize| {
            // The columns of a page are alike too, and so are the fields of a form and the values of a list, each with only its label.
            let others = self.texts_in(*record).len() - self.texts_in(index).len();
            let is_a_field = others <= self.labels(index).iter().filter(|label| !label.is_column).count();
            others > 0 && (records::is_record(&tree[*record]) || (others <= MOST_TEXTS && !is_a_field))
        };
        let record = self.records_around(index).find(has_other_texts).map(|record| {
            if for_keeping {
                let mut texts = records::distinguishing_texts(tree, record);
                texts.find(|text| !is_own(text) && text.len() <= LONGEST_TEXT).unwrap_or_default().to_owned()
            } else {
                let texts = tree.texts(record).map(|at| tree[at].text.as_str()).filter(|text| !is_own(text));
                texts.take(MOST_TEXTS).collect::<Vec<_>>().join(BETWEEN_TEXTS)
            }
        });
        let region = |at: usize| self.regions[at].get_or_init(|| distinct(region_words(&tree[at]).into_iter()));
        let near = tree.ancestors(index).take(5).flat_map(region).take(MOST_WORDS);
        let landmarks = tree.ancestors(index).filter(|at| !tree[*at].role.is_empty()).flat_map(|at| region(at).last());
        without_blanks([
            (Trait::Record, record.unwrap_or_default()),
            (
                Trait::Section,
                self.sections(index)
                    .take(if for_keeping { 1 } else { MOST_SECTIONS })
                    .collect::<Vec<_>>()
                    .join(BETWEEN_TEXTS),
            ),
            (Trait::Region, distinct(near.chain(landmarks).cloned()).join(" ")),
        ])
    }

    /// The titles that it stands under, nearest first, as a fingerprint keeps them.
    pub(crate) fn sections(&self, index: usize) -> impl Iterator<Item = String> {
        self.titles_over(index).into_iter().map(|title| shortened(self.title_text(title), LONGEST_TEXT))
    }
}

fn without_blanks(traits: impl IntoIterator<Item = (Trait, String)>) -> Traits {
    traits.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

fn of_attributes<'a>(tag: &str, role: &str, name: &str, attr: impl Fn(&str) -> &'a str) -> Traits {
    let written = |key: &str| Some(attr(key)).filter(|value| !value.is_empty() && !stable::is_generated(value));
    let test_id = ["data-testid", "data-test-id", "data-test", "data-qa"].into_iter().find_map(written);
    let address = attr("href").split('?').next().filter(|path| path.len() > 1 && !path.starts_with("javascript:"));
    let text = |value: Option<&str>| shortened(value.unwrap_or_default(), 2 * LONGEST_TEXT);
    without_blanks([
        (Trait::Role, role.to_owned()),
        (Trait::Type, if tag == "input" && !attr("type").is_empty() { attr("type") } else { tag }.to_owned()),
        (Trait::Name, text(Some(name))),
        (Trait::TestId, text(test_id)),
        (Trait::Id, text(written("id"))),
        (Trait::Field, text(written("name"))),
        (Trait::Address, text(address)),
    ])
}

fn of_place(before: &[String], after: &[String], rect: [f64; 4]) -> Traits {
    let nearest = |text: Option<&String>| text.cloned().unwrap_or_default();
    without_blanks([
        (Trait::Before, nearest(before.last())),
        (Trait::After, nearest(after.first())),
        (Trait::At, format!("{:.0} {:.0}", rect[0], rect[1])),
        (Trait::Size, format!("{:.0} {:.0}", rect[2], rect[3])),
    ])
}

pub(crate) fn of_fingerprint(print: &Fingerprint) -> Traits {
    let attr = |key: &str| print.attrs.get(key).map_or("", String::as_str);
    let (role, name) = (print.role.as_deref().unwrap_or(role_of(print)), print.name.as_ref().unwrap_or(&print.text));
    let mut traits = of_attributes(&print.tag, role, name, attr);
    let hint = ["aria-label", "placeholder", "title", "alt"]
        .map(attr)
        .into_iter()
        .find(|hint| !hint.is_empty() && hint != name);
    traits.extend(hint.map(|hint| (Trait::Caption, hint.to_owned())));
    traits.extend(of_place(&print.neighbours.before, &print.neighbours.after, print.rect));
    traits.extend(print.traits.clone());
    traits
}

/// For a fingerprint that gives only a tag.
fn role_of(print: &Fingerprint) -> &str {
    match (print.tag.as_str(), print.attrs.get("type").map_or("", String::as_str)) {
        ("a", _) => "link",
        ("button", _) | ("input", "submit" | "button" | "reset" | "image" | "file") => "button",
        ("input", kind @ ("checkbox" | "radio")) => kind,
        ("input" | "textarea", _) => "textbox",
        ("select", _) => "combobox",
        _ => "generic",
    }
}

/// Only what differs from `own`, with an empty text for what it lacks.
pub(crate) fn difference(other: Traits, own: &Traits) -> Traits {
    let lacking = own.keys().filter(|key| !other.contains_key(key)).map(|key| (*key, String::new()));
    let mut difference: Traits = lacking.collect();
    difference.extend(other.into_iter().filter(|(key, value)| own.get(key) != Some(value)));
    difference
}

pub(crate) fn restored(difference: &Traits, own: &Traits) -> Traits {
    let mut whole = own.clone();
    whole.extend(difference.clone());
    without_blanks(whole)
}
