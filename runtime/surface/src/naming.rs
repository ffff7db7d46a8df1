//! Grounding in reverse: the phrase that a person would write for an element.

use yam_formats::shortened;
use yam_formats::value::ValueRef;

use crate::ground::{Grounding, Phrase, Use, ground, kinds};
use crate::{Node, State, Tree, candidates, roles, stable, words};

const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const MAX_NAME_LENGTH: usize = 80;

/// A phrase that means this element and no other, if there is one. A row is named by what it says, and position is
/// the last resort.
pub fn phrase_for(tree: &Tree, index: usize, purpose: Use) -> Option<String> {
    let node = &tree[index];
    let noun = kinds::noun_for(node);
    let means_it = |phrase: &String| matches!(ground(tree, &Phrase::plain(phrase), purpose), Grounding::One(found) if found.node == index);
    let heads = heads(tree, index, noun, purpose);
    let places = places(tree, index);
    let placed = heads.iter().flat_map(|head| places.iter().map(move |place| format!("{head} {place}")));
    let own_text = candidates::distinguishing_texts(tree, index).filter(|_| candidates::is_record(node)).take(2);
    let by_content = own_text.map(|text| format!("the {noun} containing {}", ValueRef::literal(text)));
    let (named, bare) = heads.split_at(heads.len() - 1);
    let counted = heads.iter().filter_map(|head| {
        let Grounding::Several(alike) = ground(tree, &Phrase::plain(head), purpose) else { return None };
        let place = alike.iter().position(|other| *other == index)?;
        let ordinal = ORDINALS.get(place).map_or_else(|| format!("{}th", place + 1), |word| (*word).to_owned());
        Some(head.replacen("the", &format!("the {ordinal}"), 1))
    });
    by_content.chain(named.iter().cloned()).chain(placed).chain(bare.iter().cloned()).chain(counted).find(means_it)
}

/// `the Save button` and the like, best first, ending with the bare noun.
fn heads(tree: &Tree, index: usize, noun: &str, purpose: Use) -> Vec<String> {
    let node = &tree[index];
    let is_content = purpose == Use::Read && !roles::is_field(&node.role) || candidates::is_record(node);
    let labels = [node.label(), node.attr("placeholder"), node.attr("title")];
    let labels = labels
        .into_iter()
        .map(|label| label.trim_matches(|c: char| " :*".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c)));
    let by_label =
        labels.filter(|label| !label.is_empty() && label.len() <= MAX_NAME_LENGTH).take(2).flat_map(|label| {
            let plain = is_plain(label).then(|| match label.to_lowercase().ends_with(noun) {
                true => format!("the {label}"),
                false => format!("the {label} {noun}"),
            });
            plain.into_iter().chain([format!("the {} {noun}", ValueRef::literal(label))])
        });
    let identifiers =
        node.attrs.iter().filter(|(key, _)| matches!(key.as_str(), "id" | "name") || key.starts_with("data-"));
    let identifiers = identifiers.map(|(_, value)| value.as_str()).chain(stable::classes(node.attr("class")).take(2));
    let by_identifier =
        identifiers.filter(|value| !stable::is_generated(value) && !value.contains(char::is_numeric)).map(|value| {
            let words: Vec<String> = words::of_identifier(value)
                .into_iter()
                .filter(|word| !["id", "btn", noun].contains(&word.as_str()))
                .collect();
            if noun == "text" { format!("the {}", words.join(" ")) } else { format!("the {} {noun}", words.join(" ")) }
        });
    let (by_label, by_identifier): (Vec<_>, Vec<_>) =
        (by_label.collect(), by_identifier.filter(|head| !head.contains("  ") && head != "the ").collect());
    let mut heads = if is_content { [by_identifier, by_label].concat() } else { [by_label, by_identifier].concat() };
    heads.push(format!("the {noun}"));
    heads
}

