//! How well one element answers to the words that name it.

use std::cell::OnceCell;

use yam_formats::phrase::signs;

use super::kinds::Fit;
use super::phrase::{Description, Text};
use crate::{Node, State, Tree, candidates, roles, stable, words};

/// The element's own name is the phrase's.
pub(super) const NAMED: f64 = 1.0;
/// Its title, or the text beside a field that has no label, is.
const TITLED: f64 = 0.92;
/// Its id, test id or field name spells the phrase.
const IDENTIFIED: f64 = 0.8;
/// The phrase gives only a kind.
pub(super) const OF_ITS_KIND: f64 = 0.78;
/// The phrase is part of a longer name.
const PARTLY_NAMED: f64 = 0.7;
/// Each word of the phrase is somewhere on or around the element.
const DESCRIBED: f64 = 0.62;

/// Words in identifiers that say nothing about which element it is.
const NOISE: [&str; 14] =
    ["id", "btn", "button", "input", "field", "txt", "link", "js", "fa", "icon", "the", "el", "text", "box"];

/// The words on and around each element, worked out when first needed.
pub(super) struct Evidence<'a> {
    pub tree: &'a Tree,
    known: Vec<OnceCell<Known>>,
}

struct Known {
    /// Each thing that a person reads as its name, as written and as words.
    names: Vec<(String, Vec<String>)>,
    identifiers: Vec<Vec<String>>,
    /// Words from its classes, its type and the icons inside it.
    hints: Vec<String>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        Self { tree, known: tree.nodes.iter().map(|_| OnceCell::new()).collect() }
    }

    fn known(&self, index: usize) -> &Known {
        self.known[index].get_or_init(|| {
            let node = &self.tree[index];
            let shown = if roles::is_field(&node.role) || node.role == "listbox" { "" } else { &node.text };
            let mut names = vec![&node.name, shown, node.attr("placeholder"), node.attr("title"), node.attr("alt")];
            if node.tag == "iframe" {
                names.push(node.attr("name"));
            }
            if node.is_control() && node.label().is_empty() {
                names.extend(
                    self.tree.below(index).take(6).flat_map(|at| [self.tree[at].attr("title"), &self.tree[at].name]),
                );
            }
            names.dedup();
            let is_identifier = |key: &str| matches!(key, "id" | "name") || key.starts_with("data-");
            let identifiers =
                node.attrs.iter().filter(|(key, value)| is_identifier(key) && !stable::is_generated(value));
            let inside = self.tree.below(index).take(if node.is_control() { 4 } else { 0 });
            let classes = [index].into_iter().chain(inside).flat_map(|at| stable::classes(self.tree[at].attr("class")));
            Known {
                names: names
                    .into_iter()
                    .filter(|name| !name.is_empty())
                    .map(|name| (name.to_owned(), words::of(name)))
                    .collect(),
                identifiers: identifiers.map(|(_, value)| words::of_identifier(value)).collect(),
                hints: classes.chain([node.attr("type"), &node.role]).flat_map(words::of_identifier).collect(),
            }
        })
    }

    /// From 0 to 1, with the title that earned it if that is how the element is known.
    pub(super) fn score(&self, index: usize, wanted: &Description) -> (f64, Option<&'a str>) {
        let node = &self.tree[index];
        let fit = wanted.kind.map_or(Fit::Exact, |kind| kind.fit(node));
        if fit == Fit::No {
            return (0.0, None);
        }
        if wanted.quoted.is_none() && wanted.written.is_empty() {
            return (if fit == Fit::Exact && wanted.kind.is_some() { OF_ITS_KIND } else { 0.0 }, None);
        }
        let own = match &wanted.quoted {
            Some(quoted) => self.quoted_score(index, quoted, &wanted.words),
            None => self.worded_score(index, wanted),
        };
        let is_titled =
            !node.is_control() && !self.tree.is_leaf(index) && wanted.kind.is_some_and(|kind| kind.is_container());
        let title = is_titled.then(|| self.title(index, wanted)).flatten().filter(|_| own < TITLED);
        (title.map_or(own, |_| TITLED) - if fit == Fit::Loose { 0.11 } else { 0.0 }, title)
    }

    fn quoted_score(&self, index: usize, quoted: &Text, noun: &[String]) -> f64 {
        let node = &self.tree[index];
        let names = self.known(index).names.iter().map(|(name, _)| name.as_str());
        let label = self.label_beside(index).map(|label| (label, TITLED));
        let score = names
            .map(|name| (name, NAMED))
            .chain(label)
            .map(|(name, score)| score * sameness(name, quoted, node))
            .fold(0.0, f64::max);
        // The word after the quotes is no kind that Yam knows, so another reading may do better.
        score - if noun.is_empty() { 0.0 } else { 0.1 }
    }

    fn worded_score(&self, index: usize, wanted: &Description) -> f64 {
        let (node, known) = (&self.tree[index], self.known(index));
        let said = &wanted.words;
        if let Some(score) = known.names.iter().filter_map(|(name, words)| spells(wanted, name, words)).reduce(f64::max)
        {
            // Without a kind, a control is a likelier thing to name than text that says the same.
            return score - if wanted.kind.is_none() && !node.is_control() { 0.09 } else { 0.0 };
        }
        let beside = self.label_beside(index).map(|label| (label, words::of(label)));
        if beside.as_ref().is_some_and(|(label, words)| spells(wanted, label, words).is_some()) {
            return TITLED;
        }
        if said.is_empty() {
            return 0.0;
        }
        let label = words::of(node.label());
        // A capital quotes a label, and a button that shows other words is then another button.
        let is_pressable = node.is_control()
            && !roles::is_field(&node.role)
            && !roles::is_checkable(&node.role)
            && node.role != "listbox";
        let shows_words = is_pressable && (node.tag == "input" || !words::gist(&words::of(&node.text)).is_empty());
        if shows_words && (wanted.written.starts_with(char::is_uppercase) || words::changes_meaning(said, &label)) {
            return 0.0;
        }
        let telling = |words: &[String]| -> String {
            words
                .iter()
                .filter(|word| !NOISE.contains(&word.as_str()) && !wanted.noun.contains(word))
                .map(String::as_str)
                .collect()
        };
        if known.identifiers.iter().any(|identifier| telling(identifier) == telling(said) && !telling(said).is_empty())
        {
            return IDENTIFIED;
        }
        let names = || known.names.iter().map(|(_, words)| words).chain(beside.as_ref().map(|(_, words)| words));
        let is_part_of =
            |name: &&Vec<String>| said.iter().all(|word| words::has(name, word)) && !words::changes_meaning(said, name);
        let is_short = |name: &&Vec<String>| node.is_control() || name.len() <= said.len() + 8;
        if let Some(name) =
            names().filter(is_part_of).filter(is_short).min_by_key(|name| name.len()).filter(|_| !shows_words)
        {
            return PARTLY_NAMED + 0.05 * said.len() as f64 / name.len() as f64;
        }
        self.described_score(index, wanted, shows_words)
    }

    fn described_score(&self, index: usize, wanted: &Description, shows_words: bool) -> f64 {
        let (known, said) = (self.known(index), &wanted.words);
        let is_on = |known: &Known, word: &str| {
            words::has(&known.hints, word) || known.identifiers.iter().any(|id| words::has(id, word))
        };
        let is_read = |word: &str| known.names.iter().any(|(_, name)| name.len() <= 12 && words::has(name, word));
        let is_around = |word: &str| {
            self.tree.ancestors(index).take(8).any(|at| {
                is_on(self.known(at), word)
                    || self.tree[at].tag == word
                    || words::has(&words::of(&self.tree[at].name), word)
            })
        };
        let says_whole_name = known.names.iter().any(|(_, name)| {
            !words::gist(name).is_empty() && name.iter().all(|word| words::is_number(word) || words::has(said, word))
        });
        if shows_words && !says_whole_name {
            return 0.0;
        }
        // With no kind given, the last word is the noun, and a page need not use that word.
        let (last, is_noun_free) = (said.len() - 1, wanted.kind.is_none() && said.len() > 1 && says_whole_name);
        let own = said.iter().filter(|word| is_on(known, word) || is_read(word)).count();
        let all_found = said
            .iter()
            .enumerate()
            .all(|(at, word)| is_on(known, word) || is_read(word) || is_around(word) || (is_noun_free && at == last));
        let noun_is_own = wanted.kind.is_some() || is_noun_free || is_on(known, &said[last]) || is_read(&said[last]);
        match all_found && noun_is_own && own > 0 {
            true => {
                DESCRIBED
                    + 0.1 * own as f64 / said.len() as f64
                    + if says_whole_name && self.tree[index].is_control() { 0.09 } else { 0.0 }
            }
            false => 0.0,
        }
    }

    /// The text that labels an element only by standing next to it.
    fn label_beside(&self, index: usize) -> Option<&'a str> {
        let (tree, node) = (self.tree, &self.tree[index]);
        let is_input = roles::is_field(&node.role)
            || roles::is_checkable(&node.role)
            || node.role == "listbox"
            || node.tag == "input";
        let is_value = matches!(node.tag.as_str(), "dd" | "td");
        if !(is_value || is_input && (node.name.is_empty() || node.name == node.attr("placeholder")))
            || node.role == "button"
        {
            return None;
        }
        let is_alone_in =
            |at: &usize| tree.below(*at).all(|other| other == index || !roles::is_field(&tree[other].role));
        let mut outward =
            [index].into_iter().chain(tree.ancestors(index).take(if is_value { 0 } else { 2 }).take_while(is_alone_in));
        let label = outward.find_map(|at| match roles::is_checkable(&node.role) {
            true => tree.siblings_after(at).next(),
            false => tree.siblings_before(at).next(),
        })?;
        let is_label = tree.subtree(label).all(|at| !tree[at].is_control())
            && (!is_value || matches!(tree[label].tag.as_str(), "dt" | "th"));
        Some(tree[label].text.as_str()).filter(|text| is_label && !text.is_empty() && text.len() <= 60)
    }

    /// The container's title, if that is what the description calls it.
    pub(super) fn title(&self, index: usize, wanted: &Description) -> Option<&'a str> {
        let tree = self.tree;
        let is_wanted = |title: &str, at: usize| match &wanted.quoted {
            Some(quoted) => sameness(title, quoted, &tree[at]) > 0.0,
            None => spells(wanted, title, &words::of(title)).is_some(),
        };
        let (title, at) = candidates::titles(tree, index).find(|(title, at)| is_wanted(title, *at))?;
        if !tree.below(index).contains(&at) {
            return Some(title);
        }
        // What holds the next section's heading as well is the page around both, not this section.
        let holder =
            [at].into_iter().chain(tree.ancestors(at).take(3)).find(|at| tree[*at].is_heading() && *at > index);
        let holder = holder.or([at].into_iter().chain(tree.ancestors(at)).find(|at| tree[*at].handle.is_some()))?;
        let shape =
            |at: usize| (&tree[at].tag, tree[at].attr("class"), tree[at].parent.map(|parent| &tree[parent].tag));
        let is_peer =
            |other: usize| !tree.subtree(holder).contains(&other) && other > holder && shape(other) == shape(holder);
        let is_plain_container = tree[index].role.is_empty() && tree[index].tag != "form" || tree[index].role == "main";
        (!(is_plain_container && tree.below(index).any(is_peer)) && tree[index].tag != "body").then_some(title)
    }
}

