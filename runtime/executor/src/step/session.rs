//! A session performs one step at a time in one application. It knows nothing of which step comes next, of results or
//! of checkpoints.

use std::time::Duration;

use yam_driver::{Act, Answer, DialogSeen, Dialogs, Fault, Ref, Screen, Surface};
use yam_formats::run::audit::{AuditEvent, StopReason};
use yam_formats::run::checkpoint::Frame;

use super::base_url::BaseUrl;
use super::hydration::Hydration;
use super::shared::Shared;
use crate::log::journal::About;
use crate::values::{Scope, ValueReader};

/// How long a request that an action has set off may hold up leaving its page.
pub(crate) const LONGEST_WRITE: Duration = Duration::from_secs(5);

pub(crate) struct Session<'a> {
    pub shared: &'a Shared<'a>,
    flow_name: &'a str,
    /// `None` until it has opened, and once it has closed.
    pub surface: Option<Box<dyn Surface>>,
    pub scope: Scope,
    /// The stories that are running, outermost first.
    pub frames: Vec<Frame>,
    /// No story of the flow follows the one that is running.
    pub is_in_last_story: bool,
    pub base_url: BaseUrl,
    /// The application is gone, so nothing more can run whatever the policy says.
    pub is_lost: bool,
    pub was_stopped: bool,
    /// A person or a model may take far longer to answer than a step may take.
    pub patience: Duration,
    /// Each action with the document that it was sent to, if someone is keeping track.
    pub actions_sent: Option<Vec<(Act, String)>>,
    pub(super) dialogs: Dialogs,
    /// Those that have opened since the last action began.
    pub dialogs_seen: Vec<DialogSeen>,
    pub resolver: ResolverState,
    /// The answer of the dialog step that comes next, offered ahead of its turn.
    pub(super) standby: Option<Answer>,
    pub(super) hydration: Hydration,
    /// The last action was a click, a key or the like, and not a load.
    pub(super) has_had_input: bool,
    /// The page's text before the last action, if a check after it needs to know what that brought up.
    pub(super) texts_before_action: Vec<String>,
    /// Notes about server errors and exceptions, for the result of the step in flight.
    pub(super) unreported_incidents: Vec<String>,
}

/// What finding one step's element leaves for finding the next.
#[derive(Default)]
pub(crate) struct ResolverState {
    /// Targets whose elements a caller has pointed at, by id.
    pub pinned: Vec<(String, Ref)>,
    /// The address at the last look, to guess which entry the next one needs.
    pub url: String,
    /// The repairs that the current story has gone through, by their place among the run's.
    pub repairs_in_use: Vec<usize>,
}

impl<'a> Session<'a> {
    /// `flow_name` is for the audit.
    pub(crate) fn new(shared: &'a Shared<'a>, flow_name: &'a str) -> Self {
        Self {
            shared,
            flow_name,
            surface: None,
            scope: Scope::default(),
            frames: Vec::new(),
            is_in_last_story: false,
            base_url: BaseUrl::NotDue,
            is_lost: false,
            was_stopped: false,
            patience: shared.hooks.gateway.iter().chain(&shared.hooks.regrounder).map(|it| it.patience()).sum(),
            actions_sent: None,
            dialogs: Dialogs::default(),
            dialogs_seen: Vec::new(),
            resolver: ResolverState::default(),
            standby: None,
            hydration: Hydration::default(),
            has_had_input: false,
            texts_before_action: Vec::new(),
            unreported_incidents: Vec::new(),
        }
    }

    pub(crate) fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.surface.as_deref_mut().ok_or_else(|| Fault::Closed("the session is not open".to_owned()))
    }

    pub(crate) fn screen(&mut self) -> Result<&mut dyn Screen, Fault> {
        self.surface()?.screen()
    }

    /// An application that has no dialogs leaves every answer unused.
    pub(crate) fn attach(&mut self, surface: Box<dyn Surface>) {
        self.dialogs = surface.dialogs().unwrap_or_default();
        self.surface = Some(surface);
    }

    pub(crate) fn values(&self) -> ValueReader<'_> {
        ValueReader { scope: &self.scope, data: &self.shared.project.data, secrets: &self.shared.secrets }
    }

    pub(crate) fn about<'b>(&'b self, step_id: &'b str) -> About<'b> {
        About { flow: self.flow_name, story: &self.scope.story, step_id }
    }

    pub(crate) fn step_limit(&self) -> Duration {
        self.shared.project.config.run.step_timeout_ms.duration()
    }

    /// Whether the flow must end here, because it was asked to or can no longer keep its record.
    pub(crate) fn must_stop(&mut self) -> bool {
        let reason = match self.shared.journal.broken() {
            Some(problem) => Some(problem.message),
            None => self.shared.hooks.stop.is_cancelled().then(|| "a stop was requested".to_owned()),
        };
        if let Some(reason) = reason
            && !self.was_stopped
        {
            self.was_stopped = true;
            self.shared.journal.audit(self.about(""), &AuditEvent::Stop { detail: StopReason { reason } });
        }
        self.was_stopped
    }

    /// Notes which document an action is about to be sent to. One may load at any time, even in the middle of a step.
    pub(crate) async fn track_action(&mut self, act: &Act) -> Result<(), Fault> {
        if self.actions_sent.is_none() {
            return Ok(());
        }
        let surface = self.surface()?;
        // These name no element, so they would go to a document that is still on its way.
        if matches!(act, Act::Press(None, _) | Act::Evaluate(..) | Act::SiteTool(..)) {
            surface.screen()?.page().await?;
        }
        if let (Some(page_state), Some(sent)) = (surface.page_state(), &mut self.actions_sent) {
            sent.push((act.clone(), page_state.document));
        }
        Ok(())
    }
}
