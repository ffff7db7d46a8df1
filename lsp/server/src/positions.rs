//! Between byte offsets and the protocol's lines and UTF-16 columns.

use tower_lsp::lsp_types::{Position, Range, TextEdit};
use yam_formats::{Lines, Span};

pub(crate) struct Positions<'a> {
    pub text: &'a str,
    pub lines: Lines<'a>,
}

pub(crate) fn width(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

impl<'a> Positions<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, lines: Lines::new(text) }
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        Position::new(self.lines.index_at(offset) as u32, width(self.lines.before(offset)))
    }

    pub(crate) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub(crate) fn edit(&self, span: Span, text: &str) -> TextEdit {
        TextEdit::new(self.range(span), text.to_owned())
    }

    pub(crate) fn replacing_all(&self, text: &str) -> TextEdit {
        self.edit(Span::new(0, self.text.len()), text)
    }

    /// A position past the end of its line or of the text means that end.
    pub(crate) fn offset(&self, position: Position) -> u32 {
        let Some(line) = self.lines.get(position.line as usize) else { return self.text.len() as u32 };
        let mut column = 0;
        let is_past = |(_, character): &(usize, char)| {
            column += character.len_utf16() as u32;
            column > position.character
        };
        Span::of(line, self.text).start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at) as u32
    }

    pub(crate) fn span(&self, range: Range) -> Span {
        let start = self.offset(range.start);
        let end = self.offset(range.end);
        Span { start: start.min(end), end: start.max(end) }
    }
}
