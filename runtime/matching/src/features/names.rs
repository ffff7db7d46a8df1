//! The names that a person, or a page's own code, has for an element.

use std::cell::RefCell;
use std::collections::HashMap;

use yam_driver::{State, Tree, roles};

use super::marks;
use crate::icons;
use crate::layout::Layout;
use crate::vocabulary::{Icon, Vocabulary, words};

/// How many of the nodes inside a control are looked at for its icon and its tooltip.
const MOST_PARTS: usize = 8;

/// The name of each shape that has been recognised. A list repeats a few shapes many times.
pub(super) type Shapes<'t> = RefCell<HashMap<&'t str, Option<&'static str>>>;

/// All that one element is known by, without its surroundings. Each text is cut into words.
pub(crate) struct Known<'v> {
    /// Its accessible name, its text, its placeholder and its tooltip, each also as it is written.
    pub names: Vec<(String, Vec<String>)>,
    /// The same without a count, a shortcut, a remark in brackets or a second line.
    pub trimmed: Vec<Vec<String>>,
    /// The words on a control that is pressed. One that shows only an icon has none.
    pub wording: String,
    pub identifiers: Vec<Vec<String>>,
    /// Its classes and data attributes, and those of the icons inside it.
    pub marks: Vec<Vec<String>>,
    pub icons: Vec<&'v Icon>,
    pub shape: Option<&'v str>,
}

impl<'v> Known<'v> {
    pub(super) fn of(layout: &Layout<'v>, vocabulary: &'v Vocabulary, shapes: &Shapes<'v>, index: usize) -> Self {
        let tree = layout.tree;
        let node = &tree[index];
        let wording = if node.is_pressable() { wording(layout, index) } else { String::new() };
        let shown = if roles::is_field(&node.role) || node.role == "listbox" || node.is(State::Editable) {
            ""
        } else {
            &node.text
        };
        let mut names: Vec<&str> =
            [&node.name, shown].into_iter().chain(hints(tree, index, wording.is_empty())).collect();
        if node.tag == "iframe" {
            names.push(node.attr("name"));
        }
        names.retain(|name| !name.is_empty());
        names.dedup();

        let mut shorter: Vec<&str> = names.iter().flat_map(|name| shorter_forms(name)).collect();
        shorter.push(&wording);
        if node.is_pressable() {
            shorter.extend(headline(tree, index));
        }
        // A heading may go on with a version or a badge in other type.
        if let ("heading", [first, second, ..]) = (node.role.as_str(), layout.texts_in(index))
            && tree[*second].size < tree[*first].size
        {
            shorter.push(&tree[*first].text);
        }
        let trimmed = shorter.into_iter().map(words::of).filter(|words| !words.is_empty()).collect();

        let is_drawing = |at: &usize| !tree[*at].text.contains(char::is_alphanumeric) || tree[*at].shape.is_some();
        let has_parts = node.is_control() || layout.texts_in(index).is_empty() && tree.subtree(index).len() <= 3;
        let parts: Vec<usize> =
            tree.below(index).take(if has_parts { MOST_PARTS } else { 0 }).filter(is_drawing).collect();
        let own = || host(tree, index).into_iter().chain([index]);
        let marks = own().chain(parts.iter().copied()).flat_map(|at| marks::marks(&tree[at]));
        let drawn_by = if wording.is_empty() && layout.texts_in(index).len() <= 1 { vec![index] } else { Vec::new() };
        let drawn_by = [drawn_by, parts.clone()].concat();
        Self {
            names: names.into_iter().map(|name| (name.to_owned(), words::of(name))).collect(),
            trimmed,
            wording,
            identifiers: own().flat_map(|at| marks::identifiers(&tree[at])).map(words::of_identifier).collect(),
            marks: marks.map(words::of_identifier).collect(),
            icons: icons_of(tree, vocabulary, shapes, &drawn_by),
            shape: drawn_by.iter().find_map(|at| tree[*at].shape.as_deref()),
        }
    }

    pub(crate) fn shows_words(&self) -> bool {
        !self.wording.is_empty()
    }

    /// Its names and their shorter forms.
    pub(crate) fn all_names(&self) -> impl Iterator<Item = &Vec<String>> {
        self.names.iter().map(|(_, words)| words).chain(&self.trimmed)
    }
}

/// `Due Date` for `Due Date (optional)`, `Total` for `Total: 120`, and `Search` for `Search…  ⌘K`.
pub(super) fn shorter_forms(name: &str) -> impl Iterator<Item = &str> {
    let cuts =
        [" (", ": ", "…", "...", " ⌘", " Ctrl+"].into_iter().filter_map(move |mark| Some(name.split_once(mark)?.0));
    cuts.filter(|start| start.contains(char::is_alphabetic))
}

