//! When it means something that nothing on the page fits a phrase. One that no recording has seen may only be worded
//! differently from the element that is there.

use yam_driver::Tree;
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Name, Reading};

use crate::kinds::Fit;
use crate::phrase::Phrase;

/// Why the element of a phrase that fits nothing may be on the page all the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// As with `the console errors`, nothing says what to look for.
    NoNameOrKind,
    /// This node could be it, as an alert that says "Card declined" could be `the error message`.
    OneOfItsKind(usize),
}

/// Quoted, or with a word that starts with a capital. A script that has no capitals always gives the words as they are.
fn is_exact(reading: &Reading) -> bool {
    let is_capitalised = |word: &str| word.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase());
    reading.containing.is_some()
        || reading
            .name
            .as_ref()
            .is_some_and(|name| matches!(name, Name::Quoted(_)) || name.text().split(' ').any(is_capitalised))
}

/// As in `the row for Ann`, where the place is all the name that the row has.
fn is_named_by_its_place(reading: &Reading) -> bool {
    let is_a_bare_container = reading.name.is_none() && reading.noun.is_some_and(Noun::is_container);
    is_a_bare_container && reading.places.iter().any(|place| is_exact(&place.reading))
}

/// `None` if the element counts as absent.
pub fn doubt(tree: &Tree, phrase: &Phrase) -> Option<Doubt> {
    let Some(reading) = phrase.likeliest() else { return Some(Doubt::NoNameOrKind) };
    if is_exact(reading) || is_named_by_its_place(reading) {
        return None;
    }
    let Some(noun) = reading.noun else { return Some(Doubt::NoNameOrKind) };
    // An error that is not marked as one is still a message.
    let noun = if noun == Noun::Error { Noun::Message } else { noun };
    let page = phrase.page(tree);
    let could_be_it = |index: &usize| {
        // Pages keep an empty region ready for their messages.
        let is_empty_message = noun == Noun::Message && page.texts_in(*index).is_empty();
        let is_of_kind = page.fit(*index, noun) > Fit::Loose
            || (noun == Noun::Message && page.fit(*index, Noun::Error) > Fit::Loose);
        tree[*index].is_visible() && is_of_kind && !is_empty_message
    };
    tree.elements().find(could_be_it).map(Doubt::OneOfItsKind)
}

/// Whether its element could be in a row that a long list has not drawn. A dialog or a toast is not.
pub fn may_be_in_a_list(phrase: &Phrase) -> bool {
    use Noun::*;
    let repeats = |noun| {
        matches!(noun, Row | Cell | Item | TreeItem | Option | Card | Link | Checkbox | Text | Label | Value | Badge)
    };
    phrase.is_placed() || phrase.likeliest().is_none_or(|reading| reading.noun.is_none_or(repeats))
}
