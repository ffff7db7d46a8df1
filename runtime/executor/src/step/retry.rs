//! The one loop in which Yam waits: try, and if the attempt says why it could not yet, wait for a change and try
//! again. The last reason is the failure's message.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use yam_driver::Fault;
use yam_formats::plan::step::Step;
use yam_formats::run::{Failure, FailureClass};

use super::Trace;
use super::session::Session;
use crate::Failed;

/// An attempt that starts just before the deadline still gets this long, so that a slow answer is not taken for none.
pub(crate) const LAST_ATTEMPT: Duration = Duration::from_secs(1);

pub(crate) const START_THE_APPLICATION: &str =
    "start the application, or let Yam do it with `app.start` in yam.config.yaml";

/// For the page to settle, and to read and photograph it.
const TIME_TO_HEAL: Duration = Duration::from_secs(10);
const MOST_FRESH_STARTS: u32 = 4;

pub(crate) enum Retry {
    /// Nothing was delivered. This is the failure if time runs out.
    Again(Failed),
    /// The page changed under the attempt, which therefore says nothing.
    Stale,
    /// One part of the job is done, and the next attempt does the next.
    Onward,
    /// As `Onward`, after something that took so long that the rest gets its whole time again.
    Afresh,
    Fatal(Failed),
    /// The page has not answered a call in all the time that there was.
    Unanswered,
    /// The run was asked to stop while the step was only waiting.
    Stopped,
    /// The session is over.
    Lost(Failed),
}

impl From<Failed> for Retry {
    fn from(failure: Failed) -> Self {
        Self::Fatal(failure)
    }
}

impl From<Fault> for Retry {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Stale => Self::Stale,
            Fault::NotYet(_) => Self::Again(failure_of(fault)),
            Fault::Closed(_) => Self::Lost(failure_of(fault)),
            Fault::Failed(..) | Fault::Unreachable(_) | Fault::Refused(_) | Fault::Unsupported(_) => {
                Self::Fatal(failure_of(fault))
            }
        }
    }
}

pub(crate) fn failure_of(fault: Fault) -> Failed {
    match fault {
        Fault::NotYet(reason) => Failure::new(FailureClass::Timeout, format!("the step is {reason}")),
        Fault::Stale => Failure::new(FailureClass::Timeout, "the page kept changing under the step"),
        Fault::Unreachable(message) => Failure::new(FailureClass::Navigation, message).next(START_THE_APPLICATION),
        Fault::Failed(class, message) => Failure::new(class, message),
        Fault::Refused(message) => Failure::new(FailureClass::Data, message),
        Fault::Unsupported(message) | Fault::Closed(message) => Failure::new(FailureClass::Infrastructure, message),
    }
}

/// How long a step has been waiting, and may still wait.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    started: Instant,
    limit: Duration,
    /// Time is up, so this attempt may take the trouble to explain itself.
    pub is_last: bool,
}

impl Wait {
    /// For a look outside the retry loop, which takes what it finds and need not explain itself.
    pub(crate) fn single_look() -> Self {
        Self { started: Instant::now(), limit: Duration::ZERO, is_last: false }
    }

    /// Whether a second-best answer will do by now, since no better one has come.
    pub(crate) fn has_lasted(&self, grace: Duration) -> bool {
        self.is_last || self.started.elapsed() >= grace.min(self.limit / 2)
    }
}

/// Something that a step tries until it works.
pub(crate) trait Attempt: Send {
    type Output: Send;

    fn attempt(
        &mut self,
        session: &mut Session,
        trace: &mut Trace,
        wait: Wait,
    ) -> impl Future<Output = Result<Self::Output, Retry>> + Send;
}

impl<Job: Attempt> Attempt for &mut Job {
    type Output = Job::Output;

    async fn attempt(
        &mut self,
        session: &mut Session<'_>,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<Job::Output, Retry> {
        (**self).attempt(session, trace, wait).await
    }
}

