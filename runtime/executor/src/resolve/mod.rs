//! Finds a step's element: by its entry where it has one, or else by its phrase. A match counts
//! only if it is the only one, and is still the element that was recorded.

pub(crate) mod entries;
pub(crate) mod explain;
pub(crate) mod heal;
mod old_view;
pub(crate) mod record;
pub(crate) mod withholding;

use std::time::Duration;

use yam_driver::{Act, Brief, Fault, Located, Probe, Quiet, Reading, Ref, SoleElement, Tree};
use yam_formats::bindings::recording::Outcome;
use yam_formats::bindings::{By, Entry, Provenance};
use yam_formats::plan::phrase;
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::{Failure, FailureClass, Matched};
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, Phrase, Use, absence, ground};
use yam_matching::heal::{Bar, Lost, Verdict, relocalize};
use yam_matching::identity::{Identity, Likeness};
use yam_matching::locate::pattern;

use self::entries::filled;
use crate::Failed;
use crate::step::Trace;
use crate::step::retry::{Retry, Wait};
use crate::step::session::Session;

/// How long a page may go on loading and changing before a recording looks at it anyway.
pub(crate) const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

pub(crate) struct Sought<'a> {
    pub step: &'a Step,
    pub target: &'a Target,
    pub phrase: Phrase,
    pub purpose: Use,
    /// The step is a guard, or checks that the element is not there.
    pub may_be_missing: bool,
}

/// What looking for an element comes to. Each failure says why there is no element, for a step that needs one.
pub(crate) enum Lookup {
    One(Brief, Matched),
    /// Several fit, so it is neither there nor absent.
    Many(Failed),
    /// It is on the page, but a person could not see it.
    Hidden(Failed),
    Missing(Failed),
    /// Nothing fits a phrase that no recording has seen, which does not show that its element is absent. The second
    /// failure says why not.
    Unrecognised(Failed, Failed),
}

impl Lookup {
    /// The element, or why the step cannot have it yet.
    pub(crate) fn into_element(self) -> Result<Brief, Retry> {
        match self {
            Self::One(brief, _) => Ok(brief),
            Self::Many(why) | Self::Hidden(why) | Self::Missing(why) | Self::Unrecognised(why, _) => {
                Err(Retry::Again(why))
            }
        }
    }

    /// For a phrase that nothing fits, and that no recording has seen.
    pub(crate) fn never_seen(sought: &Sought, tree: &Tree, why: Failed) -> Self {
        if !sought.may_be_missing {
            return Self::Missing(why);
        }
        match absence::doubt(tree, &sought.phrase) {
            Some(doubt) => Self::Unrecognised(why, explain::doubtful_absence(sought.target, tree, doubt)),
            None => Self::Missing(why),
        }
    }
}

fn seen_in(tree: &Tree, index: usize, by: By) -> Lookup {
    let node = &tree[index];
    let (handle, role) = (node.handle.unwrap_or_default(), node.role_or_generic().to_owned());
    let brief = Brief {
        handle,
        role,
        tag: node.tag.clone(),
        name: node.label().to_owned(),
        password: node.attr("type") == "password",
        visible: node.is_visible(),
    };
    Lookup::One(brief, Matched { handle: handle.to_string(), candidate_index: 0, by })
}

