//! What a binding must not hold. It is committed, so it keeps neither secrets nor the texts that steps capture: nobody
//! has to say that a one-time-code seed is a secret for it to stay out.

use yam_driver::roles;
use yam_formats::bindings::{By, Candidate, Entry, Fingerprint, Neighbours, Trait, Traits};
use yam_formats::plan::Plan;
use yam_formats::plan::step::{ReadSource, Step, StepKind};
use yam_formats::{REDACTED, letters};

use crate::Secrets;

/// A shorter captured text, or word of an attribute, is in a fingerprint by chance.
const SHORTEST: usize = 4;

#[derive(Clone)]
pub struct Withheld {
    secrets: Secrets,
    /// What steps have captured from elements.
    captured: Secrets,
}

impl Withheld {
    pub(crate) fn new(secrets: Secrets) -> Self {
        Self { secrets, captured: Secrets::apart() }
    }

    /// A code in the text may be an element of its own, so it is withheld by itself too.
    pub(crate) fn add_captured(&self, text: &str) {
        let codes = text.split_whitespace().filter(|word| !is_plain_word(word));
        let codes = codes.map(|code| code.trim_matches(|sign: char| !sign.is_alphanumeric()));
        codes.chain([text.trim()]).filter(|part| part.len() >= SHORTEST).for_each(|part| self.captured.add(part));
    }

    /// For an entry that was made before a later step showed what else it must not hold. If none of its candidates can
    /// stay, a replay looks for the element by its phrase.
    pub fn remove_from_finished(&self, entry: &mut Entry, phrase: &str) {
        self.remove_from(entry, phrase);
        if entry.candidates.is_empty() {
            let by_phrase =
                Candidate { by: By::Phrase, score: 0.5, value: Some(phrase.to_owned()), ..Candidate::default() };
            entry.candidates.push(by_phrase);
            entry.verified = false;
        }
    }

    /// The words of the entry's own phrase stay. It may be left with no candidate.
    pub(crate) fn remove_from(&self, entry: &mut Entry, phrase: &str) {
        entry.context.pattern = self.clean_pattern(&entry.context.pattern);
        let previous = entry.previous.iter_mut().map(|old| (&mut old.candidates, &mut old.fingerprint));
        for (candidates, print) in previous.chain([(&mut entry.candidates, &mut entry.fingerprint)]) {
            let shows_secret = print.name.as_ref().is_some_and(|name| self.clean(name, phrase) != *name);
            candidates.retain_mut(|candidate| self.may_stay(candidate, phrase, shows_secret));
            self.remove_from_fingerprint(print, phrase);
        }
    }

    /// A segment that holds a secret becomes a wildcard, and an origin that holds one is left out.
    pub(crate) fn clean_pattern(&self, pattern: &str) -> String {
        let redacted = self.secrets.prose(pattern, &[]);
        let (origin, path) = split_origin(pattern);
        let clean_segments: Vec<&str> = redacted.split('/').collect();
        let segments =
            path.split('/').map(|segment| if clean_segments.contains(&segment) { segment } else { ":value" });
        let origin = if redacted.starts_with(origin) { origin } else { "" };
        format!("{origin}{}", segments.collect::<Vec<_>>().join("/"))
    }

    fn clean(&self, text: &str, phrase: &str) -> String {
        if is_said_by(phrase, text) { text.to_owned() } else { self.secrets.prose(text, &[phrase]) }
    }

    /// For what stands around the element, which finding it does not depend on.
    fn clean_surroundings(&self, text: &str, phrase: &str) -> String {
        if is_said_by(phrase, text) {
            text.to_owned()
        } else {
            self.captured.prose(&self.clean(text, phrase), &[phrase])
        }
    }

    fn may_stay(&self, candidate: &mut Candidate, phrase: &str, element_shows_secret: bool) -> bool {
        let selectors =
            candidate.within.iter().flat_map(|it| [&it.css, &it.column]).chain([&candidate.value]).flatten();
        if selectors.into_iter().any(|text| !is_said_by(phrase, text) && self.secrets.name(text) != *text) {
            return false;
        }
        if matches!(candidate.by, By::TestId | By::Id | By::Name) {
            return true;
        }
        // A part of a label may be a part of a secret, which no search would find.
        let may_hold_a_part = candidate.exact == Some(false) && element_shows_secret;
        candidate
            .texts_mut()
            .all(|text| is_said_by(phrase, text) || (!may_hold_a_part && self.clean(text, phrase) == *text))
    }

