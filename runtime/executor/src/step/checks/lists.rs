//! A long list draws only the rows in view, and a wide grid only the columns. So before Yam agrees that something
//! is not there, it scrolls through such lists and looks at each view.

use std::time::Duration;

use tokio::time::Instant;
use yam_driver::Sweep;
use yam_formats::plan::step::{CheckKind, Step};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::ground::absence;

use super::denial::sought_text;
use super::judge::{Claim, Wanted};
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::Retry;
use crate::attempt::quiet::Awaited;
use crate::step::session::Session;

/// The least time that one view of a list takes. A list with too many views for the step's limit is refused at once.
const QUICKEST_VIEW: Duration = Duration::from_millis(35);

fn too_long() -> Failed {
    let message = "a list on the page draws only what is in view, and is too long to look through in time";
    let next = "narrow the list first, check one part of the page, or add `within 60 seconds` to this check";
    Failure::new(FailureClass::Assertion, message).next(next)
}

impl Claim<'_> {
    /// Whether a row that has not been drawn could overturn the claim's answer.
    fn rests_on_absence(&self, holds: bool) -> bool {
        let is_about_a_set = matches!(self.check.kind, CheckKind::Members { .. });
        match &self.sought {
            Some(sought) if self.found_nothing => absence::may_be_in_a_list(&sought.phrase),
            _ => sought_text(self.check).is_some() && holds == self.check.is_negated && !is_about_a_set,
        }
    }
}

impl Session {
    /// Gives the claim's answer once the rows that are not drawn have been looked at too.
    pub(super) async fn confirm_in_lists(
        &mut self,
        step: &Step,
        claim: &mut Claim<'_>,
        holds: bool,
        memo: &mut Memo,
    ) -> Result<bool, Failed> {
        if !claim.rests_on_absence(holds) {
            return Ok(holds);
        }
        let started = Instant::now();
        match self.sweep(step, claim, holds, memo).await {
            // The page has been replaced, so its lists can no longer be searched.
            Err(Retry::Stale) => Ok(holds),
            Err(reason) => Err(self.give_up(reason, memo, started.elapsed()).await),
            Ok(answer) => Ok(answer),
        }
    }

    async fn sweep(&mut self, step: &Step, claim: &mut Claim<'_>, holds: bool, memo: &mut Memo) -> Result<bool, Retry> {
        let limit = step.limit();
        let deadline = Instant::now() + limit;
        let Some(lists) = self.surface()?.lists() else { return Ok(holds) };
        // Only an element that the check found narrows the search. Otherwise the whole page is searched.
        let found_its_element = claim.sought.is_some() && !claim.found_nothing;
        let element = if found_its_element { memo.handle } else { None };
        let views = lists.start_sweep(true, element).await?;
        if views == 0 {
            return Ok(holds);
        }
        if QUICKEST_VIEW.saturating_mul(views.try_into().unwrap_or(u32::MAX)) > limit {
            return Err(too_long().into());
        }
        claim.held = element;
        while self.scroll_on(deadline).await? {
            // An expectation that no longer holds fails here. A guard gets its other answer.
            let answer = self.retry(step, memo, Duration::ZERO, &mut *claim).await?;
            if answer != holds && claim.wanted != Wanted::Truth {
                return Ok(answer);
            }
            if Instant::now() >= deadline {
                return Err(too_long().into());
            }
        }
        Ok(holds)
    }

    /// Scrolls a search on by one view, and waits for its rows. False once every list has been gone through.
    pub(crate) async fn scroll_on(&mut self, deadline: Instant) -> Result<bool, Retry> {
        let Some(lists) = self.surface()?.lists() else { return Ok(false) };
        let awaited = match lists.sweep_on().await? {
            Sweep::Moved => Awaited::Answers,
            Sweep::End => Awaited::Everything,
            Sweep::Done => return Ok(false),
        };
        self.wait_for_quiet(awaited, deadline.saturating_duration_since(Instant::now())).await?;
        Ok(true)
    }
}
