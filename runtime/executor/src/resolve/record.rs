//! Recording: a picker points at the element that a phrase means, and the step goes through the entry made for it.

use yam_driver::{Located, Quiet};
use yam_formats::bindings::recording::{Decision, Outcome};
use yam_formats::bindings::{By, Candidate, Entry, Provenance};
use yam_formats::plan::step::{Step, StepKind, Target};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, ground, pointed_at};

use super::explain;
use super::finder::{Finder, TIME_TO_SETTLE};
use super::replay::OnThisPage;
use super::sought::{Lookup, Sought};
use crate::attempt::{Memo, Retry, Wait};
use crate::hooks::{Ask, ElementPicker, Pick};

impl Finder<'_> {
    pub(super) async fn record(
        &mut self,
        sought: &Sought<'_>,
        picker: &dyn ElementPicker,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        self.watch_setup(sought).await?;
        self.surface.settle(Quiet::Page, TIME_TO_SETTLE).await;
        // A check that did not hold of a hastily inferred element has the page read again.
        if memo.uses_of_hasty_entry.take_if(|uses| *uses > 0).is_some() {
            memo.pending.retain(|recorded| recorded.id != sought.target.id);
        }
        let entries = self.entries_of(sought, memo);
        match self.try_entries(sought, &entries, memo, wait).await? {
            OnThisPage::Entry(tried) => {
                let lookup = self.through_entry(sought, &tried, memo, wait).await?;
                memo.uses_of_hasty_entry = memo.uses_of_hasty_entry.map(|uses| uses + 1);
                if matches!(lookup, Lookup::Missing(_)) && !sought.may_be_missing {
                    self.learn_second_label(sought, tried.stored, &tried.located, memo).await?;
                }
                Ok(lookup)
            }
            OnThisPage::OnlyItsPhrase => self.ask_picker(sought, picker, &entries, true, memo, wait).await,
            OnThisPage::Nothing => self.ask_picker(sought, picker, &entries, false, memo, wait).await,
        }
    }

    /// A recording gives a tool that the page declares a binding, if it has none.
    pub(crate) fn declare_site_tool(&mut self, name: &str, target: &Target, memo: &mut Memo) {
        if !self.resolver.is_recording() || self.shared.project.bindings.contains_key(&target.id) {
            return;
        }
        let declared = Candidate { by: By::WebMcp, score: 1.0, tool: Some(name.to_owned()), ..Candidate::default() };
        let url = self.surface.take_evidence().url.unwrap_or_default();
        memo.pending.push(self.entry_with(target, &url, declared, Provenance::free("webmcp:declaration", "declared")));
        self.report_decision(Decision::new(target, Outcome::Declared));
    }

    async fn ask_picker(
        &mut self,
        sought: &Sought<'_>,
        picker: &dyn ElementPicker,
        entries: &[Entry],
        has_phrase_entry: bool,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let is_settled = self.is_settled(sought, wait).await?;
        let may_infer = is_settled || sought.is_for_a_positive_check();
        let mut tree = self.screen()?.drawn_tree().await?;
        let target = sought.target;
        let has_waited = sought.may_be_missing || self.has_waited(wait);
        let ask = Ask { may_infer, has_waited, is_last: wait.is_last, ..sought.question(&tree, &self.shared.secrets) };
        let pick = self.stop.run_until_cancelled(picker.pick(ask, self.surface)).await;
        let (found, provenance) = match pick.unwrap_or(Ok(Pick::Stop))? {
            Pick::Element(found, provenance) => (found, *provenance),
            Pick::Pointed(element, provenance) => {
                tree = self.screen()?.drawn_tree().await?;
                let unseen = || {
                    Failure::new(FailureClass::Locator, format!("what was given for {} is not on show", target.phrase))
                };
                let node = tree.find(element).ok_or_else(|| Retry::Again(unseen()))?;
                (pointed_at(&sought.phrase.page(&tree), &sought.phrase, sought.purpose, node), *provenance)
            }
            Pick::Unsure(failure) => return Ok(Lookup::Many(failure)),
            Pick::Nothing(failure) => {
                if sought.may_be_missing && !has_phrase_entry {
                    memo.pending.push(self.phrase_only_entry(target, &tree.url));
                    self.report_decision(Decision::new(target, Outcome::NeverSeen));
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
        let described = naming::describe_in_place(&sought.phrase.page(&tree), found.node);
        let Some(mut recorded) = self.make_entry(sought.wanted(), &tree, &found, provenance).await? else {
            return Err(Retry::Again(explain::unrepeatable(target, &described)));
        };
        recorded.entry.context.late_scripts = self.comes_before_its_scripts(sought);
        memo.pending.push(recorded);
        let inferred_from = found.inferred_from();
        if inferred_from.is_some() && !is_settled {
            memo.uses_of_hasty_entry = Some(0);
        }
        let node = &tree[found.node];
        // The step now goes through the new entry, exactly as a replay would.
        let Some(element) = node.handle.filter(|element| !memo.announced.contains(element)) else {
            return Err(Retry::Onward);
        };
        memo.announced.push(element);
        let picture = self.portray(element, &format!("bound-{}", target.id)).await;
        self.report_decision(Decision {
            why: Some(described),
            size: Some([node.rect[2].round() as u32, node.rect[3].round() as u32]),
            inferred_from: inferred_from.map(str::to_owned),
            picture,
            ..Decision::new(target, Outcome::Grounded)
        });
        Err(Retry::Afresh)
    }

    /// A control may have two labels, as a switch between themes does. If this recording has bound it under one, and
    /// its phrase and its id now lead to it under another, the entry is made to accept both.
    async fn learn_second_label(
        &mut self,
        sought: &Sought<'_>,
        entry: &Entry,
        located: &Located,
        memo: &mut Memo,
    ) -> Result<(), Retry> {
        let mut tried = entry.candidates.iter().zip(&located.matches);
        let by_id =
            tried.find(|(candidate, matches)| matches!(candidate.by, By::TestId | By::Id) && matches.count == 1);
        let Some(brief) = by_id.and_then(|(_, matches)| matches.found.first()) else { return Ok(()) };
        if !self.shared.entries.is_new(entry) {
            return Ok(());
        }
        let tree = self.screen()?.drawn_tree().await?;
        let Grounding::One(found) = ground(&tree, &sought.phrase, sought.purpose) else { return Ok(()) };
        if tree[found.node].handle != Some(brief.handle) {
            return Ok(());
        }
        let Some(mut both) = self.make_entry(sought.wanted(), &tree, &found, entry.provenance.clone()).await? else {
            return Ok(());
        };
        let now = std::mem::replace(&mut both.entry, entry.clone()).candidates;
        let by_new_label = now.into_iter().filter(|it| it.by == By::Role && !entry.candidates.contains(it));
        both.entry.candidates.extend(by_new_label);
        memo.pending.push(both);
        Err(Retry::Afresh)
    }

    /// While recording, gives the targets of a step that its guard skipped an entry with only their phrase.
    pub(crate) async fn note_unseen_targets(&mut self, step: &Step, memo: &mut Memo) -> Result<(), Retry> {
        let url = self.screen()?.locate(&[]).await?.url;
        let tool = if let StepKind::SiteTool { target, .. } = &step.kind { Some(target) } else { None };
        for target in step.targets().filter(|target| Some(*target) != tool) {
            let entries = self.shared.entries.of(target, self.surface.platform(), &memo.pending, true);
            if self.entry_for_page(&entries, &url).is_none() {
                memo.pending.push(self.phrase_only_entry(target, &url));
                self.report_decision(Decision::new(target, Outcome::NeverSeen));
            }
        }
        Ok(())
    }
}
