//! The word that says what kind of thing a phrase names, as `button` does in `the Edit button in the first row`.

use yam_formats::plan::noun::Noun;
use yam_formats::plan::phrase::is_article;

use super::nouns::built_in_kind;
use crate::token::{Kind, Words};

/// In lower case, each of these ends the part of a phrase that names the element itself.
const JOINTS: &str = "in inside within of on for under below above beside next near at containing with labelled labeled \
    named called titled saying that from";
/// What people check besides elements.
const OTHER_THINGS: &str = "response responses request requests cookie cookies clipboard console storage localstorage \
    sessionstorage download downloads network api endpoint server database url page browser i we";
/// Parts of those, as in `the response body`.
const THEIR_PARTS: &str =
    "body status code header headers payload json text value content contents time log logs errors";

/// The words before the first joint that comes after a noun, or else before the first joint.
fn own_words(phrase: Words) -> Words {
    let is_joint = |at: &usize| phrase.text(*at).starts_with(char::is_lowercase) && phrase.is(*at, JOINTS);
    let mut joints = (2..phrase.len()).filter(is_joint);
    let first = joints.clone().next();
    let after_a_noun = joints.find(|at| last_noun(phrase.slice(..*at)).is_some());
    let whole = last_noun(phrase).map(|_| phrase.len()).filter(|_| first.is_none_or(|at| !phrase.is(at + 1, "the")));
    phrase.slice(..after_a_noun.or(whole).or(first).unwrap_or(phrase.len()))
}

fn last_noun(words: Words) -> Option<Noun> {
    // A name may follow its noun, as in `the card "Invoice"`.
    let last = words.len().checked_sub(1 + usize::from(words.is_value(words.len().wrapping_sub(1))))?;
    if words.kind(last) != Some(Kind::Word) {
        return None;
    }
    let of_two = last.checked_sub(1).and_then(|before| built_in_kind(&words.slice(before..=last).clean()));
    of_two.or_else(|| built_in_kind(words.text(last)))
}

pub(crate) fn head_noun(phrase: Words) -> Option<Noun> {
    last_noun(own_words(phrase))
}

/// Whether the phrase names an element of the kinds that a form's `noun` fact asks for.
pub(crate) fn is_of_kinds(phrase: Words, kinds: &str) -> bool {
    use Noun::*;
    let own = own_words(phrase);
    let noun = last_noun(own);
    let has_a_name =
        (0..own.len()).any(|at| own.is_value(at) || (at > 0 && own.text(at).starts_with(char::is_uppercase)));
    let is_only_a_name = has_a_name || (own.text(0).starts_with(char::is_uppercase) && own.text(0).len() > 2);
    match kinds {
        "any" => noun.is_some() || (has_a_name && (is_article(own.text(0)) || own.len() == 1)),
        "plain" => noun.is_some_and(|noun| noun != Text && !noun.is_value()),
        "closable" => matches!(noun, Some(Dialog | Drawer | Message)),
        "told" => is_article(own.text(0)) && !own.is(1, "number count") && !is_about_no_element(phrase),
        "choice" => matches!(noun, Some(Select | Slider | Options | Menu)),
        "tickable" => matches!(noun, Some(Checkbox | Switch | Radio)),
        "field" => {
            matches!(noun, Some(Field | TextArea))
                || (noun == Some(Box) && own.is(own.len().wrapping_sub(2), "search comment message"))
        }
        "section" => noun == Some(Section) || own.is(own.len().wrapping_sub(1), "accordion"),
        // `Hit the back button` may mean the browser's.
        "pressable" if own.len() == 3 && matches!(own.text(1), "back" | "forward" | "refresh" | "reload") => false,
        "pressable" => {
            matches!(noun, Some(Button | Link | Icon | Tab | Option | MenuItem | TreeItem | Item | Row | Card))
                || (noun.is_none() && is_only_a_name)
        }
        "opener" => {
            matches!(noun, Some(Menu | Select | Link | Card))
                || own.is(own.len().wrapping_sub(1), "picker")
                || (noun == Some(Tab) && has_a_name)
        }
        "namedTab" => noun == Some(Tab) && has_a_name,
        _ => false,
    }
}

/// Whether the phrase is about a file, a request, a cookie or the like. `the cookie banner` is an element.
pub(crate) fn is_about_no_element(phrase: Words) -> bool {
    let is_lower = |at: usize, among| {
        phrase.is(at, among)
            && !phrase.text(at).starts_with(|sign: char| {
                at > 0 && sign.is_uppercase() && !phrase.text(at).ends_with(char::is_uppercase)
            })
    };
    if (1..phrase.len()).any(|at| phrase.is(at - 1, "downloaded exported") && phrase.is(at, "file csv pdf json report"))
    {
        return head_noun(phrase).is_none_or(|noun| matches!(noun, Noun::Row | Noun::Text));
    }
    if (1..phrase.len())
        .any(|at| phrase.is(at - 1, "from") && phrase.is_value(at) && phrase.inside(at).starts_with('/'))
    {
        return true;
    }
    let own = own_words(phrase);
    let is_an_address = |at: usize| !own.is_value(at) && own.text(at).len() > 1 && own.text(at).starts_with('/');
    if (0..own.len()).any(is_an_address) && last_noun(own).is_none() {
        return true;
    }
    let named = (0..own.len()).rev().find(|at| !own.is(*at, THEIR_PARTS) && !own.is_value(*at));
    let is_placed = (own.len()..phrase.len()).any(|at| phrase.is(at, "in inside within under below above beside next"));
    named.is_some_and(|at| is_lower(at, OTHER_THINGS) && (at + 1 == own.len() || !own.is(at, "page url"))) && !is_placed
}
