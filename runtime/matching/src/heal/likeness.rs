//! How alike two elements are. It is a pure function of their traits.

use yam_driver::roles;
use yam_formats::bindings::{Trait, Traits};

use super::traits::BETWEEN_TEXTS;
use crate::features::context;
use crate::vocabulary::{label_change, synonyms, words};

/// How far each kind of evidence goes, by itself, to show what an element is.
const BY_NAME: f64 = 0.86;
const BY_KEY: f64 = 0.8;
const BY_MARKS: f64 = 0.7;
/// The marks of something that has no name.
const BY_ICON: f64 = 0.82;
const BY_PHRASE: f64 = 0.5;
const BY_OBJECT: f64 = 0.85;
/// The share of a score that comes from where the element is, rather than what.
const SETTING: f64 = 0.32;

/// What an author gives an element to tell it from the others.
const KEYS: [Trait; 4] = [Trait::TestId, Trait::Id, Trait::Field, Trait::Address];

/// What the step says of the element.
#[derive(Default)]
pub(super) struct Said {
    /// The phrase's words for the element itself.
    pub naming: Vec<String>,
    /// Those for where it is.
    pub placing: Vec<String>,
    /// The step reads the element's text, which may therefore be anything.
    pub text_is_free: bool,
}

/// Traits, cut into words.
pub(super) struct Looks {
    traits: Traits,
    /// Its name and its caption.
    names: Vec<Vec<String>>,
    id: Vec<String>,
    data: Vec<String>,
    marks: Vec<String>,
    /// All of these together.
    vocabulary: Vec<String>,
}

impl From<Traits> for Looks {
    fn from(traits: Traits) -> Self {
        let get = |key| traits.get(&key).map_or("", String::as_str);
        let names: Vec<_> = [Trait::Name, Trait::Caption]
            .map(get)
            .into_iter()
            .map(words::of_name)
            .filter(|name| !name.is_empty())
            .collect();
        let telling = |text: &str| -> Vec<String> {
            words::of_identifier(text).into_iter().filter(|word| !context::is_noise(word)).collect()
        };
        let (id, marks) = (telling(get(Trait::TestId).max(get(Trait::Id))), words::of(get(Trait::Marks)));
        // Without the namespace of a command, as in `editor:cut-line`.
        let data = telling(get(Trait::Data).rsplit(':').next().unwrap_or_default());
        let short_names = names.iter().filter(|name| name.len() <= 12).flatten().cloned();
        let vocabulary = short_names.chain(id.clone()).chain(marks.clone()).chain(telling(get(Trait::Field))).collect();
        Self { traits, names, id, data, marks, vocabulary }
    }
}

impl Looks {
    pub(super) fn get(&self, key: Trait) -> &str {
        self.traits.get(&key).map_or("", String::as_str)
    }

    /// An id outlives a change of purpose, so it cannot vouch for a label that has nothing of the old one. An address can.
    fn has_an_unrelated_label(&self, old: &Self) -> bool {
        let has_words = |looks: &Self| looks.get(Trait::Name).chars().filter(|it| it.is_alphabetic()).count() > 1;
        let is_related = |was: &Vec<String>| {
            let is_like =
                |name: &Vec<String>| of_texts(was, name) > 0.0 || share(was, name, synonyms::mean_the_same) > 0.0;
            self.names.iter().any(is_like)
        };
        let leads_to_the_same = have_equal(old, self, Trait::Address);
        has_words(old) && has_words(self) && !old.names.iter().any(is_related) && !leads_to_the_same
    }

    /// Whether what it says or shows is the opposite of what the other did, far graver, aimed at something else, or
    /// unrelated.
    pub(super) fn contradicts(&self, old: &Self, phrase: &[String]) -> bool {
        if label_change::are_opposed(&old.vocabulary, &self.vocabulary) || self.has_an_unrelated_label(old) {
            return true;
        }
        let Some(new) = self.names.iter().min_by_key(|name| name.len()).filter(|name| name.len() <= 6) else {
            return false;
        };
        let known = [old.vocabulary.as_slice(), phrase].concat();
        let was_all_named = |name: &Vec<String>| label_change::adds_meaning(&self.vocabulary, name);
        let aims_elsewhere = |name: &Vec<String>| label_change::changes_object((name, &known), (new, &self.vocabulary));
        old.names.first().is_some_and(aims_elsewhere)
            || label_change::adds_meaning(&known, new)
            || old.names.first().filter(|name| name.len() <= 6).is_some_and(was_all_named)
    }
}

