//! Why an attempt has not worked, and how long its step has been trying.

use std::time::Duration;

use tokio::time::Instant;
use yam_driver::Fault;
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;

/// An attempt that starts just before the deadline still gets this long, so that a slow answer is not taken for none.
pub(crate) const LAST_ATTEMPT: Duration = Duration::from_secs(1);

pub(crate) const START_THE_APPLICATION: &str =
    "start the application, or let Yam do it with `app.start` in yam.config.yaml";

pub(crate) enum Retry {
    /// Nothing was delivered. This is the failure if time runs out.
    Again(Failed),
    /// The page changed during the attempt, so its result means nothing.
    Stale,
    /// One part of the job is done, and the next attempt does the next.
    Onward,
    /// As `Onward`, but the part took so long that the step's time limit starts again.
    Afresh,
    Fatal(Failed),
    /// The page has not answered a call in all the time that there was.
    Unanswered,
    /// The run was asked to stop while the step was only waiting.
    Stopped,
    /// The session is over.
    Lost(Failed),
}

impl Retry {
    /// Asks for another attempt. If time runs out, the step fails as a timeout with this message.
    pub(crate) fn not_yet(message: String) -> Self {
        Self::Again(Failure::new(FailureClass::Timeout, message))
    }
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

pub fn failure_of(fault: Fault) -> Failed {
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
    /// Time is up, so this attempt should work out a detailed failure, even if that is slow.
    pub is_last: bool,
}

impl Wait {
    pub(crate) fn since(started: Instant, limit: Duration) -> Self {
        Self { started, limit, is_last: started.elapsed() >= limit }
    }

    /// For a step that has nothing left to wait for.
    pub(crate) fn cut_short(self) -> Self {
        Self { is_last: true, ..self }
    }

    /// The wait of a single look outside the retry loop, which needs no detailed failure.
    pub(crate) fn single_look() -> Self {
        Self { started: Instant::now(), limit: Duration::ZERO, is_last: false }
    }

    /// Whether the step has waited for `grace`, or half its limit, so that a second-best answer may be accepted.
    pub(crate) fn has_lasted(&self, grace: Duration) -> bool {
        self.is_last || self.started.elapsed() >= grace.min(self.limit / 2)
    }
}
