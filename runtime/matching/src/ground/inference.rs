//! How an element answers to a name that it does not bear: by its icon, its ids, or a part of its name.

use yam_driver::{State, roles};
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::Name;

use super::evidence::Evidence;
use super::found::{Found, Match};
use super::said::Said;
use crate::features::{Known, Label, is_generic, region_words};
use crate::kinds::Fit;
use crate::vocabulary::{Icon, words};

impl Evidence<'_, '_> {
    pub(super) fn by_inference(&self, at: usize, said: &Said, fit: Fit) -> Option<Found> {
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
        // `#search-results` holds the things that `the first search result` counts.
        let is_their_list = |words: &Vec<String>| {
            self.reading.nth.is_some() && !self.page.is_record(at) && telling(words) != telling(&said.words)
        };
        let spells = |words: &Vec<String>| spells(words) && !is_their_list(words);
        // One class is too little for a control with words on it, or for a phrase of one word and no noun.
        let spells_with_noun = |words: &Vec<String>| {
            spells(words)
                && (said.words.len() > 1
                    || !noun.is_empty() && words::has_all(words, &noun)
                    || !self.page.tree[at].is_control())
        };
        // Component libraries build their selects on an input of the type `search`.
        let node = &self.page.tree[at];
        let is_a_select = node.role == "combobox" && (node.is(State::Readonly) || !node.name.is_empty());
        let is_its_type = self.page.is_input(at)
            && !is_a_select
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
