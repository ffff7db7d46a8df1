//! When it means something that nothing on the page fits a phrase. One that no recording has seen may only be worded
//! differently from the element that is there.

use yam_driver::{Tree, roles};
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Name, Reading};

use super::found::Match;
use super::purpose::Use;
use super::search::Search;
use crate::Vocabulary;
use crate::features::Page;
use crate::kinds::{Fit, is_called};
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

/// A text that says a control's name, where no markup says what it is. Pages build tabs and options from bare blocks.
fn unmarked_namesake(tree: &Tree, phrase: &Phrase, reading: &Reading) -> Option<usize> {
    use Noun::*;
    if !matches!(reading.noun?, Button | Tab | Option | MenuItem | TreeItem | Checkbox | Radio | Switch) {
        return None;
    }
    let page = phrase.page(tree);
    let as_text = Reading { noun: Some(Text), noun_words: String::new(), ..reading.clone() };
    let says_what_it_is = |at: usize| {
        let is_content = matches!(tree[at].role.as_str(), "row" | "heading" | "paragraph" | "term" | "definition");
        is_content || roles::is_control(&tree[at].role) || tree[at].tag == "label"
    };
    let is_unmarked = |at: usize| {
        let text = page.texts_in(at).first();
        text.is_some_and(|text| !page.is_title(*text) && !page.outward(*text).any(says_what_it_is))
    };
    let namesakes = Search::new(&page).described(&as_text, Use::Look).into_iter().filter(|it| it.how == Match::Exact);
    namesakes.map(|found| found.node).find(|at| tree[*at].is_visible() && is_unmarked(*at))
}

/// An element that is drawn as one of a kind, where the markup has none. Counting by markup would then miss them all.
pub fn unmarked_member(tree: &Tree, noun: Noun) -> Option<usize> {
    use Noun::*;
    let marked_lists = ["table", "grid", "treegrid", "list", "listbox"];
    let has_a_marked_list = || tree.nodes.first().is_some_and(|root| marked_lists.contains(&root.role.as_str()));
    if !matches!(noun, Row | Cell | Item | Tab | Button | Checkbox) || has_a_marked_list() {
        return None;
    }
    let page = Page::new(tree, Vocabulary::built_in());
    let is_drawn_so = |at: usize| match noun {
        // Much else repeats in lines, so a row needs headings over it, or a class that says so.
        Row => page.row_around(at) == Some(at) || is_called(&tree[at], "row") && tree[at].is_pressable(),
        Item => is_called(&tree[at], "item"),
        _ => true,
    };
    tree.elements().skip(1).find(|at| page.fit(*at, noun) == Fit::Drawn && tree[*at].is_visible() && is_drawn_so(*at))
}

/// `None` if the element counts as absent.
pub fn doubt(tree: &Tree, phrase: &Phrase) -> Option<Doubt> {
    let Some(reading) = phrase.likeliest() else { return Some(Doubt::NoNameOrKind) };
    if is_exact(reading) || is_named_by_its_place(reading) {
        return unmarked_namesake(tree, phrase, reading).map(Doubt::OneOfItsKind);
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
