//! The families of ARIA roles that sentences speak of.

use yam_formats::plan::step::Noun;

use crate::Node;

pub fn is_field(role: &str) -> bool {
    matches!(role, "textbox" | "searchbox" | "combobox" | "spinbutton" | "slider")
}

pub fn is_checkable(role: &str) -> bool {
    matches!(role, "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
}

/// Something that holds a value, where other controls do a thing when pressed.
pub fn is_input(role: &str) -> bool {
    is_field(role) || is_checkable(role) || role == "listbox"
}

/// Something that a person operates, and whose name is therefore part of what it is.
pub fn is_control(role: &str) -> bool {
    is_input(role) || matches!(role, "button" | "link" | "menuitem" | "tab" | "option" | "treeitem")
}

pub fn is_landmark(role: &str) -> bool {
    let dialogs = ["dialog", "alertdialog", "window"];
    matches!(role, "banner" | "complementary" | "contentinfo" | "form" | "main" | "navigation" | "region" | "search")
        || dialogs.contains(&role)
}

/// Whether a node is one of the things that `Every NOUN …` and `There should be N NOUN` speak of.
pub fn is_member(noun: Noun, node: &Node) -> bool {
    let role = node.role.as_str();
    match noun {
        Noun::Button | Noun::Link | Noun::Row | Noun::Heading | Noun::Tab | Noun::Option => role == noun.as_str(),
        Noun::Field => is_field(role),
        Noun::Control => is_control(role) && !matches!(role, "option" | "treeitem"),
        Noun::Cell => matches!(role, "cell" | "gridcell" | "columnheader" | "rowheader"),
        Noun::Item => matches!(role, "listitem" | "menuitem" | "option" | "treeitem"),
        Noun::Checkbox => matches!(role, "checkbox" | "switch" | "menuitemcheckbox"),
        Noun::Text => !node.label().is_empty() || node.value.as_ref().is_some_and(|value| !value.is_empty()),
        Noun::Element => node.handle.is_some(),
    }
}
