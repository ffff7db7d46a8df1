//! How one element answers to the name and the noun of one reading.

use yam_driver::roles;
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::{Name, Reading};

use super::found::{Found, Match, Tier};
use super::purpose::Use;
use super::said::Said;
use crate::features::{Label, Page};
use crate::kinds::{self, Fit};
use crate::vocabulary::words;

/// One reading, held against the elements of a page.
pub(super) struct Evidence<'a, 't> {
    pub page: &'a Page<'t>,
    pub reading: &'a Reading,
    said: Option<Said<'a>>,
    purpose: Use,
}

impl<'a, 't> Evidence<'a, 't> {
    pub(super) fn new(page: &'a Page<'t>, reading: &'a Reading, purpose: Use) -> Self {
        Self { page, reading, said: Said::of(reading), purpose }
    }

    /// `None` for an element that the reading cannot mean, and for one that would only be a guess.
    pub(super) fn weigh(&self, at: usize) -> Option<Found> {
        let fit = self.fit(at);
        if fit == Fit::No || !self.has_the_colour(at) {
            return None;
        }
        let Some(said) = &self.said else { return (fit >= Fit::Drawn).then(|| Found::new(at, Match::OfKind, fit)) };
        let mut found = self
            .by_name(at, said, fit)
            .or_else(|| self.by_label(at, said, fit))
            .or_else(|| self.by_inference(at, said, fit))?;
        found.named_words = said.words.len();
        if self.reading.has_unknown_noun() && fit == Fit::Loose {
            // The page need not use the word, but then the name must be copied from it.
            let is_label = self.page.tree[at].role == "columnheader" || self.page.is_in_a_heading(at);
            let is_copied = found.label.is_some()
                || said.name.is_verbatim()
                || self.page.known(at).names.iter().any(|(name, _)| name == said.name.text());
            if !is_copied
                || found.tier < Tier::Said
                || (is_label && found.label.is_none() && self.purpose != Use::Container)
            {
                return None;
            }
            // In `the router's rule`, the last word matters if the page has a label for it.
            let is_said_by_the_page = || {
                self.page
                    .all_texts()
                    .iter()
                    .any(|text| self.page.tree[*text].text.eq_ignore_ascii_case(&self.reading.noun_words))
            };
            if found.label.is_some() && (self.page.is_icon(at) || !self.page.is_input(at) && is_said_by_the_page()) {
                return None;
            }
            found.tier = Tier::Strained;
        }
        Some(found)
    }

    fn fit(&self, at: usize) -> Fit {
        let node = &self.page.tree[at];
        match self.reading.noun {
            Some(Noun::Value) if self.reading.noun_words == "count" && node.text.contains('%') => Fit::No,
            Some(Noun::Image) if self.reading.noun_words == "avatar" && !self.has_an_avatars_shape(at) => Fit::No,
            Some(noun) => match self.page.fit(at, noun) {
                // `the toast` prefers what the page itself calls one.
                _ if noun == Noun::Message
                    && (!node.is_control() || self.page.is_record(at))
                    && !node.text.is_empty()
                    && kinds::is_called(node, &self.reading.noun_words) =>
                {
                    Fit::Exact
                }
                Fit::Loose | Fit::No
                    if self.reading.noun_words == "status"
                        && self.reading.is_placed()
                        && self.page.fit(at, Noun::Badge) == Fit::Drawn =>
                {
                    Fit::Drawn
                }
                fit => fit,
            },
            None if self.reading.has_unknown_noun() => self.fit_of_unknown_noun(at),
            None if self.reading.ends_in_a_noun => Fit::Loose,
            None => Fit::Exact,
        }
    }

    /// Not every picture is an avatar. One that the page does not call so has to be square.
    fn has_an_avatars_shape(&self, at: usize) -> bool {
        let (node, area) = (&self.page.tree[at], self.page.area(at));
        node.is_control()
            || kinds::is_called(node, "avatar")
            || (area.width() - area.height()).abs() <= 0.1 * area.height()
    }

    /// `comment` is no kind that Yam knows, but a page may have a class or a heading for it.
    fn fit_of_unknown_noun(&self, at: usize) -> Fit {
        let (page, word) = (self.page, self.reading.noun_words.as_str());
        if self.said.is_none() {
            let is_headed_so = || {
                page.section(at)
                    .is_some_and(|title| words::of_name(title).last().is_some_and(|last| words::same(last, word)))
            };
            let is_one = (kinds::is_called(&page.tree[at], word) && !page.is_input(at))
                || (self.reading.nth.is_some()
                    && page.is_record(at)
                    && (self.purpose == Use::Container || is_headed_so()));
            return if is_one { Fit::Drawn } else { Fit::No };
        }
        Fit::Loose
    }

