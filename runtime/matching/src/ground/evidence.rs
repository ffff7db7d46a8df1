//! How one element answers to the name and the noun of one reading.

use yam_driver::{Node, State, roles};
use yam_formats::plan::noun::Noun;
use yam_formats::plan::phrase::signs;
use yam_syntax::phrase::{Name, Reading};

use super::found::{Found, Match};
use super::purpose::Use;
use crate::features::{Known, Label, Page, is_generic, region_words};
use crate::kinds::{self, Fit};
use crate::vocabulary::{Icon, words};

/// A reading's name, ready to be compared with many.
pub(super) struct Said<'r> {
    name: &'r Name,
    pub words: Vec<String>,
    /// The words run together, and the same with the noun: the `Download link` may say "Download link".
    joined: String,
    joined_with_noun: String,
    signs: String,
}

fn telling_signs(text: &str) -> String {
    signs(text).replace(|sign: char| !"+#-<>=%$€£".contains(sign), "")
}

impl<'r> Said<'r> {
    pub(super) fn of(reading: &'r Reading) -> Option<Self> {
        let name = reading.name.as_ref()?;
        let words = words::of(name.text());
        let joined = words.concat();
        let joined_with_noun = joined.clone() + &words::of(&reading.noun_words).concat();
        Some(Self { name, words, joined, joined_with_noun, signs: telling_signs(name.text()) })
    }

    /// How a text that a page shows is this name, if it is.
    pub(super) fn spelt_by(&self, text: &str, text_words: &[String], node: &Node) -> Option<Match> {
        let wanted = self.name.text();
        if text == wanted {
            return Some(Match::Exact);
        }
        if let Name::Quoted(quoted) = self.name {
            let bare = text.trim_matches(|c: char| " :*".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c));
            let is_recased = |text: &str| text.to_lowercase() == wanted.to_lowercase();
            if node.is(State::Recased) && is_recased(text) {
                return Some(Match::Exact);
            }
            return (!quoted.is_value && (is_recased(text) || is_recased(bare))).then_some(Match::Trimmed);
        }
        if !self.is_spelt(text_words.iter()) {
            return self.is_nearly(text_words).then_some(Match::Trimmed);
        }
        match telling_signs(text) {
            signs if signs == self.signs => Some(Match::Exact),
            // `C#` is not `C++`, but `+ Add` is `Add`.
            signs => (signs.is_empty() || self.signs.is_empty()).then_some(Match::Trimmed),
        }
    }

    fn is_spelt<'w>(&self, words: impl Iterator<Item = &'w String> + Clone) -> bool {
        let spells =
            |joined: &str| words.clone().try_fold(joined, |rest, word| rest.strip_prefix(word.as_str())) == Some("");
        !self.joined.is_empty() && (spells(&self.joined) || spells(&self.joined_with_noun))
    }

    /// The words are the name's but for numbers, articles and plurals. A quoted name must be exact.
    pub(super) fn is_nearly(&self, words: &[String]) -> bool {
        if self.name.is_value() || self.words.is_empty() {
            return false;
        }
        if self.is_spelt(words.iter()) {
            return true;
        }
        let has_numbers = self.words.iter().any(|word| words::is_number(word));
        let weighty = words.iter().filter(|word| !words::is_slight(word) && (has_numbers || !words::is_number(word)));
        let said = self.words.iter().filter(|word| !words::is_slight(word));
        let is_alike = |(a, b): (&String, &String)| if self.name.is_verbatim() { a == b } else { words::same(a, b) };
        let has_the_words =
            weighty.clone().count() == said.clone().count() && weighty.clone().zip(said.clone()).all(is_alike);
        !matches!(self.name, Name::Quoted(_)) && (self.is_spelt(weighty) || (has_the_words && said.count() > 0))
    }
}