/// 1 for the same text, a little less for what differs only as labels do, and 0 otherwise.
fn sameness(name: &str, quoted: &Text, node: &Node) -> f64 {
    let differs_in_case = |name: &str| name.to_lowercase() == quoted.text.to_lowercase();
    let bare = name.trim_matches(|c: char| " :*".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c));
    match () {
        () if name == quoted.text || (node.is(State::Recased) && differs_in_case(name)) => 1.0,
        () if !quoted.is_value && (differs_in_case(name) || differs_in_case(bare)) => 0.91,
        () => 0.0,
    }
}

/// How nearly the description's words are this name, if they are.
fn spells(wanted: &Description, name: &str, name_words: &[String]) -> Option<f64> {
    let said = &wanted.words;
    let significant = |text: &str| signs(text).replace(|c: char| !"+#-<>=%$€£".contains(c), "");
    if said.is_empty() {
        return (name == wanted.written).then_some(NAMED);
    }
    let has_numbers = said.iter().any(|word| words::is_number(word));
    let with_noun = said.concat() + &wanted.noun.concat();
    let is_spelt = |gist: String| gist == said.concat() || gist == with_noun;
    let same_signs = significant(name) == significant(&wanted.written);
    match () {
        () if is_spelt(name_words.concat()) => Some(if same_signs { NAMED } else { NAMED - 0.09 })
            .filter(|_| same_signs || significant(&wanted.written).is_empty()),
        () if !has_numbers && is_spelt(words::gist(name_words)) => Some(NAMED - 0.11),
        () => None,
    }
}
