//! Grounding in reverse: the phrase that a person would write for an element.

use yam_driver::{Node, State, Tree, roles};
use yam_formats::plan::value::ValueRef;
use yam_formats::{shortened, with_article};

use super::outline::is_of_an_icon_font;
use crate::features::{Page, stable};
use crate::ground::{Grounding, Use, ground_on};
use crate::kinds::{self, Fit};
use crate::layout::records;
use crate::locate::containers;
use crate::phrase::Phrase;
use crate::vocabulary::{Vocabulary, words};

const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const MAX_NAME_LENGTH: usize = 80;

/// A phrase that means this element and no other, if there is one. A row is named by what it says, and position is
/// the last resort.
pub fn phrase_for(tree: &Tree, index: usize, purpose: Use) -> Option<String> {
    Some(phrase_on(&Page::new(tree, Vocabulary::built_in()), index, purpose, &|_| true)?.phrase)
}

pub struct Naming {
    pub node: usize,
    pub phrase: String,
    /// Only its place among its like tells it from them.
    pub is_by_position: bool,
}

fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    ORDINALS.get(number - 1).map_or_else(|| format!("{number}{ending}"), |word| (*word).to_owned())
}

fn phrase_on(page: &Page, index: usize, purpose: Use, will_do: &dyn Fn(&str) -> bool) -> Option<Naming> {
    let tree = page.tree;
    let node = &tree[index];
    let noun = kinds::noun_for(node).as_str();
    let means_it = |phrase: &String| {
        will_do(phrase)
            && matches!(ground_on(page, &Phrase::plain(phrase), purpose), Grounding::One(found) if found.node == index)
    };
    let bare = format!("the {noun}");
    let places = places(page, index);
    // The one behind the dialog will have had the plain phrase.
    let is_twin = |other: &Node| other.is(State::Behind) && other.role == node.role && other.name == node.name;
    let has_twin_behind = !node.is(State::Behind) && !node.name.is_empty() && tree.nodes.iter().any(is_twin);
    let placed = |heads: Vec<String>| {
        let with_places: Vec<String> =
            heads.iter().flat_map(|head| places.iter().map(move |place| format!("{head} {place}"))).collect();
        let (first, second) = if has_twin_behind { (with_places, heads) } else { (heads, with_places) };
        first.into_iter().chain(second)
    };
    let counted = |phrase: String| {
        let Grounding::Several(alike) = ground_on(page, &Phrase::plain(&phrase), purpose) else { return None };
        let place = alike.iter().position(|other| *other == index)?;
        Some(phrase.replacen("the", &format!("the {}", ordinal(place + 1)), 1))
    };
    let own_text = records::distinguishing_texts(tree, index).filter(|_| records::is_record(node)).take(2);
    let by_content = own_text.map(|text| format!("the {noun} containing {}", ValueRef::literal(text)));
    let by_layout = by_layout(page, index, noun);
    let by_label = by_label(node, noun);
    let by_identifier = by_identifier(node, noun);
    // What is read may say something else next time, so it is named by what it says only if nothing else will do.
    let is_value =
        purpose == Use::Read && (!node.is_control() || node.is_pressable() && node.label().contains(char::is_numeric));
    let as_a_value = is_value.then(|| {
        let after = label_before(tree, index).map(|label| format!("{bare} after {}", ValueRef::literal(label)));
        let lead =
            node.text.split_inclusive(':').next().and_then(|start| start.split(char::is_numeric).next()).map(str::trim);
        let lead = lead.filter(|lead| {
            (3..node.text.len()).contains(&lead.len()) && lead.ends_with(|c: char| c.is_alphabetic() || c == ':')
        });
        let led = lead.map(|lead| format!("{bare} containing {}", ValueRef::literal(lead)));
        let in_a_row = places.first().filter(|_| noun == "cell").and_then(|place| counted(format!("{bare} {place}")));
        placed(by_identifier.clone())
            .chain(led)
            .chain(in_a_row)
            .chain(placed(by_layout.clone()))
            .chain(after)
            .chain(placed(vec![bare.clone()]).filter(|_| noun != "text"))
    });
    let heads = if records::is_record(node) {
        [by_identifier.clone(), by_label, vec![bare.clone()]].concat()
    } else {
        [by_label, by_layout.clone(), by_identifier.clone(), vec![bare.clone()]].concat()
    };
    let usual = placed(heads.clone()).filter(|phrase| *phrase != bare).chain([bare.clone()]);
    let described = by_content.chain(as_a_value.into_iter().flatten()).chain(usual).find(means_it);
    let is_by_position = described.is_none();
    let phrase = described.or_else(|| heads.into_iter().filter_map(counted).find(means_it))?;
    Some(Naming { node: index, phrase, is_by_position })
}

