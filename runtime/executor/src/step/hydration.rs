//! A page may be drawn before its scripts have set it up, and then loses the input that comes early.
//!
//! The first input after a load waits for the scripts that are on their way. A page may also ask for them later. A
//! recording waits until it is quiet and notes that in the entry, so that only replays on such pages wait too.

use std::time::Duration;

use yam_driver::{Setup, Tree};
use yam_formats::run::{Failure, FailureClass};
use yam_formats::shortened;
use yam_matching::ground::{Grounding, ground};

use super::Trace;
use super::quiet::{Awaited, note_open};
use super::retry::Retry;
use super::session::Session;
use crate::resolve::Sought;

/// A page that long-polls from its start never falls quiet.
const LONGEST_SETUP: Duration = Duration::from_secs(3);

/// What is known of the current document's setting up.
#[derive(Default)]
pub(crate) struct Hydration {
    document: String,
    /// The page as a recording first saw it.
    first_look: Option<(Tree, Setup)>,
    is_awaited: bool,
    was_late: bool,
}

impl Session<'_> {
    fn hydration(&mut self) -> Result<&mut Hydration, Retry> {
        let document = self.surface()?.page_state().unwrap_or_default().document;
        if self.hydration.document != document {
            self.hydration = Hydration { document, ..Hydration::default() };
        }
        Ok(&mut self.hydration)
    }

    async fn setup(&mut self) -> Result<Setup, Retry> {
        match self.surface()?.documents() {
            Some(documents) => Ok(documents.setup().await?),
            None => Ok(Setup::default()),
        }
    }

    /// Lets the page finish setting itself up, once for each document. The step then gets its whole time again.
    pub(crate) async fn await_setup(&mut self, sought: &Sought<'_>) -> Result<(), Retry> {
        if !sought.purpose.is_input() || self.hydration()?.is_awaited {
            return Ok(());
        }
        let limit = LONGEST_SETUP.min(sought.step.limit() / 2);
        self.wait_for_quiet(Awaited::Everything, limit).await?;
        if let Some(early) = self.hydration()?.first_look.as_ref().map(|(_, setup)| *setup) {
            let now = self.setup().await?;
            self.hydration.was_late = now.late_scripts > 0 || now.listeners > early.listeners;
        }
        self.hydration.is_awaited = true;
        Err(Retry::Afresh)
    }

    /// Before each lookup of a recording.
    pub(crate) async fn watch_setup(&mut self, sought: &Sought<'_>) -> Result<(), Retry> {
        if self.hydration()?.first_look.is_none() {
            let setup = self.setup().await?;
            let tree = self.screen()?.tree(None).await?;
            self.hydration()?.first_look = Some((tree, setup));
        }
        self.await_setup(sought).await
    }

    /// Whether a replay could find the element before the page is ready for it.
    pub(crate) fn comes_before_its_scripts(&self, sought: &Sought<'_>) -> bool {
        let Some((early, _)) = self.hydration.first_look.as_ref() else { return false };
        self.hydration.was_late && ground(early, &sought.phrase, sought.purpose) != Grounding::None
    }

    /// Holds back the first input to a page while its scripts are on their way.
    pub(crate) async fn await_scripts(&mut self, limit: Duration, trace: &mut Trace) -> Result<(), Retry> {
        let scripts = self.surface()?.documents().map(|it| it.scripts_before_first_input()).unwrap_or_default();
        if let Some(script) = scripts.iter().find(|script| script.is_awaited(limit)) {
            trace.has_awaited_scripts = true;
            let message = format!("the page is still loading {}; no input was sent", shortened(&script.name, 200));
            return Err(Retry::Again(Failure::new(FailureClass::Timeout, message)));
        }
        note_open(&scripts, trace);
        if std::mem::take(&mut trace.has_awaited_scripts) {
            // A script that has just come has yet to run, and may ask for more.
            self.surface()?.activity().await?;
            return Err(Retry::Afresh);
        }
        Ok(())
    }
}
