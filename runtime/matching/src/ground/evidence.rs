//! How well one element answers to the words that name it.

use std::cell::OnceCell;
use std::collections::HashSet;

use yam_driver::{Node, State, Tree, roles};
use yam_formats::plan::phrase::signs;

use super::kinds::Fit;
use super::phrase::Text;
use super::readings::Description;
use crate::features::{context, stable};
use crate::layout::records;
use crate::locate::candidates;
use crate::vocabulary::{label_change, synonyms, words};

/// The element's own name is the phrase's.
pub(super) const NAMED: f64 = 1.0;
/// It is, but for a shortcut or an article.
const NEARLY_NAMED: f64 = 0.91;
/// Its title, or the text beside a field that has no label, is.
const TITLED: f64 = 0.92;
/// Its id, test id or field name spells the phrase.
const IDENTIFIED: f64 = 0.8;
/// The phrase gives only a kind.
pub(super) const OF_ITS_KIND: f64 = 0.78;
/// One of its classes does.
const CLASSED: f64 = 0.79;
/// The phrase is part of a longer name.
const PARTLY_NAMED: f64 = 0.7;
/// Each word of the phrase is somewhere on or around the element.
const DESCRIBED: f64 = 0.53;
/// The most for an element that only mentions the kind which the phrase ends in, so that one of that kind wins.
const MENTIONS_ITS_KIND: f64 = 0.69;
/// `the kernel name` is something said about the kernel, and not the control that says "Kernel".
const FACTS: [&str; 11] =
    ["id", "name", "count", "number", "total", "date", "time", "price", "value", "amount", "version"];

/// The words on and around each element, worked out when first needed.
pub(super) struct Evidence<'a> {
    pub tree: &'a Tree,
    known: Vec<OnceCell<Known>>,
    /// Every word that some part of the page is known by.
    regions: OnceCell<HashSet<String>>,
    has_dialog: OnceCell<bool>,
}

