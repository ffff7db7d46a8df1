//! The loop that repeats an attempt: try, and if the attempt says why it could not yet, wait for a change and try
//! again. The last reason is the failure's message.

use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};
use yam_driver::Fault;
use yam_formats::plan::step::{Action, Step};
use yam_formats::run::{Failure, FailureClass};

use super::session::Session;
use crate::Failed;
use crate::attempt::{LAST_ATTEMPT, Memo, Retry, Wait, failure_of};

/// How long healing may take: for the page to settle, and to read and photograph it.
const TIME_TO_HEAL: Duration = Duration::from_secs(10);
/// How long a step looks for its element in any case.
const SHORTEST_SEARCH: Duration = Duration::from_millis(500);
const MOST_FRESH_STARTS: u32 = 4;

/// Something that a step tries until it works.
pub(crate) trait Attempt: Send {
    type Output: Send;

    fn attempt(
        &mut self,
        session: &mut Session,
        memo: &mut Memo,
        wait: Wait,
    ) -> impl Future<Output = Result<Self::Output, Retry>> + Send;
}

impl<Job: Attempt> Attempt for &mut Job {
    type Output = Job::Output;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Job::Output, Retry> {
        (**self).attempt(session, memo, wait).await
    }
}

impl Session {
    /// Repeats the attempt until it works or the limit is up. With a limit of zero it looks once, though a page that is
    /// loading gets the step's whole time to arrive.
    pub(crate) async fn retry<Job: Attempt>(
        &mut self,
        step: &Step,
        memo: &mut Memo,
        limit: Duration,
        mut job: Job,
    ) -> Result<Job::Output, Failed> {
        let limit = match self.hurry {
            Some(longest) if step.within().is_none() => limit.min(longest),
            _ => limit,
        };
        let mut started = Instant::now();
        let mut fresh_starts = 0;
        let mut is_in_vain = false;
        loop {
            let step_deadline = started + step.limit().max(limit) + self.patience;
            let wait = Wait::since(started, limit);
            let wait = if is_in_vain { wait.cut_short() } else { wait };
            let may_heal = wait.is_last && self.shared.project.config.heal.on_fail;
            let deadline = step_deadline.max(Instant::now() + if may_heal { TIME_TO_HEAL } else { LAST_ATTEMPT });
            let outcome = timeout_at(deadline, job.attempt(self, memo, wait)).await;
            if let Ok(Err(Retry::Again(why))) = &outcome {
                // A reason may quote the page, which may show a secret that Yam has yet to learn of.
                tracing::debug!(step = step.id, class = %why.class, "not yet");
            }
            match outcome.unwrap_or(Err(Retry::Unanswered)) {
                Ok(value) => return Ok(value),
                Err(reason @ (Retry::Lost(_) | Retry::Fatal(_) | Retry::Unanswered | Retry::Stopped)) => {
                    return Err(self.give_up(reason, memo, started.elapsed()).await);
                }
                Err(Retry::Again(failure)) if is_in_vain && failure.class == FailureClass::Locator => {
                    return Err(failure.finding("waited", "until nothing more could happen on the page"));
                }
                // The element has turned up after all, and gets the rest of the time to become usable.
                Err(Retry::Again(_)) if is_in_vain => is_in_vain = false,
                Err(Retry::Again(failure)) if wait.is_last => return Err(waited(failure, limit)),
                Err(Retry::Afresh) if fresh_starts < MOST_FRESH_STARTS => {
                    started = Instant::now();
                    fresh_starts += 1;
                    is_in_vain = false;
                    continue;
                }
                Err(Retry::Stale | Retry::Onward | Retry::Afresh) if Instant::now() >= step_deadline + LAST_ATTEMPT => {
                    return Err(waited(failure_of(Fault::Stale), limit));
                }
                Err(Retry::Onward | Retry::Afresh) => continue,
                Err(Retry::Stale) => tokio::task::yield_now().await,
                Err(Retry::Again(why)) => {
                    let may_end = why.class == FailureClass::Locator && self.may_end_search_early(step, memo);
                    let surface = self.surface().map_err(failure_of)?;
                    if may_end && started.elapsed() >= SHORTEST_SEARCH {
                        let is_dormant = surface.is_dormant_for(limit.saturating_sub(started.elapsed()));
                        is_in_vain = timeout(LAST_ATTEMPT, is_dormant).await.unwrap_or(false);
                    }
                    surface.changed().await;
                }
            }
            if !memo.is_delivered && self.must_stop() {
                return Err(self.give_up(Retry::Stopped, memo, started.elapsed()).await);
            }
            self.hear_dialogs(step, memo)?;
            self.hear_incidents(memo)?;
        }
    }

    /// A person is waiting for a recording's refusal, a repair follows a failed search, and a wrong page stays wrong.
    /// A step that says how long to wait is taken at its word.
    fn may_end_search_early(&self, step: &Step, memo: &Memo) -> bool {
        let is_awaited = step.within().is_some() || step.action() == Action::WaitFor;
        let is_urgent =
            self.resolver.is_recording() || self.shared.project.config.heal.on_fail || memo.is_on_another_page;
        is_urgent && !is_awaited
    }

    /// The failure that an attempt's outcome comes to when there will be no further attempt.
    pub(crate) async fn give_up(&mut self, reason: Retry, memo: &mut Memo, waited_for: Duration) -> Failed {
        match reason {
            Retry::Again(failure) | Retry::Fatal(failure) => failure,
            Retry::Lost(failure) => {
                self.is_lost = true;
                failure
            }
            Retry::Stopped => {
                memo.was_stopped = self.must_stop();
                Failure::new(FailureClass::Infrastructure, "the run was stopped")
            }
            Retry::Unanswered => self.unanswered(memo, waited_for).await,
            Retry::Stale | Retry::Onward | Retry::Afresh => failure_of(Fault::Stale),
        }
    }

    async fn unanswered(&mut self, memo: &Memo, waited_for: Duration) -> Failed {
        let mut reason = "the page does not answer; a script of its own may be stuck".to_owned();
        if let Some(monitor) = self.surface().ok().and_then(|surface| surface.monitor()) {
            reason = monitor.busy_with().unwrap_or(reason);
            if let Err(fault) = monitor.recover().await {
                self.is_lost = true;
                return failure_of(fault)
                    .next("run the flow again with --headed to see where it sticks, or with fewer --workers");
            }
        }
        let failure = waited(
            Failure::new(FailureClass::Timeout, reason),
            Duration::from_millis(waited_for.as_millis() as u64 / 100 * 100),
        );
        if memo.is_delivered {
            failure.finding("the action", "may have been delivered, so it was not repeated")
        } else {
            failure
        }
    }
}

fn waited(failure: Failed, limit: Duration) -> Failed {
    if limit.is_zero() { failure } else { failure.finding("waited", format!("{limit:?}")) }
}
