//! Narrows what a phrase's name has found to what is at its place. `in`, `for` and `under` can each be meant in several
//! ways, which are tried from the plainest until one finds anything.

use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Place, Reading, Relation};

use super::found::{Found, Tier};
use super::purpose::Use;
use super::said::Said;
use super::search::Search;
use super::{nearness, places};
use crate::vocabulary::words;

/// One place of one reading, with the elements that are to be narrowed.
struct Placing<'a, 't> {
    search: &'a Search<'a, 't>,
    found: &'a [Found],
    head: &'a Reading,
    relation: Relation,
    place: &'a Reading,
    /// The texts on the page that say the place's name.
    texts: Vec<(usize, String)>,
}

#[derive(Clone, Copy)]
enum Way {
    InContainers,
    InRecords,
    InColumns,
    UnderTitles,
    /// The place is its label.
    AsValues,
    /// It is a part of the place, as a field's clear button is.
    AsParts,
    /// Its own name or id mentions the place.
    About,
    /// It says the place's name, as in `the link for Ann`.
    SayingIt,
    NextInOrder,
    NearItsText,
    /// `right of SKU` may be right of the field that has that label over it.
    NearTheThing,
}

/// Whether a place with this noun is known by a text, rather than being an element such as a field or a table.
fn goes_by_a_text(noun: Noun) -> bool {
    use Noun::*;
    matches!(noun, Heading | Header | Text | Label | Section | Card | Box | Item | Badge | Message)
}

impl Search<'_, '_> {
    pub(super) fn placed(&self, found: &[Found], place: &Place, head: &Reading, purpose: Use) -> Vec<Found> {
        let Place { relation, reading: place } = place;
        let is_a_text = !place.is_placed() && place.noun.is_none_or(goes_by_a_text);
        let texts = if is_a_text { places::texts_saying(self.page, place) } else { Vec::new() };
        let placing = Placing { search: self, found, head, relation: *relation, place, texts };
        let mut results = placing.ways(purpose).iter().map(|way| placing.narrowed(*way));
        let mut placed = results.find(|placed| !placed.is_empty()).unwrap_or_default();
        // What holds the title of a column is the column, and no card in it.
        if place.noun.is_some() && head.noun.is_some_and(Noun::is_container) && *relation == Relation::Inside {
            placed.retain(|found| !placing.texts.iter().any(|(text, _)| self.page.holds(found.node, *text)));
        }
        if placing.texts.is_empty() && place.name.is_some() && !placed.is_empty() {
            let tier = self.described(place, Use::Look).first().map_or(Tier::Strained, |place| place.tier);
            placed.iter_mut().for_each(|found| found.place_tier = found.place_tier.min(tier));
        }
        placed.sort_by_key(|found| found.node);
        placed
    }
}