impl Session<'_> {
    /// With a limit of zero it looks once, though a page that is loading gets the step's whole time to arrive.
    pub(crate) async fn retry<Job: Attempt>(
        &mut self,
        step: &Step,
        trace: &mut Trace,
        limit: Duration,
        mut job: Job,
    ) -> Result<Job::Output, Failed> {
        let (mut started, mut fresh_starts) = (Instant::now(), 0);
        loop {
            let step_deadline = started + step.limit().max(limit) + self.patience;
            let wait = Wait { started, limit, is_last: started.elapsed() >= limit };
            let may_heal = wait.is_last && self.shared.project.config.heal.on_fail;
            let deadline = step_deadline.max(Instant::now() + if may_heal { TIME_TO_HEAL } else { LAST_ATTEMPT });
            let outcome = timeout_at(deadline, job.attempt(self, trace, wait)).await;
            if let Ok(Err(Retry::Again(why))) = &outcome {
                // A reason may quote the page, which may show a secret that Yam has yet to learn of.
                tracing::debug!(step = step.id, class = %why.class, "not yet");
            }
            match outcome.unwrap_or(Err(Retry::Unanswered)) {
                Ok(value) => return Ok(value),
                Err(reason @ (Retry::Lost(_) | Retry::Fatal(_) | Retry::Unanswered | Retry::Stopped)) => {
                    return Err(self.give_up(reason, trace, started.elapsed()).await);
                }
                Err(Retry::Again(failure)) if wait.is_last => return Err(waited(failure, limit)),
                Err(Retry::Afresh) if fresh_starts < MOST_FRESH_STARTS => {
                    (started, fresh_starts) = (Instant::now(), fresh_starts + 1);
                    continue;
                }
                Err(Retry::Stale | Retry::Onward | Retry::Afresh) if Instant::now() >= step_deadline + LAST_ATTEMPT => {
                    return Err(waited(failure_of(Fault::Stale), limit));
                }
                Err(Retry::Onward | Retry::Afresh) => continue,
                Err(Retry::Stale) => tokio::task::yield_now().await,
                Err(Retry::Again(_)) => self.surface().map_err(failure_of)?.changed().await,
            }
            if !trace.is_delivered && self.must_stop() {
                return Err(self.give_up(Retry::Stopped, trace, started.elapsed()).await);
            }
            self.hear_dialogs(step, trace)?;
            self.hear_incidents(trace)?;
        }
    }

    /// The failure that an attempt's setback comes to when there will be no further attempt.
    pub(crate) async fn give_up(&mut self, reason: Retry, trace: &mut Trace, waited_for: Duration) -> Failed {
        match reason {
            Retry::Again(failure) | Retry::Fatal(failure) => failure,
            Retry::Lost(failure) => {
                self.is_lost = true;
                failure
            }
            Retry::Stopped => {
                trace.was_stopped = self.must_stop();
                Failure::new(FailureClass::Infrastructure, "the run was stopped")
            }
            Retry::Unanswered => self.unanswered(trace, waited_for).await,
            Retry::Stale | Retry::Onward | Retry::Afresh => failure_of(Fault::Stale),
        }
    }

    async fn unanswered(&mut self, trace: &Trace, waited_for: Duration) -> Failed {
        let mut reason = "the page does not answer; a script of its own may be stuck".to_owned();
        if let Some(monitor) = self.surface().ok().and_then(|surface| surface.monitor()) {
            reason = monitor.busy_with().unwrap_or(reason);
            monitor.recover().await;
        }
        let failure = waited(
            Failure::new(FailureClass::Timeout, reason),
            Duration::from_millis(waited_for.as_millis() as u64 / 100 * 100),
        );
        if trace.is_delivered {
            failure.finding("the action", "may have been delivered, so it was not repeated")
        } else {
            failure
        }
    }
}

fn waited(failure: Failed, limit: Duration) -> Failed {
    if limit.is_zero() { failure } else { failure.finding("waited", format!("{limit:?}")) }
}
