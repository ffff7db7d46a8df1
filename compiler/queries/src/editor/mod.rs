//! What editors, `yam fmt` and `yam lint --fix` ask about a project. Places are paths and byte spans, and nothing here
//! writes a file.

mod complete;
mod fix;
mod hover;
mod mentions;
mod navigate;
mod rebind;
mod rename;
mod structure;
#[cfg(test)]
mod tests;

use yam_formats::Span;

pub use self::complete::{Completion, CompletionKind};
pub use self::fix::Fixed;
pub use self::structure::{Item, ItemKind};
pub use yam_syntax::editing::{Colour, format};

#[derive(Clone, Debug, PartialEq)]
pub struct FileSpan {
    pub path: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// It does not exist yet.
    pub is_new: bool,
    /// In order, and none overlapping.
    pub edits: Vec<(Span, String)>,
    /// Where it goes once edited.
    pub moves_to: Option<String>,
}

fn edited(text: &str, edits: &[(Span, String)]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (span, new) in edits {
        result.extend([&text[done..span.range().start], new]);
        done = span.range().end;
    }
    result + &text[done..]
}