/// As [`phrase_for`], among the phrases that will do. A run of text, or an element that no phrase singles out, is named
/// by what wraps it and says the same.
pub fn nearest_phrase(page: &Page, index: usize, purpose: Use, will_do: &dyn Fn(&str) -> bool) -> Option<Naming> {
    let tree = page.tree;
    let says_the_same = |outer: &usize| !tree[index].text.is_empty() && tree[*outer].text == tree[index].text;
    let outward = [index].into_iter().chain(tree.ancestors(index).take_while(says_the_same).take(6));
    let mut by_position = None;
    for naming in outward.filter_map(|at| phrase_on(page, at, purpose, will_do)) {
        if !naming.is_by_position {
            return Some(naming);
        }
        by_position = by_position.or(Some(naming));
    }
    by_position
}

/// The words right before a value that say what it is, as `Total:` does.
fn label_before(tree: &Tree, index: usize) -> Option<&str> {
    let before =
        [index].into_iter().chain(tree.ancestors(index).take(1)).find_map(|at| tree.siblings_before(at).next())?;
    let text = tree[tree.texts(before).last()?].text.as_str();
    Some(text).filter(|text| text.len() <= 40 && text.contains(char::is_alphabetic) && !text.contains(char::is_numeric))
}

/// `the Save button`, and then the same in quotes.
fn by_label(node: &Node, noun: &str) -> Vec<String> {
    let is_decoration = |c: char| " :*".contains(c) || is_of_an_icon_font(c);
    let labels =
        [node.label(), node.attr("placeholder"), node.attr("title")].map(|label| label.trim_matches(is_decoration));
    let phrases = |label: &str| {
        let plain = is_plain(label).then(|| {
            if label.to_lowercase().ends_with(noun) { format!("the {label}") } else { format!("the {label} {noun}") }
        });
        plain.into_iter().chain([format!("the {} {noun}", ValueRef::literal(label))])
    };
    labels
        .into_iter()
        .filter(|label| !label.is_empty() && label.len() <= MAX_NAME_LENGTH)
        .take(2)
        .flat_map(phrases)
        .collect()
}

/// From the label that stands at it, and from its icon.
fn by_layout(page: &Page, index: usize, noun: &str) -> Vec<String> {
    let labels = page.labels(index).iter().filter(|label| label.is_plain).take(1);
    let noun = if noun == "text" { "value" } else { noun };
    let by_label = labels.map(|label| match label.text.trim_end_matches([':', '*', ' ']) {
        plain if is_plain(plain) => format!("the {plain} {noun}"),
        other => format!("the {} {noun}", ValueRef::literal(other)),
    });
    let icon = if page.is_icon(index) { page.known(index).icons.first() } else { None };
    let by_icon = icon.and_then(|icon| icon.looks.first()).map(|look| format!("the {} icon", look.join(" ")));
    by_label.chain(by_icon).collect()
}

/// From its ids and classes, where those are words.
fn by_identifier(node: &Node, noun: &str) -> Vec<String> {
    let written =
        node.attrs.iter().filter(|(key, _)| matches!(key.as_str(), "id" | "name") || key.starts_with("data-"));
    let written = written.map(|(_, value)| value.as_str()).chain(stable::classes(node.attr("class")).take(2));
    let phrase = |value: &str| {
        let mut words = words::of_identifier(value);
        words.retain(|word| !["id", "btn", noun].contains(&word.as_str()));
        let is_readable = words.iter().any(|word| word.len() > 2);
        words.extend((noun != "text").then(|| noun.to_owned()));
        is_readable.then(|| format!("the {}", words.join(" ")))
    };
    written
        .filter(|value| !stable::is_generated(value) && !value.contains(char::is_numeric))
        .filter_map(phrase)
        .collect()
}

/// Whether a name can stand in a sentence without quotes and not be taken for part of the sentence.
fn is_plain(name: &str) -> bool {
    const KEYWORDS: &str =
        "and or then to into onto with as is are should must the if it back forward first last for of containing";
    let is_word = |word: &str| {
        word.chars().all(char::is_alphabetic) && !KEYWORDS.split(' ').any(|key| key.eq_ignore_ascii_case(word))
    };
    name.split(' ').count() <= 4 && name.split(' ').all(is_word)
}

