//! Decides whether the element that a candidate found is still the one that was recorded.

use yam_driver::{Brief, Matches, Tree, roles};
use yam_formats::bindings::{By, Candidate, Entry, Fingerprint, Trait};

use crate::features::{context, fingerprint};
use crate::ground::{Phrase, Use};
use crate::vocabulary::{label_change, words};

#[derive(Clone, Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// Only its place speaks for it, so [`stands_as_recorded`] must agree.
    SameIfInPlace,
    /// Its stable id and its name hold, but a button has become a link, or the like.
    OfAnotherKind,
    Different,
}

/// What an entry says that its element is.
pub struct Identity<'a> {
    phrase: &'a Phrase,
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
            phrase,
            print,
            role: print.role.as_deref().or(by_role.and_then(|candidate| candidate.role.as_deref())),
            name: print.name.as_deref().or(by_role.and_then(|candidate| candidate.name.as_deref())),
            text_is_free: purpose == Use::Read,
            is_operated: purpose.is_input(),
            is_known_by_row: print.twinned
                && entry.candidates.iter().flat_map(|it| &it.within).any(|container| container.containing.is_some()),
        }
    }

    /// Whether the candidate finds several elements, of which any could be the one that was recorded.
    pub fn has_look_alikes(&self, candidate: &Candidate, matches: &Matches) -> bool {
        // A path or a part of a name may fit others by chance. `:scope` is the very row that the phrase names.
        let is_row = candidate.by == By::Css && candidate.value.as_deref() == Some(":scope");
        let is_telling = !matches!(candidate.by, By::Css | By::Xpath) && candidate.exact != Some(false);
        let is_alike = |brief| self.judge(candidate, brief) == Likeness::Same;
        matches.count > 1 && (is_row || (is_telling && matches.found.iter().any(is_alike)))
    }

    pub fn judge(&self, candidate: &Candidate, found: &Brief) -> Likeness {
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
        let hides_icon = self.print.attrs.contains_key(Fingerprint::ICON)
            && found.name.is_empty()
            && !is_stable
            && !value.contains(":has(");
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
        let has_a_label = !self.text_is_free && (is_control || (self.is_operated && !is_placed_content));
        if !has_a_label && label_change::still_says(&self.phrase.own_words(), &old, &new) {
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
        let is_cut = name.strip_suffix('…').is_some_and(|start| found.name.starts_with(start));
        name == found.name
            || is_cut
            || (self.name.is_none() && self.role.is_none() && name.is_empty())
            || (!words::gist(old).is_empty()
                && !self.phrase.has_values()
                && !has_other_signs(name, &found.name)
                && (old == new || numbers_are_free && words::gist(old) == words::gist(new)))
    }

    /// Whether one of its twins stands in the section where it was recorded while it does not.
    pub fn is_displaced(&self, tree: &Tree, index: usize) -> bool {
        let section = self.print.traits.get(&Trait::Section).map(String::as_str);
        let is_in_section = |at: usize| section.is_some() && context::sections(tree, at).next() == section;
        !is_in_section(index) && fingerprint::twins(tree, index).take(200).any(is_in_section)
    }

    /// Whether the element has the looks and the neighbours that were recorded, and no look-alike has them too.
    pub fn stands_as_recorded(&self, tree: &Tree, index: usize) -> bool {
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
        let section = self.print.traits.get(&Trait::Section).map(String::as_str);
        let is_in_section = |at: usize| section.is_some() && context::sections(tree, at).next() == section;
        let is_its_rival = |at: usize| has_neighbours(at) && (is_in_section(at) || !is_in_section(index));
        let is_alone_in_place =
            || has_neighbours(index) && !fingerprint::twins(tree, index).take(200).any(is_its_rival);
        is_named_alone || (looks_the_same && !has_new_twins && is_alone_in_place())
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
