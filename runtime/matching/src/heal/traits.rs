//! The few traits by which elements are compared, taken from a live page or from a fingerprint.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use yam_driver::{State, Tree};
use yam_formats::bindings::{Fingerprint, Trait, Traits};
use yam_formats::shortened;

use crate::features::{context, fingerprint, stable};
use crate::layout::records;
use crate::vocabulary::{label_change, words};

/// Short, since a binding is committed and must not carry a page's data.
const LONGEST_TEXT: usize = 40;
/// A live row is given as all its texts, so that one of them can be found whole.
pub(super) const BETWEEN_TEXTS: &str = "\n";
const MOST_TEXTS: usize = 24;
const MOST_WORDS: usize = 8;
/// A mark that more kinds of element than this have tells none of them apart.
const MOST_SHARING: usize = 3;

/// Takes the traits of a page's elements.
pub(super) struct Sketcher<'a> {
    pub tree: &'a Tree,
    /// For each word, how many different-looking elements are marked with it.
    sharing: HashMap<String, usize>,
    regions: Vec<OnceCell<Vec<String>>>,
}

fn mark_words(tree: &Tree, index: usize) -> Vec<String> {
    // What a link asks for is structure. The values that it gives may be data.
    let query = tree[index].attr("href").split_once('?').map_or("", |(_, query)| query);
    let asked = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0));
    // A bare `right` says where an icon goes, and `chevron-right` what it shows.
    let marks = context::marks(tree, index).filter(|mark| !label_change::has_an_opposite(mark));
    distinct(marks.chain(asked).flat_map(words::of_identifier))
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let is_telling = |word: &String| word.len() > 1 && !words::is_number(word) && !context::is_noise(word);
    all.filter(is_telling).filter(|word| seen.insert(word.clone())).collect()
}

impl<'a> Sketcher<'a> {
    /// `peers` are the elements that are to be told apart.
    pub(super) fn new(tree: &'a Tree, peers: &[usize]) -> Self {
        let (mut looks, mut sharing) = (HashSet::new(), HashMap::new());
        for at in peers.iter().copied() {
            let marks: Vec<&str> = context::marks(tree, at).collect();
            if looks.insert((marks, if tree[at].is_control() { tree[at].label() } else { "" })) {
                let data = format!("[{}]", tree[at].attr("marks"));
                mark_words(tree, at).into_iter().chain([data]).for_each(|word| *sharing.entry(word).or_default() += 1);
            }
        }
        Self { tree, sharing, regions: tree.nodes.iter().map(|_| OnceCell::new()).collect() }
    }

    /// What it is.
    pub(super) fn itself(&self, index: usize) -> Traits {
        let node = &self.tree[index];
        let mut traits = of_attributes(&node.tag, node.role_or_generic(), node.label(), |key| node.attr(key));
        traits.extend(self.cues(index));
        traits
    }

    /// What a fingerprint's older fields do not say of what it is.
    pub(super) fn cues(&self, index: usize) -> Traits {
        let tree = self.tree;
        let node = &tree[index];
        let wording = if node.is_pressable() { context::wording(tree, index) } else { String::new() };
        let name = match context::label_beside(tree, index) {
            Some(label) => label,
            None if !wording.is_empty() && words::of(&wording) != words::of_name(node.label()) => &wording,
            None => node.label(),
        };
        let spoken = Some(node.attr("aria-label")).filter(|label| !label.is_empty());
        let caption = context::hints(tree, index).chain(spoken).find(|hint| *hint != name).unwrap_or_default();
        let shared_by = |mark: &String| self.sharing.get(mark).copied().unwrap_or_default();
        let mut marks = mark_words(tree, index);
        marks.retain(|word| shared_by(word) <= MOST_SHARING || label_change::has_an_opposite(word));
        marks.truncate(MOST_WORDS);
        let data = Some(tree[context::host(tree, index).unwrap_or(index)].attr("marks"))
            .filter(|data| shared_by(&format!("[{data}]")) <= 1)
            .unwrap_or_default();
        let mut cues = without_blanks([
            (Trait::Caption, shortened(caption, 2 * LONGEST_TEXT)),
            (Trait::Marks, marks.join(" ")),
            (Trait::Data, data.to_owned()),
        ]);
        cues.extend((name != node.label()).then(|| (Trait::Name, shortened(name, 2 * LONGEST_TEXT))));
        let acts_as = if node.is(State::Editable) { "textbox" } else { "button" };
        cues.extend((node.role.is_empty() && node.is_control()).then(|| (Trait::Role, acts_as.to_owned())));
        cues
    }

    /// The parts of the page that it is in. For keeping, a row is known by the one text that tells it from the others.
    pub(super) fn setting(&self, index: usize, for_keeping: bool) -> Traits {
        let tree = self.tree;
        let own = |text: &&str| tree.texts(index).any(|at| tree[at].text == *text);
        let record = records::around(tree, index).map(|record| {
            if for_keeping {
                records::distinguishing_texts(tree, record)
                    .find(|text| !own(text) && text.len() <= LONGEST_TEXT)
                    .unwrap_or_default()
                    .to_owned()
            } else {
                let texts = tree.texts(record).map(|at| tree[at].text.as_str()).filter(|text| !own(text));
                texts.take(MOST_TEXTS).collect::<Vec<_>>().join(BETWEEN_TEXTS)
            }
        });
        let region =
            |at: usize| self.regions[at].get_or_init(|| distinct(context::region_words(&tree[at]).into_iter()));
        let near = tree.ancestors(index).take(5).flat_map(region).take(MOST_WORDS);
        let landmarks = tree.ancestors(index).filter(|at| !tree[*at].role.is_empty()).flat_map(|at| region(at).last());
        without_blanks([
            (Trait::Record, record.unwrap_or_default()),
            (Trait::Section, shortened(context::sections(tree, index).next().unwrap_or_default(), LONGEST_TEXT)),
            (Trait::Region, distinct(near.chain(landmarks).cloned()).join(" ")),
        ])
    }

    pub(super) fn whole(&self, index: usize, for_keeping: bool) -> Traits {
        let (node, around) = (&self.tree[index], fingerprint::neighbours(self.tree, index));
        let mut traits = self.itself(index);
        traits.extend(self.setting(index, for_keeping));
        traits.extend(of_place(&around.before, &around.after, node.rect));
        traits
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
    ])
}

pub(super) fn of_fingerprint(print: &Fingerprint) -> Traits {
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
pub(super) fn difference(other: Traits, own: &Traits) -> Traits {
    let lacking = own.keys().filter(|key| !other.contains_key(key)).map(|key| (*key, String::new()));
    let mut difference: Traits = lacking.collect();
    difference.extend(other.into_iter().filter(|(key, value)| own.get(key) != Some(value)));
    difference
}

pub(super) fn restored(difference: &Traits, own: &Traits) -> Traits {
    let mut whole = own.clone();
    whole.extend(difference.clone());
    without_blanks(whole)
}
