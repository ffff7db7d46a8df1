//! `should not contain`, for text that the last action brought up.
//!
//! Looking again until such text has gone would wait out an error toast. So it fails the check if it shows once the
//! action's requests have been answered and drawn. "Saving…" is gone by then, and passes.

use std::time::Duration;

use tokio::time::Instant;
use yam_formats::collapsed;
use yam_formats::plan::step::{Check, CheckKind, ElementTest, PagePart, Quantifier, Step, TextRelation, TextTest};

use super::is_a_wait;
use super::judge::Claim;
use super::verdict::CheckOutcome;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::quiet::{Awaited, QuietWait};
use crate::attempt::{Retry, Wait};
use crate::step::session::Session;

/// How long a page may take to draw an answer. A message shown for less than this is ignored, since nobody could read
/// it.
const TIME_TO_DRAW: Duration = Duration::from_millis(250);

/// The text that the step says should not be there, unless it has asked to wait until that has gone.
pub(crate) fn denied_text(step: &Step) -> Option<&TextTest> {
    let check = step.check()?;
    let says_none = matches!(check.kind, CheckKind::Members { quantifier: Quantifier::No, .. });
    if check.is_negated == says_none || is_a_wait(step) {
        return None;
    }
    sought_text(check)
}

/// The text that a check looks for somewhere in the page or in an element.
pub(super) fn sought_text(check: &Check) -> Option<&TextTest> {
    let test = match (&check.kind, check.element_test()) {
        (CheckKind::Page { part: PagePart::Text, test }, _) | (_, Some(ElementTest::Text(test))) => test,
        _ => return None,
    };
    (test.relation != TextRelation::Equals).then_some(test)
}

impl Session {
    /// Waits for a quiet page, and fails if the action turns out to have brought the text up.
    pub(super) async fn refuse_denied_text(
        &mut self,
        claim: &mut Claim<'_>,
        denied: &TextTest,
        limit: Duration,
        memo: &mut Memo,
    ) -> Result<(), Failed> {
        let started = Instant::now();
        match self.watch_for_denied_text(claim, denied, limit, memo).await {
            Ok(()) => Ok(()),
            Err(reason) => Err(self.give_up(reason, memo, started.elapsed()).await),
        }
    }

    async fn watch_for_denied_text(
        &mut self,
        claim: &mut Claim<'_>,
        denied: &TextTest,
        limit: Duration,
        memo: &mut Memo,
    ) -> Result<(), Retry> {
        let mut wait = QuietWait::new(Awaited::Everything, limit, &self.stop);
        // A later request means that the action had not had all its answers when the text showed.
        let mut requests_sent = 0;
        let mut showing_since: Option<Instant> = None;
        let mut shown = None;
        loop {
            let goes_on = wait.goes_on(self.surface()?).await?;
            if wait.requests_sent() != requests_sent {
                requests_sent = wait.requests_sent();
                showing_since = None;
                shown = None;
            }
            if wait.has_all_answers() {
                match self.look_for_new_text(claim, denied, memo).await? {
                    Some(seen) => {
                        let since = *showing_since.get_or_insert_with(Instant::now);
                        if !goes_on || since.elapsed() >= TIME_TO_DRAW {
                            shown = Some(seen);
                        }
                    }
                    None => showing_since = None,
                }
            }
            if !goes_on {
                break;
            }
        }
        wait.conclude(memo)?;
        let Some(seen) = shown else { return Ok(()) };
        let next = "if it is meant to show for a while, add `within 5 seconds` to this check";
        Err(claim.untrue(self, &seen).next(next).into())
    }

    /// What the claim's subject says, if it has the text and the page has more of that than before the action.
    async fn look_for_new_text(
        &mut self,
        claim: &mut Claim<'_>,
        denied: &TextTest,
        memo: &mut Memo,
    ) -> Result<Option<String>, Retry> {
        let looked = loop {
            match claim.look(self, memo, Wait::single_look()).await {
                // A recording has just bound the element.
                Err(Retry::Afresh | Retry::Onward) => tokio::task::yield_now().await,
                Err(Retry::Again(_) | Retry::Stale) => return Ok(None),
                looked => break looked?,
            }
        };
        let (name, verdict) = looked;
        if verdict.outcome != CheckOutcome::Fails {
            return Ok(None);
        }
        let Ok(texts) = self.screen()?.page_text().await else { return Ok(None) };
        let before = self.occurrences(denied, &self.texts_before_action).await?;
        // A field's own text is no part of the page's.
        let is_new = before == 0 || self.occurrences(denied, &texts).await? > before;
        Ok(is_new.then(|| format!("{name} {}", verdict.seen)))
    }

    async fn occurrences(&self, denied: &TextTest, texts: &[String]) -> Result<usize, Retry> {
        let value = &denied.expected;
        if denied.relation == TextRelation::Matches {
            return Ok(usize::from(self.values().pattern(value)?.matches_any(texts).await?));
        }
        let part = collapsed(&self.values().text(value)?);
        Ok(texts.iter().map(|text| text.matches(&part).count()).sum())
    }
}
