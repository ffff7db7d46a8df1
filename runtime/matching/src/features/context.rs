//! What a person could know an element by, besides its name: its icon, the text beside it, and the part of the page
//! that it is in.

use yam_driver::{Node, State, Tree, roles};

use super::stable;
use crate::vocabulary::words;

/// Words in ids and classes that are about styling or plumbing, and say nothing of which element it is.
const NOISE: &str = "id btn button input field txt link js fa fas far fab fal icon glyphicon mdi bi svg the el text box \
    default primary secondary outline flat block inline pull float flex col row md xs xl container wrapper inner outer \
    content body item mod is has form control group fluid widget component ui app root main success danger warning light dark nav";
/// How the classes start that only place or size a thing, as `pull-right` does.
const LAYOUT: &str = "pull float col d m mt mb ml mr ms me mx my p pt pb pl pr px py w h flex justify align rounded";
const LONGEST_TITLE: usize = 60;
/// How far back a heading is looked for, so that a long list costs little.
const MOST_SIBLINGS: usize = 24;

pub(crate) fn is_noise(word: &str) -> bool {
    NOISE.split(' ').any(|noise| noise == word)
}

/// The words that a control shows as its label: not its icon, its count, its shortcut, or what is only spoken.
pub(crate) fn wording(tree: &Tree, index: usize) -> String {
    let is_shortcut = |at: usize| {
        let class = tree[at].attr("class").to_lowercase();
        tree[at].tag == "kbd"
            || ["shortcut", "hotkey", "keybinding", "accelerator"].iter().any(|word| class.contains(word))
    };
    let is_label = |at: &usize| {
        let mut within = [*at].into_iter().chain(tree.ancestors(*at)).take_while(|outer| *outer > index);
        tree[*at].is(State::Shown) && tree[*at].text.contains(char::is_alphabetic) && !within.any(is_shortcut)
    };
    tree.texts(index).take(12).filter(is_label).map(|at| tree[at].text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The custom element that a control is the inside of.
pub(crate) fn host(tree: &Tree, index: usize) -> Option<usize> {
    let is_host = |at: &usize| tree[*at].tag.contains('-') && tree[*at].label() == tree[index].label();
    tree[index].parent.filter(|parent| tree[index].is_control() && is_host(parent))
}

/// What it says when the pointer rests on it, or while it is empty. An icon's own title counts for its control.
pub(crate) fn hints(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let node = &tree[index];
    let is_bare = node.is_control() && !node.label().contains(char::is_alphabetic) && !roles::is_field(&node.role);
    let inside = tree.below(index).take(if is_bare { 6 } else { 0 });
    let wrapper = node.parent.filter(|parent| is_bare && tree.children(*parent).nth(1).is_none());
    let borrowed =
        inside.chain(wrapper).flat_map(|at| [tree[at].attr("title"), tree[at].attr("tooltip"), &tree[at].name]);
    let own = ["placeholder", "title", "tooltip", "alt"].map(|key| node.attr(key));
    own.into_iter().chain(borrowed).filter(|hint| !hint.is_empty())
}

/// Its classes and data attributes, and those of the icons inside it.
pub(crate) fn marks(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let is_icon = |at: &usize| !tree[*at].text.contains(char::is_alphanumeric);
    let inside = tree.below(index).take(if tree[index].is_control() { 6 } else { 0 }).filter(is_icon);
    let is_layout =
        |class: &str| class.split_once('-').is_some_and(|(first, _)| LAYOUT.split(' ').any(|word| word == first));
    let of = move |at: usize| {
        stable::classes(tree[at].attr("class"))
            .filter(move |class| !is_layout(class))
            .chain(tree[at].attr("marks").split_whitespace())
    };
    host(tree, index).into_iter().chain([index]).chain(inside).flat_map(of)
}

/// The classes and pictures inside a control that has no words.
pub(crate) fn icon(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let is_wordless = tree[index].is_pressable() && !tree[index].label().contains(char::is_alphabetic);
    let inside = tree.below(index).take(if is_wordless { 4 } else { 0 });
    let drawn = inside.filter(|at| !tree[*at].text.contains(char::is_alphanumeric));
    drawn.flat_map(|at| stable::classes(tree[at].attr("class")).chain(tree[at].attr("marks").split_whitespace()))
}

/// The text that labels an element only by standing next to it.
pub(crate) fn label_beside(tree: &Tree, index: usize) -> Option<&str> {
    let node = &tree[index];
    let is_input = roles::is_input(&node.role) || node.tag == "input";
    let is_value = matches!(node.tag.as_str(), "dd" | "td");
    let is_unlabelled = node.name.is_empty() || node.name == node.attr("placeholder");
    if !(is_value || is_input && is_unlabelled) || node.role == "button" {
        return None;
    }
    let is_alone_in = |at: &usize| tree.below(*at).all(|other| other == index || !roles::is_field(&tree[other].role));
    let mut outward =
        [index].into_iter().chain(tree.ancestors(index).take(if is_value { 0 } else { 2 }).take_while(is_alone_in));
    let label = outward.find_map(|at| {
        if roles::is_checkable(&node.role) { tree.siblings_after(at).next() } else { tree.siblings_before(at).next() }
    })?;
    let is_label = tree.subtree(label).all(|at| !tree[at].is_control())
        && (!is_value || matches!(tree[label].tag.as_str(), "dt" | "th"));
    Some(tree[label].text.as_str()).filter(|text| is_label && !text.is_empty() && text.len() <= LONGEST_TITLE)
}

/// The first line of an option that has several, such as a name above a description.
pub fn headline(tree: &Tree, index: usize) -> Option<&str> {
    let mut texts = tree.texts(index);
    let (first, second) = (tree[index].role == "option").then(|| texts.next().zip(texts.next()))??;
    (first + 1..=second).any(|at| tree[at].is(State::Block)).then_some(tree[first].text.as_str())
}

/// A heading or a label, or a bar that holds one and little else.
fn title_in(tree: &Tree, index: usize) -> Option<&str> {
    let is_title = |node: &Node| node.is_heading() || node.tag == "label" && node.text.ends_with(':');
    let title = tree.subtree(index).take(4).find(|at| is_title(&tree[*at]) && !tree[*at].text.is_empty())?;
    let is_bar = tree.subtree(index).len() <= tree.subtree(title).len() + 16
        && tree[index].text.len() <= tree[title].text.len() + 16
        && (title == index || tree[title].tag != "label" || !tree.below(index).any(|at| tree[at].is_control()));
    Some(tree[title].text.as_str()).filter(|text| is_bar && text.len() <= LONGEST_TITLE)
}

/// The titles of the parts of the page that it is in, nearest first.
pub(crate) fn sections(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let titles = move |at: usize| {
        let node = &tree[at];
        let is_named = at != index && !node.name.is_empty() && !node.is_control() && node.name != node.text;
        let mut before = tree.siblings_before(at).take(MOST_SIBLINGS).enumerate();
        // A label speaks for what follows it at once, and a heading for all up to the next.
        let heading =
            before.find_map(|(gap, other)| title_in(tree, other).filter(|_| gap == 0 || tree[other].tag != "label"));
        [is_named.then_some(node.name.as_str()).filter(|name| name.len() <= LONGEST_TITLE), heading]
    };
    [index].into_iter().chain(tree.ancestors(index)).flat_map(titles).flatten()
}

/// The words in the ids, classes and landmarks of one element around it.
pub(crate) fn region_words(node: &Node) -> Vec<String> {
    if node.tag == "body" {
        return Vec::new();
    }
    let id = Some(node.attr("id")).filter(|id| !stable::is_generated(id));
    let is_area =
        roles::is_landmark(&node.role) || matches!(node.role.as_str(), "toolbar" | "menu" | "menubar" | "tablist");
    let named = stable::classes(node.attr("class")).chain(id).chain(is_area.then_some(node.role.as_str()));
    named.flat_map(words::of_identifier).collect()
}
