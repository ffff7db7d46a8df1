//! Deserializes the tree. serde stops at the first mistake, so the node at fault is cut out and the rest is read
//! again, until it all reads.

use std::collections::HashSet;
use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::{Node, Shape};
use crate::{Code, Diagnostic, Span, near, shortened};

const MAX_ERRORS: usize = 50;

pub struct Typed<T> {
    /// What could be read once the mistakes were left out.
    pub value: Option<T>,
    pub root: Option<Node>,
    pub errors: Vec<Diagnostic>,
}

pub fn read<T: DeserializeOwned>(text: &str, code: Code) -> Typed<T> {
    let root = match super::parse(text, code) {
        Ok(root) => root,
        Err(error) => return Typed { value: None, root: None, errors: vec![*error] },
    };
    let mut cut = Cut::new();
    let mut errors = Vec::new();
    let mut value = None;
    while !cut.contains(&address(&root)) && cut.len() < MAX_ERRORS {
        match T::deserialize(NodeDeserializer { node: &root, key: None, cut: &cut }) {
            Ok(typed) => {
                value = Some(typed);
                break;
            }
            Err(mistake) => {
                let Some(place) = mistake.place else { break };
                cut.insert(place.node);
                // A key that is missing because it was cut out, or misspelt, has been reported already.
                if !(matches!(mistake.fault, MistakeKind::Missing(_)) && place.lost_a_child) {
                    errors.push(mistake.fault.diagnostic(code, &place));
                }
            }
        }
    }
    errors.sort_by_key(|error| error.span);
    Typed { value, root: Some(root), errors }
}

/// The addresses of the nodes that are left out.
type Cut = HashSet<usize>;

fn address(node: &Node) -> usize {
    std::ptr::from_ref(node) as usize
}

#[derive(Debug)]
struct Mistake {
    fault: MistakeKind,
    place: Option<Box<NodePosition>>,
}

#[derive(Debug)]
enum MistakeKind {
    UnknownKey(String, &'static [&'static str]),
    UnknownWord(String, &'static [&'static str]),
    Missing(&'static str),
    Other(String),
}

#[derive(Debug)]
struct NodePosition {
    node: usize,
    span: Span,
    key: Option<(Span, String)>,
    lost_a_child: bool,
}

impl MistakeKind {
    fn diagnostic(self, code: Code, place: &NodePosition) -> Diagnostic {
        let owner = place.key.as_ref().map_or("this".to_owned(), |(_, key)| format!("`{key}`"));
        match self {
            Self::UnknownKey(key, known) => Diagnostic::new(code, place.span, format!("unknown key `{key}`"))
                .label("not a key that belongs here")
                .suggesting(&key, known.iter().copied(), "the keys here are"),
            Self::UnknownWord(word, known) => {
                let error = Diagnostic::new(code, place.span, format!("{owner} cannot be `{}`", shortened(&word, 40)));
                match near::nearest(&word, known.iter().copied()) {
                    Some(near) => error.did_you_mean(near),
                    None => error.label(format!("expected {}", near::listed(known.iter().copied(), "or"))),
                }
            }
            Self::Missing(key) => {
                let span = place.key.as_ref().map_or(place.span, |(span, _)| *span);
                Diagnostic::new(code, span, format!("`{key}` is missing")).label(format!("add `{key}:` here"))
            }
            Self::Other(label) => {
                Diagnostic::new(code, place.span, format!("{owner} has the wrong kind of value")).label(label)
            }
        }
    }
}

impl From<MistakeKind> for Mistake {
    fn from(fault: MistakeKind) -> Self {
        Self { fault, place: None }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.fault)
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(message: T) -> Self {
        MistakeKind::Other(message.to_string()).into()
    }

