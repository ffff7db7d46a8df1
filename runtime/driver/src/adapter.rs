//! An adapter opens sessions with one kind of application.

use std::time::Duration;

use async_trait::async_trait;
use yam_formats::Problem;
use yam_formats::config::Browser;
use yam_formats::plan::step::Action;

use crate::{Fault, Feature, Lack, Result, Surface};

/// What an adapter's sessions can do. It is known before anything is started.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capabilities {
    /// The kind of application, as agents are told it: `web`, `http` or `process`.
    pub kind: &'static str,
    /// The adapter's sessions have a [`Screen`](crate::Screen).
    pub has_screen: bool,
    /// The adapter loads pages by their address, with tabs, frames, dialogs, files and a pointer.
    pub is_browser: bool,
    /// The adapter starts a program that the configuration names.
    pub runs_a_program: bool,
    /// A new session can be brought to where an earlier one was.
    pub can_be_restored: bool,
    /// The only actions that the screen takes. `None` means that it takes all.
    pub only_actions: Option<&'static [Action]>,
    pub browser: Option<Browser>,
    pub lacks: &'static [Lack],
}

impl Capabilities {
    pub fn has(&self, feature: Feature) -> bool {
        self.lacks.iter().all(|lack| lack.feature != feature)
    }

    /// Refuses by name what the browser lacks.
    pub fn require(&self, feature: Feature) -> Result<()> {
        let Some(lack) = self.lacks.iter().find(|lack| lack.feature == feature) else { return Ok(()) };
        let browser = self.browser.map_or("this adapter", Browser::title);
        Err(Fault::Unsupported(format!("{browser} cannot {}; {}", feature.ability(), lack.next)))
    }
}

#[async_trait]
pub trait Adapter: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Makes sure that a session could open, starting whatever that takes.
    async fn start(&self) -> std::result::Result<(), Problem>;

    /// Opens a session that shares nothing with any other. With `another_follows`, the next is got ready when it closes.
    async fn open(&self, another_follows: bool) -> Result<Box<dyn Surface>>;

    /// How long opening a session may take. A cold browser on a busy machine needs far longer than a step.
    fn time_to_open(&self) -> Duration {
        Duration::from_secs(30)
    }

    /// Whether sessions can run side by side without meeting.
    fn isolates(&self) -> bool {
        true
    }

    /// The adapter for the flows whose profile names this browser, if that is another than this one.
    fn in_browser(&self, _browser: Browser) -> Option<&dyn Adapter> {
        None
    }

    /// Ends all that the adapter started.
    async fn stop(&self);
}
