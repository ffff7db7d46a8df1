//! Words that matching knows. Yam's own are written in this shape, and `bindings.vocabulary` adds to them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plan::noun::Noun;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Vocabulary {
    /// More words for a kind of element.
    pub nouns: BTreeMap<Noun, Vec<String>>,
    /// Each list has words that mean the same on a control.
    pub synonyms: Vec<Vec<String>>,
    pub opposites: Vec<[String; 2]>,
    /// Words that make a control do something else, or something grave, when its label gains or loses them.
    pub decisive: Vec<String>,
    /// Words that turn a message into its opposite.
    pub denials: Vec<String>,
    /// By the name that Yam has for each shape.
    pub icons: BTreeMap<String, IconWords>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IconWords {
    /// What it looks like, as `bin`.
    pub looks: Vec<String>,
    /// What it usually does, as `delete`.
    pub does: Vec<String>,
}
