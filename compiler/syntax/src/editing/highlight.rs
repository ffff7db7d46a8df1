//! Says what part each piece of a flow plays, as the parser read it.

use yam_formats::{Lines, Span};

use crate::lower::MarkKind;
use crate::outline::{Outline, header, is_blank, is_comment};
use crate::signature::signature_line;
use crate::story::ParsedStory;
use crate::token::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Comment,
    Keyword,
    Story,
    Request,
    Phrase,
    Input,
    Value,
    Text,
    Number,
    Metadata,
}

/// The colour of each byte. What is painted later covers what lies around it.
struct Canvas<'a> {
    text: &'a str,
    colours: Vec<Option<Colour>>,
}

impl Canvas<'_> {
    fn paint(&mut self, span: Span, colour: Colour) {
        self.colours.get_mut(span.range()).unwrap_or_default().fill(Some(colour));
    }

    fn paint_part(&mut self, part: &str, colour: Colour) {
        self.paint(Span::of(part, self.text), colour);
    }

    fn line(&mut self, line: &str) {
        if is_comment(line) {
            return self.paint_part(line, Colour::Comment);
        }
        if let Some(header) = header(line).filter(|header| header.has_colon) {
            self.paint_part(header.keyword, Colour::Keyword);
            if let Some(meta) = header.meta {
                self.paint_part(meta, Colour::Metadata);
            }
            return;
        }
        let tokens = token::tokens(self.text, line);
        for token in &tokens {
            match token.kind {
                Kind::Quoted | Kind::Json => self.paint(token.span, Colour::Text),
                Kind::Number => self.paint(token.span, Colour::Number),
                _ => {}
            }
        }
        if let Some(signature) = signature_line(line) {
            self.paint_part(signature.keyword, Colour::Keyword);
        }
        self.paint_part(token::comment(self.text, line, &tokens), Colour::Comment);
    }

    fn story(&mut self, story: &ParsedStory, offset: u32) {
        for step in &story.steps {
            let words = self.colours.get_mut(step.span.shifted(offset).range()).unwrap_or_default();
            words.iter_mut().for_each(|colour| *colour = colour.or(Some(Colour::Keyword)));
        }
        for mark in story.steps.iter().flat_map(|step| &step.marks) {
            let span = mark.span.shifted(offset);
            let name = self.text.get(span.range()).unwrap_or_default();
            let is_input = || name.starts_with("input.") || story.inputs.iter().any(|input| input.name == name);
            let braced = Span { start: span.start.saturating_sub(1), end: span.end + 1 };
            match mark.kind {
                MarkKind::Target => self.paint(span, Colour::Phrase),
                MarkKind::Reference => self.paint(braced, if is_input() { Colour::Input } else { Colour::Value }),
                MarkKind::Literal | MarkKind::User => self.paint(span, Colour::Text),
                MarkKind::Capture | MarkKind::Output | MarkKind::Item => self.paint(span, Colour::Value),
                MarkKind::Argument => self.paint(span, Colour::Input),
                MarkKind::Story => self.paint(span, Colour::Story),
                MarkKind::Request => self.paint(span, Colour::Request),
            }
        }
        story.inputs.iter().for_each(|input| self.paint(input.span.shifted(offset), Colour::Input));
        story.outputs.iter().for_each(|output| self.paint(output.span.shifted(offset), Colour::Value));
        if let Some(name) = &story.compensation {
            self.paint(name.span.shifted(offset), Colour::Story);
        }
    }
}

/// Spans in order, none overlapping and none over a line's end. Each story comes with its offset.
pub fn highlight<'a>(
    text: &str,
    outline: &Outline,
    stories: impl Iterator<Item = (&'a ParsedStory, u32)>,
) -> Vec<(Span, Colour)> {
    let mut canvas = Canvas { text, colours: vec![None; text.len()] };
    Lines::new(text).iter().for_each(|line| canvas.line(line.trim_matches(is_blank)));
    for name in outline.blocks.iter().flat_map(|block| [&block.name].into_iter().chain(&block.members)) {
        canvas.paint(name.span, Colour::Story);
    }
    stories.for_each(|(story, offset)| canvas.story(story, offset));
    let mut end = 0;
    let run = |run: &[Option<Colour>]| {
        end += run.len();
        Some((Span::new(end - run.len(), end), run[0]?))
    };
    canvas.colours.chunk_by(PartialEq::eq).filter_map(run).collect()
}
