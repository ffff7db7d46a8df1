//! A flow starts at the base URL, but does not load it until a step needs a page, nor at all if that is `Go to`.

use tokio::time::timeout;
use yam_driver::{Act, Fault};
use yam_formats::plan::step::{Cookies, Step, StepKind};
use yam_formats::run::{Failure, FailureClass};

use super::session::{BaseUrl, Session};
use crate::Failed;
use crate::attempt::{START_THE_APPLICATION, failure_of};

impl Session {
    pub(crate) fn start_at_base_url(&mut self, flow_goes_back: bool) {
        self.seat.base_url = if flow_goes_back { BaseUrl::DueForHistory } else { BaseUrl::Due };
    }

    pub(crate) fn is_base_url_due(&self) -> bool {
        self.seat.base_url != BaseUrl::NotDue
    }

    pub(crate) async fn open_base_if_needed(&mut self, step: &Step) -> Result<(), Failed> {
        let guard_looks_at_page = step.guard.as_ref().is_some_and(|guard| guard.check.needs_a_page());
        let needs_cookies = matches!(&step.kind, StepKind::Request(call) if call.cookies == Cookies::Browser);
        let needs_page = step.needs_a_page() || guard_looks_at_page || needs_cookies;
        if self.seat.base_url == BaseUrl::NotDue || !needs_page {
            return Ok(());
        }
        let due = std::mem::replace(&mut self.seat.base_url, BaseUrl::NotDue);
        let goes_elsewhere = step.certain_address().is_some();
        let Some(base) = self.shared.project.config.app.base_url.clone() else { return Ok(()) };
        if goes_elsewhere && due == BaseUrl::Due {
            return Ok(());
        }
        let opened = self.open_at(base).await;
        opened.map_err(|message| Failure::new(FailureClass::Infrastructure, message).next(START_THE_APPLICATION))?;
        if goes_elsewhere {
            // No step is going to look at this page.
            self.surface().map_err(failure_of)?.take_incidents();
        }
        Ok(())
    }

    async fn open_at(&mut self, url: String) -> Result<(), String> {
        let limit = self.load_limit();
        let opening = async { self.screen()?.act(&Act::Navigate(url.clone())).await };
        match timeout(limit, opening).await {
            // An application need have no page at its root, and an adapter need have no pages at all.
            Ok(Ok(_) | Err(Fault::Unsupported(_))) => Ok(()),
            Ok(Err(fault)) => Err(failure_of(fault).message),
            Err(_) => Err(format!("{url} did not load within {limit:?}")),
        }
    }
}
