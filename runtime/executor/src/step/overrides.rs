//! The settings of each user's browser: those that the configuration gives it, and what steps change about them.

use std::sync::Arc;

use tokio::time::timeout;
use yam_driver::{BrowserSettings, Fault};
use yam_formats::emulation::Emulation;
use yam_formats::plan::Story;
use yam_formats::plan::step::Action;
use yam_formats::run::overrides::Overrides;
use yam_formats::run::{Failure, FailureClass};

use super::session::Session;
use crate::Failed;
use crate::attempt::failure_of;
use crate::traffic::{Replay, Traffic, Watch};

impl Session {
    /// Notes what the stories will do with the page's requests, since that must be in place before the first is sent.
    pub(crate) fn foresee_requests(&mut self, stories: &[&Story]) {
        let steps = || stories.iter().flat_map(|story| story.all_steps());
        self.watches = steps().flat_map(Watch::all_of).collect();
        self.expects_mocks = steps().any(|step| matches!(step.action(), Action::Mock | Action::SetOffline));
    }

    /// Gives a browser that has just opened what the configuration asks for.
    pub(super) async fn set_up_browser(&mut self) -> Result<(), Failed> {
        let shared = &self.shared;
        let app = &shared.project.config.app;
        let replay = shared.har.clone().map(|har| Replay::new(har, &self.flow_name, app.base_url.as_deref()));
        let recorder = shared.hooks.har_recorder.clone();
        let traffic = Traffic::new(shared.access.clone(), self.watches.clone(), replay, recorder, &self.flow_name);
        self.seat.traffic = Arc::new(traffic);
        self.seat.settings = BrowserSettings {
            ignores_certificate_errors: app.ignore_https_errors,
            history: self.history.clone(),
            ..Default::default()
        };
        let run = &shared.project.config.run;
        for profile in [&run.emulate].into_iter().chain(self.profile.as_ref().and_then(|name| run.profiles.get(name))) {
            self.seat.settings.emulation.apply(profile);
        }
        if self.surface().map_err(failure_of)?.configurable().is_none() {
            return Ok(());
        }
        self.apply_settings().await
    }

    /// Tells the browser the user's settings, with what the user's traffic now needs.
    pub(super) async fn apply_settings(&mut self) -> Result<(), Failed> {
        let must_see_all = self.seat.traffic.must_see_all();
        if must_see_all || self.expects_mocks || self.shared.access.needs_interception() {
            self.seat.settings.interceptor = Some(self.seat.traffic.clone());
        }
        // With no network, it is the caches that a story wants to try.
        self.seat.settings.skips_caches = must_see_all && !self.seat.settings.is_offline;
        self.seat.settings.must_miss_no_request = self.seat.traffic.must_miss_none();
        let settings = self.seat.settings.clone();
        let limit = self.load_limit();
        let no_browser = || failure_of(Fault::Unsupported("this step needs a browser".to_owned()));
        let browser = self.surface().map_err(failure_of)?.configurable().ok_or_else(no_browser)?;
        let late = |_| Failure::new(FailureClass::Timeout, "the browser did not take its settings in time");
        timeout(limit, browser.configure(settings)).await.map_err(late)?.map_err(failure_of)
    }

    /// What steps have changed for the user whose turn it is.
    pub(crate) fn overrides(&self) -> Overrides {
        let mocks = self.seat.traffic.state().mocks.saved().cloned().collect();
        let BrowserSettings { is_offline, emulation, .. } = &self.seat.settings;
        Overrides {
            mocks,
            is_offline: *is_offline,
            emulation: (*emulation != Emulation::default()).then(|| emulation.clone()),
        }
    }

    pub(crate) async fn restore_overrides(&mut self, overrides: &Overrides) -> Result<(), Failed> {
        if overrides.is_empty() {
            return Ok(());
        }
        for mock in &overrides.mocks {
            self.add_mock(mock.clone())?;
        }
        self.seat.settings.is_offline = overrides.is_offline;
        self.seat.settings.emulation = overrides.emulation.clone().unwrap_or_default();
        self.apply_settings().await
    }

    /// Ends what lasts only as long as one of the flow's own stories, for every user.
    pub(crate) async fn end_story_overrides(&mut self) {
        let acting = self.user().to_owned();
        for user in self.users() {
            self.take_seat(&user);
            let had_mocks = std::mem::take(&mut self.seat.traffic.state().mocks).has_any_in_force();
            if std::mem::take(&mut self.seat.settings.is_offline) || had_mocks {
                // A browser that has gone fails the next step that needs it.
                let _ = self.apply_settings().await;
            }
        }
        self.take_seat(&acting);
    }

    /// Forgets the requests and errors so far, so that the next story is judged by its own.
    pub(crate) fn forget_traffic(&mut self) {
        self.page_errors.clear();
        self.last_download = None;
        [&self.seat].into_iter().chain(&self.other_seats).for_each(|seat| seat.traffic.state().log.clear());
    }
}
