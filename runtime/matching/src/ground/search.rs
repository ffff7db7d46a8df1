//! Holds each reading of a phrase against the page, and ranks what they find.

use std::cell::RefCell;

use yam_driver::{State, Tree, roles};
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Place, Reading, Relation};

use super::evidence::{Evidence, Said};
use super::found::{Found, Grounding, Match};
use super::purpose::{Use, suits};
use super::{counting, nearness, places};
use crate::features::Page;
use crate::kinds::Fit;
use crate::layout::records;
use crate::phrase::Phrase;
use crate::vocabulary::words;

pub fn ground(tree: &Tree, phrase: &Phrase, purpose: Use) -> Grounding {
    ground_on(&phrase.page(tree), phrase, purpose)
}

/// As [`ground`], for a caller that has several phrases for one page.
pub fn ground_on(page: &Page, phrase: &Phrase, purpose: Use) -> Grounding {
    let search = Search { page, heads: RefCell::default() };
    let mut best = search.leaders(search.all_readings(phrase, purpose), purpose);
    match best.len() {
        0 => Grounding::None,
        1 => Grounding::One(best.remove(0)),
        _ => Grounding::Several(best.into_iter().map(|found| found.node).collect()),
    }
}

/// For an element that somebody has pointed at: the row or section that the phrase names, so that its entry says so too.
pub fn explaining(page: &Page, phrase: &Phrase, purpose: Use, node: usize) -> Found {
    let search = Search { page, heads: RefCell::default() };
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

struct Search<'a, 't> {
    page: &'a Page<'t>,
    /// What each name and noun has matched. Many readings share them.
    heads: RefCell<Vec<(Reading, Use, Vec<Found>)>>,
}

/// Compared from the first field to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    tier: u8,
    place_tier: u8,
    /// What is behind a dialog counts only when nothing in front fits as well.
    is_in_front: bool,
    is_of_its_kind: bool,
    /// `the first name field` is a name before it is a count.
    named_words: usize,
    /// A control is a likelier thing to name than a text that says the same.
    is_control: bool,
    fit: Fit,
    how: Match,
}

impl Search<'_, '_> {
    fn rank(&self, found: &Found) -> Rank {
        let node = &self.page.tree[found.node];
        // A picture is often hidden from screen readers, and is no less in front for that.
        let is_picture = !node.is_control() && self.page.texts_in(found.node).is_empty() && node.is_visible();
        let layer = if is_picture { node.parent.map_or(node, |parent| &self.page.tree[parent]) } else { node };
        Rank {
            tier: found.tier,
            place_tier: found.place_tier,
            is_in_front: !layer.is(State::Behind),
            is_of_its_kind: found.fit > Fit::Loose,
            named_words: found.named_words,
            is_control: found.is_named() && (node.is_control() || self.page.control_around(found.node).is_some()),
            fit: found.fit,
            // With a noun that it does not know, Yam cannot say whether a name or a label is meant.
            how: if found.tier == 0 { Match::Partial } else { found.how },
        }
    }

    fn all_readings(&self, phrase: &Phrase, purpose: Use) -> Vec<Found> {
        let (stated, implied): (Vec<_>, Vec<_>) = phrase.readings().iter().partition(|reading| !reading.is_implied);
        let mut all: Vec<Found> = stated.into_iter().flat_map(|reading| self.described(reading, purpose)).collect();
        // An implied reading ranks no higher than a description.
        if all.iter().all(|found| found.tier <= Match::Described.tier()) {
            for found in implied.into_iter().flat_map(|reading| self.described(reading, purpose)) {
                let tier = if found.tier > Match::Described.tier() { Match::Described.tier() } else { 0 };
                all.push(Found { tier, is_certain: false, ..found });
            }
        }
        all
    }

