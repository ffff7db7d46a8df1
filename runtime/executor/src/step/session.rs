//! A session performs one step at a time in one application. It knows nothing of which step comes next, of results or
//! of checkpoints.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use yam_driver::{Act, Answer, Brief, BrowserSettings, DialogSeen, Dialogs, Fault, History, Screen, Surface};
use yam_formats::config::Browser;
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::audit::{AuditEvent, StopReason};
use yam_formats::run::checkpoint::{Flow, Frame, MAIN_USER};
use yam_formats::run::overrides::PageError;
use yam_matching::ground::Use;

use crate::Failed;
use crate::allowances::Permits;
use crate::attempt::{Memo, Retry, Wait};
use crate::log::journal::About;
use crate::resolve::{Finder, Lookup, Mode, Resolver, Sought};
use crate::shared::Shared;
use crate::traces::Tracer;
use crate::traffic::{Traffic, Watch};
use crate::values::{Scope, ValueReader};

/// How long a request that an action has set off may hold up leaving its page.
pub(crate) const LONGEST_WRITE: Duration = Duration::from_secs(5);

pub struct Session {
    pub(super) shared: Arc<Shared>,
    pub(super) flow_name: String,
    /// The one of `run.profiles` that the flow runs under.
    pub(super) profile: Option<String>,
    pub(crate) browser: Option<Browser>,
    /// The place of the user whose turn it is.
    pub(super) seat: Seat,
    /// The places of the others who have had a turn.
    pub(super) other_seats: Vec<Seat>,
    pub(super) resolver: Resolver,
    pub(super) stop: CancellationToken,
    pub(super) scope: Scope,
    /// The stories that are running, outermost first.
    pub(super) frames: Vec<Frame>,
    /// No story of the flow follows the one that is running.
    pub(super) is_in_last_story: bool,
    pub(super) is_lost: bool,
    was_stopped: bool,
    /// The most that a step waits for the page to be as it says, while a story may be run again.
    pub(super) hurry: Option<Duration>,
    /// Extra time for a step that waits on a person or a model.
    pub(super) patience: Duration,
    /// Someone wants to know of each action that is sent.
    keeps_track_of_actions: bool,
    /// The dialogs that have opened since the last action began.
    pub(super) dialogs_seen: Vec<DialogSeen>,
    /// The answer of the dialog step that comes next, offered ahead of its turn.
    pub(super) standby: Option<Answer>,
    /// The page's text before the last action, if a check after it needs to know what that brought up.
    pub(super) texts_before_action: Vec<String>,
    /// Notes about server errors and exceptions, for the result of the step in flight.
    pub(super) unreported_incidents: Vec<String>,
    /// The errors of all users' pages since the flow's own story began.
    pub(super) page_errors: Vec<PageError>,
    /// The path of the file that was saved last.
    pub(super) last_download: Option<String>,
    /// The requests that the flow's steps are going to ask about.
    pub(super) watches: Vec<Watch>,
    /// Any request may be asked about, by a step that is yet to be written.
    pub(super) watches_all_requests: bool,
    /// Some step of the flow sets up a mock, or goes offline.
    pub(super) expects_mocks: bool,
    /// Where the pages' console and requests are written down, if anywhere.
    pub(super) history: Option<History>,
    pub(super) tracer: Option<Tracer>,
    /// What may be done with the values that an agent supplies. `None` where only a person supplies any.
    pub(super) permits: Option<Permits>,
    /// How many of `dialogs_seen` the caller of a live session has been told of.
    pub(super) dialogs_told: usize,
}

/// One user's place in a session.
#[derive(Default)]
pub(super) struct Seat {
    pub user: String,
    /// The application. `None` until the session has opened, and once it has closed.
    pub surface: Option<Box<dyn Surface>>,
    pub base_url: BaseUrl,
    pub dialogs: Dialogs,
    /// The last action was a click, a key or the like, and not a load.
    pub has_had_input: bool,
    /// Each action with the document that it was sent to, if someone is keeping track.
    pub actions_sent: Vec<(Act, String)>,
    pub traffic: Arc<Traffic>,
    /// What the browser has been told last.
    pub settings: BrowserSettings,
}

/// Whether a user has yet to load the base URL.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum BaseUrl {
    #[default]
    NotDue,
    Due,
    /// The base URL must be loaded even before a `Go to`, since the flow has a `Go back` that may lead there.
    DueForHistory,
}

fn not_open() -> Fault {
    Fault::Closed("the session is not open".to_owned())
}

impl Session {
    /// A session that has not opened yet.
    pub(crate) fn new(shared: Arc<Shared>, flow: &Flow) -> Self {
        let hooks = &shared.hooks;
        Self {
            flow_name: flow.name.clone(),
            profile: flow.profile.clone(),
            browser: None,
            seat: Seat::default(),
            other_seats: Vec::new(),
            resolver: Resolver::new(hooks.picker.clone().map_or(Mode::Replay, Mode::Record)),
            stop: hooks.stop.clone(),
            scope: Scope::default(),
            frames: Vec::new(),
            is_in_last_story: false,
            is_lost: false,
            was_stopped: false,
            hurry: None,
            patience: hooks.picker.iter().chain(&hooks.regrounder).map(|picker| picker.patience()).sum(),
            keeps_track_of_actions: false,
            dialogs_seen: Vec::new(),
            standby: None,
            texts_before_action: Vec::new(),
            unreported_incidents: Vec::new(),
            page_errors: Vec::new(),
            last_download: None,
            watches: Vec::new(),
            watches_all_requests: false,
            expects_mocks: false,
            history: hooks.debugger.as_ref().map(|_| History::default()),
            tracer: None,
            permits: shared
                .project
                .allowances
                .map(|allowances| Permits { allowances, root: Some(shared.project.root.clone()) }),
            dialogs_told: 0,
            shared,
        }
    }

