//! Recording: a gateway points at the element that a phrase means, and the step goes through the entry made for it.

use std::time::Duration;

use async_trait::async_trait;
use yam_driver::{Fault, Located, Ref, Surface, Tree};
use yam_formats::bindings::recording::{BindingUse, Decision, Outcome};
use yam_formats::bindings::{By, Entry, Provenance};
use yam_formats::plan::step::{Step, StepKind, Target};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::describe::naming;
use yam_matching::ground::{Found, Grounding, Phrase, Use, ground};

use super::{Lookup, Sought, explain};
use crate::Secrets;
use crate::hooks::Event;
use crate::step::Trace;
use crate::step::retry::{Retry, Wait};
use crate::step::session::Session;

/// Points at the element that a phrase means. The executor does the rest: it derives the candidates, performs the
/// step through them, and keeps the entry only if that works.
#[async_trait]
pub trait Gateway: Send + Sync {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault>;

    /// How long one answer may take.
    fn patience(&self) -> Duration {
        Duration::ZERO
    }
}

#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub tree: &'a Tree,
    pub target: &'a Target,
    pub phrase: &'a Phrase,
    pub purpose: Use,
    /// The sentence that the phrase is in.
    pub step: &'a str,
    /// The step has waited long enough that nothing better is likely to come.
    pub has_waited: bool,
    /// There will be no further ask, so a refusal should explain itself.
    pub is_last: bool,
    /// The step is content to find nothing.
    pub may_be_missing: bool,
    pub secrets: &'a Secrets,
}

pub enum Pick {
    /// A node of the tree that came with the ask.
    Element(Found, Box<Provenance>),
    /// An element of the page as it is now, which may have changed since.
    Pointed(Ref, Box<Provenance>),
    /// Nothing on the page fits.
    Nothing(Box<Failure>),
    /// Several things fit.
    Unsure(Box<Failure>),
    /// The recording is to end here.
    Stop,
}

impl<'r> Session<'r> {
    pub(crate) fn question<'a>(&self, sought: &'a Sought<'a>, tree: &'a Tree) -> Ask<'a>
    where
        'r: 'a,
    {
        let Sought { step, target, phrase, purpose, may_be_missing } = sought;
        let (purpose, may_be_missing, secrets) = (*purpose, *may_be_missing, &self.shared.secrets);
        Ask {
            tree,
            target,
            phrase,
            purpose,
            step: &step.text,
            has_waited: false,
            is_last: false,
            may_be_missing,
            secrets,
        }
    }

    pub(crate) async fn by_gateway(
        &mut self,
        sought: &Sought<'_>,
        gateway: &dyn Gateway,
        entries: &[Entry],
        has_phrase_entry: bool,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let (mut tree, target, stop) = (self.screen()?.tree(None).await?, sought.target, &self.shared.hooks.stop);
        let has_waited = sought.may_be_missing || self.has_waited(wait);
        let ask = Ask { has_waited, is_last: wait.is_last, ..self.question(sought, &tree) };
        let pick = stop.run_until_cancelled(gateway.pick(ask, self.surface()?)).await;
        let (found, provenance) = match pick.unwrap_or(Ok(Pick::Stop))? {
            Pick::Element(found, provenance) => (found, *provenance),
            Pick::Pointed(element, provenance) => {
                tree = self.screen()?.tree(None).await?;
                let unseen = || {
                    Failure::new(FailureClass::Locator, format!("what was given for {} is not on show", target.phrase))
                };
                let node = tree.find(element).ok_or_else(|| Retry::Again(unseen()))?;
                (Found::explaining(&tree, &sought.phrase, sought.purpose, node), *provenance)
            }
            Pick::Unsure(failure) => return Ok(Lookup::Many(failure)),
            Pick::Nothing(failure) => {
                if sought.may_be_missing && !has_phrase_entry {
                    trace.pending.push(self.phrase_only_entry(target, &tree.url)?);
                    self.announce(target, Outcome::NeverSeen, None);
                }
                if entries.iter().all(Entry::is_phrase_only) {
                    return Ok(Lookup::never_seen(sought, &tree, failure));
                }
                return Ok(Lookup::Missing(failure));
            }
            Pick::Stop => {
                stop.cancel();
                trace.was_stopped = self.must_stop();
                return Err(Failure::new(FailureClass::Infrastructure, "the recording was stopped").into());
            }
        };
        let described = naming::describe(&tree[found.node]);
        let Some(mut recorded) = self.entry_for(sought, &tree, &found, provenance).await? else {
            return Err(Retry::Again(explain::unrepeatable(target, &described)));
        };
        recorded.entry.context.late_scripts = self.comes_before_its_scripts(sought);
        trace.pending.push(recorded);
        self.announce(target, Outcome::Grounded, Some(described));
        // The step now goes through the new entry, exactly as a replay would.
        Err(Retry::Afresh)
    }

    /// A control may have two labels, as a switch between themes does. If this recording has bound it under one, and
    /// its phrase and its id now lead to it under another, the entry is made to accept both.
    pub(crate) async fn learn_second_label(
        &mut self,
        sought: &Sought<'_>,
        entry: &Entry,
        located: &Located,
        trace: &mut Trace,
    ) -> Result<(), Retry> {
        let mut tried = entry.candidates.iter().zip(&located.matches);
        let by_id =
            tried.find(|(candidate, matches)| matches!(candidate.by, By::TestId | By::Id) && matches.count == 1);
        let Some(brief) = by_id.and_then(|(_, matches)| matches.found.first()) else { return Ok(()) };
        if !self.shared.entries.is_new(entry) {
            return Ok(());
        }
        let tree = self.screen()?.tree(None).await?;
        let Grounding::One(found) = ground(&tree, &sought.phrase, sought.purpose) else { return Ok(()) };
        if tree[found.node].handle != Some(brief.handle) {
            return Ok(());
        }
        let Some(mut both) = self.entry_for(sought, &tree, &found, entry.provenance.clone()).await? else {
            return Ok(());
        };
        let now = std::mem::replace(&mut both.entry, entry.clone()).candidates;
        let by_new_label = now.into_iter().filter(|it| it.by == By::Role && !entry.candidates.contains(it));
        both.entry.candidates.extend(by_new_label);
        trace.pending.push(both);
        Err(Retry::Afresh)
    }

    pub(crate) fn announce(&self, target: &Target, outcome: Outcome, why: Option<String>) {
        let is_bound_again = self.shared.project.bindings.contains_key(&target.id) && self.shared.hooks.rebinds;
        let why = why.map(|why| self.shared.secrets.prose(&why, &[]));
        (self.shared.hooks.progress)(Event::Bound(
            if is_bound_again { BindingUse::Rebound } else { BindingUse::Grounded },
            &Decision { id: target.id.clone(), phrase: target.phrase.clone(), outcome, why },
        ));
    }

    /// While recording, gives the targets of a step that its guard skipped an entry with only their phrase.
    pub(crate) async fn note_unseen_targets(&mut self, step: &Step, trace: &mut Trace) -> Result<(), Retry> {
        let url = self.screen()?.locate(&[]).await?.url;
        let tool = if let StepKind::SiteTool { target, .. } = &step.kind { Some(target) } else { None };
        for target in step.targets().filter(|target| Some(*target) != tool) {
            let entries = self.shared.entries.of(target, self.surface()?.platform(), &trace.pending, true);
            if self.entry_for_page(&entries, &url).is_none() {
                trace.pending.push(self.phrase_only_entry(target, &url)?);
                self.announce(target, Outcome::NeverSeen, None);
            }
        }
        Ok(())
    }
}
