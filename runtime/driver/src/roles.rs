//! The families of ARIA roles that sentences speak of.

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