/// `in the row containing "…"` and the like, nearest first.
fn places(page: &Page, index: usize) -> Vec<String> {
    let tree = page.tree;
    let own = tree[index].text.as_str();
    let place = |at: usize| {
        let (node, noun) = (&tree[at], kinds::noun_for(&tree[at]).as_str());
        if records::is_record(node) {
            let text = records::distinguishing_texts(tree, at).find(|text| *text != own)?;
            return Some(format!("in the {noun} containing {}", ValueRef::literal(text)));
        }
        let is_title = |(title, title_at): &(&str, usize)| {
            let is_heading =
                [*title_at].into_iter().chain(tree.ancestors(*title_at).take(2)).any(|at| tree[at].is_heading());
            *title != own && title.len() <= MAX_NAME_LENGTH && (*title_at == at || is_heading)
        };
        match containers::titles(tree, at).find(is_title) {
            Some((title, _)) => {
                Some(format!("in the {} {}", ValueRef::literal(title), if noun == "text" { "section" } else { noun }))
            }
            None => ((roles::is_landmark(&node.role) || noun == "dialog") && noun != "text")
                .then(|| format!("in the {noun}")),
        }
    };
    let mut places: Vec<String> = tree.ancestors(index).filter_map(place).take(5).collect();
    // Rows and sections that are only drawn so.
    let drawn_rows = page.records_around(index).filter(|at| *at != index && !records::is_record(&tree[*at])).take(1);
    let texts = drawn_rows.filter_map(|record| records::distinguishing_texts(tree, record).find(|text| *text != own));
    places.extend(texts.map(|text| format!("for {}", ValueRef::literal(text))));
    places.extend(
        page.section(index).filter(|title| *title != own).map(|title| format!("under {}", ValueRef::literal(title))),
    );
    places.dedup();
    places
}

/// `the "Save" button`, whether or not that is the only one.
pub fn describe(node: &Node) -> String {
    match (
        node.label().trim_matches(|sign: char| sign == ' ' || is_of_an_icon_font(sign)),
        kinds::noun_for(node).as_str(),
    ) {
        ("", "text") => format!("a <{}>", node.tag),
        ("", noun) => format!("{} with no name", with_article(noun)),
        (label, noun) => format!("the {} {noun}", ValueRef::literal(shortened(label, 40))),
    }
}

/// As [`describe`]. An element with no name is told by its icon, or by the label that stands at it.
pub fn describe_in_place(page: &Page, index: usize) -> String {
    let node = &page.tree[index];
    let noun = kinds::noun_for(node);
    let icon = if page.is_icon(index) { page.known(index).icons.first() } else { None };
    match (icon, page.labels(index).first()) {
        _ if node.label().contains(char::is_alphanumeric) => describe(node),
        (Some(icon), _) if !node.is_control() => format!("{} icon", with_article(&icon.name)),
        (_, Some(label)) if label.is_column && icon.is_none() => {
            format!("{} under {}", with_article(noun.as_str()), ValueRef::literal(shortened(&label.text, 40)))
        }
        (Some(icon), _) => format!("{} with {} icon", with_article(noun.as_str()), with_article(&icon.name)),
        (_, Some(label)) => format!("the {noun} at {}", ValueRef::literal(shortened(&label.text, 40))),
        _ => describe(node),
    }
}

/// As [`phrase_for`], or else a description that at least tells the reader which element is meant.
pub fn mention(tree: &Tree, index: usize, purpose: Use) -> String {
    phrase_for(tree, index, purpose).unwrap_or_else(|| describe(&tree[index]))
}

/// The elements most like a phrase that fits none, closest first.
pub fn closest(tree: &Tree, phrase: &Phrase, count: usize) -> Vec<usize> {
    let page = phrase.page(tree);
    let noun = phrase.likeliest().and_then(|reading| reading.noun);
    let name = phrase.naming_words();
    let likeness = |index: usize| {
        let node = &tree[index];
        let labels = page.labels(index).iter().map(|label| label.text.as_str());
        let mut names = [node.label(), node.attr("placeholder")].into_iter().chain(labels);
        let label = words::of(&shortened(names.find(|name| !name.is_empty()).unwrap_or_default(), 60));
        let spelling = strsim::normalized_damerau_levenshtein(&name.concat(), &label.concat());
        let is_of_kind = noun.is_some_and(|noun| page.fit(index, noun) >= Fit::Drawn);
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