    /// Gives the session its open application. One that has no dialogs leaves every answer unused.
    pub(crate) async fn attach(&mut self, surface: Box<dyn Surface>) -> Result<(), Failed> {
        self.seat.dialogs = surface.dialogs().unwrap_or_default();
        self.seat.surface = Some(surface);
        self.is_lost = false;
        self.set_up_browser().await
    }

    pub async fn close(&mut self) {
        self.take_seat(MAIN_USER);
        let others = self.other_seats.drain(..).filter_map(|seat| seat.surface);
        for mut surface in others.chain(self.seat.surface.take()) {
            surface.close().await;
        }
    }

    pub fn surface(&mut self) -> Result<&mut (dyn Surface + 'static), Fault> {
        self.seat.surface.as_deref_mut().ok_or_else(not_open)
    }

    pub fn screen(&mut self) -> Result<&mut dyn Screen, Fault> {
        self.surface()?.screen()
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.shared
    }

    pub(crate) fn values(&self) -> ValueReader<'_> {
        ValueReader { scope: &self.scope, data: &self.shared.project.data, secrets: &self.shared.secrets }
    }

    pub(crate) fn about<'b>(&'b self, step_id: &'b str) -> About<'b> {
        About { flow: &self.flow_name, story: &self.scope.story, user: &self.seat.user, step_id }
    }

    pub(super) fn finder(&mut self) -> Result<Finder<'_>, Fault> {
        Ok(Finder {
            resolver: &mut self.resolver,
            shared: &self.shared,
            surface: self.seat.surface.as_deref_mut().ok_or_else(not_open)?,
            values: ValueReader { scope: &self.scope, data: &self.shared.project.data, secrets: &self.shared.secrets },
            about: About { flow: &self.flow_name, story: &self.scope.story, user: &self.seat.user, step_id: "" },
            stop: &self.stop,
        })
    }

    pub(super) fn seek<'s>(
        &self,
        step: &'s Step,
        target: &'s Target,
        purpose: Use,
        may_be_missing: bool,
    ) -> Result<Sought<'s>, Failed> {
        Sought::new(step, target, purpose, may_be_missing, self.values(), &self.shared.vocabulary)
    }

    pub(super) async fn look_for(&mut self, sought: &Sought<'_>, memo: &mut Memo, wait: Wait) -> Result<Lookup, Retry> {
        let lookup = self.finder()?.look_for(sought, memo, wait).await?;
        // A press may take its element away, or the whole page.
        if sought.purpose == Use::Point && matches!(lookup, Lookup::One(..)) && memo.view_before.is_none() {
            memo.view_before = self.copy_page(memo.handle, true).await;
        }
        Ok(lookup)
    }

    /// Finds the element, which must be there.
    pub(super) async fn find(&mut self, sought: &Sought<'_>, memo: &mut Memo, wait: Wait) -> Result<Brief, Retry> {
        self.look_for(sought, memo, wait).await?.into_element()
    }

    /// Whether the application is gone, so that nothing more can run whatever the policy says.
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub(crate) fn was_stopped(&self) -> bool {
        self.was_stopped
    }

    /// Takes the stop signal of a new call, and forgets that an earlier call was stopped.
    pub(super) fn obey(&mut self, stop: CancellationToken) {
        self.stop = stop;
        self.was_stopped = false;
    }

    pub(crate) fn stop_signal(&self) -> &CancellationToken {
        &self.stop
    }

    /// Lets steps go on although the run has been asked to stop. Gives what [`restore_stop`](Self::restore_stop) needs.
    pub(crate) fn suspend_stop(&mut self) -> (CancellationToken, bool) {
        (std::mem::take(&mut self.stop), std::mem::take(&mut self.was_stopped))
    }

    pub(crate) fn restore_stop(&mut self, (stop, was_stopped): (CancellationToken, bool)) {
        self.stop = stop;
        self.was_stopped |= was_stopped;
    }

    /// Sets the most that a step waits, and gives what that was before.
    pub(crate) fn hurry(&mut self, longest_wait: Option<Duration>) -> Option<Duration> {
        std::mem::replace(&mut self.hurry, longest_wait)
    }

    /// Sets how elements are found, and gives how they were before.
    pub(crate) fn set_mode(&mut self, mode: Mode) -> Mode {
        self.resolver.set_mode(mode)
    }

    pub(crate) fn keep_track_of_actions(&mut self) {
        self.keeps_track_of_actions = true;
    }

    pub(crate) fn take_actions_sent(&mut self) -> Vec<(Act, String)> {
        std::mem::take(&mut self.seat.actions_sent)
    }

    pub fn step_limit(&self) -> Duration {
        self.shared.project.config.run.step_timeout_ms.duration()
    }

    pub fn load_limit(&self) -> Duration {
        self.shared.project.config.run.load_timeout().duration()
    }

    /// Whether the flow must end here, because it was asked to or can no longer keep its record.
    pub(crate) fn must_stop(&mut self) -> bool {
        let reason = match self.shared.journal.broken() {
            Some(problem) => Some(problem.message),
            None => self.stop.is_cancelled().then(|| "a stop was requested".to_owned()),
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
        if !self.keeps_track_of_actions {
            return Ok(());
        }
        let surface = self.surface()?;
        // These name no element, so they would go to a document that is still on its way.
        if matches!(
            act,
            Act::Press(None, _) | Act::TypeAtFocus(_) | Act::AdvanceClock(_) | Act::Evaluate(..) | Act::SiteTool(..)
        ) {
            surface.screen()?.page().await?;
        }
        if let Some(page_state) = surface.page_state() {
            self.seat.actions_sent.push((act.clone(), page_state.document));
        }
        Ok(())
    }
}
