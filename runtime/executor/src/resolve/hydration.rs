//! A page may be drawn before its scripts have set it up, and then loses the input that comes early.
//!
//! The first input after a load waits for the scripts that are on their way. A page may also ask for them later. A
//! recording waits until it is quiet and notes that in the entry, so that only replays on such pages wait too.

use std::time::Duration;

use yam_driver::{Setup, Tree};
use yam_matching::ground::{Grounding, ground};

use super::finder::Finder;
use super::sought::Sought;
use crate::attempt::Retry;

/// A page that long-polls from its start never falls quiet.
const LONGEST_SETUP: Duration = Duration::from_secs(3);

/// What is known of the current document's setting up.
#[derive(Default)]
pub(super) struct Hydration {
    pub document: String,
    /// The page as a recording first saw it.
    pub first_look: Option<(Tree, Setup)>,
    pub is_awaited: bool,
    pub was_late: bool,
}

impl Finder<'_> {
    fn hydration(&mut self) -> &mut Hydration {
        let document = self.surface.page_state().unwrap_or_default().document;
        if self.resolver.hydration.document != document {
            self.resolver.hydration = Hydration { document, ..Hydration::default() };
        }
        &mut self.resolver.hydration
    }

    async fn setup(&mut self) -> Result<Setup, Retry> {
        match self.surface.documents() {
            Some(documents) => Ok(documents.setup().await?),
            None => Ok(Setup::default()),
        }
    }

    /// Lets the page finish setting itself up, once for each document. The step then gets its whole time again.
    pub(crate) async fn await_setup(&mut self, sought: &Sought<'_>) -> Result<(), Retry> {
        if !sought.purpose.is_input() || self.hydration().is_awaited {
            return Ok(());
        }
        let limit = LONGEST_SETUP.min(sought.step.limit() / 2);
        self.wait_for_quiet(limit).await?;
        if let Some(early) = self.hydration().first_look.as_ref().map(|(_, setup)| *setup) {
            let now = self.setup().await?;
            self.resolver.hydration.was_late = now.late_scripts > 0 || now.listeners > early.listeners;
        }
        self.resolver.hydration.is_awaited = true;
        Err(Retry::Afresh)
    }

    /// Before each lookup of a recording.
    pub(crate) async fn watch_setup(&mut self, sought: &Sought<'_>) -> Result<(), Retry> {
        if self.hydration().first_look.is_none() {
            let setup = self.setup().await?;
            let tree = self.screen()?.drawn_tree().await?;
            self.hydration().first_look = Some((tree, setup));
        }
        self.await_setup(sought).await
    }

    /// Whether a replay could find the element before the page is ready for it.
    pub(crate) fn comes_before_its_scripts(&self, sought: &Sought<'_>) -> bool {
        let Some((early, _)) = self.resolver.hydration.first_look.as_ref() else { return false };
        self.resolver.hydration.was_late && ground(early, &sought.phrase, sought.purpose) != Grounding::None
    }
}
