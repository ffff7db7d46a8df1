//! Decides whether the element that a candidate found is still the one that was recorded.

use yam_driver::{Brief, Matches, roles};
use yam_formats::bindings::{By, Candidate, Entry, Fingerprint, Trait};
use yam_formats::plan::noun::Noun;

use crate::features::{Page, bystanders, fingerprint, traits};
use crate::ground::{Grounding, Match, Use, ground_on};
use crate::phrase::Phrase;
use crate::vocabulary::words;
use crate::{icons, locate};

/// How many of an element's twins are compared with it.
const MOST_TWINS: usize = 200;
/// Two drawings of one icon are at least this alike.
const SAME_DRAWING: f64 = 0.9;

/// What an entry's candidates come to. An element comes with the place of the candidate that found it.
#[derive(Clone, Debug, PartialEq)]
pub enum Identification {
    Same(usize, Brief),
    /// Its stable id and its name hold, but a button has become a link, or the like.
    OfAnotherKind(usize, Brief),
    /// It cannot be told without the whole page.
    NeedsThePage,
    /// Any of several elements could be the one.
    LookAlikes,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Likeness {
    Same,
    /// Only its place speaks for it, so its looks and its neighbours must agree.
    SameIfInPlace,
    OfAnotherKind,
    Different,
}

/// What an entry says that its element is.
pub struct Identity<'a> {
    candidates: &'a [Candidate],
    phrase: &'a Phrase,
    purpose: Use,
    print: &'a Fingerprint,
    role: Option<&'a str>,
    name: Option<&'a str>,
    /// The step reads or asserts the element's text, which may therefore be anything.
    text_is_free: bool,
    /// The step presses the element or gives it input, so its label says what will happen.
    is_operated: bool,
    /// Only what its row says tells it from its twins, so the same place may be another row.
    is_known_by_row: bool,
}

impl<'a> Identity<'a> {
    /// The entry has its placeholders filled in.
    pub fn new(entry: &'a Entry, phrase: &'a Phrase, purpose: Use) -> Self {
        let by_role = entry.candidates.iter().find(|candidate| candidate.by == By::Role);
        let print = &entry.fingerprint;
        Self {
            candidates: &entry.candidates,
            phrase,
            purpose,
            print,
            role: print.role.as_deref().or(by_role.and_then(|candidate| candidate.role.as_deref())),
            name: print.name.as_deref().or(by_role.and_then(|candidate| candidate.name.as_deref())),
            text_is_free: purpose == Use::Read,
            is_operated: purpose.is_input(),
            is_known_by_row: print.twinned
                && entry.candidates.iter().flat_map(|it| &it.within).any(|container| container.containing.is_some()),
        }
    }

    /// `matches` has what each candidate matches. Most entries need no `page`, so a caller first tries without one.
    pub fn choose(&self, matches: &[Matches], page: Option<&Page>) -> Identification {
        let tried = || self.candidates.iter().zip(matches);
        let judged = tried().enumerate().filter_map(|(place, (candidate, matches))| match &matches.found[..] {
            [only] if matches.count == 1 => Some((self.judge(candidate, only), place, only)),
            _ => None,
        });
        let judged: Vec<_> = judged.collect();
        let with = |wanted: Likeness| {
            judged.iter().filter(move |(likeness, ..)| *likeness == wanted).map(|(_, place, brief)| (*place, *brief))
        };
        // When a control is copied, its id may go to the copy.
        let has_new_twins =
            !self.print.twinned && tried().any(|(candidate, matches)| candidate.by == By::Role && matches.count > 1);
        for (place, brief) in with(Likeness::Same) {
            match page {
                None if has_new_twins => return Identification::NeedsThePage,
                Some(page)
                    if has_new_twins && page.tree.find(brief.handle).is_none_or(|at| self.is_displaced(page, at)) => {}
                _ => return Identification::Same(place, brief.clone()),
            }
        }
        for (place, brief) in with(Likeness::SameIfInPlace) {
            let Some(page) = page else { return Identification::NeedsThePage };
            if page.tree.find(brief.handle).is_some_and(|at| self.stands_as_recorded(page, at)) {
                return Identification::Same(place, brief.clone());
            }
        }
        if let Some(place) = self.candidates.iter().position(|candidate| candidate.by == By::Layout) {
            match page.map(|page| self.by_layout(page, place)) {
                None => return Identification::NeedsThePage,
                Some(Identification::Nothing) => {}
                Some(choice) => return choice,
            }
        }
        if tried().any(|(candidate, matches)| self.has_look_alikes(candidate, matches)) {
            return Identification::LookAlikes;
        }
        with(Likeness::OfAnotherKind)
            .next()
            .map_or(Identification::Nothing, |(place, brief)| Identification::OfAnotherKind(place, brief.clone()))
    }

