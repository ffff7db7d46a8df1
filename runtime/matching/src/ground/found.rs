//! What grounding finds, and how strong the evidence for it is.

use yam_formats::bindings::Container;

use crate::kinds::Fit;

/// How an element answers to the name in a phrase, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// The phrase is part of its name.
    Partial,
    /// Each word of the phrase is in one of its names, ids or icons.
    Described,
    /// Its icon is commonly used for what the phrase says.
    Symbolised,
    /// An id, a test id or a whole class spells the phrase.
    Identified,
    /// Its icon shows what the phrase says.
    Pictured,
    /// The phrase gives only a kind.
    OfKind,
    /// A label, a column's heading or a title says the phrase.
    Labelled,
    /// Its name is the phrase's, but for a count, a shortcut, a plural or a remark such as "(optional)".
    Trimmed,
    Exact,
}

/// The strength of a match, weakest first. Matches of one tier are told apart by the element's kind and place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    /// A word of the phrase had to be passed over, or to be taken in a way that nothing asks for.
    Strained,
    Partial,
    Described,
    /// An id or an icon stands for the name.
    Signified,
    /// The page says the name, or the phrase gives none.
    Said,
}

impl Match {
    pub(crate) fn tier(self) -> Tier {
        match self {
            Self::Partial => Tier::Partial,
            Self::Described => Tier::Described,
            Self::Symbolised | Self::Identified | Self::Pictured => Tier::Signified,
            Self::OfKind | Self::Labelled | Self::Trimmed | Self::Exact => Tier::Said,
        }
    }

    pub(crate) fn with_reason(reason: &str) -> Option<Self> {
        use Match::*;
        [Partial, Described, Symbolised, Identified, Pictured, OfKind, Labelled, Trimmed, Exact]
            .into_iter()
            .find(|how| how.reason() == reason)
    }

    /// For a person who is checking a binding. Bindings keep this text.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Partial => "a part of its name",
            Self::Described => "its names and ids together",
            Self::Symbolised => "what its icon is used for",
            Self::Identified => "its id or class",
            Self::Pictured => "its icon",
            Self::OfKind => "its kind and place",
            Self::Labelled => "the label that stands by it",
            Self::Trimmed => "nearly its name",
            Self::Exact => "its name",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub node: usize,
    pub how: Match,
    pub(crate) fit: Fit,
    /// The tier of its match, or a lower one if the phrase had to be read loosely.
    pub(crate) tier: Tier,
    /// The lowest tier at which one of its places was found.
    pub(crate) place_tier: Tier,
    /// How many words of the phrase its name accounts for.
    pub(crate) named_words: usize,
    /// Nothing about it was inferred.
    pub(crate) is_certain: bool,
    /// The text that names it by standing at it.
    pub(crate) label: Option<usize>,
    /// It was chosen by how it lies to another element, which only a look at the whole page can repeat.
    pub(crate) is_by_position: bool,
    /// The row or section that the phrase names, outermost first.
    pub within: Vec<Container>,
    pub nth: Option<i32>,
    /// The class that all have among which it was counted, where no role says what they are.
    pub(crate) counted_class: Option<String>,
    /// The text that the element itself was found by holding.
    pub(crate) containing: Option<String>,
    pub(crate) title: Option<String>,
    /// Somebody pointed at it, and the phrase alone would not find it.
    pub is_given: bool,
    /// The phrase leads to it, or to a wrapper or a part that says the same.
    pub(crate) is_meant: bool,
}

impl Found {
    pub(super) fn new(node: usize, how: Match, fit: Fit) -> Self {
        Self {
            node,
            how,
            fit,
            tier: how.tier(),
            place_tier: Tier::Said,
            named_words: 0,
            is_certain: matches!(how, Match::Exact | Match::OfKind) && fit == Fit::Exact,
            label: None,
            is_by_position: false,
            within: Vec::new(),
            nth: None,
            counted_class: None,
            containing: None,
            title: None,
            is_given: false,
            is_meant: true,
        }
    }

    /// An element that a person, a model or healing pointed to.
    pub fn given(node: usize) -> Self {
        Self { is_given: true, is_meant: false, ..Self::new(node, Match::Exact, Fit::Exact) }
    }

    /// The same element, as chosen by how it lies to another.
    pub(super) fn by_position(&self) -> Self {
        Self { is_by_position: true, is_certain: false, ..self.clone() }
    }

    /// Whether it has the exact name and the right kind, in the place that the phrase gives. Any other match is
    /// inferred, and a better one may still be on its way.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// What led to it, for a match that is worth a look.
    pub fn inferred_from(&self) -> Option<&'static str> {
        match self.how {
            _ if self.is_certain || self.is_given => None,
            Match::Exact if self.fit < Fit::Exact => Some("its name, and what it is drawn as"),
            Match::Exact => Some("its name and where it is drawn"),
            how => Some(how.reason()),
        }
    }

    /// Whether the phrase gave more than its kind and place.
    pub(crate) fn is_named(&self) -> bool {
        self.how != Match::OfKind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grounding {
    One(Found),
    Several(Vec<usize>),
    None,
}
