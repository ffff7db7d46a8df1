//! Turns byte spans into lines and columns, for output that has no source beside it.

use serde::Serialize;

use crate::{Code, Diagnostic, Severity, Span};

/// The lines of a text. A line ends at a line feed, a carriage return, or both.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let later = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
        Self { text, starts: [0].into_iter().chain(later).collect() }
    }

    /// The line that holds the byte, from 0.
    pub fn index_at(&self, offset: u32) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    /// The line without its ending.
    pub fn get(&self, index: usize) -> Option<&'a str> {
        let start = *self.starts.get(index)? as usize;
        let end = self.starts.get(index + 1).map_or(self.text.len(), |next| *next as usize);
        Some(self.text[start..end].trim_end_matches(['\r', '\n']))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        (0..self.starts.len()).filter_map(|index| self.get(index))
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// How the first line ends, which is how a line that is added should.
    pub fn ending(&self) -> &'static str {
        let first = self.starts.get(1).map_or("", |next| &self.text[..*next as usize]);
        if first.ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// The text between the start of its line and the byte.
    pub fn before(&self, offset: u32) -> &'a str {
        self.text.get(self.starts[self.index_at(offset)] as usize..offset as usize).unwrap_or_default()
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        (self.index_at(offset) + 1, self.before(offset).chars().count() + 1)
    }

    /// The whole line that holds `span`, with `text` in its place.
    pub fn edited(&self, span: Span, text: &str) -> String {
        let last = self.get(self.index_at(span.end)).unwrap_or_default();
        let after = last.get(self.before(span.end).len()..).unwrap_or_default();
        format!("{}{text}{after}", self.before(span.start))
    }
}

/// A diagnostic as `--json` and the MCP tools give it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Located {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub file: String,
    /// 0 for the file as a whole.
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<LocatedFix>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LocatedFix {
    pub title: String,
    /// The whole new line.
    pub replacement: String,
}

impl Located {
    pub fn new(diagnostic: &Diagnostic, lines: &Lines) -> Self {
        let (line, column) = diagnostic.span.map_or((0, 0), |span| lines.position(span.start));
        let (end_line, end_column) = diagnostic.span.map_or((0, 0), |span| lines.position(span.end));
        let fixes = diagnostic.fixes.iter();
        Self {
            code: diagnostic.code,
            severity: diagnostic.code.severity(),
            message: diagnostic.message.clone(),
            file: diagnostic.file.clone(),
            line,
            column,
            end_line,
            end_column,
            source: line.checked_sub(1).and_then(|index| lines.get(index)).map(|line| crate::shortened(line, 1000)),
            help: diagnostic.help.clone().or_else(|| Some(diagnostic.label.clone()).filter(|label| !label.is_empty())),
            fixes: fixes
                .map(|fix| LocatedFix { title: fix.title.clone(), replacement: lines.edited(fix.span, &fix.text) })
                .collect(),
        }
    }
}
