//! Recording: a picker points at the element that a phrase means, and the step goes through the entry made for it.

use yam_driver::{Located, Quiet};
use yam_formats::bindings::recording::Outcome;
use yam_formats::bindings::{By, Candidate, Entry, Provenance};
use yam_formats::plan::step::{Step, StepKind, Target};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::describe::naming;
use yam_matching::ground::{Found, Grounding, ground};

use super::explain;
use super::finder::{Finder, TIME_TO_SETTLE};
use super::lookup::{Lookup, Sought};
use super::replay::OnThisPage;
use crate::attempt::{Retry, Trace, Wait};
use crate::hooks::{Ask, ElementPicker, Pick};

impl Finder<'_> {
    pub(super) async fn record(
        &mut self,
        sought: &Sought<'_>,
        picker: &dyn ElementPicker,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        self.watch_setup(sought).await?;
        self.surface.settle(Quiet::Page, TIME_TO_SETTLE).await;
        let entries = self.entries_of(sought, trace);
        match self.try_entries(sought, &entries, trace, wait).await? {
            OnThisPage::Entry(tried) => {
                let lookup = self.through_entry(sought, &tried, trace, wait).await?;
                if matches!(lookup, Lookup::Missing(_)) && !sought.may_be_missing {
                    self.learn_second_label(sought, tried.stored, &tried.located, trace).await?;
                }
                Ok(lookup)
            }
            OnThisPage::OnlyItsPhrase => self.ask_picker(sought, picker, &entries, true, trace, wait).await,
            OnThisPage::Nothing => self.ask_picker(sought, picker, &entries, false, trace, wait).await,
        }
    }

    /// A recording gives a tool that the page declares a binding, if it has none.
    pub(crate) fn declare_site_tool(&mut self, name: &str, target: &Target, trace: &mut Trace) {
        if !self.resolver.is_recording() || self.shared.project.bindings.contains_key(&target.id) {
            return;
        }
        let declared = Candidate { by: By::WebMcp, score: 1.0, tool: Some(name.to_owned()), ..Candidate::default() };
        let url = self.surface.take_evidence().url.unwrap_or_default();
        trace.pending.push(self.entry_with(target, &url, declared, Provenance::free("webmcp:declaration", "declared")));
        self.announce(target, Outcome::Declared, None);
    }

    async fn ask_picker(
        &mut self,
        sought: &Sought<'_>,
        picker: &dyn ElementPicker,
        entries: &[Entry],
        has_phrase_entry: bool,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let mut tree = self.screen()?.tree(None).await?;
        let target = sought.target;
        let has_waited = sought.may_be_missing || self.has_waited(wait);
        let ask = Ask { has_waited, is_last: wait.is_last, ..sought.question(&tree, &self.shared.secrets) };
        let pick = self.stop.run_until_cancelled(picker.pick(ask, self.surface)).await;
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
                    trace.pending.push(self.phrase_only_entry(target, &tree.url));
                    self.announce(target, Outcome::NeverSeen, None);
                }
                if entries.iter().all(Entry::is_phrase_only) {
                    return Ok(Lookup::never_seen(sought, &tree, failure));
                }
                return Ok(Lookup::Missing(failure));
            }
            Pick::Stop => {
                self.stop.cancel();
                return Err(Retry::Stopped);
            }
        };
        let described = naming::describe(&tree[found.node]);
        let Some(mut recorded) = self.entry_for(sought.wanted(), &tree, &found, provenance).await? else {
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
    async fn learn_second_label(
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
        let Some(mut both) = self.entry_for(sought.wanted(), &tree, &found, entry.provenance.clone()).await? else {
            return Ok(());
        };
        let now = std::mem::replace(&mut both.entry, entry.clone()).candidates;
        let by_new_label = now.into_iter().filter(|it| it.by == By::Role && !entry.candidates.contains(it));
        both.entry.candidates.extend(by_new_label);
        trace.pending.push(both);
        Err(Retry::Afresh)
    }

    /// While recording, gives the targets of a step that its guard skipped an entry with only their phrase.
    pub(crate) async fn note_unseen_targets(&mut self, step: &Step, trace: &mut Trace) -> Result<(), Retry> {
        let url = self.screen()?.locate(&[]).await?.url;
        let tool = if let StepKind::SiteTool { target, .. } = &step.kind { Some(target) } else { None };
        for target in step.targets().filter(|target| Some(*target) != tool) {
            let entries = self.shared.entries.of(target, self.surface.platform(), &trace.pending, true);
            if self.entry_for_page(&entries, &url).is_none() {
                trace.pending.push(self.phrase_only_entry(target, &url));
                self.announce(target, Outcome::NeverSeen, None);
            }
        }
        Ok(())
    }
}
