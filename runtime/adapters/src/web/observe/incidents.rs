//! Server errors and exceptions, as the session that is in one tab and frame sees them.

use yam_driver::Incident;

use crate::web::session::WebSession;

impl WebSession {
    /// Takes the incidents since the last call. An error page in another frame or tab counts only as a failed request,
    /// until the session goes there.
    pub(crate) fn incidents_since_last_call(&self) -> Vec<Incident> {
        self.world.change(|world| {
            let mut taken = Vec::new();
            for (frame, incident) in std::mem::take(&mut world.incidents) {
                let is_current = frame == self.tab_id() || frame == self.frame_id();
                match incident {
                    Incident::ErrorPage { url, status } if !is_current => {
                        taken.push(Incident::ServerError { method: "GET".to_owned(), url, status });
                    }
                    incident => taken.push(incident),
                }
            }
            taken
        })
    }

    /// Reports an incident if the tab or frame that the session has just entered shows an error page.
    pub(crate) fn notice_error_page(&self) {
        self.world.change(|world| {
            if let Some(frame) = world.frames.get(self.frame_id()).filter(|frame| frame.status >= 500) {
                let url = frame.unreachable.clone().unwrap_or_else(|| frame.url.clone());
                let incident = (self.frame_id().to_owned(), Incident::ErrorPage { url, status: frame.status });
                if !world.incidents.contains(&incident) {
                    world.incidents.push_back(incident);
                }
            }
        });
    }
}
