//! What an application is still busy with, and which of that is worth waiting for.

use std::time::Duration;

/// How long a request is awaited when it may well be no part of the last action: another site's, or an earlier one.
const PATIENCE_WITH_OTHER_REQUESTS: Duration = Duration::from_secs(3);
/// How long another site's script may hold up the page.
const PATIENCE_WITH_OTHER_SCRIPTS: Duration = Duration::from_secs(2);
/// How long the answer to a message is awaited. A worker or a socket may never answer.
const PATIENCE_WITH_MESSAGES: Duration = Duration::from_secs(1);

/// The application's open tasks. Background traffic is left out: beacons, images, streams, and whatever began before
/// the action or repeats by itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    pub tasks: Vec<Task>,
    /// Something has just started or ended, and the page may not have drawn it yet.
    pub is_settling: bool,
    /// Changes whenever a request or a message is sent.
    pub requests_sent: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub kind: TaskKind,
    pub cause: Trigger,
    pub age: Duration,
    /// The task goes to another site than the page's.
    pub is_foreign: bool,
    /// The request, as in `POST http://shop.test/pay`. Empty for a timer or a message.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    /// A request that a script is waiting for.
    Request,
    /// A page or a frame that is loading.
    Document,
    Script,
    /// A timer of under a second, or an animation.
    Timer,
    /// A message to a worker, a socket or the clipboard that has no answer yet.
    Message,
    /// A worker that is too busy to say what it is doing.
    Worker,
    /// The page shows a spinner or the like, or keeps changing, while a server pushes its answer to the last action.
    ShownWork,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trigger {
    Load,
    LastAction,
    /// An action before the last.
    Earlier,
}

impl Task {
    /// How long the task is awaited. `None` means until the step's limit.
    fn patience(&self) -> Option<Duration> {
        match self.kind {
            TaskKind::Timer | TaskKind::ShownWork => None,
            TaskKind::Message => Some(PATIENCE_WITH_MESSAGES),
            TaskKind::Script if self.is_foreign => Some(PATIENCE_WITH_OTHER_SCRIPTS),
            _ if self.is_foreign || self.cause == Trigger::Earlier => Some(PATIENCE_WITH_OTHER_REQUESTS),
            _ => None,
        }
    }

    /// Whether the task is still worth waiting for. One that the load began is awaited for one `limit` in all, and not
    /// again by each later step.
    pub fn is_awaited(&self, limit: Duration) -> bool {
        match self.patience() {
            Some(patience) => self.age < patience,
            None => self.cause != Trigger::Load || self.age < limit,
        }
    }

    /// Whether a check must not conclude anything while this task is open, however long that lasts.
    pub fn is_decisive(&self) -> bool {
        !matches!(self.kind, TaskKind::Timer | TaskKind::ShownWork)
            && self.cause == Trigger::LastAction
            && self.patience().is_none()
    }

    /// Whether the page is waiting for someone else's answer, and not only for time to pass.
    pub fn awaits_an_answer(&self) -> bool {
        self.kind != TaskKind::Timer
    }
}

/// Something that went wrong in the application, which no step may keep silent about.
#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    /// The page itself was answered with 500 or above.
    ErrorPage {
        url: String,
        status: u16,
    },
    /// Some other request was answered with 500 or above.
    ServerError {
        method: String,
        url: String,
        status: u16,
    },
    Exception(String),
    /// What a script gave to `console.error`.
    ConsoleError(String),
}

/// How far a page has set itself up. When these grow after it has loaded, input that comes early can be lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setup {
    /// The site's own scripts that were asked for after the load.
    pub late_scripts: u32,
    pub listeners: usize,
}