    fn found_by(&self) -> Option<Match> {
        Match::with_reason(self.print.traits.get(&Trait::FoundBy)?)
    }

    /// A dropdown says what is chosen, which using it changes.
    fn is_a_dropdown(&self) -> bool {
        self.purpose == Use::Select || self.phrase.noun() == Some(Noun::Select)
    }

    /// A section or a card that goes by its title may hold anything.
    fn goes_by_its_title(&self) -> bool {
        self.found_by() == Some(Match::Labelled) && self.phrase.noun().is_some_and(Noun::is_container)
    }

    /// The phrase must lead to an element as surely as it did, and that must look as the recorded one did.
    fn by_layout(&self, page: &Page, place: usize) -> Identification {
        let recorded = self.found_by();
        // `the first link under Results` and `the button next to {name}` may say anything.
        let may_say_anything = recorded == Some(Match::OfKind) && (self.phrase.counts() || self.phrase.has_values());
        let is_alike = |at: usize| {
            let live = fingerprint::of(page.tree, at);
            let is_built_alike = live.tag == self.print.tag && shares_a_class(&live, self.print);
            let likeness = self.judge(&self.candidates[place], &locate::brief(page.tree, at));
            let says_the_same = may_say_anything || (likeness != Likeness::Different && self.has_the_label(page, at));
            is_built_alike && says_the_same && self.has_the_icon(page, at) && !self.was_its_twin(page, at)
        };
        match ground_on(page, self.phrase, self.purpose) {
            Grounding::One(found) if Some(found.how.tier()) >= recorded.map(Match::tier) && is_alike(found.node) => {
                Identification::Same(place, locate::brief(page.tree, found.node))
            }
            Grounding::Several(tied) if tied.iter().any(|at| is_alike(*at)) => Identification::LookAlikes,
            _ => Identification::Nothing,
        }
    }

    /// A phrase with a value or a count may rightly mean a former twin.
    fn was_its_twin(&self, page: &Page, index: usize) -> bool {
        let is_fixed = !self.phrase.has_values() && !self.phrase.counts();
        is_fixed && bystanders::was_its_twin(&page.all_traits(index, true), &traits::of_fingerprint(self.print))
    }

    /// Whether the text that stood at it still does. One that the binding withholds may say anything.
    fn has_the_label(&self, page: &Page, index: usize) -> bool {
        let now = page.traits_to_keep(index);
        let gist = |text: Option<&String>| text.map(|text| words::gist(&words::of(text)));
        let still_says = |key: Trait| {
            let recorded = self.print.traits.get(&key);
            recorded.is_none_or(|text| text.contains(yam_formats::REDACTED)) || gist(recorded) == gist(now.get(&key))
        };
        still_says(Trait::Label) && (!page.is_input(index) || still_says(Trait::Name))
    }

    fn has_the_icon(&self, page: &Page, index: usize) -> bool {
        let known = page.known(index);
        let is_named_so =
            self.print.traits.get(&Trait::Icon).is_some_and(|name| known.icons.iter().any(|icon| icon.name == *name));
        let is_drawn_so = |shape: &String| known.shape.is_some_and(|live| icons::likeness(shape, live) >= SAME_DRAWING);
        let is_all_it_shows = self.name.is_none_or(str::is_empty) && page.tree[index].is_pressable();
        !is_all_it_shows || is_named_so || self.print.traits.get(&Trait::Shape).is_none_or(is_drawn_so)
    }

    /// Whether the candidate finds several elements, of which any could be the one that was recorded.
    fn has_look_alikes(&self, candidate: &Candidate, matches: &Matches) -> bool {
        // A path or a part of a name may fit others by chance. `:scope` is the very row that the phrase names.
        let is_row = candidate.by == By::Css && candidate.value.as_deref() == Some(":scope");
        let is_telling = !matches!(candidate.by, By::Css | By::Xpath) && candidate.exact != Some(false);
        let is_alike = |brief| self.judge(candidate, brief) == Likeness::Same;
        matches.count > 1 && (is_row || (is_telling && matches.found.iter().any(is_alike)))
    }

