//! The one notion of a quiet page: nothing that the last action set off is still going on.
//!
//! Absence, guards, sets, counts and captures wait for it, because what they conclude could still change. A positive
//! check never does.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use yam_driver::{Activity, Fault, Surface, Task, TaskKind};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::shortened;

use super::memo::Memo;
use super::outcome::{LAST_ATTEMPT, Retry};
use crate::Failed;

pub(crate) const PAUSE_BETWEEN_LOOKS: Duration = Duration::from_millis(10);
const MOST_NAMED: usize = 3;

/// Which of the page's tasks a wait is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Awaited {
    Everything,
    /// Requests and messages, but no timers and no spinners.
    Answers,
}

/// A wait for a quiet page, taken one look at a time, so that its caller can look at the page in between.
pub(crate) struct QuietWait {
    awaited: Awaited,
    started: Instant,
    limit: Duration,
    stop: CancellationToken,
    /// The page's activity at the last look. `None` before the first.
    activity: Option<Activity>,
}

impl QuietWait {
    pub(crate) fn new(awaited: Awaited, limit: Duration, stop: &CancellationToken) -> Self {
        Self { awaited, started: Instant::now(), limit, stop: stop.clone(), activity: None }
    }

    fn is_waiting_for(&self, task: &Task) -> bool {
        let is_an_answer = task.awaits_an_answer() && task.kind != TaskKind::ShownWork;
        task.is_awaited(self.limit) && (self.awaited == Awaited::Everything || is_an_answer)
    }

    /// Whether the page is waiting for no one, and has drawn the answers that it has had.
    pub(crate) fn has_all_answers(&self) -> bool {
        let is_unanswered = |task: &Task| task.awaits_an_answer() && self.is_waiting_for(task);
        self.activity.as_ref().is_some_and(|activity| !activity.tasks.iter().any(is_unanswered))
    }

    pub(crate) fn requests_sent(&self) -> u64 {
        self.activity.as_ref().map_or(0, |activity| activity.requests_sent)
    }

    /// Takes another look, and says whether there is still something to wait for and time to wait for it.
    pub(crate) async fn goes_on(&mut self, surface: &mut dyn Surface) -> Result<bool, Retry> {
        if self.activity.as_ref().is_some_and(|activity| !activity.is_settling) {
            tokio::time::sleep(PAUSE_BETWEEN_LOOKS).await;
        }
        let deadline = (self.started + self.limit).max(Instant::now() + LAST_ATTEMPT);
        let activity = match timeout_at(deadline, surface.activity()).await {
            Ok(Err(Fault::Stale)) => Activity { is_settling: true, ..Activity::default() },
            Ok(activity) => activity?,
            Err(_) => return Err(Retry::Unanswered),
        };
        if self.stop.is_cancelled() {
            return Err(Retry::Stopped);
        }
        let is_busy = activity.is_settling || activity.tasks.iter().any(|task| self.is_waiting_for(task));
        let awaited = activity.tasks.iter().filter(|task| self.is_waiting_for(task));
        tracing::debug!(awaited = ?awaited.map(|task| task.kind).collect::<Vec<_>>(), "looked for a quiet page");
        self.activity = Some(activity);
        Ok(is_busy && self.started.elapsed() < self.limit)
    }

    /// Waits until the page is quiet or the time is up, whatever is open then.
    pub(crate) async fn finish(mut self, surface: &mut dyn Surface) -> Result<Self, Retry> {
        while self.goes_on(surface).await? {}
        Ok(self)
    }

    /// The names of the requests that it would still wait for.
    pub(crate) fn still_open(&self) -> Vec<String> {
        let tasks = self.activity.iter().flat_map(|activity| &activity.tasks);
        let open = tasks.filter(|task| task.awaits_an_answer() && self.is_waiting_for(task) && !task.name.is_empty());
        open.take(MOST_NAMED).map(|task| shortened(&task.name, 200)).collect()
    }

    /// As [`conclude`](Self::conclude), for a value. One that is read too early would be used as if it were right, so even
    /// a spinner that may be for something else rules it out.
    pub(crate) fn conclude_for_a_value(self, memo: &mut Memo) -> Result<(), Failed> {
        if self.activity.iter().flat_map(|activity| &activity.tasks).any(|task| task.kind == TaskKind::ShownWork) {
            let message = "the page shows that it is still working, so the value may be an old one";
            let failure = Failure::new(FailureClass::Timeout, message).finding("waited", format!("{:?}", self.limit));
            return Err(failure.next("wait for what the work brings first, as in `Wait until … within 60 seconds`"));
        }
        self.conclude(memo)
    }

    /// Ends the wait of a step that draws a conclusion. It fails if a task of the last action is still open, and notes
    /// other open requests.
    pub(crate) fn conclude(self, memo: &mut Memo) -> Result<(), Failed> {
        let tasks = self.activity.map(|activity| activity.tasks).unwrap_or_default();
        if let Some(open) = tasks.iter().find(|task| task.is_decisive()) {
            let message = format!("{} has not ended, so the page may still change", shortened(&open.name, 200));
            let next = "if it is only slow, add `within 30 seconds` to this check, or wait for what it brings first";
            let failure = Failure::new(FailureClass::Timeout, message).finding("waited", format!("{:?}", self.limit));
            return Err(failure.next(next));
        }
        note_open(&tasks, memo);
        Ok(())
    }
}

/// Says which requests and scripts a step has not waited for to their end.
pub(crate) fn note_open(tasks: &[Task], memo: &mut Memo) {
    let has_name = |task: &&Task| !matches!(task.kind, TaskKind::Timer | TaskKind::Message);
    for task in tasks.iter().filter(has_name).take(MOST_NAMED) {
        memo.note(format!("went on while {} had not ended", shortened(&task.name, 200)));
    }
}