    /// The elements that best fit one reading, in document order.
    fn described(&self, reading: &Reading, purpose: Use) -> Vec<Found> {
        let mut found = self.by_head(reading, purpose);
        if reading.is_implied && !reading.places.is_empty() {
            // `the Billing button` is no button in the Billing section that says something else.
            found.retain(|found| {
                !self.page.known(found.node).shows_words()
                    || found.tier == Match::Exact.tier() && found.is_named()
                    || self.page.shows_a_choice(found.node)
            });
        }
        if let Some(text) = &reading.containing {
            found = self.holding(found, &text.text, text.is_value);
        }
        for place in &reading.places {
            if !found.is_empty() {
                found = self.placed(found, place, reading, purpose);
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
        let mut labels: Vec<usize> =
            found.iter().filter(|found| found.title.is_none()).filter_map(|found| found.label).collect();
        labels.dedup();
        found.retain(|found| {
            found.label.is_some()
                || tree[found.node].is_control()
                || !labels.iter().any(|label| {
                    self.page.holds(found.node, *label) && found.title.is_none() && found.containing.is_none()
                })
        });
        found.sort_by_key(|found| found.node);
        self.heads.borrow_mut().push((reading.clone(), purpose, found.clone()));
        found
    }

    /// Containers go by their titles, and rows by any of their texts.
    fn titled(&self, reading: &Reading) -> Vec<Found> {
        let page = self.page;
        let Some(said) = Said::of(reading) else { return Vec::new() };
        let Some(noun) = reading.noun.filter(|noun| noun.is_container() || *noun == Noun::Sidebar) else {
            return Vec::new();
        };
        let mut all = Vec::new();
        for (text, spelt) in places::texts_saying(page, reading) {
            let is_row_text = matches!(noun, Noun::Row | Noun::Item) || (noun == Noun::Card && !page.is_title(text));
            let containers: Vec<usize> = match noun {
                _ if is_row_text => {
                    page.outward(text).find(|at| page.fit(*at, noun) > Fit::Loose).into_iter().collect()
                }
                Noun::Card | Noun::Section | Noun::Box => page.area_titled(text).into_iter().collect(),
                _ => self.under_or_around(text, noun),
            };
            for node in containers.into_iter().filter(|at| page.fit(*at, noun) > Fit::No && page.tree[*at].is_element())
            {
                let mut found = Found::new(node, Match::Labelled, page.fit(node, noun));
                found.named_words = said.words.len();
                *if is_row_text { &mut found.containing } else { &mut found.title } = Some(spelt.clone());
                found.is_certain = found.fit == Fit::Exact;
                all.push(found);
            }
        }
        all
    }

    /// The table, list, form or dialog that a title heads, from inside it or from above.
    fn under_or_around(&self, title: usize, noun: Noun) -> Vec<usize> {
        let page = self.page;
        if page.outward(title).any(|at| page.tree[at].role == "row")
            || page.control_around(title).is_some() && !page.is_title(title)
        {
            return Vec::new();
        }
        let is_one = |at: &usize| page.fit(*at, noun) > Fit::Loose && page.tree[*at].is_element();
        let starts_with_it = |at: &usize| page.texts_in(*at).iter().take(2).any(|text| *text == title);
        if let Some(around) = page.outward(title).take_while(starts_with_it).find(is_one) {
            return vec![around];
        }
        let later = title..page.tree.nodes.len();
        let under: Vec<usize> =
            later.filter(is_one).take(4).filter(|at| page.titles_over(*at).contains(&title)).collect();
        let drawn = if matches!(noun, Noun::Table | Noun::List | Noun::Form) { page.area_titled(title) } else { None };
        if under.is_empty() { drawn.into_iter().collect() } else { under }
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

    /// Tries the ways in which something can be at a place, from the plainest, until one finds any.
    fn placed(
        &self,
        found: Vec<Found>,
        Place { relation, reading: place }: &Place,
        head: &Reading,
        purpose: Use,
    ) -> Vec<Found> {
        let (page, relation) = (self.page, *relation);
        let is_a_text = !place.is_placed()
            && place.noun.is_none_or(|noun| {
                matches!(
                    noun,
                    Noun::Heading
                        | Noun::Header
                        | Noun::Text
                        | Noun::Label
                        | Noun::Section
                        | Noun::Card
                        | Noun::Box
                        | Noun::Item
                        | Noun::Badge
                        | Noun::Message
                )
            });
        let texts = if is_a_text { places::texts_saying(page, place) } else { Vec::new() };
        let anchors = || -> Vec<usize> {
            if texts.is_empty() || place.noun.is_some_and(Noun::is_container) {
                self.anchors(place)
            } else {
                texts.iter().map(|(text, _)| *text).collect()
            }
        };
        let near_to = |anchors: Vec<usize>| {
            let near = nearness::lying(page, &found, relation, &anchors);
            let best = near
                .iter()
                .map(|(_, found)| self.rank(found))
                .map(|rank| (rank.tier, rank.is_of_its_kind, rank.is_in_front))
                .max();
            let is_best =
                |found: &Found| Some((found.tier, found.fit > Fit::Loose, self.rank(found).is_in_front)) == best;
            let near: Vec<_> = near.into_iter().filter(|(_, found)| is_best(found)).collect();
            if head.nth.is_some() {
                near.into_iter().map(|(_, found)| found).collect()
            } else {
                nearness::nearest(near)
            }
        };
        let by_geometry = || near_to(anchors());
        // `right of SKU` may be right of the field that has that label over it.
        let beside_things = || near_to(self.anchors(place));
        let in_containers = || {
            if place.noun.is_some() || texts.is_empty() {
                places::inside(page, &found, &self.places(place, Use::Container))
            } else {
                Vec::new()
            }
        };
        let in_records = || places::in_records_of(page, &found, &texts);
        let under_titles = || places::under_titles(page, &found, &texts);
        let in_columns = || {
            if place.noun_words == "column" || (relation == Relation::Below && place.noun_words.is_empty()) {
                self.in_column(&found, place)
            } else {
                Vec::new()
            }
        };
        let as_parts = || {
            if place.noun.is_some_and(|noun| noun.is_container() && noun != Noun::Box) {
                Vec::new()
            } else {
                places::parts_of(page, &found, &anchors())
            }
        };
        // `the link for Ann` is first of all one that says "Ann".
        let saying_it = || {
            let says_it = |found: &&Found| {
                texts
                    .iter()
                    .any(|(text, _)| page.tree[found.node].is_pressable() && page.texts_in(found.node) == [*text])
            };
            found
                .iter()
                .filter(says_it)
                .map(|found| Found { is_by_position: true, is_certain: false, ..found.clone() })
                .collect()
        };
        let about = || places::about(page, &found, place);
        let as_values = || self.values_of(&found, &texts, head);
        let next_in_order = || {
            let anchors = anchors();
            let is_next = |found: &&Found| {
                anchors.iter().any(|anchor| {
                    if relation == Relation::After {
                        nearness::follows_at_once(page, found.node, *anchor)
                    } else {
                        nearness::follows_at_once(page, *anchor, found.node)
                    }
                })
            };
            found.iter().filter(is_next).map(|found| Found { is_by_position: true, ..found.clone() }).collect()
        };
        let is_vague = head.name.is_none() && head.nth.is_none();
        let ways: &[&dyn Fn() -> Vec<Found>] = match relation {
            Relation::Inside if place.is_implied && head.name.is_none() && head.noun.is_some_and(Noun::is_value) => {
                &[&in_containers, &as_values]
            }
            Relation::Inside if place.is_implied => &[&in_containers, &as_values, &in_records, &under_titles],
            Relation::For if is_vague && head.noun == Some(Noun::Link) => {
                &[&saying_it, &as_values, &in_containers, &in_records, &about, &under_titles]
            }
            Relation::Inside | Relation::For if is_vague && purpose != Use::Container => {
                &[&as_values, &in_containers, &in_columns, &in_records, &about, &under_titles, &as_parts]
            }
            Relation::Inside | Relation::For => {
                &[&in_containers, &in_columns, &in_records, &under_titles, &about, &as_parts]
            }
            Relation::Beside => &[&by_geometry, &beside_things, &in_records, &as_parts],
            Relation::Below if is_vague => &[&as_values, &in_columns, &by_geometry, &under_titles],
            Relation::Below => &[&in_columns, &under_titles, &by_geometry, &in_containers],
            Relation::After | Relation::Before => &[&next_in_order, &by_geometry],
            Relation::Above | Relation::LeftOf | Relation::RightOf => &[&by_geometry, &beside_things],
        };
        let mut placed = ways.iter().map(|way| way()).find(|placed| !placed.is_empty()).unwrap_or_default();
        // What holds the title of a column is the column, and no card in it.
        if place.noun.is_some() && head.noun.is_some_and(Noun::is_container) && relation == Relation::Inside {
            placed.retain(|found| !texts.iter().any(|(text, _)| page.holds(found.node, *text)));
        }
        if texts.is_empty() && place.name.is_some() && !placed.is_empty() {
            let tier = self.described(place, Use::Look).first().map_or(0, |place| place.tier);
            placed.iter_mut().for_each(|found| found.place_tier = found.place_tier.min(tier));
        }
        placed.sort_by_key(|found| found.node);
        placed
    }

    /// Those that one of the texts is the label of: `the number under Orders`, `the switch for Alerts`.
    fn values_of(&self, found: &[Found], texts: &[(usize, String)], head: &Reading) -> Vec<Found> {
        if texts.is_empty() {
            return Vec::new();
        }
        let is_labelled = |found: &&Found| {
            self.page.labels(found.node).iter().any(|label| {
                !label.is_column
                    && (label.is_plain || head.noun != Some(Noun::Text))
                    && texts.iter().any(|(text, _)| *text == label.node)
            })
        };
        found
            .iter()
            .filter(is_labelled)
            .map(|found| Found { is_by_position: true, is_certain: false, ..found.clone() })
            .collect()
    }

    /// `in the Status column`, with the row that follows if there is one.
    fn in_column(&self, found: &[Found], place: &Reading) -> Vec<Found> {
        let Some(said) = Said::of(place) else { return Vec::new() };
        let is_it = |at: usize| {
            self.page.labels(at).iter().any(|label| {
                label.is_column
                    && label
                        .forms
                        .iter()
                        .any(|words| said.is_nearly(words) || words::same_in_any_order(words, &said.words))
            })
        };
        let is_its_heading = |at: usize| {
            self.page.outward(at).any(|outer| {
                self.page.is_column_heading(outer)
                    && self.page.known(outer).all_names().any(|words| said.is_nearly(words))
            })
        };
        let in_it = found.iter().filter(|found| is_it(found.node) || is_its_heading(found.node));
        let mut kept: Vec<Found> =
            in_it.map(|found| Found { is_by_position: true, is_certain: false, ..found.clone() }).collect();
        for row in &place.places {
            kept = self.placed(kept, row, place, Use::Look);
        }
        kept
    }

    /// With no kind to go by, a place has to be called just that. Most of a page holds some of its words.
    fn places(&self, place: &Reading, purpose: Use) -> Vec<Found> {
        let mut found = self.described(place, purpose);
        found.retain(|found| place.noun.is_some() || found.how > Match::Described);
        found
    }

    /// The elements that a place stands for when something is said to be near it.
    fn anchors(&self, place: &Reading) -> Vec<usize> {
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

    /// Places may nest and may be several, since it is the element in them that has to be the only one.
    fn best_places(&self, mut found: Vec<Found>) -> Vec<Found> {
        let key = |found: &Found| (found.tier, found.fit > Fit::Loose);
        let best = found.iter().map(key).max();
        found.retain(|found| Some(key(found)) == best);
        found
    }

    /// The best, counting an element and the wrappers around it as one.
    fn leaders(&self, mut found: Vec<Found>, purpose: Use) -> Vec<Found> {
        let best = found.iter().map(|found| self.rank(found)).max();
        found.retain(|found| Some(self.rank(found)) == best);
        found.sort_by_key(|found| (found.node, !found.is_certain));
        found.dedup_by_key(|found| found.node);
        // The face of a restyled radio button is that button.
        let tree = self.page.tree;
        let label_around = |at: usize| tree.ancestors(at).take(3).find(|outer| tree[*outer].tag == "label");
        let labels: Vec<usize> = found
            .iter()
            .filter(|it| roles::is_input(&tree[it.node].role))
            .filter_map(|it| label_around(it.node))
            .collect();
        found.retain(|it| {
            !tree[it.node].role.is_empty()
                || label_around(it.node).is_none_or(|label| labels.binary_search(&label).is_err())
        });
        let mut kept: Vec<Found> = Vec::new();
        for inner in found {
            match kept.last_mut() {
                Some(outer) if self.page.holds(outer.node, inner.node) && !self.are_apart(outer, &inner) => {
                    if self.is_more_of_a_thing(&inner, outer, purpose) {
                        *outer = inner;
                    }
                }
                _ => kept.push(inner),
            }
        }
        kept
    }

    /// An item may hold another, as a folder in a tree does.
    fn are_apart(&self, outer: &Found, inner: &Found) -> bool {
        let (around, inside) = (&self.page.tree[outer.node], &self.page.tree[inner.node]);
        !outer.is_named() && !around.role.is_empty() && around.role == inside.role && around.text != inside.text
    }

    /// Of two that are one inside the other: the control, else the one with a role, else the one that says no more.
    fn is_more_of_a_thing(&self, inner: &Found, outer: &Found, purpose: Use) -> bool {
        let weight = |found: &Found| {
            let node = &self.page.tree[found.node];
            (roles::is_control(&node.role), node.is_control(), !node.role.is_empty())
        };
        let says_the_same = self.page.tree[inner.node].text == self.page.tree[outer.node].text;
        let is_whole_value = outer.how <= Match::Labelled && outer.how != Match::Partial && !says_the_same;
        let is_operated = purpose.is_input() && self.page.tree[inner.node].is_control();
        (!is_whole_value || is_operated && self.page.texts_in(outer.node).is_empty()) && weight(inner) >= weight(outer)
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
