//! What a step does with its element, and which elements allow that.

use yam_driver::{State, Tree, roles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Point,
    Type,
    Select,
    Check,
    Frame,
    Upload,
    /// Its states.
    Look,
    /// Its text, which is therefore no part of what it is.
    Read,
    Container,
}

impl Use {
    /// Whether the step presses the element, or gives it keys, a choice or a file.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Point | Self::Type | Self::Select | Self::Check | Self::Upload)
    }
}

/// Whether a step could use the node so.
pub fn suits(tree: &Tree, index: usize, purpose: Use) -> bool {
    let node = &tree[index];
    match purpose {
        _ if matches!(node.tag.as_str(), "html" | "body" | "slot") => false,
        Use::Type => {
            node.is(State::Editable) || roles::is_field(&node.role) && node.tag != "select" || node.role == "terminal"
        }
        Use::Select => {
            matches!(node.role.as_str(), "combobox" | "listbox" | "button" | "radiogroup" | "slider")
                || node.is(State::Clickable)
        }
        Use::Check => node.is(State::Checked) || node.is(State::Unchecked) || roles::is_checkable(&node.role),
        Use::Frame => matches!(node.tag.as_str(), "iframe" | "frame"),
        Use::Upload => !roles::is_input(&node.role) || node.attr("type") == "file",
        Use::Container => !tree.is_leaf(index),
        Use::Point | Use::Look | Use::Read => true,
    }
}