/// The share of `part` that `whole` has.
fn share(part: &[String], whole: &[String], is_same: fn(&str, &str) -> bool) -> f64 {
    let credit = |at: usize| {
        let has_the_word =
            |other: &String| words::is_in_compound(part, at, other) || words::share_a_stem(other, &part[at]);
        let has_a_piece_of_it = |other: usize| words::is_in_compound(whole, other, &part[at]);
        if whole.iter().any(has_the_word) || (0..whole.len()).any(has_a_piece_of_it) {
            1.0
        } else if whole.iter().any(|other| is_same(other, &part[at])) {
            0.85
        } else {
            0.0
        }
    };
    (0..part.len()).map(credit).sum::<f64>() / part.len().max(1) as f64
}

fn of_texts(a: &[String], b: &[String]) -> f64 {
    let (of_a, of_b) = (share(a, b, synonyms::say_the_same), share(b, a, synonyms::say_the_same));
    let (more, less) = (of_a.max(of_b), of_a.min(of_b));
    if a.concat() == b.concat() {
        1.0
    } else if more >= 0.85 {
        // One is the other with words added.
        more * (0.55 + 0.4 * less)
    } else {
        0.7 * more * less.sqrt()
    }
}

/// Whether a person would take one for the same kind of thing as the other.
fn of_kinds(old: &Looks, new: &Looks) -> f64 {
    let family = |looks: &Looks| match (looks.get(Trait::Role), looks.get(Trait::Type)) {
        (_, "password") => "password",
        (_, "file") => "file",
        (_, "iframe") => "frame",
        ("combobox", "select") => "choice",
        ("slider", _) => "slider",
        (role, _) if roles::is_field(role) => "field",
        ("radio" | "menuitemradio", _) => "radio",
        (role, _) if roles::is_checkable(role) => "switch",
        ("listbox", _) => "list",
        (role, tag) if roles::is_control(role) || tag == "a" => "press",
        _ => "content",
    };
    let same = |key| old.get(key) == new.get(key);
    match (family(old), family(new)) {
        _ if same(Trait::Role) && same(Trait::Type) => 1.0,
        ("content", "content") if !same(Trait::Role) => 0.9,
        (old, new) if old == new => 0.97,
        ("content", "press") | ("press", "content") => 0.92,
        ("choice", "field" | "press" | "list") | ("field" | "press" | "list", "choice") => 0.88,
        ("switch", "press") | ("press", "switch")
            if [old, new].iter().any(|looks| looks.get(Trait::Role) == "switch") =>
        {
            0.88
        }
        _ => 0.0,
    }
}

fn have_equal(old: &Looks, new: &Looks, key: Trait) -> bool {
    !old.get(key).is_empty() && old.get(key) == new.get(key)
}

fn of_keys(old: &Looks, new: &Looks) -> f64 {
    let equal = |key| have_equal(old, new, key);
    let ending = |looks: &'_ Looks| -> Vec<String> {
        let path = looks.get(Trait::Address).split(['/', '#']).filter(|part| !["", ".", ".."].contains(part));
        path.rev().map(str::to_owned).collect()
    };
    let (from, to) = (ending(old), ending(new));
    let same_ending = from.len().min(to.len()) > 0 && from.iter().zip(&to).all(|(a, b)| a == b);
    let alike = |a: &[String], b: &[String]| share(a, b, synonyms::say_the_same) * share(b, a, synonyms::say_the_same);
    let alike_ids = alike(&old.id, &new.id).max(alike(&old.data, &new.data));
    if equal(Trait::TestId) || equal(Trait::Id) {
        1.0
    } else if equal(Trait::Field) || equal(Trait::Address) {
        0.9_f64.max(0.95 * alike_ids)
    } else if same_ending || equal(Trait::Data) {
        0.8_f64.max(0.95 * alike_ids)
    } else {
        0.95 * alike_ids
    }
}

