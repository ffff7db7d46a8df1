//! Builds the tree from the parser's events.

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError};
use serde_json::{Number, Value};

use crate::plan::value;
use crate::{Code, Diagnostic, Span, number};

const MAX_NESTING: usize = 64;
/// How many nodes and bytes the aliases of one file may stand for, all together.
const MAX_ALIASED: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `plain` means unquoted, and so perhaps a number, a boolean or null.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// A scalar's text, or nothing.
    pub fn text(&self) -> &str {
        match &self.shape {
            Shape::Scalar { text, .. } => text,
            _ => "",
        }
    }

    pub fn items(&self) -> Option<&[Self]> {
        match &self.shape {
            Shape::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[(Self, Self)] {
        match &self.shape {
            Shape::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The key and the value at a dotted path.
    pub fn entry(&self, path: &str) -> Option<&(Self, Self)> {
        let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let entry = self.entries().iter().find(|(key, _)| key.text() == first)?;
        rest.map_or(Some(entry), |rest| entry.1.entry(rest))
    }

    pub fn at(&self, path: &str) -> Option<&Self> {
        self.entry(path).map(|(_, value)| value)
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.shape, Shape::Scalar { text, plain: true } if matches!(text.as_str(), "" | "~" | "null"))
    }

    /// A short span to point at: the scalar, or the first one inside a collection.
    pub fn first_line(&self) -> Span {
        let first = self.items().and_then(<[Self]>::first).or(self.entries().first().map(|(key, _)| key));
        first.map_or(self.span, Self::first_line)
    }

    /// Every scalar that is not a key.
    pub fn scalars(&self) -> Vec<&Self> {
        match &self.shape {
            Shape::Scalar { .. } => vec![self],
            Shape::List(items) => items.iter().flat_map(Self::scalars).collect(),
            Shape::Map(entries) => entries.iter().flat_map(|(_, value)| value.scalars()).collect(),
        }
    }

    /// The node as JSON, where an unquoted scalar has the type that JSON would give it.
    pub fn as_json(&self) -> Value {
        self.converted(&|_, _| true)
    }

    /// As [`as_json`](Self::as_json), but a scalar stays text unless it prints back the same, so `1.10` keeps its zero.
    pub fn as_written(&self) -> Value {
        self.converted(&|text, typed| value::text_of(typed) == text)
    }

    fn converted(&self, keep: &dyn Fn(&str, &Value) -> bool) -> Value {
        match &self.shape {
            _ if self.is_null() => Value::Null,
            Shape::Scalar { text, plain } => {
                let typed = match text.parse::<Number>() {
                    Ok(_) => number::read(text),
                    Err(_) => text.parse::<bool>().ok().map(Value::from),
                };
                typed.filter(|typed| *plain && keep(text, typed)).unwrap_or_else(|| text.as_str().into())
            }
            Shape::List(items) => items.iter().map(|item| item.converted(keep)).collect(),
            Shape::Map(entries) => entries.iter().map(|(key, value)| (key.text(), value.converted(keep))).collect(),
        }
    }

    /// The bytes that a copy takes, roughly, and the depth.
    fn measure(&self) -> (usize, usize) {
        let children = self.items().unwrap_or_default().iter().chain(self.entries().iter().flat_map(|(k, v)| [k, v]));
        let own = (1 + self.text().len(), 1);
        children.map(Self::measure).fold(own, |(size, depth), child| (size + child.0, depth.max(child.1 + 1)))
    }
}

type Failure = Box<Diagnostic>;

/// Reads one YAML document. An empty file is null. Errors get `code`.
pub fn parse(text: &str, code: Code) -> Result<Node, Failure> {
    let mut builder = Builder { text, code, events: Parser::new_from_str(text), anchors: HashMap::new(), aliased: 0 };
    let root = builder.node(0)?;
    match builder.node(0)?.filter(|second| !second.is_null()) {
        Some(second) => Err(builder.error(second.first_line(), "a second YAML document starts here", "keep to one")),
        None => {
            Ok(root
                .unwrap_or(Node { span: Span::default(), shape: Shape::Scalar { text: String::new(), plain: true } }))
        }
    }
}

struct Builder<'a, Events> {
    text: &'a str,
    code: Code,
    events: Events,
    anchors: HashMap<usize, Node>,
    aliased: usize,
}

impl<'a, Events: Iterator<Item = Result<(Event<'a>, granit_parser::Span), ScanError>>> Builder<'a, Events> {
    /// The next node, or `None` at the end of the enclosing collection or of the file.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Failure> {
        while let Some(event) = self.events.next() {
            let (event, span) = event.map_err(|error| self.malformed(&error))?;
            let span = span.byte_range().map_or(Span::default(), |range| Span::new(range.start, range.end));
            if depth > MAX_NESTING {
                return Err(self.error(span, format!("this nests more than {MAX_NESTING} levels deep"), "flatten it"));
            }
            if let Event::Scalar { style: ScalarStyle::Plain { .. }, .. } = event {
                let indent = self.text[..span.range().start].trim_end_matches([' ', '-']);
                let starts_a_line = indent.is_empty() || indent.ends_with('\n');
                starts_a_line.then(|| self.pasted(indent.len())).flatten().map_or(Ok(()), Err)?;
            }
            let (shape, anchor) = match event {
                Event::Scalar { value, style, anchor_id, .. } => (
                    Shape::Scalar { text: value.into_owned(), plain: matches!(style, ScalarStyle::Plain { .. }) },
                    anchor_id,
                ),
                Event::SequenceStart { anchor_id, .. } => (Shape::List(self.children(depth)?), anchor_id),
                Event::MappingStart { anchor_id, .. } => (Shape::Map(self.entries(depth)?), anchor_id),
                Event::Alias { anchor_id, .. } => (self.alias(anchor_id, span, depth)?, 0),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                _ => continue,
            };
            let node = Node { span, shape };
            if anchor != 0 {
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Failure> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<(Node, Node)>, Failure> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        let mut seen = HashMap::new();
        let mut children = self.children(depth)?.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            if !matches!(key.shape, Shape::Scalar { .. }) {
                return Err(self.error(key.first_line(), "a key must be plain text", "put this value in quotes"));
            }
            if key.text() == "<<" {
                let sources = value.items().unwrap_or(std::slice::from_ref(&value));
                merged.extend(sources.iter().flat_map(Node::entries).cloned());
            } else if let Some(first) = seen.insert(key.text().to_owned(), key.span) {
                let error = self.error(key.span, format!("`{}` is set twice", key.text()), "set again here");
                return Err(error.beside(first, "first set here").into());
            } else {
                entries.push((key, value));
            }
        }
        entries.extend(merged.into_iter().filter(|(key, _)| seen.insert(key.text().to_owned(), key.span).is_none()));
        Ok(entries)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Shape, Failure> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(self.error(span, "this alias stands inside its own anchor", "a value cannot contain itself"));
        };
        let (size, height) = node.measure();
        self.aliased += size;
        if self.aliased > MAX_ALIASED || depth + height > MAX_NESTING {
            return Err(self.error(span, "the aliases in this file expand too far", "write the values out instead"));
        }
        Ok(node.shape.clone())
    }

    fn error(&self, span: Span, message: impl Into<String>, label: &str) -> Failure {
        Diagnostic::new(self.code, span, message).label(label).into()
    }

    /// What copying from a chat or a web page has left where the line that starts here has its structure.
    fn pasted(&self, line: usize) -> Option<Failure> {
        let content = self.text[line..].trim_start_matches([' ', '-']);
        let after_key =
            content.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c)).strip_prefix(':');
        let (rest, sign, message, label) = match [Some(content), after_key]
            .into_iter()
            .flatten()
            .find(|rest| rest.starts_with('\u{a0}'))
        {
            Some(rest) => {
                (rest, "\u{a0}", "this is a no-break space, which YAML takes for a letter", "type an ordinary space")
            }
            None if content.starts_with("```") => {
                (content, "```", "this code fence is no part of the YAML", "remove the line")
            }
            None => return None,
        };
        let start = self.text.len() - rest.len();
        Some(self.error(Span::new(start, start + sign.len()), message, label))
    }

    fn malformed(&self, error: &ScanError) -> Failure {
        use ErrorKind::*;
        let mut line_starts = [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1));
        if let Some(pasted) = line_starts.find_map(|start| self.pasted(start)) {
            return pasted;
        }
        let start = self.text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
        let end = self.text[start..].find(char::is_whitespace).map_or(self.text.len(), |length| start + length);
        let label = match error.kind() {
            TabNotAllowed | TabInBlockIndentation | TabInIndentation | TabInPlainScalar => {
                "indent with spaces, not tabs"
            }
            UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
                "use single quotes around text with backslashes"
            }
            MappingValueNotAllowed | InvalidColonPlacement => "check the indentation, and quote text that has a colon",
            UnclosedQuotedScalar => "this quote is never closed",
            ExpectedBlockMappingKey | InvalidIndentation => {
                "check the indentation, and quote text that starts with `{`"
            }
            _ => "reading stopped here",
        };
        self.error(Span::new(start, end), format!("this is not valid YAML: {}", error.info()), label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_anchors_beneath_own_keys() {
        let root = parse("a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3", Code::Data).unwrap();
        assert_eq!(root.at("b").unwrap().as_json(), serde_json::json!({"x": 1, "y": 3}));
    }

    #[test]
    fn refuses_aliases_that_explode() {
        let levels = (1..40).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}, *k{0}]\n", level - 1));
        let text = "k0: &k0 [x]\n".to_owned() + &levels.collect::<String>();
        assert!(parse(&text, Code::Data).unwrap_err().message.contains("expand too far"));
    }
}
