//! Holds each reading of a phrase against the page.

use std::cell::RefCell;

use yam_driver::Tree;
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Name, Reading};

use super::evidence::Evidence;
use super::found::{Found, Grounding, Match, Tier};
use super::purpose::{Use, suits};
use super::{counting, nearness, places};
use crate::features::Page;
use crate::layout::records;
use crate::phrase::Phrase;

pub fn ground(tree: &Tree, phrase: &Phrase, purpose: Use) -> Grounding {
    ground_on(&phrase.page(tree), phrase, purpose)
}

/// As [`ground`], for a caller that has several phrases for one page.
pub fn ground_on(page: &Page, phrase: &Phrase, purpose: Use) -> Grounding {
    let search = Search::new(page);
    let mut best = search.leaders(search.all_readings(phrase, purpose), purpose);
    match best.len() {
        0 => Grounding::None,
        1 => Grounding::One(best.remove(0)),
        _ => Grounding::Several(best.into_iter().map(|found| found.node).collect()),
    }
}

/// For an element that somebody has pointed at: the row or section that the phrase names, so that its entry says so too.
pub fn pointed_at(page: &Page, phrase: &Phrase, purpose: Use, node: usize) -> Found {
    let search = Search::new(page);
    let all = search.all_readings(phrase, purpose);
    if let [only] = &search.leaders(all.clone(), purpose)[..]
        && search.page.are_one_thing(only.node, node)
    {
        return Found { node, is_given: node != only.node, ..only.clone() };
    }
    if let Some(found) = all.into_iter().filter(|found| found.node == node).max_by_key(|found| search.rank(found)) {
        return Found { is_given: true, is_meant: false, ..found };
    }
    let values = if phrase.name_has_values() { &[] } else { phrase.values() };
    let within = values.iter().filter_map(|(_, value)| places::holding_value(page, node, value)).collect();
    Found { within, ..Found::given(node) }
}

pub(super) struct Search<'a, 't> {
    pub page: &'a Page<'t>,
    /// What each name and noun has matched. Many readings share them.
    heads: RefCell<Vec<(Reading, Use, Vec<Found>)>>,
}

impl<'a, 't> Search<'a, 't> {
    pub(super) fn new(page: &'a Page<'t>) -> Self {
        Self { page, heads: RefCell::default() }
    }

    fn all_readings(&self, phrase: &Phrase, purpose: Use) -> Vec<Found> {
        let (stated, implied): (Vec<_>, Vec<_>) = phrase.readings().iter().partition(|reading| !reading.is_implied);
        let mut all: Vec<Found> = stated.into_iter().flat_map(|reading| self.described(reading, purpose)).collect();
        // An implied reading ranks no higher than a description.
        if all.iter().all(|found| found.tier <= Tier::Described) {
            for found in implied.into_iter().flat_map(|reading| self.described(reading, purpose)) {
                let tier = if found.tier > Tier::Described { Tier::Described } else { Tier::Strained };
                all.push(Found { tier, is_certain: false, ..found });
            }
        }
        all
    }

    /// The elements that best fit one reading, in document order.
    pub(super) fn described(&self, reading: &Reading, purpose: Use) -> Vec<Found> {
        let mut found = self.by_head(reading, purpose);
        if reading.is_implied && !reading.places.is_empty() {
            // `the Billing button` is no button in the Billing section that says something else.
            found.retain(|found| {
                !self.page.known(found.node).shows_words()
                    || found.tier == Tier::Said && found.is_named()
                    || self.page.shows_a_choice(found.node)
            });
        }
        if let Some(text) = &reading.containing {
            found = self.holding(found, &text.text, text.is_value);
        }
        for place in &reading.places {
            if !found.is_empty() {
                found = self.placed(&found, place, reading, purpose);
            }
        }
        if purpose == Use::Container && reading.nth.is_none() && reading.sides.is_empty() {
            return self.best_places(found);
        }
        let mut best = self.leaders(found, purpose);
        if !reading.sides.is_empty() {
            best = nearness::at_sides(self.page, best, &reading.sides, !reading.places.is_empty());
        }
        if let Some(nth) = reading.nth {
            best = counting::pick(self.page, best, reading, nth);
        }
        if reading.noun.is_none_or(|noun| !noun.is_container() && noun != Noun::Cell)
            && reading.containing.is_none()
            && reading.nth.is_none()
        {
            best.iter_mut().for_each(|found| found.node = self.control_in(found.node).unwrap_or(found.node));
        }
        best
    }

