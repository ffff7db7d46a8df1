//! Where each name in a sentence stands, for diagnostics and editors.

use yam_formats::Span;
use yam_formats::plan::value::ValueRef;

use super::Lowering;
use crate::grammar::{Fact, Part};
use crate::pattern::Slot;
use crate::token::{Kind, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Target,
    /// Between the braces.
    Reference,
    /// With its quotes.
    Literal,
    Capture,
    /// Between the quotes.
    Story,
    /// Between the quotes.
    Request,
    /// The name of an input that is passed.
    Argument,
    /// The name of an output that is taken.
    Output,
    /// The name that a `For each` gives to each item.
    Item,
    /// A user's name, between its quotes if it has any.
    User,
}

impl Lowering<'_> {
    pub(crate) fn marks(&self, marks: &mut Vec<Mark>) {
        for Fact { key, part } in self.facts {
            let Part::Filled(slot, range) = part else { continue };
            let words = self.words.slice(range.clone());
            let inside = || Span::of(words.inside(0), words.source);
            marks.extend(match (*key, slot, words.kind(0)) {
                // These are only parts of the step's phrase.
                (_, Slot::Target, _) if ["holder", "outer", "part"].iter().any(|key| self.part(key).is_some()) => None,
                (_, Slot::Target, _) => Some(Mark { kind: MarkKind::Target, span: words.span() }),
                ("capture", ..) => Some(Mark { kind: MarkKind::Capture, span: words.span() }),
                ("item", ..) => Some(Mark { kind: MarkKind::Item, span: words.span() }),
                ("argument", ..) => Some(Mark { kind: MarkKind::Argument, span: words.span() }),
                ("output", ..) => Some(Mark { kind: MarkKind::Output, span: words.span() }),
                ("user", _, Some(Kind::Quoted)) => Some(Mark { kind: MarkKind::User, span: inside() }),
                ("user", _, Some(Kind::Word)) => Some(Mark { kind: MarkKind::User, span: words.span() }),
                ("story", ..) => Some(Mark { kind: MarkKind::Story, span: inside() }),
                ("frame" | "tool", ..) => Some(Mark { kind: MarkKind::Target, span: inside() }),
                ("request", _, Some(Kind::Quoted)) => Some(Mark { kind: MarkKind::Request, span: inside() }),
                (.., Some(Kind::Quoted)) => Some(Mark { kind: MarkKind::Literal, span: words.span() }),
                _ => None,
            });
            if *slot != Slot::Quoted || matches!(*key, "frame" | "tool") {
                mark_references(words, marks);
            }
        }
    }
}

pub(crate) fn mark_references(words: Words, marks: &mut Vec<Mark>) {
    for index in (0..words.len()).filter(|index| words.is_value(*index)) {
        let inside = words.inside(index);
        let span = Span::of(inside, words.source);
        if words.kind(index) == Some(Kind::Reference) {
            marks.extend(ValueRef::reference(inside).map(|_| Mark { kind: MarkKind::Reference, span }));
            continue;
        }
        marks.extend(ValueRef::references_in(inside).map(|(braced, _)| Mark {
            kind: MarkKind::Reference,
            span: Span { start: braced.start + 1, end: braced.end - 1 }.shifted(span.start),
        }));
    }
}
