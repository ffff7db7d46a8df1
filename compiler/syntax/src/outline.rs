//! Cuts a flow file into blocks without reading their steps. A block's offset is kept apart from its text, so
//! typing in one story moves those below it but does not change them.

use yam_formats::{Code, Diagnostic, Lines, Span, collapsed, near, spelled};

spelled! {
    BlockKind { Story = "story", Scenario = "scenario", Compose = "compose", Test = "test", Run = "run" }
}

impl BlockKind {
    pub fn has_steps(self) -> bool {
        matches!(self, Self::Story | Self::Scenario)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    pub name: Name,
    /// From the start of the header to the end of the last line that is not blank or a comment.
    pub span: Span,
    /// The header's line, from 1.
    pub line: u32,
    /// The names that a `compose:`, `test:` or `run:` block lists.
    pub members: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub blocks: Vec<Block>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) struct Header<'a> {
    pub kind: BlockKind,
    pub keyword: &'a str,
    /// What stands between the parentheses.
    pub meta: Option<&'a str>,
    pub name: &'a str,
    pub has_colon: bool,
}

pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

/// Of a trimmed line.
pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

/// The lines that say something, trimmed, each with its index.
pub(crate) fn significant_lines<'a>(lines: &Lines<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    let trimmed = lines.iter().map(|line| line.trim_matches(is_blank)).enumerate();
    trimmed.filter(|(_, line)| !line.is_empty() && !is_comment(line))
}

/// Reads a header, also one whose keyword is misspelt or whose colon is missing, so that its steps are still checked.
pub(crate) fn header(line: &str) -> Option<Header<'_>> {
    let (keyword, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    let rest = rest.trim_start();
    let (meta, rest) = match rest.strip_prefix('(') {
        Some(inside) => {
            let close =
                inside.match_indices(')').map(|(at, _)| at).find(|at| inside[at + 1..].trim_start().starts_with(':'));
            let close = close.or(inside.find(')'))?;
            (Some(&inside[..close]), inside[close + 1..].trim_start())
        }
        None => (None, rest),
    };
    let has_colon = rest.starts_with(':');
    let kind = if has_colon {
        BlockKind::parse(near::nearest(keyword, BlockKind::ALL.iter().map(|kind| kind.as_str()))?)?
    } else {
        [BlockKind::Story, BlockKind::Scenario, BlockKind::Compose]
            .into_iter()
            .find(|kind| kind.as_str().eq_ignore_ascii_case(keyword) && !rest.contains(" should "))?
    };
    Some(Header { kind, keyword, meta, name: rest.trim_start_matches(':').trim(), has_colon })
}

pub fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let mut strays: Option<Span> = None;
    let name = |written: &str| Name { text: collapsed(written), span: Span::of(written, text) };
    for (index, line) in significant_lines(&Lines::new(text)) {
        let span = Span::of(line, text);
        let is_member =
            |header: &Header| !header.has_colon && outline.blocks.last().is_some_and(|b| !b.kind.has_steps());
        match (header(line).filter(|header| !is_member(header)), outline.blocks.last_mut()) {
            (Some(header), _) => {
                outline.diagnostics.extend(header_error(&header, span, text));
                let line = index as u32 + 1;
                outline.blocks.push(Block {
                    kind: header.kind,
                    name: name(header.name),
                    span,
                    line,
                    members: Vec::new(),
                });
            }
            (None, Some(block)) => {
                block.span = block.span.to(span);
                block.members.extend((!block.kind.has_steps()).then(|| name(line)));
            }
            (None, None) => strays = strays.or(Some(span)),
        }
    }
    outline.diagnostics.extend(strays.map(|span| {
        let start = Span { end: span.start, ..span };
        Diagnostic::new(Code::Syntax, span, "this line stands outside any story").label("a header must come first").fix(
            "start a scenario",
            start,
            "scenario: Untitled\n  ",
        )
    }));
    for block in outline.blocks.iter().filter(|block| block.kind == BlockKind::Compose && block.members.is_empty()) {
        let error = Diagnostic::new(Code::Syntax, block.span, "this composition is empty");
        outline.diagnostics.push(error.label("list its stories below, one to a line"));
    }
    outline
}

fn header_error(header: &Header, line: Span, text: &str) -> Option<Diagnostic> {
    let keyword = Span::of(header.keyword, text);
    let kind = header.kind;
    if !header.keyword.eq_ignore_ascii_case(kind.as_str()) {
        let message = format!("`{}` is not a kind of block", header.keyword);
        return Some(Diagnostic::new(Code::Syntax, keyword, message).did_you_mean(kind.as_str()));
    }
    if header.name.is_empty() {
        return Some(
            Diagnostic::new(Code::Syntax, line, format!("this {kind} has no name")).label("name it after a colon"),
        );
    }
    if !header.has_colon {
        let end = header.meta.map_or(keyword.end, |meta| Span::of(meta, text).end + 1);
        let error =
            Diagnostic::new(Code::Syntax, keyword, "this header has no colon").label("a colon comes before the name");
        return Some(error.fix("add the colon", Span { start: end, end }, ":"));
    }
    if kind.has_steps() {
        return None;
    }
    let meta = Span::of(header.meta?, text);
    let error = Diagnostic::new(Code::Meta, meta, format!("a `{kind}:` block takes no metadata"));
    Some(error.label("this belongs on a story or a scenario").fix(
        "remove it",
        Span { start: keyword.end, end: meta.end + 1 },
        "",
    ))
}
