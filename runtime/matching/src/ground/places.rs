//! The part of a phrase that says where an element is: which row, card or section it belongs to.

use std::collections::HashMap;

use yam_formats::bindings::Container;
use yam_syntax::phrase::Reading;

use super::found::{Found, Match};
use super::said::Said;
use crate::features::Page;
use crate::layout::records;
use crate::locate::containers;
use crate::vocabulary::words;

/// The texts on the page that say the reading's name, each as the page spells it. Only the closest count.
pub(super) fn texts_saying(page: &Page, reading: &Reading) -> Vec<(usize, String)> {
    let (Some(said), Some(name)) = (Said::of(reading), &reading.name) else { return Vec::new() };
    let tree = page.tree;
    let how = |text: usize| {
        // A name may run over several nodes, as `<b>Ann</b> Lee` does.
        let line = tree[text]
            .parent
            .filter(|parent| page.texts_in(*parent).first() == Some(&text) && page.is_plain_text(*parent));
        let mut spelt = [text].into_iter().chain(line).filter_map(|at| {
            let known = page.known(at);
            let words = known.names.iter().find(|(name, _)| *name == tree[at].text).map(|(_, words)| words)?;
            let how = said.spelt_by(&tree[at].text, words, &tree[at]);
            how.or_else(|| known.trimmed.iter().any(|words| said.is_nearly(words)).then_some(Match::Trimmed))
        });
        spelt.next()
    };
    let matches: Vec<(Match, usize)> = page.all_texts().iter().filter_map(|text| Some((how(*text)?, *text))).collect();
    if !matches.is_empty() {
        // A title with a count is as good as one without, but `Room 1` is not `Room 12`.
        return matches.into_iter().map(|(_, text)| (text, tree[text].text.clone())).collect();
    }
    if reading.is_implied {
        return Vec::new();
    }
    let in_a_record = page.all_texts().iter().copied().chain(tree.elements().filter(|at| page.is_input(*at)));
    let mut holding: Vec<usize> =
        in_a_record.filter(|at| page.records_around(*at).next().is_some() || page.is_title(*at)).collect();
    holding.sort_unstable();
    records::holders(tree, holding.into_iter(), name.text(), name.is_value())
}

/// Those in a record that has one of the texts.
pub(super) fn in_records_of(page: &Page, found: &[Found], texts: &[(usize, String)]) -> Vec<Found> {
    let tree = page.tree;
    let mut by_record: HashMap<usize, Vec<&Found>> = HashMap::new();
    for candidate in found {
        page.records_around(candidate.node).for_each(|record| by_record.entry(record).or_default().push(candidate));
    }
    let mut kept = Vec::new();
    for (text, spelt) in texts {
        // A heading speaks only for its own box.
        let own_box = if page.is_in_a_heading(*text) { page.area_titled(*text) } else { None };
        for record in page.records_around(*text).filter(|record| own_box.is_none_or(|own| page.holds(own, *record))) {
            let inside = rows_in_line(page, record).into_iter().filter_map(|row| by_record.get(&row)).flatten();
            let mut inside: Vec<&Found> = inside.copied().collect();
            // A comment's own button comes before those of its replies.
            let is_its_own = |found: &&Found| {
                page.records_around(found.node).find(|it| !page.holds(*it, found.node) || page.texts_in(*it).len() > 1)
                    == Some(record)
            };
            if inside.iter().any(is_its_own) {
                inside.retain(is_its_own);
            }
            let container = Container { containing: Some(spelt.clone()), ..containers::kind_of(&tree[record]) };
            let is_certain = records::is_record(&tree[record]);
            kept.extend(inside.iter().map(|found| Found {
                within: vec![container.clone()],
                is_certain: found.is_certain && is_certain,
                ..(*found).clone()
            }));
            // The search goes on outward from a tag or a byline, but a row that lacks what others have has none.
            if !inside.is_empty()
                || tree[record].role == "row"
                || page.family(record).iter().any(|other| by_record.contains_key(other))
            {
                break;
            }
        }
    }
    kept
}

/// A grid with pinned columns draws each row in several parts.
fn rows_in_line(page: &Page, row: usize) -> Vec<usize> {
    let tree = page.tree;
    let grid = tree.ancestors(row).find(|at| matches!(tree[*at].role.as_str(), "grid" | "treegrid"));
    match grid {
        Some(grid) if tree[row].role == "row" => tree
            .below(grid)
            .filter(|at| tree[*at].role == "row" && (page.area(*at).top - page.area(row).top).abs() < 1.0)
            .collect(),
        _ => vec![row],
    }
}