struct Known {
    /// Each thing that a person reads as its name, as written and as words.
    names: Vec<(String, Vec<String>)>,
    /// The same without a shortcut, or without what is only spoken.
    trimmed: Vec<Vec<String>>,
    /// It is pressed, and has words on it rather than only an icon.
    shows_words: bool,
    identifiers: Vec<Vec<String>>,
    /// Each of its classes and data attributes, and those of the icons inside it.
    marks: Vec<Vec<String>>,
    /// What its tag, type and place make it.
    nature: Vec<String>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        let known = tree.nodes.iter().map(|_| OnceCell::new()).collect();
        Self { tree, known, regions: OnceCell::new(), has_dialog: OnceCell::new() }
    }

    pub(super) fn has_dialog(&self) -> bool {
        let is_in_front = |node: &Node| node.role.ends_with("dialog") && !node.is(State::Behind);
        *self.has_dialog.get_or_init(|| self.tree.nodes.iter().any(is_in_front))
    }

    fn known(&self, index: usize) -> &Known {
        self.known[index].get_or_init(|| {
            let node = &self.tree[index];
            let shown = if roles::is_field(&node.role) || node.role == "listbox" { "" } else { &node.text };
            let mut names: Vec<&str> =
                [&node.name, shown].into_iter().chain(context::hints(self.tree, index)).collect();
            names.extend((node.tag == "iframe").then(|| node.attr("name")));
            names.extend(context::headline(self.tree, index));
            names.dedup();
            let wording = if node.is_pressable() { context::wording(self.tree, index) } else { String::new() };
            // A name that has to be trimmed to fit counts for a little less.
            let trimmed = names.iter().map(|name| words::without_shortcut(name)).chain([wording.as_str()]);
            let trimmed = trimmed.filter(|name| !name.is_empty() && !names.contains(name)).map(words::of).collect();
            let is_identifier = |key: &str| matches!(key, "id" | "name") || key.starts_with("data-");
            let identifiers =
                node.attrs.iter().filter(|(key, value)| is_identifier(key) && !stable::is_generated(value));
            let heads_a_column = || self.tree.ancestors(index).take(4).any(|at| self.tree[at].role == "columnheader");
            let by_place = match node.role.as_str() {
                "heading" if node.tag == "h1" => "page main",
                "checkbox" if heads_a_column() => "select all",
                _ => "",
            };
            Known {
                trimmed,
                shows_words: node.is_pressable()
                    && (node.tag == "input" && node.attr("type") != "file" || !wording.is_empty()),
                names: names
                    .into_iter()
                    .filter(|name| !name.is_empty())
                    .map(|name| (name.to_owned(), words::of(name)))
                    .collect(),
                identifiers: identifiers.map(|(_, value)| words::of_identifier(value)).collect(),
                marks: context::marks(self.tree, index).map(words::of_identifier).collect(),
                nature: [node.attr("type"), &node.role, by_place].into_iter().flat_map(words::of).collect(),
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
        if !wanted.is_named() {
            return (if fit == Fit::Exact && wanted.kind.is_some() { OF_ITS_KIND } else { 0.0 }, None);
        }
        let own = match &wanted.quoted {
            Some(quoted) => self.quoted_score(index, quoted, &wanted.words),
            None => self.worded_score(index, wanted),
        };
        if let Some(column) = self.column(index, wanted) {
            return (TITLED, Some(column));
        }
        let is_titled =
            !node.is_control() && !self.tree.is_leaf(index) && wanted.kind.is_some_and(|kind| kind.is_container());
        let title = is_titled.then(|| self.title(index, wanted)).flatten().filter(|_| own < TITLED);
        // Being nearly of its kind and nearly named are two guesses.
        let is_a_guess = own < CLASSED
            || wanted.kind.is_some_and(|kind| kind.is_worded())
                && node.is_pressable()
                && !self.known(index).shows_words;
        if fit == Fit::Loose && is_a_guess && (node.is_control() || wanted.kind.is_some_and(|kind| kind.is_definite()))
        {
            return (0.0, None);
        }
        (title.map_or(own, |_| TITLED) - if fit == Fit::Loose { 0.11 } else { 0.0 }, title)
    }

    /// The heading over a cell, if that is what the description calls the cell.
    fn column(&self, index: usize, wanted: &Description) -> Option<&'a str> {
        let is_a_cell = matches!(self.tree[index].role.as_str(), "cell" | "gridcell");
        let is_in_a_row = is_a_cell && wanted.place.is_some() && wanted.kind.is_none_or(|kind| !kind.is_control());
        let heading = is_in_a_row.then(|| records::heading_over(self.tree, index))??;
        self.is_called(heading, index, wanted).then_some(heading)
    }

    fn is_called(&self, name: &str, written_at: usize, wanted: &Description) -> bool {
        match &wanted.quoted {
            Some(quoted) => sameness(name, quoted, &self.tree[written_at]) > 0.0,
            None => spells(wanted, name, &words::of(name)).is_some(),
        }
    }

    fn quoted_score(&self, index: usize, quoted: &Text, noun: &[String]) -> f64 {
        let node = &self.tree[index];
        let names = self.known(index).names.iter().map(|(name, _)| name.as_str());
        let label = context::label_beside(self.tree, index).map(|label| (label, TITLED));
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
        let is_said = |name: &&Vec<String>| {
            let weighty =
                |words: &'_ [String]| words.iter().filter(|word| !words::is_slight(word)).cloned().collect::<Vec<_>>();
            said.len() > 1 && weighty(name) == weighty(said)
        };
        let nearly = known.names.iter().map(|(_, words)| words).chain(&known.trimmed).find(is_said);
        let nearly =
            nearly.or(known.trimmed.iter().find(|name| !said.is_empty() && *name == said)).map(|_| NEARLY_NAMED);
        let spelt = known.names.iter().filter_map(|(name, words)| spells(wanted, name, words)).reduce(f64::max);
        if let Some(score) = spelt.or(nearly.filter(|_| signs(&wanted.written).is_empty())) {
            // Without a kind, a control is a likelier thing to name than text that says the same.
            return score - if wanted.kind.is_none() && !node.is_control() { 0.09 } else { 0.0 };
        }
        let beside = context::label_beside(self.tree, index).map(|label| (label, words::of(label)));
        if beside.as_ref().is_some_and(|(label, words)| spells(wanted, label, words).is_some()) {
            return TITLED;
        }
        // `the Orders table` is no tab or heading that says "Orders".
        let is_another_kind = node.is_control() || node.is_heading() || node.role.ends_with("header");
        if said.is_empty() || wanted.ends_in_a_kind && is_another_kind {
            return 0.0;
        }
        let score = self.inferred_score(index, wanted, beside.as_ref().map(|(_, words)| words));
        if wanted.ends_in_a_kind { score.min(MENTIONS_ITS_KIND) } else { score }
    }

    /// For an element whose name is not the phrase's: by its ids and classes, a part of its name, or what is around it.
    fn inferred_score(&self, index: usize, wanted: &Description, beside: Option<&Vec<String>>) -> f64 {
        let (node, known, said) = (&self.tree[index], self.known(index), &wanted.words);
        let shows_words = known.shows_words;
        // A capital quotes a label, and a button that shows other words is then another button.
        let is_quoting = wanted.written.starts_with(char::is_uppercase) && wanted.kind.is_some();
        if shows_words && (is_quoting || label_change::changes_meaning(said, &words::of(node.label()))) {
            return 0.0;
        }
        let telling = |words: &[String]| -> String {
            words.iter().filter(|word| !is_filler(word) && !wanted.noun.contains(word)).map(String::as_str).collect()
        };
        let is_spelt_by = |all: &[Vec<String>]| all.iter().any(|words| telling(words) == telling(said));
        let is_capitalised = shows_words && wanted.written.starts_with(char::is_uppercase);
        // `the ticket id` is not the element whose id is `ticket`.
        let asks_for_an_id = wanted.kind.is_none() && said.last().is_some_and(|last| last == "id");
        let is_spelt_by = |all: &[Vec<String>]| if asks_for_an_id { all.contains(said) } else { is_spelt_by(all) };
        if !telling(said).is_empty() && !is_capitalised && (node.is_control() || !wanted.is_literal) {
            if is_spelt_by(&known.identifiers) {
                return IDENTIFIED;
            }
            if said.len() > 1 && !shows_words && is_spelt_by(&known.marks) {
                return CLASSED;
            }
        }
        if wanted.is_literal {
            return 0.0;
        }
        let names = || known.names.iter().map(|(_, words)| words).chain(beside);
        let is_part_of = |name: &&Vec<String>| {
            said.iter().all(|word| words::has(name, word)) && !label_change::changes_meaning(said, name)
        };
        let is_short = |name: &&Vec<String>| node.is_control() || name.len() <= said.len() + 8;
        if let Some(name) = names().filter(is_part_of).filter(is_short).min_by_key(|name| name.len())
            && !shows_words
            && !self.is_a_group(index)
        {
            return PARTLY_NAMED + 0.05 * said.len() as f64 / name.len() as f64;
        }
        self.described_score(index, wanted, shows_words)
    }

    /// What holds several controls is not named by what one of them says.
    fn is_a_group(&self, index: usize) -> bool {
        let (tree, node) = (self.tree, &self.tree[index]);
        !node.is_control()
            && node.name.is_empty()
            && tree.below(index).filter(|at| tree[*at].is_control()).nth(1).is_some()
    }

    fn is_around(&self, index: usize, word: &str) -> bool {
        let names_it = |at: usize| {
            let (node, known) = (&self.tree[at], self.known(at));
            let mut written = known.marks.iter().chain(&known.identifiers).chain([&known.nature]);
            node.tag != "body" && (node.tag == word || written.any(|words| words::has(words, word)))
        };
        self.tree.ancestors(index).take(8).any(names_it)
            || context::sections(self.tree, index).take(2).any(|title| words::has(&words::of(title), word))
    }

    /// Whether the page has a part by this name, such as a breadcrumb or a filter.
    fn has_region(&self, word: &str) -> bool {
        let regions = self.regions.get_or_init(|| {
            let groups = self.tree.elements().filter(|at| !self.tree.is_leaf(*at) && !self.tree[*at].is_control());
            groups.flat_map(|at| context::region_words(&self.tree[at])).collect()
        });
        regions.contains(word) || regions.contains(&format!("{word}s"))
    }

    /// Whether the element says, in its names or its ids, that it is for what the description names.
    pub(super) fn is_about(&self, index: usize, object: &Description) -> bool {
        let known = self.known(index);
        let written = || known.names.iter().map(|(_, words)| words).chain(&known.identifiers);
        let said = [object.words.as_slice(), &object.noun].concat();
        object.quoted.is_none()
            && !said.is_empty()
            && said.iter().all(|word| written().any(|own| words::has(own, word)))
    }

    fn described_score(&self, index: usize, wanted: &Description, shows_words: bool) -> f64 {
        let (node, known, said) = (&self.tree[index], self.known(index), &wanted.words);
        let names = || known.names.iter().map(|(_, name)| name).chain(&known.trimmed).filter(|name| name.len() <= 12);
        let says_whole_name = names().any(|name| {
            !words::gist(name).is_empty() && name.iter().all(|word| words::is_number(word) || words::has(said, word))
        });
        let is_quoting = wanted.kind.is_none() && wanted.written.starts_with(char::is_uppercase);
        let says_otherwise =
            node.is_control() && names().take(1).any(|name| name.len() <= 4 && label_change::adds_meaning(said, name));
        if (shows_words || is_quoting) && !says_whole_name || says_otherwise {
            return 0.0;
        }
        let is_icon = node.is_control() && !shows_words;
        let is_own = |at: usize| {
            let marked = known.marks.iter().chain(&known.identifiers).flatten();
            let mut own = marked.chain(names().filter(|_| !self.is_a_group(index)).flatten());
            known.nature.contains(&said[at])
                || own.any(|own| {
                    words::is_in_compound(said, at, own) || is_icon && synonyms::mean_the_same(own, &said[at])
                })
        };
        let own: Vec<bool> = (0..said.len()).map(is_own).collect();
        if !own.contains(&true) {
            return 0.0;
        }
        // With no kind given, the last word is the noun. A page need not use that word, but if it does, it must fit.
        let last = said.len() - 1;
        let has_noun = wanted.kind.is_none()
            && !wanted.ends_in_a_kind
            && last > 0
            && says_whole_name
            && !FACTS.contains(&said[last].as_str());
        let is_free = |at: usize| {
            at == last && has_noun && !self.has_region(&said[at])
                || said[at] == "page" && at > 0 && ["next", "previous"].contains(&said[at - 1].as_str())
        };
        let is_found = |at: usize| own[at] || self.is_around(index, &said[at]);
        // Of `sidebar search`, it is the last word that says what the element is.
        let is_what_it_says = match wanted.kind {
            Some(_) => own[last] || is_free(last) || says_whole_name,
            None => has_noun || own[last] && (!node.is_control() || !own.contains(&false) || says_whole_name),
        };
        if !is_what_it_says || !(0..said.len()).all(|at| is_free(at) || is_found(at)) {
            return 0.0;
        }
        let share = (0..said.len()).filter(|at| own[*at] || is_free(*at)).count() as f64 / said.len() as f64;
        let bonuses = [says_whole_name && node.is_control(), has_noun && is_found(last) && !is_free(last)];
        DESCRIBED + 0.19 * share + 0.09 * bonuses.iter().filter(|is_earned| **is_earned).count() as f64
    }

    /// The container's title, if that is what the description calls it.
    pub(super) fn title(&self, index: usize, wanted: &Description) -> Option<&'a str> {
        let tree = self.tree;
        let (title, at) = candidates::titles(tree, index).find(|(title, at)| self.is_called(title, *at, wanted))?;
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

/// Whether it is in an identifier only to say what kind of element that is.
fn is_filler(word: &str) -> bool {
    ["id", "btn", "button", "input", "field", "txt", "link", "js", "fa", "icon", "the", "el", "text", "box"]
        .contains(&word)
}

/// 1 for the same text, a little less for what differs only as labels do, and 0 otherwise.
fn sameness(name: &str, quoted: &Text, node: &Node) -> f64 {
    let differs_in_case = |name: &str| name.to_lowercase() == quoted.text.to_lowercase();
    let bare = name.trim_matches(|c: char| " :*".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c));
    if name == quoted.text || (node.is(State::Recased) && differs_in_case(name)) {
        1.0
    } else if !quoted.is_value && (differs_in_case(name) || differs_in_case(bare)) {
        0.91
    } else {
        0.0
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
    if is_spelt(name_words.concat()) {
        if same_signs {
            Some(NAMED)
        } else if significant(&wanted.written).is_empty() {
            Some(NAMED - 0.09)
        } else {
            None
        }
    } else if !has_numbers && is_spelt(words::gist(name_words)) {
        Some(NAMED - 0.11)
    } else {
        None
    }
}
