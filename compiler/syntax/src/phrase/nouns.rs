//! The one list of the words that people call elements by.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use yam_formats::plan::noun::Noun;

/// Each kind is also called by its own name.
#[rustfmt::skip]
const WORDS: &[(Noun, &[&str])] = &[
    (Noun::Button, &["accordion", "expander"]),
    (Noun::Link, &["hyperlink"]),
    (Noun::Field, &["input", "text field", "text box", "textbox", "input field", "input box", "editor", "picker"]),
    (Noun::TextArea, &["textarea"]),
    (Noun::Checkbox, &["check box", "tickbox", "tick box"]),
    (Noun::Radio, &["radio button", "radio option"]),
    (Noun::Switch, &["toggle", "toggle switch"]),
    (Noun::Select, &["dropdown", "drop-down", "drop down", "combobox", "selector", "select box", "multiselect"]),
    (Noun::Slider, &["rating"]),
    (Noun::Option, &["suggestion", "choice"]),
    (Noun::Options, &["suggestions", "listbox", "suggestion list", "suggestions list"]),
    (Noun::Menu, &["open menu", "context menu", "dropdown menu", "popover"]),
    (Noun::MenuItem, &["menu entry", "menu option"]),
    (Noun::Item, &["entry", "list item"]),
    (Noun::TreeItem, &["tree node"]),
    (Noun::Icon, &["icon button", "symbol"]),
    (Noun::Image, &["picture", "photo", "logo", "avatar", "thumbnail"]),
    (Noun::Canvas, &["drawing", "chart", "graph", "plot", "diagram"]),
    (Noun::Heading, &["title", "headline"]),
    (Noun::Header, &["section header"]),
    (Noun::ColumnHeader, &["column heading", "column title"]),
    (Noun::Text, &["paragraph", "caption", "subtitle", "hint", "help text", "helper text"]),
    (Noun::Value, &["number", "count", "counter", "figure", "amount", "percentage", "stat", "metric"]),
    (Noun::Price, &["cost"]),
    (Noun::Date, &["year"]),
    (Noun::Badge, &["tag", "chip", "pill", "status badge", "status tag", "status chip", "status pill"]),
    (Noun::Message, &["alert", "notice", "notification", "toast", "snackbar", "banner", "warning", "status", "note"]),
    (Noun::Error, &["error message", "error text", "validation message", "validation error"]),
    (Noun::Progress, &["spinner", "loader"]),
    (Noun::Row, &["line"]),
    (Noun::Table, &["grid"]),
    (Noun::Dialog, &["modal", "popup", "pop-up"]),
    (Noun::Drawer, &["side panel"]),
    (Noun::Frame, &["iframe"]),
    (Noun::Card, &["tile"]),
    (Noun::Section, &["panel", "pane", "area", "region", "group", "column", "block", "widget", "fieldset"]),
    (Noun::Box, &["bar"]),
    (Noun::Sidebar, &["side bar", "side menu", "side navigation", "left menu", "left navigation", "left nav"]),
    (Noun::TopBar, &["navbar", "navigation bar", "menu bar", "app bar", "header bar", "top navigation", "top menu"]),
    (Noun::Navigation, &["nav"]),
    (Noun::Breadcrumb, &["breadcrumbs"]),
    (Noun::Pagination, &["pager", "paginator"]),
];

static KINDS: LazyLock<HashMap<&str, Noun>> =
    LazyLock::new(|| Noun::ALL.iter().flat_map(|noun| words_for(*noun).map(|word| (word, *noun))).collect());

pub fn words_for(noun: Noun) -> impl Iterator<Item = &'static str> {
    let others = WORDS.iter().filter(move |(kind, _)| *kind == noun).flat_map(|(_, words)| words.iter().copied());
    [noun.as_str()].into_iter().chain(others)
}

pub(super) fn built_in_kind(words: &str) -> Option<Noun> {
    KINDS.get(words.to_lowercase().as_str()).copied()
}

/// Whether a phrase commonly ends with this word. Words for texts and values are too often part of a name to tell.
pub(crate) fn is_element_noun(word: &str) -> bool {
    built_in_kind(word).is_some_and(|noun| noun != Noun::Text && !noun.is_value())
}

/// Yam's own nouns, and those that a project adds.
#[derive(Clone, Copy)]
pub struct Nouns<'a>(pub &'a BTreeMap<Noun, Vec<String>>);

impl Nouns<'_> {
    pub fn kind(self, words: &str) -> Option<Noun> {
        let lower = words.to_lowercase();
        let added = self.0.iter().find(|(_, added)| added.iter().any(|word| word.to_lowercase() == lower));
        added.map(|(noun, _)| *noun).or_else(|| KINDS.get(lower.as_str()).copied())
    }
}
