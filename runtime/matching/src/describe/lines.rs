//! How each item of an outline is written.

use url::{Position, Url};
use yam_driver::{Node, State, Tree, roles};
use yam_formats::shortened;

use super::outline::{Item, is_of_an_icon_font, is_shape};
use crate::features::{Page, stable};
use crate::kinds::is_drawing;

const LONGEST_NAME: usize = 120;
/// Plain text is there to be read, so more of it is shown.
const LONGEST_TEXT: usize = 400;
const LONGEST_HINT: usize = 60;
const STATES: [(State, &str); 10] = [
    (State::Checked, "checked"),
    (State::Collapsed, "collapsed"),
    (State::Disabled, "disabled"),
    (State::Expanded, "expanded"),
    (State::Focused, "focused"),
    (State::Invalid, "invalid"),
    (State::Readonly, "readonly"),
    (State::Required, "required"),
    (State::Selected, "selected"),
    (State::Unchecked, "unchecked"),
];

pub fn states(node: &Node) -> Vec<&'static str> {
    STATES.iter().filter(|(state, _)| node.is(*state)).map(|(_, name)| *name).collect()
}

/// The name and the value, uncut.
pub fn words(tree: &Tree, item: Item) -> (String, Option<String>) {
    let node = &tree[item.node];
    let is_labelled = !node.attr("aria-label").is_empty() || !node.attr("aria-labelledby").is_empty();
    let is_named_by_content =
        !is_labelled && matches!(node.role.as_str(), "row" | "cell" | "gridcell" | "columnheader" | "rowheader");
    let name = match (item.is_whole, node.name.as_str()) {
        (false, _) if is_named_by_content => String::new(),
        (true, "") if !roles::is_field(&node.role) => tree.whole_text(item.node),
        (_, name) => name.to_owned(),
    };
    let says_more = item.is_whole
        && !node.is_control()
        && !node.name.is_empty()
        && !node.text.is_empty()
        && !node.name.contains(&node.text);
    (
        name,
        node.value
            .clone()
            .filter(|value| !value.is_empty() && !roles::is_checkable(&node.role))
            .or(says_more.then(|| tree.whole_text(item.node))),
    )
}

/// What a person can tell of the item beyond its name, its value and its states, such as `type=date`. Each value
/// passes through `clean` before it is cut.
pub fn hints(page: &Page, item: Item, name: &str, clean: &dyn Fn(&str) -> String) -> Vec<String> {
    let node = &page.tree[item.node];
    let mut hints: Vec<(&str, String)> = Vec::new();
    let is_nameless = name.chars().all(|sign| sign.is_whitespace() || is_of_an_icon_font(sign));
    let is_usable = node.is_control() || item.is_clickable;
    if is_drawing(node) || is_shape(node) {
        hints.extend([("tag", node.tag.clone()), ("size", format!("{:.0}x{:.0}", node.rect[2], node.rect[3]))]);
    } else if is_nameless && item.is_whole && (is_usable || node.shape.is_some()) {
        hints.extend(stand_in_for_a_name(page, item.node));
    }
    if node.tag == "text" {
        hints.push(("size", format!("{:.0}", node.size)));
    }
    let kind = node.attr("type");
    if node.tag == "input" && "color date datetime-local file month password time week".split(' ').any(|it| it == kind)
    {
        hints.push(("type", kind.to_owned()));
    }
    let is_shown = |key: &str| key != "colour" || is_usable && is_nameless || is_shape(node) || node.tag == "text";
    hints.extend(node.hints.iter().filter(|(key, _)| is_shown(key)).map(|(key, value)| (key.as_str(), value.clone())));
    hints.extend(address_of_link(node, &page.tree.url).map(|address| ("url", address)));
    let written = hints.into_iter().map(|(key, value)| format!("{key}={}", shortened(&clean(&value), LONGEST_HINT)));
    item.is_clickable.then(|| "clickable".to_owned()).into_iter().chain(written).collect()
}

/// The best that is known of an element with no name: its tooltip, its icon, or what its markup calls it.
fn stand_in_for_a_name(page: &Page, index: usize) -> Option<(&'static str, String)> {
    let node = &page.tree[index];
    let stated = |key: &'static str| {
        let value = node.attr(key);
        (!value.is_empty() && !stable::is_generated(value)).then(|| (key, value.to_owned()))
    };
    let icon = || page.known(index).icons.first().map(|icon| ("icon", icon.name.to_string()));
    let classes = || {
        let classes = stable::classes(node.attr("class")).take(2).collect::<Vec<_>>().join(" ");
        (!classes.is_empty()).then_some(("class", classes))
    };
    let by_markup = || ["id", "name", "data-testid"].into_iter().find_map(stated);
    ["title", "tooltip"].into_iter().find_map(stated).or_else(icon).or_else(by_markup).or_else(classes)
}

/// Where a link leads, from the root if that is on the page's own site. A link that only runs a script has no address.
fn address_of_link(node: &Node, page_url: &str) -> Option<String> {
    let written = node.attr("href");
    if node.role != "link" || matches!(written, "" | "#") || written.starts_with("javascript:") {
        return None;
    }
    let own = Url::parse(page_url).ok();
    Some(match Url::parse(written) {
        Ok(url) if own.is_some_and(|own| own.origin() == url.origin()) => url[Position::BeforePath..].to_owned(),
        _ => written.to_owned(),
    })
}

/// Without its indent and its ref. `marks` are its states and hints.
pub fn line(role: &str, name: &str, value: Option<&str>, marks: &[String]) -> String {
    let longest = if role == "text" { LONGEST_TEXT } else { LONGEST_NAME };
    let cut = |text: &str| shortened(text, longest).replace('\n', "\\n");
    let mut line = format!("- {role}");
    if !name.is_empty() {
        line += &format!(" \"{}\"", cut(&name.replace('\\', "\\\\")).replace('"', "\\\""));
    }
    if let Some(value) = value {
        line += &format!(": {}", cut(value));
    }
    if !marks.is_empty() {
        line += &format!(" [{}]", marks.join(", ").replace(char::is_control, " "));
    }
    line
}