/// Whether the author has said that they are two different things.
fn has_other_keys(old: &Looks, new: &Looks) -> bool {
    let differs = |key| !old.get(key).is_empty() && !new.get(key).is_empty() && old.get(key) != new.get(key);
    KEYS.into_iter().any(differs)
}

/// Each from 0 to 1.
struct Similarity {
    kinds: f64,
    names: f64,
    keys: f64,
    marks: f64,
}

fn evidence(old: &Looks, new: &Looks) -> Similarity {
    let pairs = old.names.iter().enumerate().flat_map(|a| new.names.iter().enumerate().map(move |b| (a, b)));
    let names = pairs.map(|((i, a), (j, b))| of_texts(a, b) * [[1.0, 0.95], [0.92, 0.8]][i][j]).fold(0.0, f64::max);
    // An icon's marks do for a name, so each side's are looked for in all that the other is known by.
    let has_an_icon = old.names.is_empty() || new.names.is_empty();
    let found = |looks: &Looks, other: &Looks| {
        let telling = if looks.marks.is_empty() && has_an_icon { &looks.vocabulary } else { &looks.marks };
        share(telling, &other.vocabulary, synonyms::mean_the_same)
    };
    let (there, back) = (found(old, new), found(new, old));
    let (more, less) = (there.max(back), there.min(back));
    let marks = if less > 0.0 { 0.3 + 0.5 * more + 0.2 * less } else { 0.6 * more };
    Similarity { kinds: of_kinds(old, new), names, keys: of_keys(old, new), marks }
}

/// `the checkbox for results.csv` is any checkbox that has those words on it or right beside it.
fn is_for_the_same(old: &Looks, new: &Looks, said: &Said) -> bool {
    let near =
        |looks: &Looks| words::of(&[Trait::Name, Trait::Record, Trait::After].map(|key| looks.get(key)).join(" "));
    let role = old.get(Trait::Role);
    if !said.naming.is_empty() || !roles::is_input(role) || role != new.get(Trait::Role) {
        return false;
    }
    let (was, is) = (near(old), near(new));
    let mut object = said.placing.iter().filter(|word| was.contains(word)).peekable();
    object.peek().is_some() && object.all(|word| is.contains(word))
}

/// From 0 to 1: whether they are the same thing, wherever they are.
pub(super) fn of_identity(old: &Looks, new: &Looks, said: &Said) -> f64 {
    if of_kinds(old, new) == 0.0 {
        return 0.0;
    }
    let Similarity { kinds, names, keys, marks } = evidence(old, new);
    let has_an_icon = old.names.is_empty() || new.names.is_empty();
    let phrase = share(&said.naming, &new.vocabulary, synonyms::mean_the_same).powi(2);
    let is_for_the_same = is_for_the_same(old, new, said);
    let by_marks = if has_an_icon { BY_ICON } else { BY_MARKS };
    let doubts =
        [BY_NAME * names, BY_KEY * keys, by_marks * marks, BY_PHRASE * phrase, BY_OBJECT * f64::from(is_for_the_same)];
    let are_named_apart = !said.text_is_free && !is_for_the_same && !has_an_icon && names < 0.3;
    let against = [
        (are_named_apart, 0.88),
        (keys < 0.5 && has_other_keys(old, new), 0.92),
        (of_stated_place(old, new, said) == Some(0.0), 0.93),
    ];
    let against: f64 = against.into_iter().filter(|(holds, _)| *holds).map(|(_, factor)| factor).product();
    kinds * against * (1.0 - doubts.into_iter().map(|evidence| 1.0 - evidence).product::<f64>())
}

