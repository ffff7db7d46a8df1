//! Finds the element that a phrase means, with no model: by role, name, label and structure. A tie or a near miss
//! is refused, because a wrong element is worse than none.

pub mod absence;
mod anchors;
mod counting;
mod evidence;
mod exclusions;
pub(crate) mod kinds;
mod phrase;
mod places;
mod readings;

use yam_driver::{Node, State, Tree, roles};
use yam_formats::bindings::Container;

use self::evidence::Evidence;
pub use self::phrase::Phrase;
use self::places::Place;
use self::readings::{Description, Relation};

const LEAST_SCORE: f64 = 0.55;
/// Below this, a better match may still be on its way.
const SURE_SCORE: f64 = 0.85;
/// How far the best must lead.
const MARGIN: f64 = 0.08;

/// What the step will do with the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Point,
    Type,
    Select,
    Check,
    Frame,
    Upload,
    /// Its states.
    Look,
    /// Its text, which is therefore no part of what it is.
    Read,
    Container,
}

impl Use {
    /// Whether the step presses the element, or gives it keys, a choice or a file.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Point | Self::Type | Self::Select | Self::Check | Self::Upload)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub node: usize,
    pub score: f64,
    /// Whether the phrase gave more than its kind and place.
    pub is_named: bool,
    pub within: Vec<Container>,
    pub nth: Option<i32>,
    /// The class that all have among which it was counted, where no role says what they are.
    pub counted_class: Option<String>,
    /// The text that the element itself was found by holding.
    pub containing: Option<String>,
    pub title: Option<String>,
}

impl Found {
    /// An element that a person, a model or healing pointed to.
    pub fn given(node: usize) -> Self {
        Self { node, score: 1.0, is_named: true, ..Self::default() }
    }

    /// As [`given`](Self::given), but in the row or section that the phrase names, so that its entry says so too.
    pub fn explaining(tree: &Tree, phrase: &Phrase, purpose: Use, node: usize) -> Self {
        let mut readings = fitting(tree, phrase, purpose).into_iter();
        readings.find(|found| found.node == node).unwrap_or_else(|| {
            let values = phrase.values().iter().map(|(_, value)| value).filter(|_| !phrase.name_has_values());
            Self {
                within: values.filter_map(|value| places::holding_value(tree, node, value)).collect(),
                ..Self::given(node)
            }
        })
    }

