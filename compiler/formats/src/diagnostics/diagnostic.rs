//! The one diagnostic value. The terminal, JSON and editors all render from it.

use std::ops::Range;

use crate::{Code, Severity, near};

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Where `part`, a slice of `whole`, stands in it.
    pub fn of(part: &str, whole: &str) -> Self {
        let start = part.as_ptr() as usize - whole.as_ptr() as usize;
        Self::new(start, start + part.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn shifted(self, by: u32) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }

    pub fn contains(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// Empty until the diagnostic is [placed](Self::placed).
    pub file: String,
    /// `None` for the file as a whole.
    pub span: Option<Span>,
    pub label: String,
    pub related: Vec<Related>,
    pub help: Option<String>,
    /// Best first.
    pub fixes: Vec<Fix>,
}

/// A second place that the diagnostic points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub file: String,
    pub span: Span,
    pub message: String,
}

/// An edit within one line of the diagnostic's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub text: String,
    /// A person must choose it, because it leaves a blank or another name is as likely.
    pub is_guess: bool,
}

impl Diagnostic {
    pub fn new(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            file: String::new(),
            span: span.into(),
            label: String::new(),
            related: Vec::new(),
            help: None,
            fixes: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Points to another place in the same text.
    pub fn beside(self, span: Span, message: impl Into<String>) -> Self {
        self.elsewhere("", span, message)
    }

    pub fn elsewhere(mut self, file: &str, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { file: file.to_owned(), span, message: message.into() });
        self
    }

    pub fn fix(mut self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        self.fixes.push(Fix { title: title.into(), span, text: text.into(), is_guess: false });
        self
    }

    /// Marks the fixes so far as ones that are never applied unasked.
    pub fn guessing(mut self) -> Self {
        self.fixes.iter_mut().for_each(|fix| fix.is_guess = true);
        self
    }

    /// The fix that needs no choice, if there is one.
    pub fn sure_fix(&self) -> Option<&Fix> {
        self.fixes.first().filter(|fix| self.fixes.len() == 1 && !fix.is_guess)
    }

    /// Offers `near`, one of the `known` names, for `written`.
    pub fn did_you_mean_among<'a>(self, written: &str, near: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let offered = self.did_you_mean(near);
        if near::is_plain_slip(written, near, known) { offered } else { offered.guessing() }
    }

    /// Offers `text` in place of what the diagnostic points to.
    pub fn did_you_mean(self, text: &str) -> Self {
        match self.span {
            Some(span) => {
                self.label(format!("did you mean `{text}`?")).fix(format!("change it to `{text}`"), span, text)
            }
            None => self.help(format!("did you mean `{text}`?")),
        }
    }

    /// Offers the known name nearest to `written` or, when none is near, lists a few of them after `intro`.
    pub fn suggesting<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>, intro: &str) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match near::nearest(written, known.iter().copied()) {
            Some(name) => self.did_you_mean_among(written, name, known),
            None if known.is_empty() => self,
            None => self.help(format!("{intro} {}", near::listed(known, "and"))),
        }
    }

    /// Moves a diagnostic about a piece of text to where that text stands in `file`.
    pub fn placed(mut self, file: &str, offset: u32) -> Self {
        self.file = file.to_owned();
        self.span = self.span.map(|span| span.shifted(offset));
        for related in self.related.iter_mut().filter(|related| related.file.is_empty()) {
            related.file = file.to_owned();
            related.span = related.span.shifted(offset);
        }
        for fix in &mut self.fixes {
            fix.span = fix.span.shifted(offset);
        }
        self
    }
}
