//! What a failure shows besides its message: the page's errors, and a picture.

use tokio::time::timeout;
use yam_driver::{Probe, Ref};
use yam_formats::config::Screenshots;
use yam_formats::run::Finding;

use super::session::Session;
use crate::Failed;
use crate::shared::TIME_FOR_A_PICTURE;

impl Session {
    pub(crate) async fn gather_evidence(&mut self, failure: &mut Failed, name: &str, element: Option<Ref>) {
        let wants_picture = self.shared.project.config.run.screenshots != Screenshots::Never;
        let Ok(surface) = self.surface() else { return };
        let evidence = surface.take_evidence();
        failure.url = evidence.url;
        failure.console_errors = evidence.console_errors;
        failure.failed_requests = evidence.failed_requests;
        failure.findings.extend(evidence.loss.map(|found| Finding {
            about: "the cause".to_owned(),
            found,
            kind: None,
        }));
        if !wants_picture || self.is_lost {
            return;
        }
        failure.screenshot = self.photograph(name, element).await;
        if let Some((element, screen)) = element.zip(self.screen().ok()) {
            let reading = timeout(TIME_FOR_A_PICTURE / 6, screen.read(element, &Probe::default())).await;
            failure.rect = reading.ok().and_then(Result::ok).map(|reading| reading.rect);
        }
    }

    /// Takes a picture, with the element outlined if it can be. Gives the file's path, or nothing if the application
    /// cannot be photographed.
    pub(crate) async fn photograph(&mut self, name: &str, element: Option<Ref>) -> Option<String> {
        let secrets = self.shared.secrets.spelled_out();
        let screen = self.screen().ok()?;
        let picture = async {
            if let Some(element) = element
                && let Ok(marked) = screen.picture_marking(element, &secrets).await
            {
                return Ok(marked);
            }
            screen.picture(None, &secrets).await
        };
        let picture = timeout(TIME_FOR_A_PICTURE, picture).await.ok()?.ok()?;
        let path = self.shared.journal.attach("screenshots", name, picture.extension, &picture.bytes).ok()?;
        Some(self.shared.shown_path(&path))
    }
}