    fn remove_from_fingerprint(&self, print: &mut Fingerprint, phrase: &str) {
        let Fingerprint {
            name,
            text,
            attrs,
            neighbours: Neighbours { before, after },
            traits,
            look_alikes,
            twinned,
            tag: _,
            role: _,
            role_path: _,
            rect: _,
            index: _,
        } = print;
        name.iter_mut().chain([text]).for_each(|own| *own = self.clean(own, phrase));
        before.iter_mut().chain(after).for_each(|text| *text = self.clean_surroundings(text, phrase));
        for (key, value) in attrs {
            *value = match key.as_str() {
                "class" | "type" | "role" | "id" | "name" | Fingerprint::ICON => self.secrets.name(value),
                "href" => self.captured.name(&self.secrets.text(value)),
                _ => self.clean_surroundings(value, phrase),
            };
        }
        // The section tells an element from its twins, and pressing the wrong one would be worse.
        let section = if *twinned { traits.remove(&Trait::Section) } else { None };
        look_alikes
            .iter_mut()
            .flatten()
            .chain([&mut *traits])
            .for_each(|traits| self.remove_from_traits(traits, phrase));
        traits.extend(section.map(|section| (Trait::Section, self.clean(&section, phrase))));
    }

    fn remove_from_traits(&self, traits: &mut Traits, phrase: &str) {
        for (key, value) in traits {
            *value = match key {
                _ if key.is_text() => self.clean_surroundings(value, phrase),
                Trait::Address => self.captured.name(&self.secrets.text(value)),
                Trait::Marks | Trait::Data | Trait::Region => self.without_parts(value),
                _ => self.secrets.name(value),
            };
        }
    }

    /// The words of attributes are cut up and in lower case, so each may be only a part of what is withheld.
    fn without_parts(&self, words: &str) -> String {
        let mut withheld = self.secrets.plain();
        withheld.extend(self.captured.plain().into_iter().filter(|text| !text.split(' ').all(is_plain_word)));
        withheld.iter_mut().for_each(|text| *text = text.to_lowercase());
        let is_clean = |word: &&str| {
            let word = word.to_lowercase();
            word.len() < SHORTEST || !withheld.iter().any(|text| text.contains(&word) || word.contains(text))
        };
        self.secrets.name(words).split(' ').filter(is_clean).collect::<Vec<_>>().join(" ")
    }
}

fn split_origin(pattern: &str) -> (&str, &str) {
    let host = pattern.find("://").map_or(0, |at| at + "://".len());
    pattern.split_at(pattern[host..].find('/').map_or(pattern.len(), |slash| host + slash))
}

fn is_said_by(phrase: &str, text: &str) -> bool {
    phrase.to_lowercase().contains(&text.to_lowercase())
}

/// A word of a sentence, unlike a number, a code or a key.
fn is_plain_word(word: &str) -> bool {
    let word = word.trim_matches(|sign: char| !sign.is_alphanumeric());
    word.chars().all(|letter| !letter.is_numeric()) && !word.chars().skip(1).any(char::is_uppercase)
}

/// Whether some step captures the text of the element, and no step relies on its label.
pub(crate) fn is_only_read(plan: &Plan, id: &str, print: &Fingerprint) -> bool {
    let steps = plan.stories.iter().flat_map(|story| &story.steps).flat_map(Step::with_parts);
    let steps: Vec<&Step> = steps.filter(|step| step.targets().any(|target| target.id == id)).collect();
    let captures_text = |step: &&Step| match &step.kind {
        StepKind::Read {
            source: ReadSource::Text(target) | ReadSource::Value(target) | ReadSource::Number(target),
            ..
        } => target.id == id,
        _ => false,
    };
    if print.role.as_deref().is_some_and(roles::is_control) {
        return !steps.is_empty() && steps.iter().all(captures_text);
    }
    steps.iter().any(captures_text) && !steps.iter().any(|step| step.action().can_change_things())
}

/// Takes the element's own text out of its entry. Where the phrase names it by that text, as in `the Order confirmed
/// message`, the words of the sentence stay, so that another message is not taken for it.
pub fn forget_own_text(entry: &mut Entry, phrase: &str) {
    let print = &mut entry.fingerprint;
    let text = print.text.trim_end_matches('…').to_owned();
    if text.is_empty() || is_said_by(phrase, &text) || text.contains('{') {
        return;
    }
    let is_in_phrase = |word: &str| phrase.split(' ').skip(1).any(|own| letters(own) == letters(word));
    let words: Vec<&str> = text.split(' ').collect();
    let is_named_by_it = words.len() > 1 && words.iter().any(|word| !letters(word).is_empty() && is_in_phrase(word));
    let kept: Vec<&str> = words.iter().copied().filter(|word| is_named_by_it && is_plain_word(word)).collect();
    let is_kept = |word: &str| kept.iter().any(|own| letters(own) == letters(word));
    let gives_it_away = |part: &str| {
        let overlaps = text.contains(part.trim_end_matches('…')) || part.contains(&text);
        overlaps && !is_said_by(phrase, part) && !part.split(' ').all(is_kept)
    };
    for own in print.name.iter_mut().chain([&mut print.text]).filter(|own| gives_it_away(own)) {
        *own = kept.join(" ");
    }
    print.traits.values_mut().filter(|it| it.contains(&text)).for_each(|it| *it = it.replace(&text, REDACTED));
    let mut others = entry.candidates.clone();
    others.retain_mut(|candidate| {
        matches!(candidate.by, By::TestId | By::Id | By::Name) || !candidate.texts_mut().any(|part| gives_it_away(part))
    });
    if !others.is_empty() {
        entry.candidates = others;
    }
}
