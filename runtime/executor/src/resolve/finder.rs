//! What finding elements needs: the resolver's own memory, and a view of its session.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use yam_driver::{Fault, Ref, Screen, Surface};
use yam_formats::bindings::recording::{BindingUse, Decision};
use yam_formats::config::Screenshots;

use super::hydration::Hydration;
use super::sought::Sought;
use crate::attempt::quiet::{Awaited, QuietWait};
use crate::attempt::{Retry, Wait};
use crate::hooks::{ElementPicker, Event};
use crate::log::journal::About;
use crate::shared::{Shared, TIME_FOR_A_PICTURE};
use crate::values::ValueReader;

/// How long a page may go on loading and changing before a recording or a repair looks at it anyway.
pub(super) const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

/// How elements are found.
pub(crate) enum Mode {
    /// Through their entries, which are repaired if the configuration says so.
    Replay,
    /// As in a replay, but the picker points at each element that has no entry yet.
    Record(Arc<dyn ElementPicker>),
}

/// What finding one step's element leaves for finding the next.
pub(crate) struct Resolver {
    pub(super) mode: Mode,
    /// The elements that the caller has pointed at, by their targets' ids. They are not looked for.
    pub(super) pinned: Vec<(String, Ref)>,
    /// The address at the last look, to guess which entry the next one needs.
    pub(super) url: String,
    /// The repairs that the current story has gone through, by their place among the run's.
    pub(super) repairs_in_use: Vec<usize>,
    pub(super) hydration: Hydration,
}

impl Resolver {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            pinned: Vec::new(),
            url: String::new(),
            repairs_in_use: Vec::new(),
            hydration: Hydration::default(),
        }
    }

    pub(crate) fn with_pinned(self, pinned: Vec<(String, Ref)>) -> Self {
        Self { pinned, ..self }
    }

    pub(crate) fn set_mode(&mut self, mode: Mode) -> Mode {
        std::mem::replace(&mut self.mode, mode)
    }

    pub(crate) fn is_recording(&self) -> bool {
        matches!(self.mode, Mode::Record(_))
    }

    pub(crate) fn take_repairs_in_use(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.repairs_in_use)
    }
}

/// A resolver at work. Its session lends it the rest for one lookup.
pub(crate) struct Finder<'a> {
    pub resolver: &'a mut Resolver,
    pub shared: &'a Shared,
    pub surface: &'a mut dyn Surface,
    pub values: ValueReader<'a>,
    pub about: About<'a>,
    pub stop: &'a CancellationToken,
}

impl Finder<'_> {
    pub(super) fn screen(&mut self) -> Result<&mut dyn Screen, Fault> {
        self.surface.screen()
    }

    pub(super) async fn wait_for_quiet(&mut self, limit: Duration) -> Result<(), Retry> {
        QuietWait::new(Awaited::Everything, limit, self.stop).finish(self.surface).await.map(drop)
    }

    /// Whether a second-best match will do by now.
    pub(super) fn has_waited(&self, wait: Wait) -> bool {
        wait.has_lasted(self.shared.project.config.run.candidate_timeout_ms.duration())
    }

    /// Whether nothing is under way that could bring a better match than an inferred one. It does not wait.
    pub(super) async fn is_settled(&mut self, sought: &Sought<'_>, wait: Wait) -> Result<bool, Retry> {
        if sought.may_be_missing || self.has_waited(wait) {
            return Ok(true);
        }
        Ok(!QuietWait::new(Awaited::Everything, TIME_TO_SETTLE, self.stop).goes_on(self.surface).await?)
    }

    /// A picture of the page with the element outlined, by its path as results show it.
    pub(super) async fn portray(&mut self, element: Ref, name: &str) -> Option<String> {
        if self.shared.project.config.run.screenshots == Screenshots::Never {
            return None;
        }
        let secrets = self.shared.secrets.spelled_out();
        let picture = tokio::time::timeout(TIME_FOR_A_PICTURE, self.screen().ok()?.picture_marking(element, &secrets));
        let picture = picture.await.ok()?.ok()?;
        let path = self.shared.journal.attach("screenshots", name, picture.extension, &picture.bytes);
        Some(self.shared.shown_path(&path.ok()?))
    }

    /// Tells the caller of a recording how a target came by its entry.
    pub(super) fn report_decision(&self, mut decision: Decision) {
        let is_bound_again = self.shared.project.bindings.contains_key(&decision.id) && self.shared.hooks.rebinds;
        decision.why = decision.why.map(|why| self.shared.secrets.prose(&why, &[]));
        let how = if is_bound_again { BindingUse::Rebound } else { BindingUse::Grounded };
        (self.shared.hooks.progress)(Event::Bound(how, &decision));
    }
}
