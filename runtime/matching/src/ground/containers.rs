//! Finds a card, a table or a row by a text that it holds or stands under.

use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::Reading;

use super::found::{Found, Match};
use super::places;
use super::said::Said;
use super::search::Search;
use crate::kinds::{Fit, is_drawing};

impl Search<'_, '_> {
    /// Containers go by their titles, and rows by any of their texts.
    pub(super) fn titled(&self, reading: &Reading) -> Vec<Found> {
        let page = self.page;
        let Some(said) = Said::of(reading) else { return Vec::new() };
        let Some(noun) =
            reading.noun.filter(|noun| noun.is_container() || matches!(noun, Noun::Sidebar | Noun::Canvas))
        else {
            return Vec::new();
        };
        let mut all = Vec::new();
        for (text, spelt) in places::texts_saying(page, reading) {
            let is_row_text = matches!(noun, Noun::Row | Noun::Item) || (noun == Noun::Card && !page.is_title(text));
            let how = if is_row_text || page.tree[text].text == spelt { Match::Labelled } else { Match::Partial };
            // `the filter box` is no area that only has that word in its title.
            if how == Match::Partial && noun == Noun::Box {
                continue;
            }
            let containers: Vec<usize> = match noun {
                _ if is_row_text => {
                    page.outward(text).find(|at| page.fit(*at, noun) > Fit::Loose).into_iter().collect()
                }
                Noun::Card | Noun::Section | Noun::Box => page.area_titled(text).into_iter().collect(),
                Noun::Canvas => self.drawings_titled(text),
                _ => self.under_or_around(text, noun),
            };
            for node in containers.into_iter().filter(|at| page.fit(*at, noun) > Fit::No && page.tree[*at].is_element())
            {
                let mut found = Found::new(node, how, page.fit(node, noun));
                found.named_words = said.words.len();
                if is_row_text {
                    found.containing = Some(spelt.clone());
                } else {
                    found.title = Some(spelt.clone());
                }
                found.is_certain = found.fit == Fit::Exact;
                all.push(found);
            }
        }
        all
    }

    /// The drawing that has the title in it, or those in the area that it heads. A chart in layers counts once.
    fn drawings_titled(&self, title: usize) -> Vec<usize> {
        let page = self.page;
        let is_one = |at: &usize| is_drawing(&page.tree[*at]) && page.tree[*at].is_element();
        if let Some(around) = page.outward(title).find(is_one) {
            return if page.is_title(title) { vec![around] } else { Vec::new() };
        }
        let in_its_area = page.area_titled(title).into_iter().flat_map(|area| page.tree.below(area));
        let mut drawings: Vec<usize> = in_its_area.filter(is_one).collect();
        if drawings.is_empty() {
            drawings = self.under_or_around(title, Noun::Canvas);
        }
        drawings.dedup_by_key(|at| page.tree[*at].rect);
        drawings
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
        if !under.is_empty() {
            return under;
        }
        match noun {
            Noun::Table => page.area_titled(title).map(|area| self.tables_in(area)).unwrap_or_default(),
            Noun::List | Noun::Form => page.area_titled(title).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Those that the markup shows in the area, or else the area itself if it could be one.
    fn tables_in(&self, area: usize) -> Vec<usize> {
        let page = self.page;
        let marked: Vec<usize> = page.tree.below(area).filter(|at| page.fit(*at, Noun::Table) == Fit::Exact).collect();
        if !marked.is_empty() {
            return marked;
        }
        let texts = page.texts_in(area);
        let has_lines = texts.windows(2).any(|pair| page.seen_area(pair[0]).is_above(page.seen_area(pair[1])));
        if has_lines { vec![area] } else { Vec::new() }
    }
}