/// How much more the new one is like `old` than like `rival`. Where [`of`] is content with one strong sign, here every
/// small difference counts, except a loose likeness in something that only one of the two had.
pub(super) fn lead(old: &Looks, rival: &Looks, new: &Looks) -> f64 {
    if have_equal(rival, new, Trait::Name)
        && rival.names.first() != old.names.first()
        && !KEYS.iter().any(|key| have_equal(old, new, *key) && !have_equal(rival, new, *key))
    {
        return -1.0;
    }
    let both = |has: fn(&Looks) -> bool| has(old) && has(rival);
    let (have_keys, have_marks) =
        (both(|looks| !looks.id.is_empty() || !looks.data.is_empty()), both(|looks| !looks.marks.is_empty()));
    let in_detail = |recorded: &Looks| {
        let Similarity { kinds, names, keys, marks } = evidence(recorded, new);
        let names = if recorded.names.is_empty() && new.names.is_empty() { 1.0 } else { names };
        let keys = if have_keys || KEYS.iter().any(|key| have_equal(recorded, new, *key)) { keys } else { 0.0 };
        let marks = if have_marks || have_equal(recorded, new, Trait::Marks) { marks } else { 0.0 };
        let role = f64::from(have_equal(recorded, new, Trait::Role));
        kinds
            * (0.05 * role
                + 0.27 * names
                + 0.2 * keys
                + 0.12 * marks
                + 0.36 * of_setting(recorded, new, &Said::default()))
    };
    in_detail(old) - in_detail(rival)
}

/// Whether the new one is in the row that the old one was known by, where both are in rows.
pub(super) fn is_in_its_record(old: &Looks, new: &Looks) -> Option<bool> {
    let (wanted, said) = (old.get(Trait::Record), new.get(Trait::Record));
    (!wanted.is_empty() && !said.is_empty()).then(|| said.split(BETWEEN_TEXTS).any(|text| text == wanted))
}

/// How many of the phrase's words that were true of the old one's place are true of the new one's.
fn of_stated_place(old: &Looks, new: &Looks, said: &Said) -> Option<f64> {
    if said.placing.is_empty() && said.naming.len() < 2 {
        return None;
    }
    let setting =
        |looks: &Looks| words::of(&[Trait::Record, Trait::Section, Trait::Region].map(|key| looks.get(key)).join(" "));
    let was = setting(old);
    let is_of_place = |word: &&String| words::has(&was, word) && !words::has(&old.vocabulary, word);
    let stated: Vec<String> = said.placing.iter().chain(&said.naming).filter(is_of_place).cloned().collect();
    (!stated.is_empty())
        .then(|| share(&stated, &[setting(new), new.vocabulary.clone()].concat(), synonyms::say_the_same))
}

/// From 0 to 1: whether they are in the same place. What only one of them has counts neither way.
fn of_setting(old: &Looks, new: &Looks, said: &Said) -> f64 {
    let by = |key, compare: fn(&str, &str) -> f64| match (old.get(key), new.get(key)) {
        ("", "") => None,
        ("", _) | (_, "") => Some(0.35),
        (a, b) => Some(if a == b { 1.0 } else { compare(a, b) }),
    };
    let as_text = |a: &str, b: &str| of_texts(&words::of_name(a), &words::of_name(b)).min(0.95);
    let as_words = |a: &str, b: &str| words::overlap(&words::of(a), &words::of(b)).sqrt();
    let as_points = |a: &str, b: &str| {
        let numbers = |text: &str| text.split(' ').map(|number| number.parse().unwrap_or(0.0)).collect::<Vec<f64>>();
        let distance: f64 = numbers(a).into_iter().zip(numbers(b)).map(|(a, b)| (a - b).powi(2)).sum();
        1.0 / (1.0 + distance.sqrt() / 250.0)
    };
    let parts = [
        (4.0, of_stated_place(old, new, said)),
        (4.0, is_in_its_record(old, new).map(f64::from)),
        (3.0, by(Trait::Section, as_text)),
        (2.0, by(Trait::Region, as_words)),
        (1.0, by(Trait::Before, as_text)),
        (1.0, by(Trait::After, as_text)),
        (1.5, by(Trait::At, as_points)),
    ];
    let known = || parts.iter().filter_map(|(weight, likeness)| Some((*weight, (*likeness)?)));
    known().map(|(weight, likeness)| weight * likeness).sum::<f64>()
        / known().map(|(weight, _)| weight).sum::<f64>().max(1.0)
}

/// A place alone makes nothing alike.
pub(super) fn of(old: &Looks, new: &Looks, said: &Said) -> f64 {
    let identity = of_identity(old, new, said);
    (1.0 - SETTING) * identity + SETTING * of_setting(old, new, said) * (2.0 * identity).min(1.0)
}
