//! How well an element is of a kind, by its markup and by how it is drawn.

use yam_driver::{State, roles};
use yam_formats::plan::noun::Noun;
use yam_syntax::phrase::words_for;

use super::{Fit, is_called, is_drawing, roles_of, tags_of};
use crate::features::{Page, is_generic, stable};
use crate::layout::is_drawn_tick;
use crate::vocabulary::words;

/// As `2019`, `30 Sep` and `1/2/27` are.
fn is_a_date(text: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let words = words::of(text);
    let numbers = || words.iter().filter(|word| words::is_number(word));
    let has_a_year = numbers().any(|number| number.parse().is_ok_and(|year: u32| (1900..2100).contains(&year)));
    let has_a_month = words.iter().any(|word| MONTHS.iter().any(|month| word.starts_with(month)));
    let has_three_parts = numbers().count() == 3 && text.contains(['/', '-']);
    numbers().count() > 0 && (has_a_year || has_a_month || has_three_parts)
}

impl Page<'_> {
    pub(crate) fn fit(&self, at: usize, noun: Noun) -> Fit {
        let node = &self.tree[at];
        let by_markup = roles_of(noun).contains(&node.role.as_str()) || tags_of(noun).contains(&node.tag.as_str());
        match noun {
            Noun::Dialog | Noun::Drawer if self.is_toast(at) => Fit::No,
            Noun::Cell if self.is_marked_heading(at) => Fit::Loose,
            Noun::Field if node.role == "slider" => Fit::Loose,
            Noun::Checkbox | Noun::Switch if by_markup && node.role != noun.as_str() => Fit::Drawn,
            _ if by_markup => Fit::Exact,
            _ if self.is_drawn_as(at, noun) => Fit::Drawn,
            _ if self.passes_for(at, noun) => Fit::Loose,
            _ => Fit::No,
        }
    }

    fn is_marked_as(&self, at: usize, noun: Noun) -> bool {
        let node = &self.tree[at];
        // Pages use these words for their own top bar, and for much else.
        let is_telling = |word: &&str| !matches!(*word, "banner" | "status" | "note" | "warning");
        !node.attrs.is_empty()
            && !self.is_input(at)
            && words_for(noun).filter(is_telling).any(|word| is_called(node, &word.replace(' ', "")))
    }

    /// A dialog that leaves the page usable and asks nothing.
    fn is_toast(&self, at: usize) -> bool {
        self.tree[at].role == "alertdialog"
            && (self.tree[at].is(State::NotModal) || self.is_marked_as(at, Noun::Message))
    }

    /// A control that shows only a picture or a sign.
    pub(crate) fn is_icon(&self, at: usize) -> bool {
        let node = &self.tree[at];
        let is_small = || self.area(at).height() <= 80.0 && self.controls_in(at) <= 1;
        if node.is_pressable() {
            let is_number = node.text.contains(char::is_numeric)
                && self.known(at).shape.is_none()
                && self.known(at).icons.is_empty();
            return !self.known(at).shows_words() && !is_number && node.role != "option" && is_small();
        }
        (node.shape.is_some() || node.tag == "svg") && is_small() && !self.is_in_an_icon(at)
    }

    fn is_in_an_icon(&self, at: usize) -> bool {
        self.tree.ancestors(at).take(4).any(|outer| self.tree[outer].is_pressable() && !self.known(outer).shows_words())
    }

    /// One line or paragraph of text, and not a block of several.
    pub(crate) fn is_plain_text(&self, at: usize) -> bool {
        !roles::is_control(&self.tree[at].role) && self.is_one_line(at)
    }

    fn is_area(&self, at: usize) -> bool {
        let node = &self.tree[at];
        !roles::is_control(&node.role) && !node.is_heading() && node.tag != "label" && !self.tree.is_leaf(at)
    }

    fn is_in(&self, at: usize, nouns: &[Noun]) -> bool {
        const MOST_LEVELS: usize = 6;
        self.tree.ancestors(at).take(MOST_LEVELS).any(|outer| nouns.iter().any(|noun| self.is_region(outer, *noun)))
    }

    /// For the parts of a page whose items are called by the same word: `the breadcrumb`, `the Home breadcrumb`.
    fn is_region(&self, at: usize, noun: Noun) -> bool {
        let node = &self.tree[at];
        let is_named_so =
            || words_for(noun).any(|word| node.role == "navigation" && words::has(&words::of(&node.name), word));
        roles_of(noun).contains(&node.role.as_str())
            || (self.is_area(at) && (self.is_marked_as(at, noun) || is_named_so()))
            || (noun == Noun::Menu && self.is_open_menu(at))
    }

    fn is_drawn_as(&self, at: usize, noun: Noun) -> bool {
        let node = &self.tree[at];
        let is_marked = || self.is_marked_as(at, noun);
        let is_text = || self.is_plain_text(at);
        match noun {
            Noun::Element => true,
            Noun::Control => node.is_control(),
            Noun::Button => {
                node.is_pressable()
                    && node.role != "option"
                    && (self.is_icon(at) || is_marked() || is_called(node, "btn"))
            }
            Noun::Field | Noun::Box => {
                node.is(State::Editable) || node.attr("type") == "file" || node.is(State::TakesFiles)
            }
            Noun::TextArea => node.is(State::Editable) && node.tag != "input",
            Noun::Select => {
                self.shows_a_choice(at) || self.icons_at_field(at).iter().any(|icon| icon.name == "chevron-down")
            }
            Noun::Option => {
                node.role == "radio" || (node.is_pressable() && self.is_in(at, &[Noun::Menu, Noun::Options]))
            }
            Noun::MenuItem => node.is_pressable() && self.is_in(at, &[Noun::Menu]),
            Noun::Tab => (node.is_pressable() || is_text()) && is_marked(),
            Noun::Icon => self.is_icon(at),
            Noun::Image => node.tag == "svg" && node.shape.is_none() || is_marked(),
            Noun::Canvas => is_drawing(node) || is_marked() && !node.is_control() && !is_text(),
            Noun::Heading => is_text() && (node.is_heading() || is_marked() || self.is_set_as_a_heading(at)),
            Noun::Header | Noun::TopBar => self.is_top_bar(at) || node.tag == "header" && noun == Noun::Header,
            Noun::ColumnHeader => !self.texts_in(at).is_empty() && self.is_column_heading(at),
            Noun::Text | Noun::Label => is_text(),
            Noun::Value => is_text() && node.text.contains(char::is_numeric),
            Noun::Price => {
                is_text() && node.text.contains(char::is_numeric) && node.text.contains(['$', '€', '£', '¥', '₹'])
            }
            Noun::Date => is_text() && is_a_date(&node.text),
            Noun::Badge => self.is_badge(at),
            Noun::Message => {
                !node.text.is_empty()
                    && !roles::is_control(&node.role)
                    && (is_marked() || self.is_toast(at) || self.is_marked_as(at, Noun::Error))
            }
            Noun::Error => !node.text.is_empty() && !node.is_control() && self.is_error(at),
            Noun::Row => {
                self.is_record(at)
                    && self.area(at).width() > 3.0 * self.area(at).height()
                    && !self.stands_beside_its_like(at)
            }
            Noun::Item => self.is_record(at) && node.role != "row",
            Noun::Cell => self.is_cell(at),
            Noun::Card => {
                self.is_area(at) && (is_marked() || self.is_record(at) && node.is(State::Boxed) && node.role != "row")
            }
            Noun::Menu | Noun::Breadcrumb | Noun::Pagination | Noun::Options => self.is_region(at, noun),
            Noun::Dialog => self.is_area(at) && node.is(State::Boxed) && (is_marked() || self.is_centred_popup(at)),
            Noun::Drawer => self.is_drawer(at) || self.is_area(at) && is_marked(),
            Noun::Sidebar => self.is_sidebar(at) && !self.is_drawer(at) || self.is_area(at) && is_marked(),
            Noun::Navigation => self.is_sidebar(at) || self.is_top_bar(at) || self.is_area(at) && is_marked(),
            Noun::Table | Noun::List | Noun::Tree | Noun::Section | Noun::Toolbar | Noun::Footer => {
                self.is_area(at) && is_marked()
            }
            Noun::Tooltip | Noun::Progress | Noun::Slider | Noun::Terminal => is_marked(),
            Noun::Checkbox | Noun::Radio | Noun::Switch => {
                is_drawn_tick(self.tree, at) && node.attr("class").to_lowercase().contains(noun.as_str())
            }
            Noun::Link | Noun::TreeItem | Noun::Form | Noun::Frame => false,
        }
    }

    /// Nobody sees a role, so one thing that is pressed passes for another.
    fn passes_for(&self, at: usize, noun: Noun) -> bool {
        let node = &self.tree[at];
        let role = node.role.as_str();
        let is_pressed = node.is_pressable() && role != "option";
        match noun {
            Noun::Button => {
                is_pressed
                    || matches!(role, "switch" | "radio")
                    || (role == "combobox" && node.tag != "input" && node.tag != "select")
            }
            Noun::Link | Noun::Menu | Noun::Icon => is_pressed,
            Noun::Tab | Noun::Switch => is_pressed || role == "radio",
            Noun::MenuItem | Noun::TreeItem => node.is_pressable() || role == "listitem",
            Noun::Item => node.is_pressable() || role == "row" || self.is_plain_text(at),
            Noun::Option => roles::is_checkable(role) || role == "menuitem" || is_pressed && role.is_empty(),
            Noun::Field | Noun::Box => {
                role == "listbox"
                    || self.shows_a_choice(at)
                    || self.is_plain_text(at)
                    || (noun == Noun::Box && self.is_area(at))
            }
            Noun::TextArea => role == "textbox",
            Noun::Select => is_pressed || roles::is_field(role),
            Noun::Slider => matches!(role, "radiogroup" | "img"),
            Noun::Canvas => matches!(role, "img" | "figure" | "graphics-document"),
            Noun::Image => matches!(role, "link" | "button") && (node.text.is_empty() || self.holds_a_picture(at)),
            Noun::Heading => {
                let is_no_link = |text: &usize| self.control_around(*text).is_none();
                let is_an_item = || self.outward(at).any(|it| self.tree[it].role == "listitem" && self.is_one_line(it));
                self.is_plain_text(at) && self.texts_in(at).iter().any(is_no_link) && !is_an_item()
                    || role == "columnheader"
            }
            Noun::Header => node.is_heading() || role == "columnheader" || is_pressed || self.is_plain_text(at),
            Noun::ColumnHeader => {
                is_pressed || (self.is_plain_text(at) && !node.is_heading() && self.row_around(at).is_none())
            }
            Noun::Text | Noun::Label => role == "link" || !node.text.is_empty() && !node.is_control(),
            Noun::Value | Noun::Price | Noun::Date | Noun::Cell => {
                let is_content = !node.text.is_empty() && !node.is_pressable() && role != "row";
                is_content || roles::is_field(role) || role == "link"
            }
            Noun::Badge => is_pressed || self.is_plain_text(at),
            Noun::Message | Noun::Error => {
                self.is_plain_text(at)
                    && !node.is_heading()
                    && !self.starts_a_label(at)
                    && !self.outward(at).take(4).any(|outer| self.tree[outer].role == "columnheader")
                    || self.is_record(at)
            }
            Noun::Breadcrumb | Noun::Pagination => (is_pressed || self.is_plain_text(at)) && self.is_in(at, &[noun]),
            Noun::Row => self.is_record(at) || node.is_pressable(),
            Noun::List => matches!(role, "table" | "grid" | "tree" | "combobox") || self.is_area(at),
            Noun::Options => role == "menu",
            Noun::Table => self.is_area(at) && !self.is_for_getting_around(at) && self.texts_in(at).len() > 1,
            Noun::Form => self.is_area(at) && self.controls_in(at) > 0 && !self.is_for_getting_around(at),
            Noun::Card | Noun::Section => self.is_area(at) || (noun == Noun::Card && is_pressed),
            _ => false,
        }
    }

    /// It is a field's label, or the first words of one. A message inside a label comes after those.
    fn starts_a_label(&self, at: usize) -> bool {
        let first_text = |of: usize| self.texts_in(of).first().copied();
        let label =
            self.tree.subtree(at).take(3).chain(self.outward(at).take(3)).find(|it| self.tree[*it].tag == "label");
        label.is_some_and(|label| first_text(label) == first_text(at))
    }

    fn holds_a_picture(&self, at: usize) -> bool {
        self.tree.below(at).any(|inner| self.tree[inner].tag == "img" || is_drawing(&self.tree[inner]))
    }

    /// It is, or is in, a part of the page that leads to the content.
    fn is_for_getting_around(&self, at: usize) -> bool {
        self.outward(at).any(|outer| matches!(self.tree[outer].role.as_str(), "navigation" | "menubar" | "tablist"))
    }

    fn is_set_as_a_heading(&self, at: usize) -> bool {
        let is_title = |text: &usize| self.is_title(*text) && !self.tree[*text].text.ends_with(':');
        let is_a_plain_item = |text: &usize| self.tree[at].role == "listitem" && !self.tree[*text].is(State::Bold);
        self.tree[at].tag != "label" && self.texts_in(at).first().is_some_and(|it| is_title(it) && !is_a_plain_item(it))
    }

    /// A few words in a small box of their own.
    fn is_badge(&self, at: usize) -> bool {
        let node = &self.tree[at];
        let is_small =
            (1..=2).contains(&self.texts_in(at).len()) && self.area(at).height() <= 40.0 && self.inputs_in(at) == 0;
        let is_snug =
            || self.texts_in(at).iter().all(|text| self.area(at).width() - self.seen_area(*text).width() <= 64.0);
        is_small && (self.is_marked_as(at, Noun::Badge) || (node.is(State::Boxed) && node.role.is_empty() && is_snug()))
    }

    /// It is marked as one, or it is red.
    fn is_error(&self, at: usize) -> bool {
        let node = &self.tree[at];
        let mut marks = stable::classes(node.attr("class")).chain([node.attr("id")]).flat_map(words::of_identifier);
        let is_marked = marks.any(|word| word.starts_with("error") || matches!(word.as_str(), "danger" | "invalid"));
        let is_red =
            self.tree.is_leaf(at) && node.hue.is_some_and(|hue| !(15..345).contains(&hue)) && node.text.contains(' ');
        let is_plain_alert = node.role == "alert"
            && stable::classes(node.attr("class"))
                .flat_map(words::of_identifier)
                .all(|word| word == "alert" || is_generic(&word) && word != "success");
        self.inputs_in(at) == 0 && node.tag != "label" && (is_marked || is_red || is_plain_alert)
    }
}