    /// All that answer to the reading's name and noun, wherever they are.
    fn by_head(&self, reading: &Reading, purpose: Use) -> Vec<Found> {
        let is_same_head = |other: &Reading| {
            (&other.name, &other.noun_words, other.ends_in_a_noun, other.hues)
                == (&reading.name, &reading.noun_words, reading.ends_in_a_noun, reading.hues)
                && (other.is_placed(), other.nth.is_some()) == (reading.is_placed(), reading.nth.is_some())
        };
        if let Some((.., known)) =
            self.heads.borrow().iter().find(|(other, used, _)| *used == purpose && is_same_head(other))
        {
            return known.clone();
        }
        let tree = self.page.tree;
        let evidence = Evidence::new(self.page, reading, purpose);
        let mut found: Vec<Found> =
            tree.elements().filter(|at| suits(tree, *at, purpose)).filter_map(|at| evidence.weigh(at)).collect();
        found.extend(self.titled(reading).into_iter().filter(|found| suits(tree, found.node, purpose)));
        // A label is never the thing that it labels, and nor is what wraps the two.
        let mut labels: Vec<usize> = found
            .iter()
            .filter(|found| found.title.is_none() || reading.nth.is_some())
            .filter_map(|found| found.label)
            .collect();
        labels.dedup();
        found.retain(|found| {
            found.label.is_some()
                || tree[found.node].is_control()
                || !labels.iter().any(|label| {
                    self.page.holds(found.node, *label) && found.title.is_none() && found.containing.is_none()
                })
        });
        if reading.noun.is_none() && matches!(reading.name, Some(Name::Quoted(_))) {
            // A quoted text is that text, and not the row that it leads, whose other words will change.
            let exact: Vec<usize> = found.iter().filter(|it| it.how == Match::Exact).map(|it| it.node).collect();
            found.retain(|it| {
                let is_a_row =
                    it.how == Match::Trimmed && tree[it.node].role.is_empty() && self.page.is_record(it.node);
                !is_a_row || !exact.iter().any(|text| self.page.holds(it.node, *text))
            });
        }
        found.sort_by_key(|found| found.node);
        self.heads.borrow_mut().push((reading.clone(), purpose, found.clone()));
        found
    }

    fn holding(&self, found: Vec<Found>, text: &str, is_value: bool) -> Vec<Found> {
        let mut nodes: Vec<usize> = found.iter().map(|found| found.node).collect();
        nodes.dedup();
        let holders = records::holders(self.page.tree, nodes.into_iter(), text, is_value);
        let holds = |found: Found| {
            let place = holders.binary_search_by_key(&found.node, |(node, _)| *node).ok()?;
            Some(Found { containing: Some(holders[place].1.clone()), ..found })
        };
        found.into_iter().filter_map(holds).collect()
    }

    /// With no kind to go by, a place has to be called just that. Most of a page holds some of its words.
    pub(super) fn places(&self, place: &Reading, purpose: Use) -> Vec<Found> {
        let mut found = self.described(place, purpose);
        found.retain(|found| place.noun.is_some() || found.how > Match::Described);
        found
    }

    /// The elements that a place stands for when something is said to be near it.
    pub(super) fn anchors(&self, place: &Reading) -> Vec<usize> {
        let mut anchors: Vec<usize> = self.places(place, Use::Look).into_iter().map(|found| found.node).collect();
        if place.is_bare() && place.noun == Some(Noun::List) {
            anchors.extend(
                self.described(&Reading { noun: Some(Noun::Table), ..Reading::default() }, Use::Look)
                    .iter()
                    .map(|found| found.node),
            );
        }
        // `the table` is the one that stands out.
        if place.is_bare() && place.noun.is_some_and(Noun::is_container) {
            let largest = anchors.iter().map(|at| self.page.area(*at).size()).fold(0.0, f64::max);
            anchors.retain(|at| 1.5 * self.page.area(*at).size() >= largest);
        }
        anchors
    }

    /// The one control that a wrapper holds, where it holds nothing else. A click on the wrapper could miss it.
    fn control_in(&self, index: usize) -> Option<usize> {
        const LARGEST_WRAPPER: usize = 40;
        let tree = self.page.tree;
        let node = &tree[index];
        let is_wrapper =
            !node.is_control() && matches!(node.role.as_str(), "" | "listitem" | "columnheader" | "paragraph");
        if !is_wrapper || tree.subtree(index).len() > LARGEST_WRAPPER {
            return None;
        }
        let mut inside = tree.below(index).filter(|at| tree[*at].is_element() && tree[*at].is_pressable());
        inside.find(|at| tree[*at].text == node.text && (!node.text.is_empty() || self.page.controls_in(index) <= 1))
    }
}
