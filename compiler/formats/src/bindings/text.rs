//! A binding as its file has it.

use super::{Binding, Entry, Trait};
use crate::{collapsed, shortened, with_article, yaml};

/// The file, its entries and their fields are written as blocks.
const DEPTH_OF_BLOCKS: usize = 3;

impl Binding {
    /// It starts with a comment for each entry, which is all that a reviewer needs to read.
    pub fn to_text(&self) -> String {
        let phrase = self.phrases.first().unwrap_or(&self.id);
        let line = |entry: &Entry| {
            let line = format!("{phrase} on {}: {}", entry.context.pattern, summary(entry));
            format!(
                "# {}\n",
                collapsed(
                    &line.replace(|c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}'), " ")
                )
            )
        };
        self.entries.iter().map(line).collect::<String>() + &yaml::to_compact_text(self, DEPTH_OF_BLOCKS)
    }
}

/// `button "Save" under "Profile", found by its name`
fn summary(entry: &Entry) -> String {
    let print = &entry.fingerprint;
    if entry.is_phrase_only() {
        return "not seen yet".to_owned();
    }
    if print.tag.is_empty() {
        return entry
            .candidates
            .first()
            .map(|only| only.tool.clone().or(only.role.clone()).unwrap_or(only.by.to_string()))
            .unwrap_or_default();
    }
    let get = |key: Trait| print.traits.get(&key);
    let role = get(Trait::Role).or(print.role.as_ref()).filter(|role| *role != "generic");
    let name = get(Trait::Name).or(print.name.as_ref()).filter(|name| name.contains(char::is_alphanumeric));
    let parts = [
        Some(role.cloned().unwrap_or_else(|| format!("<{}>", print.tag))),
        name.map(|name| format!(" \"{}\"", shortened(name, 60))),
        get(Trait::Icon).map(|icon| format!(" with {} icon", with_article(icon))),
        get(Trait::Label).map(|label| format!(" at \"{label}\"")),
        get(Trait::Section).map(|title| format!(" under \"{title}\"")),
        get(Trait::FoundBy).map(|reason| format!(", found by {reason}")),
    ];
    parts.into_iter().flatten().collect()
}