    fn invalid_type(_: de::Unexpected, expected: &dyn de::Expected) -> Self {
        let expected = expected.to_string();
        Self::custom(match expected.as_str() {
            nonzero if nonzero.contains("nonzero") => "expected a whole number above 0".to_owned(),
            "u8" | "u16" | "u32" | "u64" | "usize" => "expected a whole number that is not negative or huge".to_owned(),
            "i32" | "i64" => "expected a whole number".to_owned(),
            "f64" => "expected a number".to_owned(),
            "a boolean" => "expected `true` or `false`".to_owned(),
            "a string" => "expected text; put it in quotes".to_owned(),
            "a sequence" => "expected a list, such as `[a, b]`".to_owned(),
            map if map == "a map" || map.starts_with("struct") => "expected `key: value` lines".to_owned(),
            other => format!("expected {}", other.replace("an array of length", "a list of")),
        })
    }

    fn invalid_value(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(_: usize, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(de::Unexpected::Seq, expected)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        MistakeKind::UnknownKey(key.to_owned(), known).into()
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        MistakeKind::UnknownWord(word.to_owned(), known).into()
    }

    fn missing_field(key: &'static str) -> Self {
        MistakeKind::Missing(key).into()
    }
}

#[derive(Clone, Copy)]
struct NodeDeserializer<'a> {
    node: &'a Node,
    key: Option<&'a Node>,
    cut: &'a Cut,
}

impl<'a> NodeDeserializer<'a> {
    fn is_kept(self, node: &Node) -> bool {
        !self.cut.contains(&address(node))
    }

    fn placed<T>(self, result: Result<T, Mistake>) -> Result<T, Mistake> {
        result.map_err(|mut mistake| {
            let kept = |(key, value): &(Node, Node)| self.is_kept(key) && self.is_kept(value);
            mistake.place.get_or_insert_with(|| {
                Box::new(NodePosition {
                    node: address(self.node),
                    span: self.node.first_line(),
                    key: self.key.map(|key| (key.span, key.text().to_owned())),
                    lost_a_child: !self.node.entries().iter().all(kept),
                })
            });
            mistake
        })
    }

    fn visit_list<V: Visitor<'a>>(self, items: &'a [Node], visitor: V) -> Result<V::Value, Mistake> {
        let items = items.iter().filter(|item| self.is_kept(item)).map(|node| Self { node, ..self });
        self.placed(SeqDeserializer::new(items).deserialize_any(visitor))
    }

    fn visit_entries<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let kept = self.node.entries().iter().filter(|(key, value)| self.is_kept(key) && self.is_kept(value));
        let entries = kept.map(|(key, node)| (Self { node: key, ..self }, Self { node, key: Some(key), ..self }));
        self.placed(MapDeserializer::new(entries).deserialize_any(visitor))
    }
}

impl<'a> IntoDeserializer<'a, Mistake> for NodeDeserializer<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for NodeDeserializer<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match &self.node.shape {
            Shape::List(items) => self.visit_list(items, visitor),
            Shape::Map(_) => self.visit_entries(visitor),
            Shape::Scalar { .. } => self.placed(match self.node.as_json() {
                serde_json::Value::Null => visitor.visit_unit(),
                serde_json::Value::Bool(flag) => visitor.visit_bool(flag),
                serde_json::Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                    (Some(whole), _) => visitor.visit_u64(whole),
                    (_, Some(negative)) => visitor.visit_i64(negative),
                    _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
                },
                _ => visitor.visit_str(self.node.text()),
            }),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.node.text().to_lowercase().as_str() {
            "true" | "yes" | "on" => self.placed(visitor.visit_bool(true)),
            "false" | "no" | "off" => self.placed(visitor.visit_bool(false)),
            _ => self.deserialize_any(visitor),
        }
    }

    /// Where text is wanted, `010` and `no` are text.
    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match &self.node.shape {
            Shape::Scalar { text, .. } => self.placed(visitor.visit_str(text)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.placed(if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) })
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if self.node.is_null() { self.visit_list(&[], visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.node.shape {
            _ if self.node.is_null() => self.visit_entries(visitor),
            Shape::List(_) => self.placed(Err(de::Error::invalid_type(de::Unexpected::Seq, &visitor))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, known: &[&str], visitor: V) -> Result<V::Value, Mistake> {
        let written = self.node.text();
        let word = known.iter().copied().find(|word| word.eq_ignore_ascii_case(written)).unwrap_or(written);
        self.placed(visitor.visit_enum(word.into_deserializer()))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        ignored_any
    }
}
