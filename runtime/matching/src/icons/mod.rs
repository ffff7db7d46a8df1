//! Names an icon from what it draws, for the many icon buttons that have no name of their own.
//!
//! A shape is the string that the page script `shapes.js` makes of an icon. The numbers that tell shapes apart are
//! fitted by `scripts/icons`, whose README gives their precision and recall.

mod features;
mod grid;
mod network;
mod prototypes;
#[cfg(test)]
mod tests;

use grid::Grid;

/// Every name that [`recognise`] gives, in the order of the network's outputs.
pub(crate) const NAMES: &[&str] = &[
    "close",
    "trash",
    "pencil",
    "gear",
    "search",
    "plus",
    "minus",
    "check",
    "dots",
    "menu",
    "refresh",
    "copy",
    "download",
    "upload",
    "filter",
    "sort",
    "arrow-left",
    "arrow-right",
    "arrow-up",
    "arrow-down",
    "chevron-left",
    "chevron-right",
    "chevron-up",
    "chevron-down",
    "first-page",
    "last-page",
    "sun",
    "moon",
    "help",
    "info",
    "warning",
    "bell",
    "user",
    "home",
    "star",
    "heart",
    "eye",
    "eye-off",
    "lock",
    "calendar",
    "clock",
    "mail",
    "link",
    "external-link",
    "share",
    "save",
    "print",
    "play",
    "pause",
    "stop",
    "folder",
    "file",
    "paperclip",
    "send",
    "undo",
    "redo",
    "fullscreen",
    "logout",
    "cart",
    "chat",
    "bookmark",
    "flag",
    "tag",
    "grid",
    "list",
    "columns",
    "sliders",
    "microphone",
    "camera",
    "image",
    "thumb-up",
    "thumb-down",
    "bold",
    "italic",
    "underline",
    "code",
    "github",
    "zoom-in",
    "zoom-out",
    "reply",
    "archive",
    "pin",
    "drag",
];

/// The icon's class. `None` if it is some other icon, if the network is unsure, or if the string is no shape.
pub(crate) fn recognise(shape: &str) -> Option<&'static str> {
    let grid = Grid::parse(shape)?;
    let guess = network::classify(&features::regions_of(&grid))?;
    // The output after the last name stands for all other icons.
    let name = *NAMES.get(guess.class)?;
    (guess.is_sure || prototypes::confirm(name, &grid)).then_some(name)
}

/// How alike two drawings are, from 0 to 1. Equal strings give 1, and a string that is no shape is like no other.
pub(crate) fn likeness(a: &str, b: &str) -> f64 {
    if a == b {
        return 1.0;
    }
    let (Some(a), Some(b)) = (Grid::parse(a), Grid::parse(b)) else { return 0.0 };
    features::cosine(&features::regions_of(&a), &features::regions_of(&b))
}
