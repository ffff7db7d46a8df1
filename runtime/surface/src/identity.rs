//! Decides whether the element that a candidate found is still the one that was recorded.

use yam_formats::binding::{By, Candidate, Entry, Fingerprint, Trait};

use crate::ground::Phrase;
use crate::{Brief, Tree, cues, fingerprint, meaning, roles, words};

#[derive(Clone, Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// Only its place speaks for it, so [`stands_as_recorded`] must agree.
    SameIfInPlace,
    /// A stable id holds, but its name has changed. The page may also just not have moved on yet.
    Reworded,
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
    /// Only what its row says tells it from its twins, so the same place may be another row.
    is_known_by_row: bool,
}

impl<'a> Identity<'a> {
    /// The entry has its placeholders filled in.
    pub fn new(entry: &'a Entry, phrase: &'a Phrase, text_is_free: bool) -> Self {
        let by_role = entry.candidates.iter().find(|candidate| candidate.by == By::Role);
        let print = &entry.fingerprint;
        Self {
            phrase,
            print,
            role: print.role.as_deref().or(by_role.and_then(|candidate| candidate.role.as_deref())),
            name: print.name.as_deref().or(by_role.and_then(|candidate| candidate.name.as_deref())),
            text_is_free,
            is_known_by_row: print.twinned
                && entry.candidates.iter().flat_map(|it| &it.within).any(|container| container.containing.is_some()),
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name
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
        let is_control =
            self.role.is_some_and(roles::is_control) || (!self.text_is_free && self.phrase.names_a_control());
        let same_name = self.has_same_name(found, &old, &new);
        match () {
            () if !same_role
                && is_stable
                && self.role.is_some_and(is_pressable)
                && is_pressable(&found.role)
                && same_name =>
            {
                Likeness::Reworded
            }
            () if !same_role => Likeness::Different,
            () if same_name => same,
            () if self.phrase.is_quoted() => Likeness::Different,
            () if self.text_is_free && is_stable => Likeness::Same,
            () if (!is_control || self.text_is_free) && meaning::still_says(&self.phrase.own_words(), &old, &new) => {
                same
            }
            () if meaning::changes_meaning(&old, &new) => Likeness::Different,
            () if is_pressable(&found.role) && meaning::changes_object((&old, &old), (&new, &new)) => {
                Likeness::Different
            }
            () if is_stable && is_control => Likeness::Reworded,
            () => Likeness::Different,
        }
    }

    /// A count in a name, as in `Basket (2)`, may change unless the phrase has a number of its own.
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
                && (old == new || numbers_are_free && words::gist(old) == words::gist(new)))
    }

    /// Whether one of its twins stands in the section where it was recorded while it does not.
    pub fn is_displaced(&self, tree: &Tree, index: usize) -> bool {
        let section = self.print.traits.get(&Trait::Section).map(String::as_str);
        let is_in_section = |at: usize| section.is_some() && cues::sections(tree, at).next() == section;
        !is_in_section(index) && fingerprint::twins(tree, index).take(200).any(is_in_section)
    }

    /// Whether the element has the looks and the neighbours that were recorded, and no look-alike has them too.
    pub fn stands_as_recorded(&self, tree: &Tree, index: usize) -> bool {
        let gist = |text: Option<&String>| text.map(|text| words::gist(&words::of(text)));
        let recorded = &self.print.neighbours;
        let has_neighbours = |at: usize| {
            let live = fingerprint::neighbours(tree, at);
            match self.print.twinned {
                true => (live.before.last(), live.after.first()) == (recorded.before.last(), recorded.after.first()),
                false => {
                    // A neighbour that the binding withholds may say anything.
                    let agree = |live, old: Option<&String>| {
                        old.is_some_and(|old| old.contains(yam_formats::REDACTED)) || gist(live) == gist(old)
                    };
                    agree(live.before.last(), recorded.before.last())
                        && agree(live.after.first(), recorded.after.first())
                }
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
        let is_in_section = |at: usize| section.is_some() && cues::sections(tree, at).next() == section;
        let is_its_rival = |at: usize| has_neighbours(at) && (is_in_section(at) || !is_in_section(index));
        let is_alone_in_place =
            || has_neighbours(index) && !fingerprint::twins(tree, index).take(200).any(is_its_rival);
        is_named_alone || (looks_the_same && !has_new_twins && is_alone_in_place())
    }
}
