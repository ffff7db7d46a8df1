//! What an element's ids, classes and data attributes say of it.

use yam_driver::{Node, Tree, roles};

use super::stable;
use crate::vocabulary::words;

/// Words that an id or a class has for reasons of its own, and not to say what the element is for.
const GENERIC: &str = "id btn button input field txt link js fa fas far fab fal icon glyphicon mdi bi svg the el text box \
    default primary secondary outline flat block inline pull float flex col row md xs xl container wrapper inner outer \
    content body item mod is has form control group fluid widget component ui app root main mui ant outlined filled lucide tabler success danger warning light dark nav";
/// How the classes start that only place or size a thing, as `pull-right` does.
const LAYOUT: &str = "pull float col d m mt mb ml mr ms me mx my p pt pb pl pr px py w h flex justify align rounded";

pub(crate) fn is_generic(word: &str) -> bool {
    GENERIC.split(' ').any(|generic| generic == word)
}

/// Its ids and its field's name, where someone wrote them.
pub(super) fn identifiers(node: &Node) -> impl Iterator<Item = &str> {
    let written =
        node.attrs.iter().filter(|(key, _)| matches!(key.as_str(), "id" | "name") || key.starts_with("data-"));
    written.map(|(_, value)| value.as_str()).filter(|value| !stable::is_generated(value))
}

/// Its classes and data attributes.
pub(super) fn marks(node: &Node) -> impl Iterator<Item = &str> {
    let is_layout =
        |class: &str| class.split_once('-').is_some_and(|(first, _)| LAYOUT.split(' ').any(|word| word == first));
    stable::classes(node.attr("class"))
        .filter(move |class| !is_layout(class))
        .chain(node.attr("marks").split_whitespace())
}

/// The classes and pictures inside a control that has no words.
pub(crate) fn icon_classes(tree: &Tree, index: usize) -> impl Iterator<Item = &str> {
    let is_wordless = tree[index].is_pressable() && !tree[index].label().contains(char::is_alphabetic);
    let inside = tree.below(index).take(if is_wordless { 4 } else { 0 });
    let drawn = inside.filter(|at| !tree[*at].text.contains(char::is_alphanumeric));
    drawn.flat_map(|at| stable::classes(tree[at].attr("class")).chain(tree[at].attr("marks").split_whitespace()))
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