/// Those that stand under one of the texts as their title.
pub(super) fn under_titles(page: &Page, found: &[Found], texts: &[(usize, String)]) -> Vec<Found> {
    let is_data = |text: usize| page.outward(text).any(|at| page.tree[at].role == "row");
    let titles: Vec<(usize, &String, Option<usize>)> = texts
        .iter()
        .filter(|(text, _)| !is_data(*text))
        .map(|(text, spelt)| (*text, spelt, page.area_titled(*text)))
        .collect();
    let under = |found: &Found| {
        let over = page.titles_over(found.node);
        let heads_it = |(text, _, area): &&(usize, &String, Option<usize>)| {
            // A text that is set like any other heads only the box that it starts.
            let starts_its_area =
                area.is_some_and(|area| page.holds(area, found.node) && page.texts_in(area).first() == Some(text));
            over.contains(text) || (starts_its_area && (page.is_title(*text) || page.control_around(*text).is_none()))
        };
        let (text, spelt, _) = titles.iter().rfind(heads_it)?;
        let around = page.tree.ancestors(found.node).find(|at| page.holds(*at, *text))?;
        let block = page.outward(found.node).find(|at| page.tree[*at].parent == Some(around))?;
        let container = if page.texts_in(around).first() == Some(text) || block == found.node { around } else { block };
        let within = vec![Container { title: Some((*spelt).clone()), ..containers::kind_of(&page.tree[container]) }];
        Some(Found { within, is_certain: found.is_certain && page.is_in_a_heading(*text), ..found.clone() })
    };
    if titles.is_empty() { Vec::new() } else { found.iter().filter_map(under).collect() }
}

/// Those in one of the places. Each goes by the innermost.
pub(super) fn inside(page: &Page, found: &[Found], places: &[Found]) -> Vec<Found> {
    let by_node: HashMap<usize, &Found> = places.iter().map(|place| (place.node, place)).collect();
    let rows: HashMap<usize, &Found> = places
        .iter()
        .take(8)
        .flat_map(|place| rows_in_line(page, place.node).into_iter().map(move |row| (row, place)))
        .collect();
    let place_it = |found: &Found| {
        let place = page.tree.ancestors(found.node).find_map(|at| by_node.get(&at).or(rows.get(&at)))?;
        Some(Found {
            within: [place.within.clone(), vec![container_for(page, place)]].concat(),
            is_certain: found.is_certain && (place.is_certain || place.how == Match::Labelled),
            is_by_position: found.is_by_position || place.is_by_position,
            ..found.clone()
        })
    };
    found.iter().filter_map(place_it).collect()
}

/// How a replay finds the place again.
fn container_for(page: &Page, place: &Found) -> Container {
    let node = &page.tree[place.node];
    let name = (place.how >= Match::Trimmed && !node.name.is_empty()).then(|| node.name.clone());
    let title = place.title.clone().or(name);
    let is_known_by_kind =
        title.is_some() || place.containing.is_some() || (!place.is_named() && !node.role.is_empty());
    let base = match &place.counted_class {
        Some(class) => Container { css: Some(format!(".{class}")), ..Container::default() },
        None if is_known_by_kind => containers::kind_of(node),
        None => containers::itself(node),
    };
    Container { title, containing: place.containing.clone(), nth: place.nth, ..base }
}

/// Those that are part of one of the things, as a field's clear button is: in a small wrapper with it and no other input.
pub(super) fn parts_of(page: &Page, found: &[Found], things: &[usize]) -> Vec<Found> {
    const MOST_TEXTS: usize = 8;
    let mut kept = Vec::new();
    for thing in things {
        let is_its_wrapper = |at: &usize| {
            page.inputs_in(*at) <= page.inputs_in(*thing)
                && page.texts_in(*at).len() <= page.texts_in(*thing).len() + MOST_TEXTS
                && !matches!(page.tree[*at].tag.as_str(), "form" | "body")
                && (at == thing
                    || !page.tree.children(*at).any(|child| page.is_record(child) && page.holds(child, *thing)))
        };
        let holds_one = |at: &usize| found.iter().any(|found| found.node != *thing && page.holds(*at, found.node));
        let Some(wrapper) = page.outward(*thing).take_while(is_its_wrapper).find(holds_one) else { continue };
        let parts = found.iter().filter(|found| found.node != *thing && page.holds(wrapper, found.node));
        kept.extend(parts.map(Found::by_position));
    }
    kept
}

/// Those whose own names or ids say that they are for the place, as "Filter available groups" does.
pub(super) fn about(page: &Page, found: &[Found], place: &Reading) -> Vec<Found> {
    let Some(name) = place.name.as_ref().filter(|name| !name.is_value() && !place.is_placed()) else {
        return Vec::new();
    };
    let said = words::of(name.text());
    let says_so = |found: &&Found| {
        let known = page.known(found.node);
        let labels = page.labels(found.node).iter().flat_map(|label| &label.forms);
        !said.is_empty()
            && page.tree[found.node].is_control()
            && known.all_names().chain(&known.identifiers).chain(labels).any(|words| words::has_all(words, &said))
    };
    found.iter().filter(says_so).map(|found| Found { is_certain: false, ..found.clone() }).collect()
}

/// The nearest thing around the node that holds one of the run's values.
pub(super) fn holding_value(page: &Page, index: usize, value: &str) -> Option<Container> {
    let holder = page.tree.ancestors(index).find(|at| records::holding(page.tree, *at, value, true).is_some())?;
    let holder = records::around(page.tree, holder).filter(|record| holder - record < 20).unwrap_or(holder);
    Some(Container { containing: Some(value.to_owned()), ..containers::kind_of(&page.tree[holder]) })
}