/// Whether a name can stand in a sentence without quotes and not be taken for part of the sentence.
fn is_plain(name: &str) -> bool {
    const KEYWORDS: [&str; 22] = [
        "and",
        "or",
        "then",
        "to",
        "into",
        "onto",
        "with",
        "as",
        "is",
        "are",
        "should",
        "must",
        "the",
        "if",
        "it",
        "back",
        "forward",
        "first",
        "last",
        "for",
        "of",
        "containing",
    ];
    name.split(' ').count() <= 4
        && name
            .split(' ')
            .all(|word| word.chars().all(char::is_alphabetic) && !KEYWORDS.contains(&word.to_lowercase().as_str()))
}

/// `in the row containing "…"` and the like, nearest first.
fn places(tree: &Tree, index: usize) -> Vec<String> {
    let own = tree[index].text.as_str();
    let place = |at: usize| {
        let (node, noun) = (&tree[at], kinds::noun_for(&tree[at]));
        if candidates::is_record(node) {
            let text = candidates::distinguishing_texts(tree, at).find(|text| *text != own)?;
            return Some(format!("in the {noun} containing {}", ValueRef::literal(text)));
        }
        let is_title = |(title, title_at): &(&str, usize)| {
            let is_heading =
                [*title_at].into_iter().chain(tree.ancestors(*title_at).take(2)).any(|at| tree[at].is_heading());
            *title != own && title.len() <= MAX_NAME_LENGTH && (*title_at == at || is_heading)
        };
        match candidates::titles(tree, at).find(is_title) {
            Some((title, _)) => {
                Some(format!("in the {} {}", ValueRef::literal(title), if noun == "text" { "section" } else { noun }))
            }
            None => (roles::is_landmark(&node.role) && noun != "text").then(|| format!("in the {noun}")),
        }
    };
    let mut places: Vec<String> = tree.ancestors(index).filter_map(place).take(5).collect();
    places.dedup();
    places
}

/// `the "Save" button`, whether or not that is the only one.
pub fn describe(node: &Node) -> String {
    match (node.label(), kinds::noun_for(node)) {
        ("", "text") => format!("a <{}>", node.tag),
        ("", noun) => format!("a {noun} with no name"),
        (label, noun) => format!("the {} {noun}", ValueRef::literal(shortened(label, 40))),
    }
}

/// As [`phrase_for`], or else a description that at least tells the reader which element is meant.
pub fn mention(tree: &Tree, index: usize, purpose: Use) -> String {
    phrase_for(tree, index, purpose).unwrap_or_else(|| describe(&tree[index]))
}

/// The elements most like a phrase that fits none, closest first.
pub fn closest(tree: &Tree, phrase: &Phrase, count: usize) -> Vec<usize> {
    let said = phrase.own_words();
    let kinds: Vec<_> = phrase.readings().iter().filter_map(|reading| reading.kind).collect();
    let is_noun = |word: &&String| kinds::named(std::slice::from_ref(word)).is_some();
    let name: Vec<String> = said.iter().filter(|word| !is_noun(word)).cloned().collect();
    let likeness = |index: usize| {
        let node = &tree[index];
        let label =
            words::of(&shortened(if node.label().is_empty() { node.attr("placeholder") } else { node.label() }, 60));
        let spelling = strsim::normalized_damerau_levenshtein(&name.concat(), &label.concat());
        let is_of_kind = kinds.iter().any(|kind| kind.fit(node) == kinds::Fit::Exact);
        words::overlap(&name, &label).max(spelling * spelling) + 0.4 * f64::from(is_of_kind)
            - 0.1 * f64::from(node.is(State::Behind))
    };
    let is_whole = |index: &usize| {
        tree[*index].is_control()
            || tree.is_leaf(*index) && !tree.ancestors(*index).take(3).any(|at| tree[at].is_control())
    };
    let mut ranked: Vec<_> = tree
        .elements()
        .filter(is_whole)
        .map(|index| (likeness(index), index))
        .filter(|(score, _)| *score >= 0.4)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(count).map(|(_, index)| index).collect()
}