    fn has_the_colour(&self, at: usize) -> bool {
        let Some((from, to)) = self.reading.hues else { return true };
        let is_within = |hue: u16| if from < to { (from..=to).contains(&hue) } else { hue >= from || hue <= to };
        self.page.tree.subtree(at).take(8).filter_map(|inner| self.page.tree[inner].hue).any(is_within)
    }

    fn by_name(&self, at: usize, said: &Said, fit: Fit) -> Option<Found> {
        let (node, known) = (&self.page.tree[at], self.page.known(at));
        let spelt = known.names.iter().filter_map(|(name, words)| said.spelt_by(name, words, node)).max();
        let how =
            spelt.or_else(|| known.trimmed.iter().any(|words| said.is_nearly(words)).then_some(Match::Trimmed))?;
        let is_by_its_text = node.name.is_empty()
            || node.name != node.text
                && said.spelt_by(&node.text, &words::of(&node.text), node).is_some()
                && said.spelt_by(&node.name, &words::of(&node.name), node).is_none();
        // The text of `the Amount` is not the word "Amount", and `the Name field` is no text that says "Name".
        // Nor is the text of `the history` that of the link or the tab that leads to it.
        let is_read_link = matches!(node.role.as_str(), "link" | "tab")
            && self.purpose == Use::Read
            && self.reading.noun.is_none_or(Noun::is_value);
        let is_only_a_label = (!node.is_control() || is_read_link)
            && (is_by_its_text || is_read_link || node.is_heading() || node.role.ends_with("header"))
            && match self.reading.noun {
                Some(Noun::Field | Noun::Box | Noun::Table | Noun::Form | Noun::Section | Noun::List) => true,
                Some(noun) if noun.is_value() => !node.text.contains(char::is_numeric),
                Some(Noun::Cell) => fit < Fit::Drawn || self.purpose == Use::Read && node.role.ends_with("header"),
                None if self.reading.ends_in_a_noun => said.words.len() == 1 && how == Match::Exact,
                None => {
                    self.purpose == Use::Read
                        && !self.reading.has_unknown_noun()
                        && !matches!(said.name, Name::Quoted(_))
                        && (how == Match::Exact || node.is_heading())
                }
                _ => false,
            };
        let is_another_kind = self.reading.ends_in_a_noun && said.words.len() == 1 && node.is_control();
        let needs_an_icon = self.reading.noun == Some(Noun::Icon)
            && fit == Fit::Loose
            && known.icons.is_empty()
            && known.shape.is_none();
        (!is_only_a_label && !is_another_kind && !needs_an_icon).then(|| Found::new(at, how, fit))
    }

    fn by_label(&self, at: usize, said: &Said, fit: Fit) -> Option<Found> {
        let page = self.page;
        let noun = self.reading.noun;
        let names_a_text = matches!(noun, Some(Noun::Heading | Noun::Header | Noun::ColumnHeader | Noun::Label));
        if names_a_text || noun.is_some_and(|noun| noun.is_container() && noun != Noun::Box && !page.is_input(at)) {
            return None;
        }
        let is_spelt = |label: &&Label| {
            said.spelt_by(&label.text, &label.forms[0], &page.tree[label.node]).is_some()
                || label.forms.iter().any(|words| said.is_nearly(words))
        };
        let label = page.labels(at).iter().find(is_spelt)?;
        let asks_for_a_value = self.purpose == Use::Read
            || noun.is_some_and(|noun| noun.is_value() || matches!(noun, Noun::Cell | Noun::Field | Noun::Badge));
        // A column names no one cell, unless the phrase goes on to give the row.
        let is_one_cell = !label.is_column || self.reading.is_placed();
        let is_pressed_by_its_own_name =
            page.known(at).shows_words() && !page.shows_a_choice(at) && !label.is_column && noun == Some(Noun::Button);
        // `Click "Buy milk"` presses those words, and not the checkbox in their row.
        let is_beside_a_tick = noun.is_none()
            && self.purpose == Use::Point
            && roles::is_checkable(&page.tree[at].role)
            && (matches!(said.name, Name::Quoted(_)) || !page.tree[at].name.is_empty());
        let is_text_itself = noun == Some(Noun::Text) && self.purpose != Use::Read || is_beside_a_tick;
        // Any text passes for an error that is named by its own words, but not for one that only stands at a label.
        let is_any_text = fit == Fit::Loose && noun == Some(Noun::Error);
        let is_fair = !is_any_text
            && (label.is_plain || asks_for_a_value)
            && is_one_cell
            && !is_pressed_by_its_own_name
            && !is_text_itself;
        let title = label.is_column.then(|| page.tree[label.node].text.clone());
        // In `the price`, the label shows that the last word is a name.
        let fit = if self.reading.ends_in_a_noun { Fit::Exact } else { fit };
        is_fair.then(|| Found { label: Some(label.node), title, ..Found::new(at, Match::Labelled, fit) })
    }
}