    fn judge(&self, candidate: &Candidate, found: &Brief) -> Likeness {
        // A dialog's button has gone, and the page behind the dialog has one like it.
        if found.under_dialog && self.print.role_path.iter().any(|role| role.ends_with("dialog")) {
            return Likeness::Different;
        }
        let states_identity = candidate.by == By::Role && candidate.exact != Some(false);
        if states_identity || candidate.nth.is_some() {
            return Likeness::Same;
        }
        if self.is_known_by_row && candidate.is_positional() && candidate.within.is_empty() {
            return Likeness::Different;
        }
        let is_pressable = |role: &str| matches!(role, "button" | "link" | "menuitem" | "tab");
        let same_role = self.role.map_or(self.print.tag == found.tag, |role| role == found.role);
        let value = candidate.value.as_deref().unwrap_or_default();
        // `remove-3` and `field1` say where an element is, not which it is.
        let is_numbered = value.ends_with(char::is_numeric)
            || value.rsplit(['-', '_', '[']).next().is_some_and(|last| last.starts_with(char::is_numeric));
        let is_stable = matches!(candidate.by, By::TestId | By::Id | By::Name) && !is_numbered;
        let has_twins = self.print.twinned && candidate.within.is_empty() && !is_stable;
        // An empty name says nothing, so an icon has to be looked at.
        let shapes = self.print.traits.get(&Trait::Shape).zip(found.shape.as_ref());
        let is_drawn_alike = shapes.map(|(was, is)| icons::likeness(was, is) >= SAME_DRAWING);
        if is_drawn_alike == Some(false) && !is_stable {
            return Likeness::Different;
        }
        let had_an_icon =
            self.print.attrs.contains_key(Fingerprint::ICON) || self.print.traits.contains_key(&Trait::Shape);
        let hides_icon =
            had_an_icon && found.name.is_empty() && !is_stable && is_drawn_alike.is_none() && !value.contains(":has(");
        let same =
            if candidate.is_positional() || has_twins || hides_icon { Likeness::SameIfInPlace } else { Likeness::Same };
        let (old, new) = (words::of(self.name.unwrap_or(&self.print.text)), words::of(&found.name));
        let same_name = self.has_same_name(found, &old, &new);
        if !same_role {
            let is_still_pressed = self.role.is_some_and(is_pressable) && is_pressable(&found.role);
            return if is_stable && is_still_pressed && same_name {
                Likeness::OfAnotherKind
            } else {
                Likeness::Different
            };
        }
        if same_name {
            return same;
        }
        // The phrase itself has led to it, so it still has the name, the label or the title that the phrase gives.
        if candidate.by == By::Layout && (self.text_is_free || self.is_a_dropdown() || self.goes_by_its_title()) {
            return Likeness::Same;
        }
        if self.phrase.is_quoted() {
            return Likeness::Different;
        }
        if self.text_is_free && is_stable {
            return Likeness::Same;
        }
        // A changed label is a changed element. Content may change, as long as it says what the phrase names it for.
        let is_control = self.role.is_some_and(roles::is_control) || self.phrase.names_a_control();
        let is_placed_content =
            self.phrase.is_placed() && !self.phrase.own_words().iter().any(|it| words::has(&old, it));
        let has_a_label =
            !self.text_is_free && !self.is_a_dropdown() && (is_control || (self.is_operated && !is_placed_content));
        if !has_a_label && self.phrase.vocabulary().still_says(&self.phrase.own_words(), &old, &new) {
            same
        } else {
            Likeness::Different
        }
    }

    /// Case, punctuation and an icon may change. So may a count, as in `Basket (2)`, unless the phrase has a number.
    fn has_same_name(&self, found: &Brief, old: &[String], new: &[String]) -> bool {
        let name = self.name.unwrap_or(&self.print.text);
        let numbers_are_free =
            !self.phrase.is_quoted() && !self.phrase.words().iter().any(|word| words::is_number(word));
        // A label such as `Delete…` has not been cut short.
        let is_cut = name.chars().count() >= fingerprint::TEXT_LENGTH
            && name.strip_suffix('…').is_some_and(|start| found.name.starts_with(start));
        name == found.name
            || is_cut
            || (self.name.is_none() && self.role.is_none() && name.is_empty())
            || (!words::gist(old).is_empty()
                && !self.phrase.has_values()
                && !has_other_signs(name, &found.name)
                && (old == new || numbers_are_free && words::gist(old) == words::gist(new)))
    }