/// One reading, held against the elements of a page.
pub(super) struct Evidence<'a, 't> {
    page: &'a Page<'t>,
    reading: &'a Reading,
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
                || found.tier < Match::Exact.tier()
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
            if found.label.is_some() && !self.page.is_input(at) && is_said_by_the_page() {
                return None;
            }
            found.tier = 0;
        }
        Some(found)
    }

    fn fit(&self, at: usize) -> Fit {
        let node = &self.page.tree[at];
        match self.reading.noun {
            Some(Noun::Value) if self.reading.noun_words == "count" && node.text.contains('%') => Fit::No,
            Some(noun) => match self.page.fit(at, noun) {
                // `the toast` prefers what the page itself calls one.
                _ if noun == Noun::Message
                    && !node.is_control()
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
        // The text of `the Amount` is not the word "Amount", and `the Name field` is no text that says "Name".
        let is_only_a_label = !node.is_control()
            && node.name.is_empty() | node.is_heading() | node.role.ends_with("header")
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
        let is_text_itself = noun == Some(Noun::Text) && self.purpose != Use::Read;
        let is_fair =
            (label.is_plain || asks_for_a_value) && is_one_cell && !is_pressed_by_its_own_name && !is_text_itself;
        let title = label.is_column.then(|| page.tree[label.node].text.clone());
        // In `the price`, the label shows that the last word is a name.
        let fit = if self.reading.ends_in_a_noun { Fit::Exact } else { fit };
        is_fair.then(|| Found { label: Some(label.node), title, ..Found::new(at, Match::Labelled, fit) })
    }

    fn by_inference(&self, at: usize, said: &Said, fit: Fit) -> Option<Found> {
        let (node, known) = (&self.page.tree[at], self.page.known(at));
        let pictured = self.pictured(at, said);
        if matches!(said.name, Name::Quoted(_)) && pictured.is_none() || self.reading.has_unknown_noun() {
            return None;
        }
        // A capital copies a label, so a control that shows other words is another control.
        let shows_other_words = known.shows_words() && !self.page.shows_a_choice(at);
        let is_contradicted = shows_other_words
            && (said.name.is_verbatim()
                || self.page.vocabulary.changes_meaning(&said.words, &words::of(&known.wording)));
        let how = if pictured == Some(Match::Pictured) {
            Match::Pictured
        } else if is_contradicted {
            return None;
        } else if self.is_identified(at, said) {
            Match::Identified
        } else if let Some(how) = pictured {
            how
        } else if self.is_partial(at, said) {
            Match::Partial
        } else if self.is_described(at, said) {
            Match::Described
        } else {
            return None;
        };
        // Being nearly of its kind and nearly named would be two guesses.
        let is_icon_of_a_kind = self.page.is_icon(at)
            && !matches!(self.reading.noun, Some(Noun::MenuItem | Noun::Option | Noun::ColumnHeader | Noun::Tab));
        // `the login dialog` is not the button whose id says that it opens one.
        let is_another_kind = self.reading.ends_in_a_noun && node.is_pressable();
        let is_exact_enough = how == Match::Identified
            && !is_another_kind
            && (self.reading.noun.is_none_or(|noun| !noun.is_control()) || node.is_control() && !self.page.is_icon(at));
        let is_text_of_a_kind = matches!(self.reading.noun, Some(Noun::Message | Noun::Error | Noun::Item))
            && how == Match::Partial
            && said.words.len() > 1;
        (fit > Fit::Loose
            || is_icon_of_a_kind
            || is_exact_enough
            || is_text_of_a_kind
            || (self.reading.ends_in_a_noun && said.words.len() > 1 && self.page.is_input(at)))
        .then(|| Found::new(at, how, fit))
    }

    /// By what its icon looks like, or by what that is used for where the element does not say.
    fn pictured(&self, at: usize, said: &Said) -> Option<Match> {
        let known = self.page.known(at);
        let asks_for_an_icon = self.reading.noun == Some(Noun::Icon);
        let with_noun = [said.words.clone(), words::of(&self.reading.noun_words)].concat();
        let is_said = |term: &Vec<String>| {
            words::same_in_any_order(term, &said.words)
                || words::same_in_any_order(term, &with_noun)
                || term.concat() == said.joined
        };
        if self.page.is_input(at) {
            let is_for_it = |icon: &&Icon| icon.does.first().is_some_and(is_said);
            return self.page.icons_at_field(at).iter().any(is_for_it).then_some(Match::Symbolised);
        }
        let is_small_control = self.page.tree[at].is_pressable() && self.page.texts_in(at).len() <= 2;
        if !(self.page.is_icon(at) || asks_for_an_icon && is_small_control) {
            return None;
        }
        let by_look = known
            .icons
            .iter()
            .any(|icon| icon.looks.iter().any(is_said) || icon.signs.iter().any(|sign| sign == said.name.text()));
        let is_named_otherwise = known.all_names().any(|name| self.page.vocabulary.are_opposed(&said.words, name));
        let by_use =
            !known.shows_words() && !is_named_otherwise && known.icons.iter().any(|icon| icon.does.iter().any(is_said));
        // A button named "Delete" that shows no words is `the trash icon`, whatever its shape was taken for.
        let is_its_use =
            |icon: &&Icon| known.all_names().any(|name| icon.does.iter().take(1).any(|term| name.starts_with(term)));
        let by_name = known.icons.is_empty()
            && !known.shows_words()
            && self.page.vocabulary.icons().iter().filter(is_its_use).any(|icon| icon.terms().any(is_said));
        if by_look { Some(Match::Pictured) } else { (by_use || by_name).then_some(Match::Symbolised) }
    }

    fn is_identified(&self, at: usize, said: &Said) -> bool {
        let known = self.page.known(at);
        let noun = words::of(&self.reading.noun_words);
        let telling = |words: &[String]| -> String {
            words.iter().filter(|word| !is_generic(word) && !noun.contains(word)).map(String::as_str).collect()
        };
        // A generic word that the phrase itself says has to be there: `the ticket id` is not the element `#ticket`.
        let spells = |words: &Vec<String>| {
            let has_the_generic = said.words.iter().all(|word| !is_generic(word) || words.contains(word));
            words::same(&telling(words), &telling(&said.words)) && has_the_generic && !telling(words).is_empty()
        };
        // One class is too little for a control with words on it, or for a phrase of one word and no noun.
        let spells_with_noun = |words: &Vec<String>| {
            spells(words)
                && (said.words.len() > 1
                    || !noun.is_empty() && words::has_all(words, &noun)
                    || !self.page.tree[at].is_control())
        };
        let is_its_type = self.page.is_input(at)
            && (said.words == [self.page.tree[at].attr("type")]
                || said.joined.clone() + "box" == self.page.tree[at].role);
        let takes_the_file = self.page.tree[at].is(State::TakesFiles) && said.joined == "file";
        let is_page_heading = matches!(said.joined.as_str(), "page" | "main") && self.page.is_main_heading(at);
        let is_that_grave = self.reading.noun == Some(Noun::Message)
            && matches!(said.joined.as_str(), "success" | "info" | "warning")
            && known.marks.iter().any(|mark| mark.contains(&said.joined));
        let selects_all = said.joined == "selectall"
            && self.page.outward(at).take(6).any(|outer| self.page.is_column_heading(outer))
            && self.page.is_input(at);
        is_its_type
            || takes_the_file
            || is_page_heading
            || is_that_grave
            || selects_all
            || known.identifiers.iter().any(spells)
            || (!known.shows_words() && known.marks.iter().any(spells_with_noun))
    }

    fn labels_and_names(&self, at: usize) -> impl Iterator<Item = &Vec<String>> {
        // What merely stands by a field that has a name of its own must be said exactly.
        let node = &self.page.tree[at];
        let has_no_name = node.name.is_empty() || node.name == node.attr("placeholder") || !self.page.is_input(at);
        let counts = move |label: &&Label| {
            label.is_plain && if label.is_column { self.reading.is_placed() } else { has_no_name }
        };
        let labels = self.page.labels(at).iter().filter(counts);
        self.page.known(at).all_names().chain(labels.flat_map(|label| &label.forms))
    }

    fn is_partial(&self, at: usize, said: &Said) -> bool {
        const MOST_OTHER_WORDS: usize = 8;
        let (page, node) = (self.page, &self.page.tree[at]);
        let is_one_thing = node.is_control()
            || page.is_plain_text(at)
            || page.texts_in(at).len() == 1
            || !node.name.is_empty()
            || self.reading.noun == Some(Noun::Message);
        let wanted: Vec<String> = said.words.iter().filter(|word| !words::is_slight(word)).cloned().collect();
        // What a person cannot see, they may put in other words.
        let is_there = |name: &[String], word: &String| {
            words::has(name, word)
                || (page.is_icon(at) && name.iter().any(|other| page.vocabulary.say_the_same(other, word)))
        };
        let is_bad_news = self.reading.noun == Some(Noun::Error) || self.reading.noun_words == "warning";
        let holds_it = |name: &Vec<String>| {
            let is_short =
                node.is_control() || name.len() <= wanted.len() + MOST_OTHER_WORDS || self.reading.noun.is_some();
            let keeps_its_meaning = if node.is_control() {
                !page.vocabulary.changes_meaning(&wanted, name)
            } else {
                is_bad_news || page.vocabulary.denies(name) == page.vocabulary.denies(&wanted)
            };
            is_short && wanted.iter().all(|word| is_there(name, word)) && keeps_its_meaning
        };
        // With no kind to go by, a word in some text is only a mention.
        let is_a_mention = self.reading.noun.is_none() && !node.is_control() && wanted.len() < 2;
        is_one_thing && !is_a_mention && !wanted.is_empty() && self.labels_and_names(at).any(holds_it)
    }

    /// For a control with no words of its own: the phrase says one of its names whole, and all else that it says is
    /// written on the control or is the subject of its section.
    fn is_described(&self, at: usize, said: &Said) -> bool {
        let (page, known): (_, &Known) = (self.page, self.page.known(at));
        if !page.tree[at].is_control() || known.shows_words() && !page.shows_a_choice(at) || said.words.len() < 2 {
            return false;
        }
        let is_said_whole = |name: &&Vec<String>| {
            !name.is_empty() && name.len() < said.words.len() && words::has_all(&said.words, name)
        };
        let icon_terms = || known.icons.iter().flat_map(|icon| icon.terms()).filter(is_said_whole);
        if !self.labels_and_names(at).chain(icon_terms()).any(|name| is_said_whole(&name)) {
            return false;
        }
        let mut written: Vec<String> = self
            .labels_and_names(at)
            .chain(icon_terms())
            .chain(&known.identifiers)
            .chain(&known.marks)
            .flatten()
            .cloned()
            .collect();
        written.extend(page.tree.ancestors(at).take(3).flat_map(|outer| region_words(&page.tree[outer])));
        if page.is_icon(at) || roles::is_field(&page.tree[at].role) {
            written.extend(page.titles_over(at).iter().take(2).flat_map(|title| words::of(page.title_text(*title))));
        }
        said.words.iter().all(|word| words::is_slight(word) || words::has(&written, word))
    }
}
