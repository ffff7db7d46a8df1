//! The way in: looks for an element as the resolver's mode has it.

use yam_driver::{Act, Brief, Fault, Probe, Reading, Ref, SoleElement};
use yam_formats::bindings::recording::{Decision, Outcome};
use yam_formats::bindings::{By, Candidate, Provenance};
use yam_formats::plan::phrase;
use yam_formats::run::Matched;

use super::explain;
use super::finder::{Finder, Mode};
use super::sought::{Lookup, Sought};
use crate::attempt::{Memo, Retry, Wait};

impl Finder<'_> {
    /// A transparent element counts as hidden, except for input, where pointing at it may still bring it out.
    pub(crate) async fn look_for(&mut self, sought: &Sought<'_>, memo: &mut Memo, wait: Wait) -> Result<Lookup, Retry> {
        memo.element = Some(sought.target.id.clone());
        memo.matched = None;
        memo.handle = None;
        let lookup = self.look_in_mode(sought, memo, wait).await?;
        let Lookup::One(brief, matched) = &lookup else { return Ok(lookup) };
        memo.matched = Some(matched.clone());
        memo.handle = Some(brief.handle);
        if brief.visible || sought.purpose.is_input() {
            return Ok(lookup);
        }
        if !sought.may_be_missing {
            self.screen()?.act(&Act::Reveal(brief.handle)).await?;
        }
        Ok(Lookup::Hidden(explain::not_visible(sought.target)))
    }

    async fn look_in_mode(&mut self, sought: &Sought<'_>, memo: &mut Memo, wait: Wait) -> Result<Lookup, Retry> {
        if let Some((_, handle)) = self.resolver.pinned.iter().find(|(id, _)| *id == sought.target.id) {
            // The step's own input may have taken the element away.
            return self.pointed_at(*handle, sought.may_be_missing || memo.is_delivered).await;
        }
        if let Some(sole) = self.screen()?.sole_element() {
            return self.the_sole_element(sole, sought, memo).await;
        }
        if let Some(css) = &sought.target.css {
            return self.by_selector(css, sought, memo, wait).await;
        }
        match &self.resolver.mode {
            Mode::Record(picker) => self.record(sought, &*picker.clone(), memo, wait).await,
            Mode::Replay => self.replay(sought, memo, wait).await,
        }
    }

    /// A selector from `targets.yaml` is all the binding that its element has.
    async fn by_selector(
        &mut self,
        css: &str,
        sought: &Sought<'_>,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Lookup, Retry> {
        let candidate = Candidate { by: By::Css, value: Some(css.to_owned()), ..Candidate::default() };
        let located = self.screen()?.locate(&[candidate]).await?;
        self.wait_out_old_view(sought, &located, memo, wait).await?;
        let matches = located.matches.into_iter().next().unwrap_or_default();
        let why = explain::by_selector(sought.target, css, &matches);
        Ok(match matches.found.first() {
            _ if matches.is_malformed => return Err(why.into()),
            Some(only) if matches.count == 1 => {
                Lookup::One(only.clone(), Matched { handle: only.handle.to_string(), candidate_index: 0, by: By::Css })
            }
            Some(_) => Lookup::Many(why),
            None if matches.hidden > 0 => Lookup::Hidden(why),
            None => Lookup::Missing(why),
        })
    }

    async fn pointed_at(&mut self, handle: Ref, may_be_gone: bool) -> Result<Lookup, Retry> {
        match self.screen()?.read(handle, &Probe::default()).await {
            Ok(Reading { tag, role, password, visible, .. }) => {
                // An empty terminal is still there to be looked at.
                let visible = visible || self.screen()?.sole_element().is_some_and(|sole| sole.handle == handle);
                let matched = Matched { handle: handle.to_string(), candidate_index: 0, by: By::Role };
                Ok(Lookup::One(Brief { handle, tag, role, password, visible, ..Brief::default() }, matched))
            }
            Err(Fault::Stale) if may_be_gone => Ok(Lookup::Missing(explain::gone())),
            Err(Fault::Stale) => Err(explain::gone().into()),
            Err(other) => Err(other.into()),
        }
    }

    /// There is nothing to choose between, so its entry only says that a recording has been through it.
    async fn the_sole_element(
        &mut self,
        sole: SoleElement,
        sought: &Sought<'_>,
        memo: &mut Memo,
    ) -> Result<Lookup, Retry> {
        let target = sought.target;
        let name = phrase::key(&target.phrase);
        if name != sole.role && !sole.other_names.contains(&name.as_str()) {
            return Err(explain::only_one_element(target, sole.role).into());
        }
        let platform = self.surface.platform();
        if self.resolver.is_recording() && self.shared.entries.of(target, platform, &memo.pending, true).is_empty() {
            memo.pending.push(self.sole_entry(target, sole, Provenance::free("local", sole.role)));
            self.report_decision(Decision::new(target, Outcome::Grounded));
        }
        self.pointed_at(sole.handle, sought.may_be_missing).await
    }
}