impl Session<'_> {
    pub(crate) fn seek<'s>(
        &self,
        step: &'s Step,
        target: &'s Target,
        purpose: Use,
        may_be_missing: bool,
    ) -> Result<Sought<'s>, Failed> {
        let phrase = Phrase::new(&target.phrase, |reference| self.values().text(reference))?;
        if let Some((placeholder, _)) = phrase.values().iter().find(|(_, value)| value.is_empty()) {
            return Err(Failure::new(
                FailureClass::Data,
                format!("{placeholder} is empty, so {} names nothing", target.phrase),
            ));
        }
        Ok(Sought { step, target, phrase, purpose, may_be_missing })
    }

    /// The entry for the page at this address. A recording takes only one that was made for such a page, and
    /// otherwise makes another. A replay takes the nearest that serves.
    pub(crate) fn entry_for_page<'e>(&self, entries: &'e [Entry], url: &str) -> Option<&'e Entry> {
        let is_recording = self.shared.hooks.gateway.is_some();
        let values = self.values().variables();
        let page = pattern::Page { url, values: &values, recorded: self.shared.entries.patterns() };
        let ranked = entries.iter().filter_map(|entry| {
            let pattern = &entry.context.pattern;
            if is_recording {
                let distance = pattern::Page { recorded: &[], ..page }.distance_from(pattern)?;
                return pattern::describes(pattern, url).then_some(((false, entry.is_phrase_only(), distance), entry));
            }
            Some(((!pattern::fits(pattern, url), entry.is_phrase_only(), page.distance_from(pattern)?), entry))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
    }

    /// Whether a second-best match will do by now.
    pub(crate) fn has_waited(&self, wait: Wait) -> bool {
        wait.has_lasted(self.shared.project.config.run.candidate_timeout_ms.duration())
    }

    /// The element, which must be there.
    pub(crate) async fn find(&mut self, sought: &Sought<'_>, trace: &mut Trace, wait: Wait) -> Result<Brief, Retry> {
        self.look_for(sought, trace, wait).await?.into_element()
    }

    /// A transparent element counts as hidden, except for input, where pointing at it may still bring it out.
    pub(crate) async fn look_for(
        &mut self,
        sought: &Sought<'_>,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        trace.element = Some(sought.target.id.clone());
        trace.matched = None;
        trace.handle = None;
        let lookup = self.sight(sought, trace, wait).await?;
        let Lookup::One(brief, matched) = &lookup else { return Ok(lookup) };
        trace.matched = Some(matched.clone());
        trace.handle = Some(brief.handle);
        if brief.visible || sought.purpose.is_input() {
            return Ok(lookup);
        }
        if !sought.may_be_missing {
            self.screen()?.act(&Act::Reveal(brief.handle)).await?;
        }
        Ok(Lookup::Hidden(explain::not_visible(sought.target)))
    }

    async fn sight(&mut self, sought: &Sought<'_>, trace: &mut Trace, wait: Wait) -> Result<Lookup, Retry> {
        let (shared, gateway) = (self.shared, self.shared.hooks.gateway.as_deref());
        if let Some((_, handle)) = self.resolver.pinned.iter().find(|(id, _)| *id == sought.target.id) {
            return self.pointed_at(*handle, sought).await;
        }
        if let Some(sole) = self.screen()?.sole_element() {
            return self.the_sole_element(sole, sought, trace).await;
        }
        if gateway.is_some() {
            self.watch_setup(sought).await?;
            self.surface()?.settle(Quiet::Page, TIME_TO_SETTLE).await;
        }
        let entries =
            shared.entries.of(sought.target, self.surface()?.platform(), &trace.pending, !shared.hooks.rebinds);
        if entries.is_empty() && gateway.is_none() && !shared.project.is_draft {
            return Err(explain::never_recorded(sought.target).into());
        }
        // The page's address comes back with the matches, so a right guess at the entry saves a trip.
        let guess = self.entry_for_page(&entries, &self.resolver.url).or(entries.first());
        let entry = guess.map(|entry| filled(entry, &sought.phrase));
        let located = self.screen()?.locate(entry.as_ref().map_or(&[], |entry| &entry.candidates)).await?;
        self.resolver.url.clone_from(&located.url);
        self.wait_out_old_view(sought, &located, trace, wait).await?;
        let chosen = self.entry_for_page(&entries, &self.resolver.url);
        match (chosen.filter(|entry| !entry.is_phrase_only()), entry, gateway) {
            (Some(chosen), ..) if Some(chosen) != guess => Err(Retry::Onward),
            (Some(chosen), Some(entry), _) => {
                if shared.entries.is_repair(&sought.target.id, chosen, &trace.pending) {
                    self.note_use_of_repair(sought, trace);
                }
                if chosen.context.late_scripts {
                    self.await_setup(sought).await?;
                }
                let may_heal = wait.is_last && shared.project.config.heal.on_fail && !sought.may_be_missing;
                match self.by_entry(sought, &entry, &located, trace, wait).await? {
                    Lookup::Missing(failure) | Lookup::Many(failure) | Lookup::Hidden(failure) if may_heal => {
                        self.heal(sought, chosen, &located, failure, trace).await.map(Lookup::Missing)
                    }
                    Lookup::Missing(failure) if gateway.is_some() && !sought.may_be_missing => {
                        self.learn_second_label(sought, chosen, &located, trace).await?;
                        Ok(Lookup::Missing(failure))
                    }
                    lookup => Ok(lookup),
                }
            }
            (.., Some(gateway)) => self.by_gateway(sought, gateway, &entries, chosen.is_some(), trace, wait).await,
            _ if chosen.is_some() || sought.may_be_missing || entries.is_empty() => {
                self.by_phrase(sought, &entries, trace, wait).await
            }
            _ => Ok(Lookup::Missing(explain::recorded_elsewhere(sought.target, &entries, &self.resolver.url))),
        }
    }

    async fn pointed_at(&mut self, handle: Ref, sought: &Sought<'_>) -> Result<Lookup, Retry> {
        match self.screen()?.read(handle, &Probe::default()).await {
            Ok(Reading { tag, role, password, visible, .. }) => {
                // An empty terminal is still there to be looked at.
                let visible = visible || self.screen()?.sole_element().is_some_and(|sole| sole.handle == handle);
                let matched = Matched { handle: handle.to_string(), candidate_index: 0, by: By::Role };
                Ok(Lookup::One(Brief { handle, tag, role, name: String::new(), password, visible }, matched))
            }
            Err(Fault::Stale) if sought.may_be_missing => Ok(Lookup::Missing(explain::gone())),
            Err(Fault::Stale) => Err(explain::gone().into()),
            Err(other) => Err(other.into()),
        }
    }

    /// There is nothing to choose between, so its entry only says that a recording has been through it.
    async fn the_sole_element(
        &mut self,
        sole: SoleElement,
        sought: &Sought<'_>,
        trace: &mut Trace,
    ) -> Result<Lookup, Retry> {
        let target = sought.target;
        let name = phrase::key(&target.phrase);
        if name != sole.role && !sole.other_names.contains(&name.as_str()) {
            return Err(explain::only_one_element(target, sole.role).into());
        }
        let platform = self.surface()?.platform();
        if self.shared.hooks.gateway.is_some()
            && self.shared.entries.of(target, platform, &trace.pending, true).is_empty()
        {
            trace.pending.push(self.sole_entry(target, sole, Provenance::free("local", sole.role))?);
            self.announce(target, Outcome::Grounded, None);
        }
        self.pointed_at(sole.handle, sought).await
    }

    async fn by_entry(
        &mut self,
        sought: &Sought<'_>,
        entry: &Entry,
        located: &Located,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let identity = Identity::new(entry, &sought.phrase, sought.purpose);
        let tried = || entry.candidates.iter().zip(&located.matches);
        let unique = tried().enumerate().filter(|(_, (_, matches))| matches.count == 1).filter_map(
            |(index, (candidate, matches))| {
                let brief = matches.found.first()?;
                Some((
                    identity.judge(candidate, brief),
                    brief,
                    Matched { handle: brief.handle.to_string(), candidate_index: index, by: candidate.by },
                ))
            },
        );
        let unique: Vec<_> = unique.collect();
        let with = |wanted: Likeness| {
            unique.iter().filter(move |(likeness, ..)| *likeness == wanted).map(|(_, brief, matched)| (*brief, matched))
        };
        // When a control is copied, its id may go to the copy.
        let has_new_twins = !entry.fingerprint.twinned
            && tried().any(|(candidate, matches)| candidate.by == By::Role && matches.count > 1);
        for (brief, matched) in with(Likeness::Same) {
            let tree = if has_new_twins { Some(self.screen()?.tree(None).await?) } else { None };
            if !tree.is_some_and(|tree| tree.find(brief.handle).is_none_or(|index| identity.is_displaced(&tree, index)))
            {
                return Ok(Lookup::One(brief.clone(), matched.clone()));
            }
        }
        for (brief, matched) in with(Likeness::SameIfInPlace) {
            let tree = self.screen()?.tree(None).await?;
            if tree.find(brief.handle).is_some_and(|index| identity.stands_as_recorded(&tree, index)) {
                return Ok(Lookup::One(brief.clone(), matched.clone()));
            }
        }
        let has_look_alikes = tried().any(|(candidate, matches)| identity.has_look_alikes(candidate, matches));
        if let Some((brief, matched)) = with(Likeness::OfAnotherKind).next()
            && !has_look_alikes
            && (self.has_waited(wait) || sought.may_be_missing)
        {
            trace.note(format!("{} is now a {}", sought.target.phrase, brief.role));
            return Ok(Lookup::One(brief.clone(), matched.clone()));
        }
        let is_known_to_be_hidden =
            tried().any(|(candidate, matches)| matches.hidden > 0 && matches!(candidate.by, By::TestId | By::Id));
        if sought.may_be_missing && !has_look_alikes && !is_known_to_be_hidden {
            return self.by_phrase(sought, std::slice::from_ref(entry), trace, wait).await;
        }
        let needs_explaining = wait.is_last && (has_look_alikes || !sought.may_be_missing);
        let tree = if needs_explaining { self.screen()?.tree(None).await.ok() } else { None };
        let failure = explain::unresolved(sought, entry, located, has_look_alikes, tree.as_ref());
        let is_any_visible = located.matches.iter().flat_map(|matches| &matches.found).any(|brief| brief.visible);
        Ok(match (has_look_alikes, is_known_to_be_hidden) {
            (true, _) if is_any_visible => Lookup::Many(failure),
            (false, false) => Lookup::Missing(failure),
            _ => Lookup::Hidden(failure),
        })
    }

    /// For an element that was never seen, and to make sure that one whose candidates find nothing is really gone.
    async fn by_phrase(
        &mut self,
        sought: &Sought<'_>,
        entries: &[Entry],
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let tree = self.screen()?.tree(None).await?;
        let seen: Vec<&Entry> = entries.iter().filter(|entry| !entry.is_phrase_only()).collect();
        let has_waited = self.has_waited(wait);
        let grounding = ground(&tree, &sought.phrase, sought.purpose);
        // A recording tells its element from the twins that it saw, and those may well stay when it goes.
        let had_twins = !sought.phrase.is_placed() && seen.iter().any(|entry| entry.fingerprint.twinned);
        match &grounding {
            Grounding::One(found) if found.is_sure() || sought.may_be_missing || has_waited => {
                return Ok(seen_in(&tree, found.node, By::Phrase));
            }
            Grounding::Several(alike) if !had_twins && alike.iter().any(|node| tree[*node].is_visible()) => {
                let (target, phrase) = (sought.target, &sought.phrase);
                let why = explain::refusal(&tree, target, phrase, sought.purpose, &grounding, wait.is_last);
                return Ok(Lookup::Many(why));
            }
            _ => {}
        }
        let bar = Bar { threshold: self.shared.project.config.heal.relocalize_threshold.0, margin: 0.0 };
        let look_alike = |entry: &&Entry| {
            let lost = Lost { entry: &filled(entry, &sought.phrase), phrase: &sought.phrase, purpose: sought.purpose };
            Some(relocalize(&tree, &lost, bar)).filter(|found| found.verdict == Verdict::Found)?.best
        };
        // Where a list has lost a row, the next one may be just like it.
        let is_one_of_a_kind =
            |entry: &&&Entry| !sought.phrase.is_placed() && !sought.phrase.has_values() && !entry.fingerprint.twinned;
        if sought.may_be_missing
            && let Some(best) = seen.iter().filter(is_one_of_a_kind).find_map(look_alike)
        {
            trace.note(format!(
                "its binding no longer finds it, but {} looks just like it",
                naming::mention(&tree, best.node, sought.purpose)
            ));
            return Ok(seen_in(&tree, best.node, By::Phrase));
        }
        let in_detail = wait.is_last && !sought.may_be_missing;
        let why = explain::refusal(&tree, sought.target, &sought.phrase, sought.purpose, &Grounding::None, in_detail);
        if !seen.is_empty() {
            return Ok(Lookup::Missing(why));
        }
        trace.note(format!("{} was never seen by a recording", sought.target.phrase));
        Ok(Lookup::never_seen(sought, &tree, why))
    }
}
