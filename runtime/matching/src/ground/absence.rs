//! When it means something that nothing on the page fits a phrase. One that no recording has seen may only be worded
//! differently from the element that is there.

use yam_driver::Tree;

use super::kinds::{Fit, Kind};
use super::phrase::Phrase;
use super::readings::Description;

/// Why the element of a phrase that fits nothing may be on the page all the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// As with `the console errors`, nothing says what to look for.
    NoNameOrKind,
    /// This node could be it, as an alert that says "Card declined" could be `the error message`.
    OneOfItsKind(usize),
}

/// Quoted, or starting with a capital. A script that has no capitals always gives the words as they are.
fn is_exact(reading: &Description) -> bool {
    let is_capitalised = |word: &str| word.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase());
    reading.quoted.is_some() || reading.containing.is_some() || reading.written.split(' ').any(is_capitalised)
}

/// As in `the row for Ann`, where the place is all the name that the row has.
fn is_named_by_its_place(reading: &Description) -> bool {
    let is_a_bare_container = !reading.is_named() && reading.kind.is_some_and(Kind::is_container);
    is_a_bare_container && reading.place.as_ref().is_some_and(|(_, place)| is_exact(place))
}

/// The readings that give a kind, or else all of them. Without its kind, `the error in the Billing form` is one long
/// name with a capital in it.
fn best_readings(phrase: &Phrase) -> Vec<Description> {
    let (with_kind, without): (Vec<_>, Vec<_>) = phrase.readings().into_iter().partition(|it| it.kind.is_some());
    let mut readings = if with_kind.is_empty() { without } else { with_kind };
    if readings.iter().any(|reading| reading.place.is_some()) {
        readings.retain(|reading| reading.place.is_some());
    }
    readings
}

/// `None` if the element counts as absent.
pub fn doubt(tree: &Tree, phrase: &Phrase) -> Option<Doubt> {
    let readings = best_readings(phrase);
    if readings.iter().any(|reading| is_exact(reading) || is_named_by_its_place(reading)) {
        return None;
    }
    let kinds: Vec<&Kind> = readings.iter().filter_map(|reading| reading.kind).collect();
    if kinds.is_empty() {
        return Some(Doubt::NoNameOrKind);
    }
    let could_be_it = |index: &usize| {
        let node = &tree[*index];
        // Pages keep an empty region ready for their messages.
        let is_of_kind =
            |kind: &&Kind| kind.fit(node) == Fit::Exact && !(kind.is_text() && tree.whole_text(*index).is_empty());
        node.is_visible() && kinds.iter().any(is_of_kind)
    };
    tree.elements().find(could_be_it).map(Doubt::OneOfItsKind)
}

/// Whether its element could be in a row that a long list has not drawn. A dialog or a toast is not.
pub fn may_be_in_a_list(phrase: &Phrase) -> bool {
    phrase.is_placed() || best_readings(phrase).iter().any(|reading| reading.kind.is_none_or(Kind::repeats))
}