impl Placing<'_, '_> {
    fn ways(&self, purpose: Use) -> &'static [Way] {
        use Way::*;
        let is_vague = self.head.name.is_none() && self.head.nth.is_none();
        let is_a_bare_value = self.head.name.is_none() && self.head.noun.is_some_and(Noun::is_value);
        match self.relation {
            // `the Orders heading` is no heading under "Orders".
            Relation::Inside
                if self.place.is_implied && is_vague && matches!(self.head.noun, Some(Noun::Heading | Noun::Label)) =>
            {
                &[InContainers]
            }
            Relation::Inside if self.place.is_implied && is_a_bare_value => &[InContainers, AsValues],
            Relation::Inside if self.place.is_implied => &[InContainers, AsValues, InRecords, UnderTitles],
            Relation::For if is_vague && self.head.noun == Some(Noun::Link) => {
                &[SayingIt, AsValues, InContainers, InRecords, About, UnderTitles]
            }
            Relation::Inside | Relation::For if is_vague && purpose != Use::Container => {
                &[AsValues, InContainers, InColumns, InRecords, About, UnderTitles, AsParts]
            }
            Relation::Inside | Relation::For => &[InContainers, InColumns, InRecords, UnderTitles, About, AsParts],
            Relation::Beside => &[NearItsText, NearTheThing, InRecords, AsParts],
            Relation::Below if is_vague => &[AsValues, InColumns, NearItsText, UnderTitles],
            Relation::Below => &[InColumns, UnderTitles, NearItsText, InContainers],
            Relation::After | Relation::Before => &[NextInOrder, NearItsText],
            Relation::Above | Relation::LeftOf | Relation::RightOf => &[NearItsText, NearTheThing],
        }
    }

    fn narrowed(&self, way: Way) -> Vec<Found> {
        let Self { search, found, place, texts, .. } = self;
        let page = search.page;
        let may_be_a_column =
            place.noun_words == "column" || (self.relation == Relation::Below && place.noun_words.is_empty());
        let has_parts = place.noun.is_none_or(|noun| !noun.is_container() || noun == Noun::Box);
        match way {
            Way::InContainers if place.noun.is_some() || texts.is_empty() => {
                places::inside(page, found, &search.places(place, Use::Container))
            }
            Way::InColumns if may_be_a_column => self.in_column(),
            Way::AsParts if has_parts => places::parts_of(page, found, &self.anchors()),
            Way::InContainers | Way::InColumns | Way::AsParts => Vec::new(),
            Way::InRecords => places::in_records_of(page, found, texts),
            Way::UnderTitles => places::under_titles(page, found, texts),
            Way::About => places::about(page, found, place),
            Way::AsValues => self.those(|node| self.is_labelled_by_it(node)),
            Way::SayingIt => self.those(|node| {
                page.tree[node].is_pressable() && texts.iter().any(|(text, _)| page.texts_in(node) == [*text])
            }),
            Way::NextInOrder => self.next_in_order(),
            Way::NearItsText => self.nearest_to(&self.anchors()),
            Way::NearTheThing => self.nearest_to(&search.anchors(place)),
        }
    }

    fn those(&self, holds: impl Fn(usize) -> bool) -> Vec<Found> {
        self.found.iter().filter(|found| holds(found.node)).map(Found::by_position).collect()
    }

    /// The texts that say the place, or else the elements that it describes.
    fn anchors(&self) -> Vec<usize> {
        if self.texts.is_empty() || self.place.noun.is_some_and(Noun::is_container) {
            self.search.anchors(self.place)
        } else {
            self.texts.iter().map(|(text, _)| *text).collect()
        }
    }

    /// As in `the number under Orders` and `the switch for Alerts`.
    fn is_labelled_by_it(&self, node: usize) -> bool {
        let takes_any_label = self.head.noun != Some(Noun::Text);
        let is_the_place = |label: usize| self.texts.iter().any(|(text, _)| *text == label);
        !self.texts.is_empty()
            && self
                .search
                .page
                .labels(node)
                .iter()
                .any(|label| !label.is_column && (label.is_plain || takes_any_label) && is_the_place(label.node))
    }

    /// `in the Status column`, with the row that follows if there is one.
    fn in_column(&self) -> Vec<Found> {
        let page = self.search.page;
        let Some(said) = Said::of(self.place) else { return Vec::new() };
        let is_said = |words: &Vec<String>| said.is_nearly(words) || words::same_in_any_order(words, &said.words);
        let is_under_it =
            |at: usize| page.labels(at).iter().any(|label| label.is_column && label.forms.iter().any(is_said));
        let is_its_heading = |at: usize| page.is_column_heading(at) && page.known(at).all_names().any(is_said);
        let mut kept = self.those(|node| is_under_it(node) || page.outward(node).any(is_its_heading));
        for row in &self.place.places {
            kept = self.search.placed(&kept, row, self.place, Use::Look);
        }
        kept
    }

    fn next_in_order(&self) -> Vec<Found> {
        let anchors = self.anchors();
        let is_next_to = |node: usize, anchor: usize| {
            let (later, earlier) = if self.relation == Relation::After { (node, anchor) } else { (anchor, node) };
            nearness::follows_at_once(self.search.page, later, earlier)
        };
        self.those(|node| anchors.iter().any(|anchor| is_next_to(node, *anchor)))
    }

    /// Of the best that lie that way, the nearest. A phrase that counts gets them all.
    fn nearest_to(&self, anchors: &[usize]) -> Vec<Found> {
        let merit = |found: &Found| {
            let rank = self.search.rank(found);
            (rank.tier, rank.is_of_its_kind, rank.is_in_front)
        };
        let mut near = nearness::lying(self.search.page, self.found, self.relation, anchors);
        let best = near.iter().map(|(_, found)| merit(found)).max();
        near.retain(|(_, found)| Some(merit(found)) == best);
        if self.head.nth.is_some() {
            near.into_iter().map(|(_, found)| found).collect()
        } else {
            nearness::nearest(near)
        }
    }
}
