//! Target phrases are free text, so the grammar alone would take `the Save button twice` for a name. This module
//! refuses a phrase that has swallowed part of another sentence.

use std::ops::Range;

use yam_formats::plan::phrase::is_article;
use yam_formats::plan::step::Action;

use super::nouns::is_element_noun;
use crate::token::{Kind, NUMBER_WORDS, Words};

/// In lower case, none of these starts a name.
const PARTICLES: &str = "on off out up down over at in into onto to from for with that if whether it them everything \
    whatever until and away twice once again through around inside outside";
const MANNERS: &str = "twice thrice again once please now too instead away off on up down over out it times again \
    quickly slowly immediately firmly gently completely fully";
const CONDITIONS: &str = "if when unless until while so because but";
const CLAIM_VERBS: &str = "is are was isn't has have says reads shows contains equals exists appears displays matches";
const PAGE_PARTS: &str = "the very top bottom end start beginning of page screen document window";

/// The token at which `range` stops being the name of an element, if it does.
pub(crate) fn stray_word(sentence: Words, range: Range<usize>, action: Action) -> Option<usize> {
    let words = sentence.slice(range.clone());
    let is_subject = action == Action::Expect && !sentence.is(range.start.wrapping_sub(1), "in of on");
    let stray =
        stray_start(words, action, is_subject).or_else(|| (1..words.len()).find(|at| is_stray(words, *at, action)));
    stray.map(|index| range.start + index)
}

fn is_lower(words: Words, index: usize, among: &str) -> bool {
    words.text(index).starts_with(char::is_lowercase) && words.is(index, among)
}

fn stray_start(words: Words, action: Action, is_subject: bool) -> Option<usize> {
    let all_among = |among: &str| (0..words.len()).all(|index| words.is(index, among));
    let has_article = is_article(words.text(0));
    let refused = match action {
        _ if words.len() == 1 && has_article => true,
        _ if !has_article && is_lower(words, 0, PARTICLES) && !is_element_noun(words.text(1)) => true,
        _ if words.is(1, "browser browser's") && words.is(2, "back forward refresh reload") => true,
        _ if is_subject && !has_article => {
            (words.len() > 1 && is_lower(words, 0, NUMBER_WORDS))
                || words.is(0, "every each all no none there given when then")
                || words.is(1, "the that i a an")
        }
        Action::Expect | Action::WaitFor | Action::Clear => {
            let names_a_property = is_lower(words, 1, "text value contents content") && words.is(2, "of in from");
            (names_a_property && words.is(3, "the")) || (words.is(1, "address") && words.is(2, "bar"))
        }
        Action::DragTo => words.len() == 1 && words.kind(0) == Some(Kind::Number),
        Action::ScrollIntoView => all_among(PAGE_PARTS) && words.len() > 2,
        Action::Release => all_among("the mouse left pointer button") && words.is(1, "mouse left"),
        _ => false,
    };
    refused.then_some(0)
}

fn is_stray(words: Words, at: usize, action: Action) -> bool {
    if words.kind(at) != Some(Kind::Word) || is_article(words.text(at)) {
        return words.kind(at) == Some(Kind::Unclosed);
    }
    let last = words.len() - 1;
    let after_noun = || at > 1 && is_element_noun(words.text(at - 1));
    let starts_phrase = |index: usize| is_lower(words, index, "the") || words.is_value(index);
    match words.text(at) {
        "should" | "must" => at > 1 && words.is(at + 1, "be not say read contain have match start end"),
        "and" | "or" | "then" | "," if starts_phrase(at + 1) || words.is(at + 1, "then") => true,
        "and" | "then" | "," => {
            after_noun() && !is_element_noun(words.text(last)) || starts_phrase(at + 2) && after_noun()
        }
        "if" | "when" | "unless" if words.is(at + 1, "it it's there") || words.is_value(at - 1) => true,
        "from" if at == last => action == Action::DragTo,
        "with" | "using" => words.is(last, "mouse keyboard click key") || words.is(last - 1, "mouse"),
        _ if action == Action::SetChecked && is_lower(words, at, CLAIM_VERBS) => {
            at > 1 && !words.is(last, "box checkbox switch toggle option radio button")
        }
        _ if at == last => is_lower(words, at, MANNERS) && (after_noun() || words.is(at, "twice times it")),
        _ => {
            after_noun()
                && (is_lower(words, at, CONDITIONS) || (words.is(at, "for") && words.is(last, "seconds second")))
        }
    }
}