/// The words that a control shows as its label: not its icon, its count, its shortcut, or what is only spoken.
fn wording(layout: &Layout, index: usize) -> String {
    let tree = layout.tree;
    let is_shortcut = |at: usize| {
        let class = tree[at].attr("class").to_lowercase();
        tree[at].tag == "kbd" || ["shortcut", "hotkey", "keybinding"].iter().any(|word| class.contains(word))
    };
    let is_label = |at: &&usize| {
        let text = &tree[**at].text;
        let is_worded = text.contains(char::is_alphabetic) && !text.eq_ignore_ascii_case("x");
        is_worded && !layout.outward(**at).take_while(|outer| *outer > index).any(is_shortcut)
    };
    let texts = layout.texts_in(index).iter().take(12).filter(is_label);
    texts.map(|at| tree[*at].text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The custom element that a control is the inside of.
pub(crate) fn host(tree: &Tree, index: usize) -> Option<usize> {
    let is_host = |at: &usize| tree[*at].tag.contains('-') && tree[*at].label() == tree[index].label();
    tree[index].parent.filter(|parent| tree[index].is_control() && is_host(parent))
}

/// What it says when the pointer rests on it, or while it is empty. An icon's own title counts for its control.
fn hints(tree: &Tree, index: usize, is_wordless: bool) -> impl Iterator<Item = &str> {
    let node = &tree[index];
    let is_bare = node.is_pressable() && is_wordless;
    let inside = tree.below(index).take(if is_bare { MOST_PARTS } else { 0 });
    let wrapper = node.parent.filter(|parent| is_bare && tree.children(*parent).nth(1).is_none());
    let borrowed =
        inside.chain(wrapper).flat_map(|at| [tree[at].attr("title"), tree[at].attr("tooltip"), &tree[at].name]);
    ["placeholder", "title", "tooltip", "alt"].map(|key| node.attr(key)).into_iter().chain(borrowed)
}

/// The first line of a control that has several, such as a name above a description.
pub fn headline(tree: &Tree, index: usize) -> Option<&str> {
    let mut texts = tree.texts(index).filter(|at| tree[*at].text.chars().filter(|it| it.is_alphabetic()).count() > 2);
    let (first, second) = texts.next().zip(texts.next())?;
    let is_apart = (first + 1..=second).any(|at| tree[at].is(State::Block)) || tree[first].is(State::Block);
    is_apart.then_some(tree[first].text.as_str())
}

/// What the nodes draw, by their shapes, by the classes of icon sets, and by signs such as `×`.
fn icons_of<'v>(tree: &'v Tree, vocabulary: &'v Vocabulary, shapes: &Shapes<'v>, parts: &[usize]) -> Vec<&'v Icon> {
    let mut found: Vec<&Icon> = Vec::new();
    for node in parts.iter().map(|at| &tree[*at]) {
        let is_picture = node.shape.is_some() || matches!(node.tag.as_str(), "svg" | "i" | "img");
        let mut written: Vec<&str> = Vec::new();
        if is_picture || node.attr("class").contains("icon") {
            written.extend(marks::marks(node).chain(marks::identifiers(node)));
        }
        if node.shape.is_some() {
            written.extend([node.text.as_str(), &node.name]);
        }
        let before = found.len();
        found.extend(written.into_iter().flat_map(|name| icons_named(vocabulary, name)));
        found.extend(vocabulary.icons().iter().filter(|icon| icon.signs.contains(&node.text)));
        if node.text.eq_ignore_ascii_case("x") {
            found.extend(vocabulary.icon("close"));
        }
        let by_shape = node
            .shape
            .as_deref()
            .and_then(|shape| *shapes.borrow_mut().entry(shape).or_insert_with(|| icons::recognise(shape)))
            .and_then(|name| vocabulary.icon(name));
        found.splice(before..before, by_shape);
    }
    found.dedup_by_key(|icon| &icon.name);
    found
}

/// The icons that a class such as `fa-trash-o` or `DeleteIcon` names: those with the longest term that it holds.
fn icons_named<'v>(vocabulary: &'v Vocabulary, class: &str) -> Vec<&'v Icon> {
    let words = words::of_identifier(class);
    let strength = |icon: &Icon| {
        let by_look = icon.looks.iter().filter(|term| words::has_all(&words, term)).map(|term| (term.len(), true));
        let by_use =
            icon.does.iter().take(1).filter(|term| words::has_all(&words, term)).map(|term| (term.len(), false));
        by_look.chain(by_use).max()
    };
    let best = vocabulary.icons().iter().filter_map(strength).max();
    let named: Vec<&Icon> = vocabulary.icons().iter().filter(|icon| best.is_some() && strength(icon) == best).collect();
    // A bare `arrow` could point anywhere.
    if named.len() > 2 { Vec::new() } else { named }
}
