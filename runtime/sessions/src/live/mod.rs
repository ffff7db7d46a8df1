//! What a session's task does for each command.

mod acting;
mod call;
mod effects;
mod elements;
mod frames;
mod logs;
mod looking;
mod naming;
mod pictures;
mod recorder;
mod requests;
mod task;
mod variables;
mod watching;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::timeout;
use yam_driver::{Capabilities, DialogSeen, Ref, Response};
use yam_executor::Session;
use yam_formats::plan::step::{PageAction, Step, StepKind};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::Cause;
use yam_formats::trajectory::Named;

pub(crate) use self::call::Call;
use self::effects::Untold;
pub(crate) use self::recorder::Recorder;
use self::variables::Variables;
use crate::answer::{Answer, Attachment, Code, Refusal};
use crate::commands::Command;
use crate::view::{Refs, View};

pub(crate) struct Live {
    pub session: Session,
    pub can: Capabilities,
    pub recorder: Recorder,
    /// Where screenshots go.
    folder: PathBuf,
    refs: Refs,
    /// The frames that the caller has switched into. A call with no ref is about the innermost.
    frames: Vec<Ref>,
    frame_names: HashMap<Ref, Named>,
    last_snapshot: Arc<View>,
    /// The views that the caller has been told of, latest first. The older ones name elements that have gone since.
    views: VecDeque<Arc<View>>,
    untold: Untold,
    variables: Variables,
    last_dialog: Option<DialogSeen>,
    last_response: Option<Response>,
    /// The latest answers to calls with an idempotency key: the key, the call and the answer.
    keyed_answers: VecDeque<(String, Value, Value)>,
    has_switched_tabs: bool,
    /// Rises whenever the page has moved to another address.
    generation: u64,
}

impl Live {
    pub(crate) const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

    pub(crate) fn new(session: Session, can: Capabilities, recorder: Recorder, folder: PathBuf) -> Self {
        Self {
            session,
            can,
            recorder,
            folder,
            refs: Refs::default(),
            frames: Vec::new(),
            frame_names: HashMap::new(),
            last_snapshot: Arc::default(),
            views: VecDeque::new(),
            untold: Untold::default(),
            variables: Variables::default(),
            last_dialog: None,
            last_response: None,
            keyed_answers: VecDeque::new(),
            has_switched_tabs: false,
            generation: 0,
        }
    }

    /// Goes to the session's first address, and tells what is there.
    pub(crate) async fn begin(&mut self, call: &Call) -> Answer<Map<String, Value>> {
        if let (Some(url), true) = (self.recorder.opening.url.clone(), self.can.is_browser) {
            let mut step = Step::new(StepKind::Page(PageAction::Navigate(ValueRef::literal(url))));
            match self.perform_step(&mut step, Vec::new(), call).await.outcome {
                // A page that answers with an error is still a page to look at.
                Err(failure) if !matches!(failure.cause, Some(Cause::ErrorPage(_))) => {
                    return Err(Refusal::failed(Code::ConnectFailed, failure.message));
                }
                _ => {}
            }
        }
        let mut effects = self.effects(true).await;
        effects.remove("navigated");
        self.generation = 0;
        Ok(effects)
    }

    pub(crate) async fn carry_out(&mut self, command: Command, call: &Call) -> (Answer, Option<Attachment>) {
        let mut attachment = None;
        let answer = match command {
            // Its caller has given up while it waited for its turn.
            _ if call.stop.is_cancelled() => {
                Err(Refusal::refused(Code::Timeout, "the call was cancelled before it began"))
            }
            Command::Act(acts) => self.act(*acts, call).await,
            Command::Read(read) => self.read(read, call).await,
            Command::Check(check) => self.check(check, call).await,
            Command::Request(request) => self.request(*request, call).await,
            Command::Snapshot(asked) => self.snapshot(asked, call).await,
            Command::Describe(asked) => call.finish(self.describe(&asked.element)).await,
            Command::Logs(asked) => call.finish(self.logs(&asked)).await,
            Command::Screenshot(asked) => call.finish(self.screenshot(&asked, &mut attachment)).await,
            Command::Watch(asked) => call.finish(self.watch(&asked, &mut attachment)).await,
            Command::StartOver => self.start_over(),
        };
        self.recorder.redact_again();
        (answer, attachment)
    }

    /// The next recorded call begins a new draft, on the page that is open now.
    fn start_over(&mut self) -> Answer {
        let url = self.hear();
        self.recorder.start_over(if self.can.is_browser { url } else { None });
        self.variables = Variables::default();
        self.session.inputs().clear();
        Ok(json!({}))
    }

    pub(crate) async fn close(&mut self) {
        self.hear();
        let _ = timeout(Self::TIME_TO_CLOSE, self.session.close()).await;
    }
}