    pub fn is_sure(&self) -> bool {
        self.score >= SURE_SCORE
            || (!self.is_named && (self.containing.is_some() || self.nth.is_some() || !self.within.is_empty()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grounding {
    One(Found),
    Several(Vec<usize>),
    None,
}

/// The best for each reading of the phrase, in document order.
fn fitting(tree: &Tree, phrase: &Phrase, purpose: Use) -> Vec<Found> {
    let search = Search { evidence: Evidence::new(tree) };
    let mut all: Vec<Found> = phrase.readings().iter().flat_map(|reading| search.described(reading, purpose)).collect();
    all.sort_by(|a, b| a.node.cmp(&b.node).then(b.score.total_cmp(&a.score)));
    all.dedup_by_key(|found| found.node);
    all
}

pub fn ground(tree: &Tree, phrase: &Phrase, purpose: Use) -> Grounding {
    let mut best = leaders(tree, fitting(tree, phrase, purpose), purpose);
    match best.len() {
        0 => Grounding::None,
        1 => Grounding::One(best.remove(0)),
        _ => Grounding::Several(best.into_iter().map(|found| found.node).collect()),
    }
}

struct Search<'a> {
    evidence: Evidence<'a>,
}

impl Search<'_> {
    /// The elements that best fit one reading, in document order.
    fn described(&self, wanted: &Description, purpose: Use) -> Vec<Found> {
        let tree = self.evidence.tree;
        let fitting = tree.elements().filter(|at| suits(tree, *at, purpose)).filter_map(|node| {
            let (score, title) = self.evidence.score(node, wanted);
            (score >= LEAST_SCORE && !exclusions::is_excluded(&self.evidence, node, wanted, purpose, score, title))
                .then(|| Found {
                    node,
                    score,
                    is_named: wanted.is_named(),
                    title: title.map(str::to_owned),
                    ..Found::default()
                })
        });
        let mut found: Vec<Found> = counting::of_the_named_class(tree, wanted, purpose);
        if found.is_empty() {
            found.extend(fitting);
        }
        if let Some((relation, place)) = wanted.place.as_ref().filter(|_| !found.is_empty()) {
            found = self.placed(found, *relation, place);
        }
        if let Some(text) = &wanted.containing {
            let mut holders = places::holders(tree, found.iter().map(|found| found.node), text).into_iter().peekable();
            found.retain_mut(|found| {
                found.containing = holders.next_if(|(node, _)| *node == found.node).map(|(_, text)| text);
                found.containing.is_some()
            });
        }
        match (wanted.nth, purpose) {
            // `the first name field` is a name before it is a count, so a count scores a little less.
            (Some(nth), _) => counting::pick(tree, leaders(tree, found, purpose), wanted, nth)
                .into_iter()
                .map(|f| Found { score: f.score - MARGIN - 0.01, ..f })
                .collect(),
            (None, Use::Container) => best_scoring(tree, found, 0.2),
            (None, _) if wanted.containing.is_some() || wanted.kind.is_some_and(|kind| kind.is_container()) => {
                leaders(tree, found, purpose)
            }
            (None, _) => leaders(tree, found, purpose)
                .into_iter()
                .map(|found| Found { node: control_in(tree, found.node).unwrap_or(found.node), ..found })
                .collect(),
        }
    }

    fn placed(&self, mut found: Vec<Found>, relation: Relation, place: &Description) -> Vec<Found> {
        let tree = self.evidence.tree;
        let is_a_thing = place.is_bare() || place.kind.is_some_and(|kind| kind.is_control());
        // A binding can follow a value only through a container that holds it.
        let may_be_anchor = !place.has_values() && relation != Relation::Inside;
        if may_be_anchor && (matches!(relation, Relation::Above | Relation::After | Relation::Before) || is_a_thing) {
            return self.anchored(found, relation, place);
        }
        let mut places = self.places(relation, place);
        if may_be_anchor && places.is_empty() && relation == Relation::Near {
            let (about, others): (Vec<_>, _) =
                found.into_iter().partition(|found| self.evidence.is_about(found.node, place));
            return if about.is_empty() { self.anchored(others, relation, place) } else { about };
        }
        if relation == Relation::Near {
            // What merely starts with the same words is farther away than the part that they head.
            let holds_one = |place: &&Place| found.iter().any(|found| tree.below(place.node).contains(&found.node));
            let holders: Vec<usize> = places.iter().filter(holds_one).map(|place| place.node).collect();
            let starts_with = |outer: usize, inner: usize| {
                inner > outer && tree.texts(outer).next().is_some_and(|first| tree.subtree(inner).contains(&first))
            };
            places.retain(|place| !holders.iter().any(|inner| starts_with(place.node, *inner)));
        }
        found.retain_mut(|found| {
            let around = places.iter().filter(|place| tree.below(place.node).contains(&found.node));
            let Some(place) = around.max_by(|a, b| a.node.cmp(&b.node).then(a.score.total_cmp(&b.score))) else {
                return false;
            };
            (found.within, found.score) = (place.within.clone(), found.score.min(place.score + 0.08));
            true
        });
        found
    }
}

/// The one control that a wrapper holds, where it holds nothing else. A click on the wrapper could miss it.
fn control_in(tree: &Tree, index: usize) -> Option<usize> {
    let node = &tree[index];
    let is_wrapper = !node.is_control() && matches!(node.role.as_str(), "" | "listitem" | "columnheader" | "paragraph");
    let mut inside = tree.below(index).take(40).filter(|at| tree[*at].is_element() && tree[*at].is_pressable());
    let mut saying_all = inside.clone().filter(|at| tree[*at].text == node.text);
    let only = if node.text.is_empty() { inside.next().filter(|_| inside.next().is_none()) } else { saying_all.next() };
    only.filter(|_| is_wrapper && tree.subtree(index).len() <= 40)
}

/// Whether a step could use the node so.
pub fn suits(tree: &Tree, index: usize, purpose: Use) -> bool {
    let node = &tree[index];
    match purpose {
        _ if matches!(node.tag.as_str(), "html" | "body" | "slot") => false,
        Use::Type => {
            node.is(State::Editable) || roles::is_field(&node.role) && node.tag != "select" || node.role == "terminal"
        }
        Use::Select => {
            matches!(node.role.as_str(), "combobox" | "listbox" | "button" | "radiogroup" | "slider")
                || node.is(State::Clickable)
        }
        Use::Check => node.is(State::Checked) || node.is(State::Unchecked) || roles::is_checkable(&node.role),
        Use::Frame => matches!(node.tag.as_str(), "iframe" | "frame"),
        Use::Upload => !roles::is_input(&node.role) || node.attr("type") == "file",
        Use::Container => !tree.is_leaf(index),
        Use::Point | Use::Look | Use::Read => true,
    }
}

/// Those within `margin` of the best. What is behind a dialog counts only when nothing in front fits as well.
fn best_scoring(tree: &Tree, mut found: Vec<Found>, margin: f64) -> Vec<Found> {
    let best = found.iter().map(|found| found.score).fold(0.0, f64::max);
    found.retain(|found| best - found.score < margin);
    if found.iter().any(|found| !tree[found.node].is(State::Behind)) {
        found.retain(|found| !tree[found.node].is(State::Behind));
    }
    found
}

/// The best, counting an element and the wrappers around it as one.
fn leaders(tree: &Tree, found: Vec<Found>, purpose: Use) -> Vec<Found> {
    let mut kept: Vec<Found> = Vec::new();
    for next in best_scoring(tree, found, MARGIN) {
        let Some(outer) = kept.last_mut().filter(|outer| tree.below(outer.node).contains(&next.node)) else {
            kept.push(next);
            continue;
        };
        let rank = |node: &Node| (roles::is_control(&node.role), node.is_control(), !node.role.is_empty());
        let (inner_node, outer_node) = (&tree[next.node], &tree[outer.node]);
        let is_same_thing = inner_node.text == outer_node.text || next.is_named;
        if !is_same_thing && inner_node.role == outer_node.role {
            kept.push(next);
        } else if next.title.is_some()
            || (is_same_thing && (rank(inner_node), next.score) >= (rank(outer_node), outer.score))
        {
            let is_wider_area = next.title.is_some()
                && purpose != Use::Container
                && inner_node.text.len() <= next.title.as_ref().map_or(0, String::len);
            if !is_wider_area {
                *outer = next;
            }
        }
    }
    kept
}

pub(crate) fn pick_nth<T>(mut items: Vec<T>, nth: i32) -> Option<T> {
    let index = usize::try_from(nth).ok().or_else(|| items.len().checked_sub(nth.unsigned_abs() as usize))?;
    (index < items.len()).then(|| items.swap_remove(index))
}