    /// How many titles lie between the element and the one that it was recorded under.
    fn depth_in_section(&self, page: &Page, index: usize) -> Option<usize> {
        let section = self.print.traits.get(&Trait::Section)?;
        page.sections(index).position(|title| title == *section)
    }

    /// Whether one of its twins stands in the section where it was recorded while it does not.
    fn is_displaced(&self, page: &Page, index: usize) -> bool {
        let depth = |at: usize| self.depth_in_section(page, at).unwrap_or(usize::MAX);
        fingerprint::twins(page.tree, index).take(MOST_TWINS).any(|twin| depth(twin) < depth(index))
    }

    /// Whether the element has the looks and the neighbours that were recorded, and no look-alike has them too.
    fn stands_as_recorded(&self, page: &Page, index: usize) -> bool {
        let tree = page.tree;
        let gist = |text: Option<&String>| text.map(|text| words::gist(&words::of(text)));
        let recorded = &self.print.neighbours;
        let has_neighbours = |at: usize| {
            let live = fingerprint::neighbours(tree, at);
            if self.print.twinned {
                (live.before.last(), live.after.first()) == (recorded.before.last(), recorded.after.first())
            } else {
                // A neighbour that the binding withholds may say anything.
                let agree = |live, old: Option<&String>| {
                    old.is_some_and(|old| old.contains(yam_formats::REDACTED)) || gist(live) == gist(old)
                };
                agree(live.before.last(), recorded.before.last()) && agree(live.after.first(), recorded.after.first())
            }
        };
        let live = fingerprint::of(tree, index);
        let is_named_alone = !live.twinned
            && !self.print.twinned
            && live.name.as_deref().is_some_and(|name| !name.is_empty() && Some(name) == self.name);
        let looks_the_same = ["class", "type"].iter().all(|key| live.attrs.get(*key) == self.print.attrs.get(*key))
            && self
                .print
                .attrs
                .get(Fingerprint::ICON)
                .is_none_or(|icon| live.attrs.get(Fingerprint::ICON) == Some(icon));
        let has_new_twins = live.twinned && !self.print.twinned && roles::is_control(&tree[index].role);
        let depth = |at: usize| self.depth_in_section(page, at).unwrap_or(usize::MAX);
        let is_its_rival = |at: usize| has_neighbours(at) && depth(at) <= depth(index) && !self.was_its_twin(page, at);
        let is_alone_in_place = || {
            has_neighbours(index)
                && !self.was_its_twin(page, index)
                && !fingerprint::twins(tree, index).take(MOST_TWINS).any(is_its_rival)
        };
        let has_its_label = !self.print.traits.contains_key(&Trait::Label) || self.has_the_label(page, index);
        is_named_alone
            || (looks_the_same
                && has_its_label
                && self.has_the_icon(page, index)
                && !has_new_twins
                && is_alone_in_place())
    }
}

/// A class may come or go with an element's state, as a badge's colour does.
fn shares_a_class(a: &Fingerprint, b: &Fingerprint) -> bool {
    match (a.attrs.get("class"), b.attrs.get("class")) {
        (Some(a), Some(b)) => a.split(' ').any(|class| b.split(' ').any(|other| other == class)),
        _ => true,
    }
}

/// `Zoom +` is not `Zoom −`. A sign that only comes or goes, as from `+ Add` to `Add`, is an icon.
fn has_other_signs(old: &str, new: &str) -> bool {
    let signs = |name: &str| -> Vec<char> {
        let apart = name.split_whitespace().filter(|word| !word.contains(char::is_alphanumeric)).flat_map(str::chars);
        let joined = name.chars().filter(|sign| "+#".contains(*sign));
        let mut all: Vec<char> = apart.filter(|sign| "+-−<>‹›«»←→↑↓▲▼".contains(*sign)).chain(joined).collect();
        all.dedup();
        all
    };
    let (old, new) = (signs(old), signs(new));
    !old.is_empty() && !new.is_empty() && old != new
}
